//! What a labelled suite asks of a filter.

use crate::corpus::{FILES, FILES_PREFIX, QuestionSet, Suite};

/// The question of a case that has none of its own.
pub const FAILURE_QUERY: &str = "why did the build fail";

/// What a suite's labels ask of a filter.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Task {
    /// To keep the gold lines.
    Lines,
    /// To name the failed tests, and keep their exceptions.
    Tests,
    /// To find the gold lines of a source file within a tenth of its tokens.
    Files,
    /// To print the gold lines and no others, given a question and no budget.
    Questions,
}

impl Task {
    /// The task of a suite.
    pub fn of(suite: &Suite) -> Self {
        if suite.name == FILES
            || suite.name.starts_with(FILES_PREFIX)
                && suite.cases.iter().all(|case| case.query.is_some())
        {
            Self::Files
        } else if QuestionSet::ALL.iter().any(|set| set.name() == suite.name) {
            Self::Questions
        } else if suite.cases.iter().any(|case| !case.failed_tests.is_empty()) {
            Self::Tests
        } else {
            Self::Lines
        }
    }
}
