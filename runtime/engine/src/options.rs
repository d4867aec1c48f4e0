//! What a caller may say about one output.

use squeeze_ruleset::Kind;

use crate::Route;

/// The budget for logs and JSON when the caller gives none, in tokens.
pub const DEFAULT_BUDGET: usize = 4000;

/// The least budget: below it, the markers alone might not fit.
pub const MIN_BUDGET: usize = 64;

/// Output of up to this many bytes passes untouched, if it fits the budget.
pub const SMALL: usize = 256;

/// The largest [`Options::min_size`] that is a size.
pub const MAX_MIN_SIZE: usize = crate::spool::BLOCK;

/// How many o200k_base tokens the result may have, markers included.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Budget {
    /// [`DEFAULT_BUDGET`] for logs and JSON; no limit for anything else.
    #[default]
    ByKind,
    /// No limit.
    Unlimited,
    /// This many.
    Tokens(usize),
}

/// How much may go without a budget forcing it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Fidelity {
    /// No line goes, and there is no default budget.
    Lossless,
    /// Recognised noise and identical repeats go.
    #[default]
    Balanced,
    /// So do lines of mere information, comments, the context of a diff and all but a sample of JSON.
    Aggressive,
}

/// The settings of one call.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// The shell command that printed the output.
    pub command: Option<String>,
    /// How it exited.
    pub exit_code: Option<i32>,
    /// The limit on the result.
    pub budget: Budget,
    /// What [`Budget::ByKind`] gives logs and JSON, if not [`DEFAULT_BUDGET`].
    pub log_budget: Option<usize>,
    /// What the reader is looking for.
    pub query: Option<String>,
    /// What the output is; otherwise the command decides, and then the content.
    pub kind: Option<Kind>,
    /// How much may go for free.
    pub fidelity: Fidelity,
    /// The way to expand that markers name.
    pub route: Route,
    /// Output of fewer bytes is only masked, whatever the budget. Above [`MAX_MIN_SIZE`], all is.
    pub min_size: usize,
    /// Shows and stores secrets as they are.
    pub no_redact: bool,
    /// Says that the caller has masked the input, so that a picker may see it despite `no_redact`.
    pub is_masked: bool,
    /// Fills in [`crate::Report::tokens_in`], which takes time.
    pub count_input: bool,
}

impl Options {
    /// Whether the text is masked, and so may go to a picker or a reranker.
    pub(crate) fn may_be_shared(&self) -> bool {
        !self.no_redact || self.is_masked
    }
}
