//! How a marker tells the reader to get an original back.

use memchr::memmem;

use crate::marker::Marker;
use crate::options::{Options, Route};
use crate::store::Id;
use crate::tokens::count_tokens;

/// The tokens that a result needs beside the name of its route: one gap and the closing marker.
const BESIDE_ROUTE: usize = 56;
/// The tokens that it takes to say which lines were not stored.
const UNSTORED: usize = 14;
/// The tokens that it takes to say that the original was cut.
const CUT_NOTE: usize = 12;
/// The most tokens of an id with the space before it: one for each character.
const LONGEST_ID: usize = 13;

/// An original, and the route to it.
#[derive(Clone, Debug)]
pub struct Recall<'a> {
    id: Id,
    route: &'a Route,
    first_unstored: Option<u64>,
    /// Whether the original is only what was left of the output.
    is_cut: bool,
}

impl<'a> Recall<'a> {
    /// A route whose name would break `budget` gives way to the default.
    pub fn new(id: Id, options: &'a Options, budget: Option<usize>) -> Self {
        let fits = |tokens: usize| budget.is_none_or(|budget| tokens + BESIDE_ROUTE <= budget);
        let (route, name) = match &options.route {
            route @ (Route::Shell(name) | Route::Tool(name)) => {
                (route, count_tokens(name.as_bytes()))
            }
            Route::OnPath => (&Route::OnPath, 0),
        };
        let route = if fits(name) { route } else { &Route::OnPath };
        Self { id, route, first_unstored: None, is_cut: options.is_cut && fits(name + CUT_NOTE) }
    }

    /// The same, for an original that lacks the lines from `first_unstored` on, if any.
    pub(crate) fn stored_before(
        id: Id,
        first_unstored: Option<u64>,
        options: &'a Options,
        budget: Option<usize>,
    ) -> Self {
        let note = if first_unstored.is_some() { UNSTORED } else { 0 };
        Self {
            first_unstored,
            ..Self::new(id, options, budget.map(|budget| budget.saturating_sub(note)))
        }
    }

    /// How many tokens the ids in `text` have fewer than the most costly id would. A budget counts
    /// these too, so that a copy with another id, such as one with CRLF, keeps the same lines.
    pub(crate) fn spare_tokens(&self, text: &[u8]) -> usize {
        let id = format!(" {}", self.id);
        memmem::find_iter(text, &id).count() * (LONGEST_ID - count_tokens(id.as_bytes()))
    }

    /// The last line of a result that has gaps.
    pub fn closing_marker(&self, shown: u64, total: u64, has_cuts: bool) -> String {
        let bytes = match self.route {
            _ if !has_cuts => "",
            Route::Tool(_) => " or bytes A-B",
            Route::OnPath | Route::Shell(_) => " or --bytes A-B",
        };
        let call = &(self.part("lines", "A-B") + bytes);
        let (first_unstored, was_cut) = (self.first_unstored, self.is_cut);
        Marker::Closing { shown, total, first_unstored, was_cut, call }.line()
    }

    /// The call that gives all of the original.
    pub fn whole(&self) -> String {
        let id = &self.id;
        match self.route {
            Route::OnPath => format!("squeeze expand {id}"),
            Route::Shell(program) => format!("{program} expand {id}"),
            Route::Tool(tool) => format!("tool {tool}, id {id}"),
        }
    }

    /// The call that gives the part which `option` selects.
    pub(crate) fn part(&self, option: &str, value: &str) -> String {
        match self.route {
            Route::Tool(_) => format!("{}, {option} {value}", self.whole()),
            Route::OnPath | Route::Shell(_) => format!("{} --{option} {value}", self.whole()),
        }
    }
}
