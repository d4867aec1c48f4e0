//! What may be done to one output.

use std::sync::Arc;

use squeeze_ruleset::{Class, Kind, RuleId};

use crate::against::Earlier;
use crate::regions::Regions;
use crate::structure::expected::Expected;

/// How much of the start of an output decides its kind.
pub(crate) const SAMPLE: usize = 32 << 10;

/// What the engine may do to one output.
#[derive(Clone, Debug)]
pub(crate) struct Plan {
    pub kind: Kind,
    pub budget: Option<usize>,
    /// The rules that the command selected.
    pub rules: Vec<RuleId>,
    /// What the output may hold beside plain lines.
    pub structure: Expected,
    /// Whether colour codes, overwritten text and runner timestamps go, and layouts apply.
    pub cleans: bool,
    /// The classes that go for free.
    pub drops: &'static [Class],
    /// Whether identical repeats go for free.
    pub folds: bool,
    /// Whether comments, the context of a diff and all but a sample of JSON go for free.
    pub is_aggressive: bool,
    /// Whether the command is known to have succeeded.
    pub succeeded: bool,
    /// What the reader asks.
    pub query: Option<String>,
    /// The run to compare with.
    pub against: Option<Arc<Earlier>>,
    /// The file that the command seems to show, for a query that cites one; otherwise empty.
    pub file: String,
    /// The operands of the command, if there is one; empty if it runs several programs.
    pub words: Option<Vec<String>>,
    /// Whether the caller wants to know what became of each line.
    pub lists_spans: bool,
    /// Whether only the answer is wanted, however much of the budget that leaves.
    pub answers_only: bool,
    /// What the parts of the command line say of their lines.
    pub regions: Regions,
}

impl Plan {
    /// What the output is taken for: the most delicate kind that it holds.
    pub fn overall_kind(&self) -> Kind {
        let parts = self.regions.starts.iter().filter(|_| self.regions.is_mixed);
        parts.map(|(_, terms)| terms.kind).fold(self.kind, Kind::max)
    }

    /// Whether the output passes as it is, with no need to read its lines.
    pub fn is_verbatim(&self) -> bool {
        !self.cleans
            && self.drops.is_empty()
            && self.budget.is_none()
            && !self.trims_source()
            && !self.structure.may_cut()
    }

    /// Whether the output is first tried whole: as JSON, or as code that loses its comments.
    pub fn is_parsed(&self) -> bool {
        let loses_comments = self.kind == Kind::Code && self.is_aggressive && self.query.is_none();
        self.may_be_json() || loses_comments
    }

    /// Whether the output seems to be JSON, alone or with some text around it.
    pub fn may_be_json(&self) -> bool {
        self.kind == Kind::Json || self.structure.frames_json
    }

    /// Whether code loses its comments, or a diff its context.
    pub fn trims_source(&self) -> bool {
        self.is_aggressive && matches!(self.kind, Kind::Code | Kind::Diff)
    }
}
