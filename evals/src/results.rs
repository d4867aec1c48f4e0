//! What scoring a suite yields: named scores, which every report and comparison treats alike.

use std::collections::BTreeMap;
use std::fmt;

use serde::Serialize;

use crate::bootstrap::{Estimate, estimate, estimate_weighted};

/// The system whose scores are saved and compared. The others stand beside it for scale.
pub const SUBJECT: &str = "squeeze";

/// What a metric is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Role {
    /// A share, whose fall is a regression.
    Quality,
    /// A count, whose rise is a regression.
    Cost,
    /// A share that is only reported.
    Share,
    /// A count that is only reported.
    Count,
    /// A yes or no, reported as the number of cases with a yes.
    Tally,
    /// A share that is only drawn, as a point of a curve.
    Point,
}

impl Role {
    /// A value as reports show it.
    pub fn format(self, value: f64) -> String {
        match self {
            Self::Cost | Self::Count => format!("{value:.0}"),
            Self::Quality | Self::Share | Self::Tally | Self::Point => format!("{value:.3}"),
        }
    }
}

/// Something that is measured on each case. One name at several budgets makes a curve.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct Metric {
    /// What it is called.
    #[serde(rename = "metric")]
    pub name: &'static str,
    /// The tokens that the systems were allowed.
    pub budget: Option<usize>,
    /// What it is for.
    pub role: Role,
}

impl Metric {
    /// A metric that has no fixed budget.
    pub const fn new(name: &'static str, role: Role) -> Self {
        Self { name, budget: None, role }
    }
}

impl fmt::Display for Metric {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name)?;
        self.budget.map_or(Ok(()), |budget| write!(f, " at {budget}"))
    }
}

/// What one rule did to one output.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct RuleEffect {
    /// The lines that it understood.
    pub lines: usize,
    /// Those of them that it dropped.
    pub lines_dropped: usize,
    /// The tokens of the dropped lines.
    pub tokens_saved: usize,
    /// The numbers of the gold lines that it dropped, and that the result holds nowhere else.
    pub gold_dropped: Vec<usize>,
}

/// Everything that was measured on one case.
#[derive(Clone, Debug, Default)]
pub struct CaseResult {
    /// The case's name.
    pub id: String,
    /// Its group, the unit of resampling.
    pub group: String,
    /// Whether it is also reported apart. Reports never point at its lines.
    pub is_held_out: bool,
    /// The system, metric and value of each measurement.
    pub values: Vec<(&'static str, Metric, Option<f64>)>,
    /// What each rule did, by name.
    pub rules: BTreeMap<String, RuleEffect>,
}

impl CaseResult {
    /// A case with nothing recorded yet.
    pub fn new(id: &str, group: &str, is_held_out: bool) -> Self {
        Self { id: id.to_owned(), group: group.to_owned(), is_held_out, ..Self::default() }
    }

    /// Records a measurement. `None` leaves the case out of that score.
    pub fn record(&mut self, system: &'static str, metric: Metric, value: impl Into<Option<f64>>) {
        self.values.push((system, metric, value.into()));
    }

    /// A recorded measurement.
    pub fn value(&self, system: &str, metric: Metric) -> Option<f64> {
        self.values.iter().find(|it| it.0 == system && it.1 == metric)?.2
    }
}

/// One metric of one system, over a suite.
#[derive(Clone, Debug, Serialize)]
pub struct Score {
    /// The filter that was scored.
    pub system: &'static str,
    /// What was measured.
    #[serde(flatten)]
    pub metric: Metric,
    /// Over all cases.
    pub all: Option<Estimate>,
    /// Over the held-out groups.
    pub held_out: Option<Estimate>,
}

/// What one rule did, over a suite.
#[derive(Clone, Debug, Default, Serialize)]
pub struct RuleTotal {
    /// The rule's name.
    pub rule: String,
    /// The cases in which it understood a line.
    pub fired: usize,
    /// The lines that it understood.
    pub lines: usize,
    /// The tokens of the lines that it dropped.
    pub tokens_saved: usize,
    /// How many gold lines it dropped.
    pub gold_dropped: usize,
    /// Their numbers, by case, outside the held-out groups.
    pub gold_dropped_at: BTreeMap<String, Vec<usize>>,
}

/// What became of a line.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fate {
    /// Gold, and in the result.
    Found,
    /// Gold, and not in the result.
    Lost,
    /// Not gold, but in the result.
    Kept,
    /// Neither.
    Omitted,
}

