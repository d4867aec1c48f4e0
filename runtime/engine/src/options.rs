//! What a caller may say about one output.

use std::sync::Arc;

use squeeze_ruleset::Kind;

use crate::against::Earlier;

/// The budget for logs and JSON when the caller gives none, in tokens.
pub const DEFAULT_BUDGET: usize = 4000;

/// The least budget: below it, the markers alone might not fit.
pub const MIN_BUDGET: usize = 64;

/// Output of up to this many bytes passes untouched, if it fits the budget.
pub const SMALL: usize = 256;

/// The most input that is held in memory.
pub(crate) const BLOCK: usize = 4 << 20;

/// The largest [`Options::min_size`].
pub const MAX_MIN_SIZE: usize = BLOCK;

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

/// Whether an output may be shrunk.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Treatment {
    /// Lines may go.
    #[default]
    Shrink,
    /// Every line stays, whatever the budget.
    OnlyMask,
}

/// Who masks the secrets in an output.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Masking {
    /// The engine does.
    #[default]
    Apply,
    /// The caller has.
    Done,
    /// Nobody: the user wants them shown and stored. No picker or reranker is then asked.
    Off,
}

/// The way to expand that the reader has.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Route {
    /// A shell in which `squeeze` is on the `PATH`.
    #[default]
    OnPath,
    /// A shell in which these words, already quoted, start squeeze.
    Shell(String),
    /// The tool of this name, which `squeeze mcp` serves.
    Tool(String),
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
    /// An earlier run of the same job. What is new since then ranks first.
    pub against: Option<Arc<Earlier>>,
    /// What the output is; otherwise the command decides, and then the content.
    pub kind: Option<Kind>,
    /// How much may go for free.
    pub fidelity: Fidelity,
    /// The way to expand that markers name.
    pub route: Route,
    /// Output of fewer bytes is only masked, whatever the budget. At most [`MAX_MIN_SIZE`].
    pub min_size: usize,
    /// Whether lines may go at all.
    pub treatment: Treatment,
    /// Who masks secrets.
    pub masking: Masking,
    /// Says that something has cut the output already, so that the closing marker must not
    /// promise the rest.
    pub is_cut: bool,
    /// Fills in [`crate::Report::tokens_in`], which takes time.
    pub count_input: bool,
    /// Fills in [`crate::Report::spans`]. Output that passes whole must then be classified too.
    pub list_spans: bool,
    /// Fills in [`crate::Report::failures`], which takes a pass over the input.
    pub list_failures: bool,
}

impl Options {
    /// Whether the text is masked, and so may go to a picker or a reranker.
    pub(crate) fn may_be_shared(&self) -> bool {
        self.masking != Masking::Off
    }
}
