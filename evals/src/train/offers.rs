//! What the engine offers a model for a case, caught by standing in for that model.

use std::io;
use std::sync::OnceLock;

use anyhow::{Context, Result, ensure};
use rayon::prelude::*;
use squeeze_engine::{Candidate, Engine, Kind, MemoryStore, Picker, Reranker};
use squeeze_ruleset::RuleSet;

use crate::corpus::Case;
use crate::metrics::gold_keys;
use crate::progress;
use crate::suites::FAILURE_QUERY;
use crate::systems::Request;

/// The masked query and texts that each sort of model would get, if it would be asked.
#[derive(Default)]
pub(super) struct Offers {
    pub passages: OnceLock<(String, Vec<String>)>,
    pub lines: OnceLock<(Option<String>, Vec<Candidate>)>,
    capacity: usize,
}

impl Reranker for Offers {
    fn scores(&self, query: &str, passages: &[String]) -> Vec<f32> {
        self.passages.get_or_init(|| (query.to_owned(), passages.to_vec()));
        Vec::new()
    }
}

impl Picker for Offers {
    fn capacity(&self) -> usize {
        self.capacity
    }

    fn pick(&self, lines: &[Candidate], query: Option<&str>) -> Vec<u64> {
        self.lines.get_or_init(|| (query.map(str::to_owned), lines.to_vec()));
        Vec::new()
    }
}

/// Asks each case's question as `eval` does, and gives what `convert` makes of the offers and of
/// the output's kind. A picker is offered `capacity` tokens.
pub(super) fn each<T: Send>(
    rules: &RuleSet,
    cases: &[Case],
    capacity: usize,
    convert: impl Fn(&Case, Kind, Offers) -> Option<T> + Sync,
) -> Result<Vec<Option<T>>> {
    let progress = progress::bar("reading cases", cases.len());
    let ask = |case: &Case| {
        let (store, offers) =
            (MemoryStore::new(usize::MAX), Offers { capacity, ..Offers::default() });
        let engine = Engine::new(rules, &store).with_reranker(Some(&offers));
        let query = case.query.as_deref().or(Some(FAILURE_QUERY));
        let options = Request { query, ..Request::default() }.options(case);
        let report = engine
            .with_picker(Some(&offers))
            .apply(case.text.as_bytes(), &mut io::sink(), &options)
            .with_context(|| format!("cannot read the case {}", case.id))?;
        progress.inc(1);
        Ok(convert(case, report.kind, offers))
    };
    cases.par_iter().with_max_len(1).map(ask).collect()
}

/// Refuses a case that `eval` can read, but whose labels would teach a model nothing true.
pub(super) fn check(case: &Case) -> Result<()> {
    ensure!(!case.text.trim().is_empty(), "field `text`: it is empty");
    ensure!(
        case.query.as_ref().is_none_or(|query| !query.trim().is_empty()),
        "field `query`: it is empty"
    );
    ensure!(
        !case.gold.is_empty() || case.failed_tests.is_empty(),
        "field `gold`: a model learns from lines, and `failed_tests` names none"
    );
    ensure!(
        case.gold.is_empty() || !gold_keys(case).is_empty(),
        "field `gold`: its lines hold no ASCII letter or digit; lines count from 1"
    );
    Ok(())
}
