//! Deciding what kind of output this is, and so what may be done to it.

use rustc_hash::FxHashSet;
use squeeze_ruleset::{Class, Kind, RuleId, RuleSet};

use crate::command::Command;
use crate::json::is_start_of_json;
use crate::options::{Budget, DEFAULT_BUDGET, Fidelity, MIN_BUDGET, Options};
use crate::plan::{Plan, SAMPLE};
use crate::read::{Line, Pages};
use crate::regions::Regions;
use crate::structure::expect::expect;

/// The longest answer to a query, in tokens, when the caller lifts the budget.
const MAX_ANSWER: usize = 32_000;

/// The most different texts that a progress bar draws on its one line.
const MAX_REDRAWN: usize = 4;

/// Plans for an output that starts with `sample`.
pub(crate) fn plan(
    rules: &RuleSet,
    options: &Options,
    command: Option<&Command>,
    sample: &[u8],
) -> Plan {
    let selected = command.map(|command| command.selected.clone()).unwrap_or_default();
    // A sample of UTF-16 is half as long once it is decoded.
    let is_cut = sample.len() >= SAMPLE / 2 - 2;
    let kind = options.kind.unwrap_or_else(|| match selected.kind {
        _ if !selected.rules_out_json && is_start_of_json(sample, is_cut) => Kind::Json,
        Some(kind) if kind > Kind::Listing || !selected.has_unknown => kind,
        declared => declared.unwrap_or(Kind::Log).max(sniff(rules, &selected.rules, sample)),
    });
    let (structure, kind) = expect(rules, options, command, (sample, is_cut), kind);
    let query = options.query.clone().filter(|text| !text.trim().is_empty());
    let is_lossless = options.fidelity == Fidelity::Lossless;
    let budget = match options.budget {
        Budget::Tokens(tokens) => Some(tokens),
        Budget::ByKind if kind <= Kind::Json && !is_lossless => {
            Some(options.log_budget.unwrap_or(DEFAULT_BUDGET).max(MIN_BUDGET))
        }
        Budget::ByKind if query.is_some() => Some(DEFAULT_BUDGET),
        Budget::Unlimited if query.is_some() => Some(MAX_ANSWER),
        Budget::ByKind | Budget::Unlimited => None,
    };
    let drops: &[Class] = match (kind, options.fidelity) {
        (Kind::Log, Fidelity::Aggressive) => &[Class::Noise, Class::Progress, Class::Info],
        (Kind::Log | Kind::Listing, _) if !is_lossless => &[Class::Noise, Class::Progress],
        _ => &[],
    };
    Plan {
        kind,
        budget,
        rules: selected.rules,
        structure,
        cleans: kind <= Kind::Listing && !ends_lines_with_returns(sample),
        drops,
        folds: kind == Kind::Log && !is_lossless,
        is_aggressive: options.fidelity == Fidelity::Aggressive,
        succeeded: options.exit_code == Some(0),
        answers_only: query.is_some() && !matches!(options.budget, Budget::Tokens(_)),
        query,
        against: options.against.clone(),
        file: command.and_then(Command::shown_file).unwrap_or_default(),
        words: command.map(Command::words_of_sole_program),
        lists_spans: options.list_spans,
        regions: Regions::default(),
    }
}

/// Whether carriage returns alone end the lines of `sample`, so that cleaning would leave only the
/// last. A progress bar has no newline either, but redraws the same few words.
fn ends_lines_with_returns(sample: &[u8]) -> bool {
    if sample.trim_ascii_end().contains(&b'\n') {
        return false;
    }
    let letters =
        |line: &[u8]| -> Vec<u8> { line.iter().copied().filter(u8::is_ascii_alphabetic).collect() };
    sample.split(|&byte| byte == b'\r').map(letters).collect::<FxHashSet<_>>().len() > MAX_REDRAWN
}

/// Tells the kind from the content: each line is evidence for at most one kind.
pub(crate) fn sniff(rules: &RuleSet, selected: &[RuleId], sample: &[u8]) -> Kind {
    // A script may quote any log, so its lines are not asked.
    if sample.starts_with(b"#!/") {
        return Kind::Code;
    }
    let plan = Plan {
        kind: Kind::Log,
        budget: None,
        rules: selected.to_vec(),
        structure: Default::default(),
        cleans: true,
        drops: &[],
        folds: false,
        is_aggressive: false,
        succeeded: false,
        query: None,
        against: None,
        file: String::new(),
        words: None,
        lists_spans: false,
        answers_only: false,
        regions: Regions::default(),
    };
    let Ok(page) = Pages::new(rules, &plan, sample).glance() else { return Kind::Log };
    let lines: Vec<&Line<'_>> =
        page.lines.iter().filter(|line| line.starts && !line.blank).collect();
    let stamped =
        sample.split(|&byte| byte == b'\n').filter(|line| rules.prefix_of(line).is_some());
    let by_runner = lines.iter().filter(|line| line.class.is_some_and(Class::is_runner));
    if by_runner.count() > 1 || stamped.count() * 2 > lines.len() {
        return Kind::Log;
    }
    let evidence: Vec<Kind> = lines.iter().filter_map(|line| suggested_by(rules, line)).collect();
    let count = |kind| evidence.iter().filter(|&&suggested| suggested == kind).count();
    if count(Kind::Diff) > 0 && count(Kind::Diff) * 10 >= lines.len() {
        return Kind::Diff;
    }
    // Taking source for a log loses text, and the reverse only tokens, so source wins on less.
    let (code, prose, listing) = (count(Kind::Code), count(Kind::Prose), count(Kind::Listing));
    let delicate = code + prose + listing;
    // A file tends to open with a comment, a heading or an import, and a log does not.
    let opens_as_file =
        lines.first().and_then(|line| suggested_by(rules, line)) == Some(Kind::Code);
    let percent = if opens_as_file { 15 } else { 30 };
    if delicate * 100 < lines.len() * percent || delicate <= 2 * count(Kind::Log) {
        Kind::Log
    } else if listing * 10 >= lines.len() * 8 {
        Kind::Listing
    } else if prose > 2 * code {
        Kind::Prose
    } else {
        Kind::Code
    }
}

pub(crate) fn suggested_by(rules: &RuleSet, line: &Line<'_>) -> Option<Kind> {
    if let Some(claim) = line.claim {
        return Some(rules.rule(claim.rule).rule.output.unwrap_or(Kind::Log));
    }
    let mut signals = rules.signals().iter().enumerate();
    signals.find_map(|(bit, signal)| signal.suggests.filter(|_| line.signals >> bit & 1 == 1))
}
