//! The cells of the tables that the text and the page share.

use crate::bootstrap::Estimate;
use crate::results::{Role, RuleTotal, SUBJECT, Score, SuiteResult};

/// How many cases a rule's row names. JSON has them all.
const NAMED_CASES: usize = 2;
/// How many lines of each it names.
const NAMED_LINES: usize = 3;

pub struct Table {
    pub header: Vec<String>,
    pub rows: Vec<Vec<String>>,
}

/// A suite's scores over all cases, those over its held-out groups, and its rules.
pub fn tables(suite: &SuiteResult) -> Vec<Table> {
    let held_out = suite.cases.iter().filter(|case| case.is_held_out).count();
    let all = [
        scores(suite, format!("all cases ({})", suite.cases.len()), |it| it.all),
        scores(suite, format!("held-out cases ({held_out})"), |it| it.held_out),
        rules(suite),
    ];
    all.into_iter().filter(|table| !table.rows.is_empty()).collect()
}

fn scores(suite: &SuiteResult, title: String, part: fn(&Score) -> Option<Estimate>) -> Table {
    let mut others = suite.systems();
    others.retain(|&system| system != SUBJECT);
    let metrics = suite.metrics().into_iter().filter(|metric| metric.role != Role::Point);
    let rows = metrics.filter_map(|metric| {
        let of = |system| suite.score(system, metric).and_then(part);
        let is_tally = metric.role == Role::Tally;
        let shown = |Estimate { mean, cases, .. }| match is_tally {
            true => format!("{:.0} of {cases}", mean * cases as f64),
            false => metric.role.format(mean),
        };
        let mean = |system| of(system).map(shown).unwrap_or_default();
        let interval = of(SUBJECT)?.interval.filter(|_| !is_tally);
        let interval = interval.map(|ends| ends.map(|end| metric.role.format(end)));
        let interval = interval.map(|ends| ends.join("-")).unwrap_or_default();
        let own = [metric.to_string(), mean(SUBJECT), interval];
        Some(own.into_iter().chain(others.iter().map(|system| mean(system))).collect())
    });
    let header = [&title, SUBJECT, "95% interval"].into_iter().chain(others.iter().copied());
    Table { header: header.map(str::to_owned).collect(), rows: rows.collect() }
}

fn rules(suite: &SuiteResult) -> Table {
    let header = ["rule", "cases", "lines", "tokens saved", "gold dropped", "where"];
    let rows = suite.rules.iter().map(|it| {
        let counts = [it.fired, it.lines, it.tokens_saved, it.gold_dropped].map(|n| n.to_string());
        [it.rule.clone()].into_iter().chain(counts).chain([places(it)]).collect()
    });
    Table { header: header.map(str::to_owned).into(), rows: rows.collect() }
}

fn places(rule: &RuleTotal) -> String {
    let cases = rule.gold_dropped_at.iter().map(|(case, lines)| {
        format!("{case}:{}", first_few(lines.iter().map(usize::to_string), NAMED_LINES, ","))
    });
    first_few(cases, NAMED_CASES, " ")
}

fn first_few(items: impl ExactSizeIterator<Item = String>, few: usize, separator: &str) -> String {
    let more = (items.len() > few).then(|| "...".to_owned());
    items.take(few).chain(more).collect::<Vec<_>>().join(separator)
}
