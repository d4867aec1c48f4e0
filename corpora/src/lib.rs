//! Output captured from real tools by the scripts in `scripts/`, embedded for tests and scoring.

mod captures;
mod questions;

pub use captures::{Capture, Origin, capture, captures};
pub use questions::{Question, blind_questions, questions};

/// The text of `manifest.toml`, which lists the public corpora.
pub const MANIFEST: &str = include_str!("../manifest.toml");
