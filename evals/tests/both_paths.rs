//! The built-in rules give the same results compiled in as they do loaded at run time.

use std::sync::LazyLock;

use bstr::ByteSlice;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use squeeze_compiler::check;
use squeeze_corpora::captures;
use squeeze_engine::{Budget, Engine, MemoryStore, Options};
use squeeze_evals::rule_tests::run_tests;
use squeeze_rules::{built_in, library};
use squeeze_ruleset::{Field, RuleSet};

static INTERPRETED: LazyLock<RuleSet> = LazyLock::new(|| {
    RuleSet::new(vec![check(library().sources, &[]).unwrap().interpret().unwrap()]).unwrap()
});

fn apply(rules: &RuleSet, input: &[u8], options: &Options) -> Vec<u8> {
    let mut shrunk = Vec::new();
    Engine::new(rules, &MemoryStore::default()).apply(input, &mut shrunk, options).unwrap();
    shrunk
}

fn variables<'r>(rules: &'r RuleSet, line: &[u8]) -> Vec<(&'r str, std::ops::Range<usize>)> {
    let mut found = Vec::new();
    rules.variables_of(line, |name, range| found.push((name, range)));
    found
}

/// What every production that a pattern names makes of `line`, whether or not the pattern matches.
fn fields(rules: &RuleSet, line: &[u8]) -> Vec<Option<Vec<Field>>> {
    let mut found = Vec::new();
    for rule in rules.rules() {
        let scopes = rule.rule.scope.iter().chain(rule.rule.blocks.iter().map(|it| &it.scope));
        let parsed = scopes.flat_map(|it| &it.patterns).filter(|it| it.production.is_some());
        found.extend(parsed.map(|pattern| rule.fields(pattern, line)));
    }
    found
}

#[test]
fn the_inline_tests_pass_when_interpreted() {
    let rules = &*INTERPRETED;
    let results: Vec<_> =
        rules.rules().flat_map(|rule| run_tests(rules, rule.source).unwrap()).collect();
    assert!(!results.is_empty());
    let failed = results.iter().filter(|it| !it.faults.is_empty());
    let faults: Vec<_> = failed.map(|it| (&it.place, &it.faults)).collect();
    assert!(faults.is_empty(), "{faults:#?}");
}

#[test]
fn every_capture_shrinks_to_the_same_bytes() {
    let mut changed = 0;
    for capture in captures() {
        for command in [None, Some(&capture.command)] {
            for budget in [Budget::Unlimited, Budget::Tokens(300)] {
                let options = Options {
                    command: command.cloned(),
                    exit_code: command.map(|_| capture.exit_code),
                    budget,
                    ..Options::default()
                };
                let compiled = apply(built_in(), capture.output, &options);
                let interpreted = apply(&INTERPRETED, capture.output, &options);
                assert_eq!(
                    compiled.as_bstr(),
                    interpreted.as_bstr(),
                    "{} {options:?}",
                    capture.name
                );
                changed += usize::from(compiled != capture.output);
            }
        }
    }
    assert!(changed > 0);
}

#[test]
fn captured_lines_have_the_same_variables_and_fields() {
    let mut parsed = 0;
    for capture in captures() {
        for line in capture.output.lines().take(40) {
            let place = line.as_bstr();
            assert_eq!(variables(built_in(), line), variables(&INTERPRETED, line), "{place}");
            let compiled = fields(built_in(), line);
            assert_eq!(compiled, fields(&INTERPRETED, line), "{place}");
            parsed += compiled.iter().flatten().count();
        }
    }
    assert!(parsed > 0);
}

/// Runs of near misses: a lexer has to back up from a longer token that fails late.
const LEXED: &str = concat!(
    r"(?s-u)(0x?|[45][0-9]{1,3}|[0-9a-f]{1,9}|[A-Za-z]{1,3}|[.,: -]|.",
    r"|[0-9a-fA-F]{8}(-[0-9a-f]{4}){2,3}-[0-9a-f]{11,13}){0,10}",
);
const PARSED: &str = r"( --> |  File .|C:\\)?[a-zé/. ]{0,6}(:[0-9]{0,2}){0,3}[a-z:é \t]{0,5}";

proptest! {
    #![proptest_config(Config {
        cases: 3000,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    })]

    #[test]
    fn generated_lines_have_the_same_variables(line in prop::string::bytes_regex(LEXED).unwrap()) {
        prop_assert_eq!(variables(built_in(), &line), variables(&INTERPRETED, &line));
    }

    #[test]
    fn generated_lines_have_the_same_fields(line in PARSED) {
        prop_assert_eq!(fields(built_in(), line.as_bytes()), fields(&INTERPRETED, line.as_bytes()));
    }
}
