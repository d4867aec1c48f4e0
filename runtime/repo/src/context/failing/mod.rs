//! The functions that the output of a failing run casts suspicion on.
//!
//! A wrong value leaves only the test's own frame on the stack, so the way to the fault is the one
//! that a reader takes.
//!
//! 1. **The run.** The rules tell its failures from passing tests, warnings and chatter (`run.rs`).
//! 2. **The failed tests** are those that the failures name or have a place in (`evidence.rs`).
//! 3. **Reach.** From each test, names lead to definitions, and from those to others, with falling
//!    weight (`calls.rs`, `reach.rs`). The failing line counts most. Frames in the project, and the
//!    functions and files that a test is called after, are starting points too.
//! 4. **Suspicion** is highest for what all failed tests reach and few of the others do
//!    (`suspects.rs`).
//!
//! Nothing is run and no types are known. Files are read as the names lead to them, up to a limit,
//! so the work does not grow with the repository. The weights are set by hand, on planted bugs.

mod calls;
mod code;
mod conventions;
mod evidence;
mod reach;
mod run;
mod suspects;
mod unit;

pub(super) use run::Run;
pub(super) use suspects::worth_of_lines;
