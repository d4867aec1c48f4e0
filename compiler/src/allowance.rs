//! Bounding what one file's patterns cost together, before any automaton is built.

use std::cell::{Cell, OnceCell};

use regex_syntax::hir::{Hir, HirKind};

use crate::diagnostic::{Checks, Code, Diagnostic, Place};

/// The most terms in a file's patterns, with holes filled in and counts unrolled.
const MAX_TERMS: usize = 1_000_000;

/// What a pattern costs for being there at all.
pub(crate) const PER_PATTERN: usize = 200;

/// How much of [`MAX_TERMS`] a file has used.
#[derive(Default)]
pub(crate) struct Allowance {
    spent: Cell<usize>,
    /// Every later pattern is refused at this one's place, which makes them one error.
    culprit: OnceCell<Place>,
}

impl Allowance {
    pub fn spend(&self, terms: usize, place: &Place) -> Checks<()> {
        self.spent.set(self.spent.get().saturating_add(terms));
        if self.spent.get() <= MAX_TERMS {
            return Ok(());
        }
        let place = self.culprit.get_or_init(|| place.clone()).clone();
        let message = format!("this pattern takes its file past {MAX_TERMS} terms");
        Err(Diagnostic::new(Code::TooLarge, place, message)
            .help("write `+` for a large count, and holes for patterns that are alike"))
    }
}

/// How many terms `hir` has once its counts are unrolled.
pub(crate) fn terms(hir: &Hir) -> usize {
    match hir.kind() {
        HirKind::Literal(literal) => literal.0.len(),
        HirKind::Repetition(it) => {
            terms(&it.sub).saturating_mul(it.max.unwrap_or(it.min).max(1) as usize)
        }
        other => other.subs().iter().map(terms).fold(1, usize::saturating_add),
    }
}
