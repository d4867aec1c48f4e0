//! Dense DFAs, and the checks that need them: size, and patterns that can never win.

use std::collections::BTreeSet;

use regex_automata::Anchored;
use regex_automata::dfa::{Automaton, StartKind, dense};
use regex_automata::util::start;
use squeeze_ruleset::{Mode, nfa_of};

use crate::check::{Checked, MatcherPlan};
use crate::diagnostic::{Checks, Code, Diagnostic, Errors};

/// The largest DFA, in bytes.
pub const DFA_SIZE_LIMIT: usize = 16 << 20;

pub(crate) type Dfa = dense::DFA<Vec<u32>>;

/// Checked rules with a dense DFA for each of their matchers.
pub struct Automata {
    pub(crate) checked: Checked,
    pub(crate) dfas: Vec<Dfa>,
}

impl Automata {
    /// Builds every DFA.
    pub fn build(checked: Checked) -> Result<Self, Errors> {
        let (mut dfas, mut diagnostics) = (Vec::new(), Vec::new());
        for plan in &checked.matchers {
            match blame_size(plan, |patterns| dense_dfa(plan.mode, patterns)) {
                Ok(dfa) => {
                    diagnostics.extend(shadowed(plan, &dfa));
                    dfas.push(dfa);
                }
                Err(diagnostic) => diagnostics.push(*diagnostic),
            }
        }
        checked.optimised_grammars(&mut diagnostics);
        Errors::of(diagnostics, &checked.sources)?;
        Ok(Self { checked, dfas })
    }

    /// How many rule files there are.
    pub fn rule_count(&self) -> usize {
        self.checked.sources.len()
    }

    /// The size of all the DFAs, in bytes.
    pub fn size(&self) -> usize {
        self.dfas.iter().map(Dfa::memory_usage).sum()
    }
}

fn dense_dfa(mode: Mode, patterns: &[&str]) -> Option<Dfa> {
    let start = if mode == Mode::Anywhere { StartKind::Both } else { StartKind::Anchored };
    let config = dense::Config::new()
        .match_kind(mode.match_kind())
        .start_kind(start)
        .dfa_size_limit(Some(DFA_SIZE_LIMIT))
        .determinize_size_limit(Some(DFA_SIZE_LIMIT));
    dense::Builder::new().configure(config).build_from_nfa(&nfa_of(patterns).ok()?).ok()
}

/// Builds a plan's patterns, or finds the first that takes them past a size limit.
pub(crate) fn blame_size<T>(plan: &MatcherPlan, build: impl Fn(&[&str]) -> Option<T>) -> Checks<T> {
    let texts: Vec<&str> = plan.patterns.iter().map(|it| it.text.as_str()).collect();
    build(&texts).ok_or_else(|| {
        let counts: Vec<usize> = (1..texts.len()).collect();
        let culprit = counts.partition_point(|&count| build(&texts[..count]).is_some());
        let message = format!("this pattern takes its DFA past {} MiB", DFA_SIZE_LIMIT >> 20);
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

/// The patterns that some state reachable within a line reports.
fn winners(dfa: &Dfa) -> BTreeSet<usize> {
    let classes = dfa.byte_classes();
    let mut bytes: Vec<u8> = (0..=u8::MAX).filter(|&byte| byte != b'\n').collect();
    bytes.dedup_by_key(|byte| classes.get(*byte));
    let start = dfa.start_state(&start::Config::new().anchored(Anchored::Yes));
    let mut pending: Vec<_> = start.into_iter().collect();
    let mut seen = vec![false; dfa.memory_usage() >> dfa.stride2()];
    let mut winners = BTreeSet::new();
    while let Some(state) = pending.pop() {
        if std::mem::replace(&mut seen[state.as_usize() >> dfa.stride2()], true) {
            continue;
        }
        for reported in [state, dfa.next_eoi_state(state)] {
            if dfa.is_match_state(reported) {
                winners.insert(dfa.match_pattern(reported, 0).as_usize());
            }
        }
        pending.extend(bytes.iter().map(|&byte| dfa.next_state(state, byte)));
    }
    winners
}
