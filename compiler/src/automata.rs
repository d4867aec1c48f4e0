//! Dense DFAs, and the checks that need them: size, and patterns that can never win.

use std::collections::{BTreeSet, HashSet};

use regex_automata::Anchored;
use regex_automata::dfa::{Automaton, StartKind, dense};
use regex_automata::util::start;
use squeeze_ruleset::{Mode, nfa_of, share_rows, table_of, table_of_words};

use crate::check::{Checked, MatcherPlan};
use crate::diagnostic::{Checks, Code, Diagnostic, Errors};

/// The largest DFA, in bytes.
pub const DFA_SIZE_LIMIT: usize = 16 << 20;

/// A DFA of this many patterns, as the one that detects every tool, may be four times as large.
const MANY_PATTERNS: usize = 200;

/// The most that all the DFAs of one library may take in dense form, in bytes.
const TOTAL_SIZE_LIMIT: usize = 256 << 20;

type Dfa = dense::DFA<Vec<u32>>;

/// Checked rules with the table of a DFA for each of their matchers.
pub struct Automata {
    pub(crate) checked: Checked,
    pub(crate) tables: Vec<Vec<u8>>,
}

impl Automata {
    /// Builds every DFA.
    pub fn build(checked: Checked) -> Result<Self, Errors> {
        let (mut tables, mut diagnostics) = (Vec::new(), checked.unknown_signals.clone());
        let mut size = 0;
        // Building a DFA up to the limit takes a while, so the first that passes it ends the run.
        for plan in &checked.matchers {
            if plan.mode == Mode::Words {
                match blame_size(plan, table_of_words) {
                    Ok(table) => tables.push(table),
                    Err(diagnostic) => diagnostics.push(*diagnostic),
                }
                continue;
            }
            let build = |patterns: &[&str]| {
                let dfa = dense_dfa(plan.mode, patterns)?;
                Some((table_of(&dfa, plan.mode.anchored())?, dfa))
            };
            match blame_size(plan, build) {
                Ok((_, dfa)) if size + dfa.memory_usage() > TOTAL_SIZE_LIMIT => {
                    let message =
                        format!("the DFAs of these files pass {} MiB here", TOTAL_SIZE_LIMIT >> 20);
                    let diagnostic =
                        Diagnostic::new(Code::TooLarge, plan.patterns[0].place.clone(), message);
                    diagnostics
                        .push(*diagnostic.help("check each file alone to see which are large"));
                    break;
                }
                Ok((table, dfa)) => {
                    size += dfa.memory_usage();
                    diagnostics.extend(shadowed(plan, &dfa));
                    let is_anchored = plan.mode.anchored() == Anchored::Yes;
                    tables.push(if is_anchored { share_rows(table) } else { table });
                }
                Err(diagnostic) => {
                    diagnostics.push(*diagnostic);
                    break;
                }
            }
        }
        diagnostics.extend(checked.grammar_errors());
        Errors::of(diagnostics, &checked.sources)?;
        Ok(Self { checked, tables })
    }

    /// How many rule files there are.
    pub fn rule_count(&self) -> usize {
        self.checked.sources.len()
    }

    /// The size of all the DFAs as they would be embedded, in bytes.
    pub fn size(&self) -> usize {
        self.tables.iter().map(Vec::len).sum()
    }
}

fn dense_dfa(mode: Mode, patterns: &[&str]) -> Option<Dfa> {
    let start = if mode == Mode::Anywhere { StartKind::Unanchored } else { StartKind::Anchored };
    let is_shared = mode == Mode::Every && patterns.len() >= MANY_PATTERNS;
    let limit = if is_shared { 4 * DFA_SIZE_LIMIT } else { DFA_SIZE_LIMIT };
    let config = dense::Config::new()
        .match_kind(mode.match_kind())
        .start_kind(start)
        .accelerate(false)
        .dfa_size_limit(Some(limit))
        .determinize_size_limit(Some(limit));
    dense::Builder::new().configure(config).build_from_nfa(&nfa_of(patterns).ok()?).ok()
}

/// Builds a plan's patterns, or finds the first that takes them past a size limit.
pub(crate) fn blame_size<T>(plan: &MatcherPlan, build: impl Fn(&[&str]) -> Option<T>) -> Checks<T> {
    let texts: Vec<&str> = plan.patterns.iter().map(|regex| regex.text.as_str()).collect();
    build(&texts).ok_or_else(|| {
        let counts: Vec<usize> = (1..texts.len()).collect();
        let culprit = counts.partition_point(|&count| build(&texts[..count]).is_some());
        let message = format!(
            "this pattern takes its DFA past {} MiB or 65,536 states",
            DFA_SIZE_LIMIT >> 20
        );
        Diagnostic::new(Code::TooLarge, plan.patterns[culprit].place.clone(), message).help(
            "start with literal text, prefer `{word}` to `{text}`, and write `+` for a large count",
        )
    })
}

/// Reports each pattern that no line reaches, because earlier ones take them all.
fn shadowed(plan: &MatcherPlan, dfa: &Dfa) -> Vec<Diagnostic> {
    if plan.must_win.is_empty() {
        return Vec::new();
    }
    let winners = winners(dfa);
    let losers = plan.must_win.iter().copied().filter(|index| !winners.contains(index));
    let report = |loser: usize| {
        let regex = &plan.patterns[loser];
        let wins_after = |earlier: &[&str]| {
            let dfa = dense_dfa(plan.mode, &[earlier, &[regex.text.as_str()]].concat());
            dfa.is_none_or(|dfa| self::winners(&dfa).contains(&earlier.len()))
        };
        let message = "this pattern can never win";
        let diagnostic = Diagnostic::new(Code::NeverWins, regex.place.clone(), message);
        if !wins_after(&[]) {
            return *diagnostic
                .help("it matches no line at all; a pattern sees one line at a time");
        }
        let help = "the first declared pattern wins: move this one up, or remove it";
        match plan.patterns[..loser].iter().find(|earlier| !wins_after(&[&earlier.text])) {
            Some(earlier) => *diagnostic
                .related(earlier.place.clone(), "this one takes all its lines")
                .help(help),
            None => *diagnostic.help(help),
        }
    };
    // Naming the earlier pattern takes a DFA per pair, so a few reports have to do.
    losers.take(3).map(report).collect()
}

/// The patterns that win on some line.
fn winners(dfa: &Dfa) -> BTreeSet<usize> {
    let classes = dfa.byte_classes();
    let mut bytes: Vec<u8> = (0..=u8::MAX).filter(|&byte| byte != b'\n').collect();
    bytes.dedup_by_key(|byte| classes.get(*byte));
    let start = dfa.start_state(&start::Config::new().anchored(Anchored::Yes));
    // A search reports the last match that it saw, so that is part of where it stands.
    let mut pending: Vec<_> = start.into_iter().map(|state| (state, None)).collect();
    let mut seen: HashSet<_> = pending.iter().copied().collect();
    let step =
        |state, last| dfa.is_match_state(state).then(|| dfa.match_pattern(state, 0)).or(last);
    let mut winners = BTreeSet::new();
    while let Some((state, last)) = pending.pop() {
        winners.extend(step(dfa.next_eoi_state(state), last).map(|pattern| pattern.as_usize()));
        let mut next: Vec<_> = bytes.iter().map(|&byte| dfa.next_state(state, byte)).collect();
        next.dedup();
        pending.extend(
            next.into_iter()
                .map(|state| (state, step(state, last)))
                .filter(|state| seen.insert(*state)),
        );
    }
    winners
}
