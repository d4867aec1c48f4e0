//! Shrinks tool output: bytes in, bytes out. `docs/architecture.md` describes the stages.
//!
//! The engine is handed a rule set and a store. It knows no tool, process or socket.
//! [`Compressor`] takes a text in memory, and [`Engine`] a stream:
//!
//! ```
//! use squeeze_engine::{Engine, MemoryStore, Options, Selection};
//!
//! let store = MemoryStore::default();
//! let engine = Engine::new(squeeze_rules::built_in(), &store);
//! let passes: String = (0..500).map(|n| format!("test case_{n} ... ok\n")).collect();
//! let output = format!("running 501 tests\n{passes}test last ... FAILED\n");
//!
//! let mut shrunk = Vec::new();
//! let report = engine.apply(output.as_bytes(), &mut shrunk, &Options::default())?;
//! assert!(shrunk.starts_with(b"running 501 tests\n[squeeze 2-501: passing tests]\ntest last"));
//!
//! let mut line = Vec::new();
//! squeeze_engine::expand(&store, &report.id.unwrap(), &Selection::lines(2..=2), &mut line)?;
//! assert_eq!(line, b"test case_0 ... ok\n");
//! # Ok::<(), squeeze_engine::Error>(())
//! ```

mod against;
mod ahead;
mod choose;
mod command;
mod compressor;
mod decode;
mod earlier_run;
mod engine;
mod error;
mod escapes;
mod expand;
mod explain;
mod failures;
mod feature_table;
pub mod fit;
pub mod folder;
mod json;
mod kinds;
mod linear;
mod marker;
mod mask;
mod options;
mod parallel;
mod parts;
mod pick;
mod plan;
mod planning;
pub mod private;
pub mod query;
mod rank;
mod read;
mod recall;
mod records;
mod regions;
mod render;
mod rerank;
mod spans;
mod spool;
mod store;
mod structure;
mod survey;
pub mod templates;
mod tokens;

pub use against::Earlier;
pub use command::{Command, Part, glob};
pub use compressor::{Compressed, Compressor, Event, Handle};
pub use decode::decode;
pub use engine::{Engine, Report, TokenCount};
pub use error::Error;
pub use expand::{Selection, expand, select};
pub use explain::{Decision, Explanation};
pub use failures::{Failure, Failures, Occurrence, Place, Status};
pub use feature_table::FeatureTable;
pub use marker::{Marker, marked_ids};
pub use mask::{LiveMasked, Masked, mask};
pub use options::{
    Budget, DEFAULT_BUDGET, Fidelity, MAX_MIN_SIZE, MIN_BUDGET, Masking, Options, Route, SMALL,
    Treatment,
};
pub use pick::{Candidate, Picker};
pub use recall::Recall;
pub use rerank::Reranker;
pub use spans::{Fate, MAX_SPANS, Span};
pub use squeeze_ruleset::{Class, Kind};
pub use store::{DiskStore, Draft, Id, Limits, MemoryStore, Store};
pub use tokens::count_tokens;
