//! The promises of `docs/architecture.md`, as properties.

use bstr::ByteSlice;
use proptest::collection::{btree_set, vec};
use proptest::prelude::*;
use proptest::sample::{Index, select};
use squeeze_engine::{Budget, Kind, MIN_BUDGET, MemoryStore, Options, count_tokens};

use crate::coverage::assert_covers;
use crate::generate::{Output, budget, long_output, options, output, text};
use crate::secrets::secrets;
use crate::support::{Chunked, apply, apply_in, original, passes, seeded, with_budget};

proptest! {
    #![proptest_config(seeded(400))]

    #[test]
    fn shown_lines_and_markers_cover_the_input(input in output(), options in options()) {
        assert_covers(&input.0, &apply(&input.0, &options));
    }

    #[test]
    fn the_budget_holds(input in output(), options in options(), budget in budget()) {
        let result = apply(&input.0, &Options { budget: Budget::Tokens(budget), ..options });
        prop_assert!(count_tokens(&result) <= budget);
    }

    #[test]
    fn the_result_never_has_more_tokens_than_the_input(input in output(), options in options()) {
        prop_assert!(count_tokens(&apply(&input.0, &options)) <= count_tokens(&input.0));
    }
}

proptest! {
    #![proptest_config(seeded(100))]

    #[test]
    fn unknown_lines_stay_under_the_budget(rows in btree_set("[0-9]{1,4}( [0-9]{1,4}){2}\n", 0..200)) {
        let input: String = rows.into_iter().collect();
        prop_assert_eq!(apply(input.as_bytes(), &Options::default()), input.as_bytes());
    }

    #[test]
    fn an_unknown_line_survives_among_noise(line in "[0-9]{4} [가-힣]{3}\n", before in 0..90_usize) {
        let input = [passes(before), line.clone(), passes(90 - before)].concat();
        prop_assert!(apply(input.as_bytes(), &Options::default()).contains_str(line));
    }

    #[test]
    fn small_output_passes_untouched(input in vec(any::<u8>(), 0..200)) {
        let input = [b"> ", &*input].concat();
        prop_assert_eq!(apply(&input, &Options::default()), input);
    }

    #[test]
    fn whatever_is_left_out_comes_back(input in output(), options in options(), no_redact: bool) {
        let store = MemoryStore::default();
        let (result, report) = apply_in(&store, &*input.0, &Options { masking: if no_redact { squeeze_engine::Masking::Off } else { squeeze_engine::Masking::Apply }, ..options });
        prop_assert_eq!(report.id.is_some(), assert_covers(&input.0, &result));
        if let Some(id) = report.id {
            prop_assert!(result.lines().next_back().unwrap().contains_str(id.to_string()));
            prop_assert_eq!(original(&store, &id), input.0);
        }
    }

    #[test]
    fn no_cut_falls_inside_a_character(input in text(), options in options()) {
        prop_assert!(apply(&input.0, &options).is_utf8());
    }

    #[test]
    fn reads_and_diffs_are_verbatim(
        input in output(),
        command in select(&["cat a.py", "git show HEAD:a.py", "cat b.py; head a.py", "git diff"]),
    ) {
        let options = Options { command: Some(command.to_owned()), ..Options::default() };
        prop_assert_eq!(apply(&input.0, &options), input.0);
    }

    #[test]
    fn secrets_are_neither_shown_nor_stored(
        Output(mut input) in output(),
        options in options(),
        secret in select(secrets()),
        place: Index,
    ) {
        let starts: Vec<usize> = [0].into_iter().chain(input.find_iter("\n").map(|it| it + 1)).collect();
        let at = *place.get(&starts);
        input.splice(at..at, format!("{}\n", secret.line()).into_bytes());
        let store = MemoryStore::default();
        let (result, report) = apply_in(&store, &*input, &options);
        let masked = input.replace(secret.line(), secret.masked());
        assert_covers(&masked, &result);
        prop_assert!(!result.contains_str(&secret.value));
        prop_assert!(report.id.is_none_or(|id| original(&store, &id) == masked));
    }

    #[test]
    fn chunking_changes_nothing(input in output(), options in options(), chunk in 1..99_usize) {
        let store = MemoryStore::default();
        let chunked = |len| apply_in(&store, Chunked(&input.0, len), &options).0;
        let (bytewise, chunked) = std::thread::scope(|scope| {
            let other = scope.spawn(|| chunked(1));
            let own = chunked(chunk);
            (other.join().unwrap(), own)
        });
        let whole = apply(&input.0, &options);
        prop_assert!(bytewise == whole && chunked == whole);
    }
}

proptest! {
    #![proptest_config(seeded(8))]

    #[test]
    fn the_number_of_threads_changes_nothing(input in long_output(), options in options()) {
        let with_threads = |count| {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(count).build().unwrap();
            pool.install(|| apply(&input.0, &options))
        };
        let alone = with_threads(1);
        assert_covers(&input.0, &alone);
        prop_assert!(with_threads(4) == alone);
    }
}

#[test]
fn every_budget_holds_and_marks_its_gaps() {
    let long = "오류가 났습니다 🙂 ".repeat(150);
    let input = format!("{}error: {long}\ntest last ... FAILED\n{long}", passes(20));
    for budget in MIN_BUDGET..500 {
        let options = Options { kind: Some(Kind::Log), ..with_budget(Budget::Tokens(budget)) };
        let result = apply(input.as_bytes(), &options);
        assert!(count_tokens(&result) <= budget && result.is_utf8(), "at {budget}");
        assert!(assert_covers(input.as_bytes(), &result));
    }
}

#[test]
fn a_gap_cheaper_than_its_marker_is_not_made() {
    let input = format!("{}test a ... FAILED\ntest b ... ok\ntest c ... FAILED\n", passes(50));
    assert!(apply(input.as_bytes(), &Options::default()).contains_str("\ntest b ... ok\n"));
}

#[test]
fn a_long_gap_of_few_tokens_per_line_is_made() {
    let input = format!("{}\n", "-".repeat(112)).repeat(500) + "done\n";
    let options = Options { kind: Some(Kind::Log), ..Options::default() };
    assert!(
        apply(input.as_bytes(), &options).contains_str("[squeeze 2-500: repeated lines]\ndone")
    );
}

#[test]
fn input_that_cleans_to_nothing_does_not_give_empty_output() {
    assert!(!apply("\x1b[0m".repeat(100).as_bytes(), &Options::default()).is_empty());
}

#[test]
fn a_copy_with_crlf_keeps_the_same_lines_under_any_budget() {
    let log = squeeze_corpora::capture("cargo/test-several-failures").unwrap().output;
    let items =
        (0..300).map(|number| format!("  {{\"id\": {number}, \"ok\": {}}}", number % 40 > 0));
    let json = format!("[\n{}\n]\n", Vec::from_iter(items).join(",\n"));
    for text in [String::from_utf8_lossy(log).into_owned(), json] {
        for budget in (100..700).step_by(13) {
            let without_id = |text: &str| {
                let options = with_budget(Budget::Tokens(budget));
                let (shown, report) = apply_in(&MemoryStore::default(), text.as_bytes(), &options);
                String::from_utf8(shown).unwrap().replace(&report.id.unwrap().to_string(), "ID")
            };
            assert_eq!(without_id(&text.replace('\n', "\r\n")), without_id(&text), "{budget}");
        }
    }
}