/// The telling lines of a case that scored badly.
#[derive(Clone, Debug)]
pub struct Excerpt {
    /// The case and its score.
    pub title: String,
    /// The number, fate and text of each line, in order.
    pub lines: Vec<(usize, Fate, String)>,
}

/// The outcome of one suite.
#[derive(Clone, Debug, Serialize)]
pub struct SuiteResult {
    /// The suite's name.
    pub name: String,
    /// Its scores, in the order in which cases recorded them.
    pub scores: Vec<Score>,
    /// Its rules, those that saved most first.
    pub rules: Vec<RuleTotal>,
    /// What the scores are the means of.
    #[serde(skip)]
    pub cases: Vec<CaseResult>,
    /// Its worst cases, for the page.
    #[serde(skip)]
    pub worst: Vec<Excerpt>,
}

impl SuiteResult {
    /// Sums up the results of a suite's cases.
    pub fn new(name: &str, cases: Vec<CaseResult>) -> Self {
        let measured = cases.iter().flat_map(|case| &case.values).map(|it| (it.0, it.1));
        let scores = distinct(measured).into_iter().map(|(system, metric)| {
            let over = |only_held_out: bool| {
                let cases = cases.iter().filter(|case| case.is_held_out || !only_held_out);
                estimate(cases.filter_map(|it| Some((&*it.group, it.value(system, metric)?))))
            };
            Score { system, metric, all: over(false), held_out: over(true) }
        });
        let (scores, rules) = (scores.filter(|it| it.all.is_some()).collect(), rule_totals(&cases));
        Self { name: name.to_owned(), scores, rules, cases, worst: Vec::new() }
    }

    /// Weighs each of these shares by its count, so that a large case counts for more than a small.
    pub fn weighted(mut self, shares_and_counts: &[(Metric, Metric)]) -> Self {
        for score in &mut self.scores {
            let Some(&(share, count)) = shares_and_counts.iter().find(|it| it.0 == score.metric)
            else {
                continue;
            };
            let over = |only_held_out: bool| {
                let cases = self.cases.iter().filter(|case| case.is_held_out || !only_held_out);
                estimate_weighted(cases.filter_map(|it| {
                    Some((
                        &*it.group,
                        it.value(SUBJECT, share)?,
                        it.value(SUBJECT, count)? as usize,
                    ))
                }))
            };
            (score.all, score.held_out) = (over(false), over(true));
        }
        self
    }

    /// The systems that were scored.
    pub fn systems(&self) -> Vec<&'static str> {
        distinct(self.scores.iter().map(|it| it.system))
    }

    /// The metrics that were measured.
    pub fn metrics(&self) -> Vec<Metric> {
        distinct(self.scores.iter().map(|it| it.metric))
    }

    /// One of the scores.
    pub fn score(&self, system: &str, metric: Metric) -> Option<&Score> {
        self.scores.iter().find(|it| it.system == system && it.metric == metric)
    }
}

/// The first of each of a few different items.
pub(crate) fn distinct<T: PartialEq>(items: impl Iterator<Item = T>) -> Vec<T> {
    let mut seen = Vec::new();
    for item in items {
        if !seen.contains(&item) {
            seen.push(item);
        }
    }
    seen
}

fn rule_totals(cases: &[CaseResult]) -> Vec<RuleTotal> {
    let mut totals = BTreeMap::new();
    for case in cases {
        for (rule, effect) in &case.rules {
            let new = || RuleTotal { rule: rule.clone(), ..RuleTotal::default() };
            let total = totals.entry(rule).or_insert_with(new);
            total.fired += 1;
            total.lines += effect.lines;
            total.tokens_saved += effect.tokens_saved;
            total.gold_dropped += effect.gold_dropped.len();
            if !case.is_held_out && !effect.gold_dropped.is_empty() {
                total.gold_dropped_at.insert(case.id.clone(), effect.gold_dropped.clone());
            }
        }
    }
    let mut totals: Vec<RuleTotal> = totals.into_values().collect();
    totals.sort_by_key(|it| std::cmp::Reverse(it.tokens_saved));
    totals
}
