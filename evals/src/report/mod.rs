//! Showing results: as text, as JSON, and as a page.

mod chart;
mod page;
mod tables;
mod text;

pub use page::page;
pub use text::text;

use crate::regression::Comparison;
use crate::results::SuiteResult;

/// The results, and how they compare with a baseline, as one JSON object.
pub fn json(results: &[SuiteResult], comparison: Option<&Comparison>) -> serde_json::Value {
    serde_json::json!({ "suites": results, "comparison": comparison })
}
