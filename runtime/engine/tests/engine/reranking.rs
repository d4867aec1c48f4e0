//! What a reranker sees, and what its scores can and cannot do.

use std::sync::Mutex;

use bstr::ByteSlice;
use proptest::collection::vec;
use proptest::prelude::*;
use squeeze_engine::{Budget, Engine, Kind, MemoryStore, Options, Reranker, count_tokens};

use crate::coverage::assert_covers;
use crate::generate::{budget, options, output};
use crate::support::{apply, passes, seeded};

/// Scores passages with a function, and keeps the query and passages of each call.
struct Scoring<F>(F, Mutex<Vec<(String, Vec<String>)>>);

impl<F: Fn(&[String]) -> Vec<f32> + Sync> Scoring<F> {
    fn by(scores: F) -> Self {
        Self(scores, Mutex::default())
    }

    fn apply(&self, input: impl AsRef<[u8]>, options: &Options) -> Vec<u8> {
        let (store, mut text) = (MemoryStore::default(), Vec::new());
        let engine = Engine::new(squeeze_rules::built_in(), &store).with_reranker(Some(self));
        engine.apply(input.as_ref(), &mut text, options).unwrap();
        text
    }
}

impl<F: Fn(&[String]) -> Vec<f32> + Sync> Reranker for Scoring<F> {
    fn scores(&self, query: &str, passages: &[String]) -> Vec<f32> {
        self.1.lock().unwrap().push((query.to_owned(), passages.to_vec()));
        self.0(passages)
    }
}

fn likes_valves(passages: &[String]) -> Vec<f32> {
    passages.iter().map(|it| if it.contains("valve") { 8.0 } else { -11.0 }).collect()
}

fn asking(query: &str) -> Options {
    Options { query: Some(query.to_owned()), ..Options::default() }
}

fn readings() -> String {
    (1..=400).map(|n| format!("gauge {n} reads {} units\n", n * 7)).collect()
}

#[test]
fn an_answer_in_other_words_is_found_in_a_log_in_json_and_in_source() {
    let parts = || (0..60).map(|n| if n == 37 { "valve" } else { "gauge" }).enumerate();
    let records = parts().map(|(n, it)| format!(r#"{{"id": {n}, "part": "{it}"}}"#));
    let functions = parts().map(|(n, it)| format!("def step_{n}(x):\n    return {it}(x, {n})\n\n"));
    for (kind, input) in [
        (Kind::Log, readings() + "the valve is stuck\n" + &readings()),
        (Kind::Json, format!("[{}]", records.collect::<Vec<_>>().join(","))),
        (Kind::Code, functions.collect()),
    ] {
        for budget in [Budget::ByKind, Budget::Tokens(200)] {
            let command = (kind == Kind::Code).then(|| "cat plant.py".to_owned());
            let options = Options { kind: Some(kind), command, budget, ..asking("plumbing") };
            let answer = Scoring::by(likes_valves).apply(&input, &options);
            assert!(answer.contains_str("valve"), "{}", answer.as_bstr());
            if budget == Budget::ByKind {
                assert!(!answer.contains_str("gauge"), "{}", answer.as_bstr());
                assert!(apply(input.as_bytes(), &options).contains_str("gauge"));
            }
        }
    }
}

#[test]
fn a_unit_with_the_words_but_not_the_meaning_goes() {
    let input = readings() + "pump: the valve is stuck\n" + &readings() + "pump: painted blue\n";
    assert!(apply(input.as_bytes(), &asking("pump")).contains_str("blue"));
    let answer = Scoring::by(likes_valves).apply(&input, &asking("pump"));
    assert!(answer.contains_str("valve") && !answer.contains_str("blue"), "{}", answer.as_bstr());
}

#[test]
fn a_reranker_sees_masked_text_and_none_without_masking() {
    let token = "ghp_".to_owned() + &"aB3dE5".repeat(6);
    let input = format!("\x1b[31mkey\x1b[0m {token}\r\n{}", readings());
    let (reranker, options) = (Scoring::by(likes_valves), asking(&format!("whose key {token}")));
    reranker.apply(&input, &options);
    reranker.apply(&input, &Options { masking: squeeze_engine::Masking::Off, ..options });
    reranker.apply(&input, &Options::default());
    let [(query, passages)] = &reranker.1.into_inner().unwrap()[..] else { panic!("one call") };
    assert_eq!(query, "whose key [REDACTED:github-token]");
    assert_eq!(passages[0], "key [REDACTED:github-token]\n");
}

#[test]
fn what_it_is_offered_is_bounded() {
    let reranker = Scoring::by(likes_valves);
    reranker.apply(passes(3000) + &"ledger ".repeat(9000), &asking("ledger case"));
    let (_, passages) = &reranker.1.into_inner().unwrap()[0];
    assert!(passages.len() <= 128 && passages.iter().all(|it| it.len() <= 2048));
}

proptest! {
    #![proptest_config(seeded(100))]

    #[test]
    fn no_score_breaks_a_promise(
        input in output(),
        options in options(),
        budget in budget(),
        scores in vec(prop_oneof![-12.0..12.0_f32, proptest::num::f32::ANY], 0..150),
    ) {
        let reranker = Scoring::by(|_| scores.clone());
        let result = reranker.apply(&input.0, &asking("ledger case"));
        assert_covers(&input.0, &result);
        prop_assert!(count_tokens(&result) <= count_tokens(&input.0));
        let (query, limit) = (Some("ledger case".to_owned()), Budget::Tokens(budget));
        let result = reranker.apply(&input.0, &Options { query, budget: limit, ..options });
        assert_covers(&input.0, &result);
        prop_assert!(count_tokens(&result) <= budget);
    }

    #[test]
    fn no_scores_change_nothing(input in output(), options in options()) {
        let options = Options { query: Some("ledger case".to_owned()), ..options };
        prop_assert_eq!(Scoring::by(|_| Vec::new()).apply(&input.0, &options), apply(&input.0, &options));
    }
}
