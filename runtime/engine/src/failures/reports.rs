//! Which lines of a page make up each failure's report.

use std::ops::Range;

use squeeze_ruleset::{Class, FailureForm, RuleId, RuleRef, RuleSet, Scope};

use crate::read::{Line, Page, causes};

/// A test's report ends after this many lines in a row that no rule understands.
const MAX_UNCLAIMED: usize = 40;

/// What the first line of a report does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Opening {
    /// It says that something failed, and the rest says how.
    Start,
    /// It starts a test, which need not have failed.
    Running,
    /// It names a failed test, and is all there is.
    Name,
}

/// The lines of one failure.
pub(super) struct Report<'r> {
    /// Indices into the page's lines.
    pub lines: Range<usize>,
    pub opening: Opening,
    /// The table that describes it, if any does.
    pub form: Option<(RuleRef<'r>, &'r FailureForm)>,
}

/// Whether `text` matches one of a rule's optional patterns.
pub(super) fn fits(rule: RuleRef<'_>, scope: &Option<Scope>, text: &[u8]) -> bool {
    scope.as_ref().is_some_and(|scope| rule.winner(scope, text).is_some())
}

fn is_severe(line: &Line<'_>) -> bool {
    matches!(line.class, Some(Class::Error | Class::Failure))
}

/// The report of one line that the line at `at` opens, if it opens any.
fn opened<'r>(rules: &'r RuleSet, page: &Page<'_>, at: usize) -> Option<Report<'r>> {
    let line = &page.lines[at];
    let rule = rules.rule(line.claim.filter(|_| line.starts && !line.is_stub)?.rule);
    let text = &page.text[line.message.clone()];
    rule.rule.failures.iter().find_map(|form| {
        let is_name = || fits(rule, &form.names, text);
        let opening = match line.class {
            // Where the same words stand in the progress and over the report, the class tells.
            Some(Class::Failure) if is_name() => Opening::Name,
            _ if is_severe(line) && fits(rule, &form.start, text) => Opening::Start,
            Some(Class::Error) if is_name() => Opening::Name,
            _ if fits(rule, &form.running, text) => Opening::Running,
            _ => return None,
        };
        Some(Report { lines: at..at + 1, opening, form: Some((rule, form)) })
    })
}

/// The reports that the rules' tables describe, in order.
pub(super) fn declared<'r>(rules: &'r RuleSet, page: &Page<'_>) -> Vec<Report<'r>> {
    let (mut reports, mut at) = (Vec::new(), 0);
    while at < page.lines.len() {
        let Some(mut report) = opened(rules, page, at) else {
            at += 1;
            continue;
        };
        if report.opening != Opening::Name {
            report.lines.end = end_of(rules, page, &report);
        }
        at = report.lines.end;
        if !is_excepted(page, &report)
            && (report.opening != Opening::Running || report.lines.len() > 1)
        {
            reports.push(report);
        }
    }
    reports
}

fn is_excepted(page: &Page<'_>, report: &Report<'_>) -> bool {
    report.form.filter(|(_, form)| form.except.is_some()).is_some_and(|(rule, form)| {
        let mut lines = page.lines[report.lines.clone()].iter();
        lines.any(|line| fits(rule, &form.except, &page.text[line.message.clone()]))
    })
}

/// The errors that a rule understands or that start with a place, with what belongs to them.
pub(super) fn undeclared<'r>(rules: &RuleSet, page: &Page<'_>) -> Vec<Report<'r>> {
    let counts = |lines: &Range<usize>| {
        let line = &page.lines[lines.start];
        let text = page.text[line.message.clone()].trim_ascii();
        let is_placed = || text.split(u8::is_ascii_whitespace).next().is_some_and(causes::is_place);
        let is_own = |rule: RuleId| !rules.rule(rule).rule.is_runner;
        line.class == Some(Class::Error)
            && line.dropped.is_none()
            && line.claim.map_or_else(is_placed, |claim| is_own(claim.rule))
            && opened(rules, page, lines.start).is_none()
    };
    let reports = causes::reports(&page.lines).map(|(lines, _)| lines).filter(counts);
    reports.map(|lines| Report { lines, opening: Opening::Start, form: None }).collect()
}

/// The index after the last line of a report that is not blank.
fn end_of(rules: &RuleSet, page: &Page<'_>, report: &Report<'_>) -> usize {
    let (start, mut end) = (report.lines.start, report.lines.end);
    let (first, Some((rule, form))) = (&page.lines[start], report.form) else { return end };
    let own_block = first.claim.map_or(0, |claim| claim.block);
    let (mut fragments, mut unclaimed) = (None, 0);
    for (at, line) in page.lines.iter().enumerate().skip(start + 1) {
        if line.is_stub || line.stream != first.stream {
            break;
        } else if line.blank {
            continue;
        }
        let text = &page.text[line.message.clone()];
        let is_part = is_part_of_failure(line) || line.indent > first.indent;
        let goes_on = match line.claim {
            _ if !line.starts => true,
            Some(claim) if claim.rule == rule.id => {
                if fits(rule, &form.end, text) {
                    return at + 1;
                }
                let is_inside = match own_block {
                    0 => claim.block != 0 || is_part,
                    _ => claim.block == own_block,
                };
                is_inside && opened(rules, page, at).is_none()
            }
            // A trace, or a crash that follows a test's name.
            Some(claim) => {
                let fragments = fragments.get_or_insert_with(|| rules.with_fragments(rule.id));
                let is_apart = (own_block == 0 || form.names.is_none())
                    && line.class == Some(Class::Error)
                    && opened(rules, page, at).is_some();
                fragments.contains(&claim.rule) && !is_apart && (is_part || claim.block != 0)
            }
            None if report.opening == Opening::Running || line.indent > first.indent => true,
            None => form.end.is_some() || (own_block == 0 && form.names.is_some()),
        };
        unclaimed = if line.claim.is_some() { 0 } else { unclaimed + 1 };
        if !goes_on || unclaimed > MAX_UNCLAIMED {
            break;
        }
        end = at + 1;
    }
    end
}

fn is_part_of_failure(line: &Line<'_>) -> bool {
    is_severe(line) || matches!(line.class, Some(Class::Frame | Class::Source))
}
