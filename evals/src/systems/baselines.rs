//! The simple filters that squeeze has to beat.

use std::sync::LazyLock;

use regex::Regex;
use squeeze_engine::count_tokens;

use super::bm25;
use crate::metrics::cleaned;

/// How many lines on each side of a match `grep` shows.
const CONTEXT: usize = 3;
/// How many lines make one of BM25's documents.
const WINDOW: usize = 20;

static TROUBLE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new("(?i-u)error|fail|fatal|panic|exception|traceback|assert|exit code")
        .expect("a fixed pattern")
});

/// One output, prepared for the baselines. Each takes cleaned lines in an order of its own, stops
/// at the first that does not fit, and prints those it took in their original order.
pub struct Baselines {
    lines: Vec<String>,
    near_trouble: Vec<usize>,
    by_relevance: Vec<usize>,
}

impl Baselines {
    /// Prepares `text`. Only BM25 looks at `query`.
    pub fn new(text: &str, query: &str) -> Self {
        let lines: Vec<String> = text.split('\n').map(cleaned).collect();
        let mut near_trouble: Vec<usize> = Vec::new();
        for at in (0..lines.len()).filter(|&at| TROUBLE.is_match(&lines[at])) {
            let next = near_trouble.last().map_or(0, |last| last + 1);
            near_trouble
                .extend(at.saturating_sub(CONTEXT).max(next)..lines.len().min(at + CONTEXT + 1));
        }
        let windows = bm25::rank(lines.chunks(WINDOW), query).into_iter();
        let by_relevance = windows.flat_map(|at| at * WINDOW..lines.len().min((at + 1) * WINDOW));
        Self { near_trouble, by_relevance: by_relevance.collect(), lines }
    }

    /// The first lines.
    pub fn head(&self, budget: usize) -> String {
        self.fill(0..self.lines.len(), Some(budget))
    }

    /// The last lines.
    pub fn tail(&self, budget: usize) -> String {
        self.fill((0..self.lines.len()).rev(), Some(budget))
    }

    /// The last of the lines around words of failure; without a budget, all of them.
    pub fn grep(&self, budget: Option<usize>) -> String {
        self.fill(self.near_trouble.iter().copied().rev(), budget)
    }

    /// The windows that match the query best.
    pub fn bm25(&self, budget: usize) -> String {
        self.fill(self.by_relevance.iter().copied(), Some(budget))
    }

    fn fill(&self, order: impl Iterator<Item = usize>, budget: Option<usize>) -> String {
        let mut spent = 0;
        let fits = |&at: &usize| {
            budget.is_none_or(|budget| {
                spent += count_tokens(format!("{}\n", self.lines[at]).as_bytes());
                spent <= budget
            })
        };
        let mut taken: Vec<usize> = order.take_while(fits).collect();
        taken.sort_unstable();
        taken.into_iter().flat_map(|at| [self.lines[at].as_str(), "\n"]).collect()
    }
}
