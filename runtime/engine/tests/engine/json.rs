//! The promises for JSON, whose gaps are strings that hold a pointer.

use bstr::ByteSlice;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use serde_json::{Value, json};
use squeeze_engine::{
    Budget, Error, Fidelity, Id, Kind, MemoryStore, Options, Selection, count_tokens, expand,
};

use crate::coverage::assert_covers;
use crate::generate::budget;
use crate::secrets::{private_key, secrets};
use crate::support::{Chunked, apply, apply_in, original, seeded, with_budget};

/// Minified JSON, with a form feed wherever blanks may stand.
fn value() -> impl Strategy<Value = String> {
    let piece =
        select(&["a b ", "\\n", "\\\"", "\\\\", "\\u00e9", "\\ud83d\\ude42", "한", "🙂", "]:,"]);
    let string = prop_oneof![6 => vec(piece.clone(), 0..6), 1 => vec(piece, 100..500)]
        .prop_map(|it| format!("\"{}\"", it.concat()));
    let word = select(&["1.0", "-0", "1E+2", "12345678901234567890123", "null", "true"]);
    prop_oneof![string, word.prop_map(str::to_owned)].prop_recursive(4, 150, 20, container)
}

fn container(value: impl Strategy<Value = String> + Clone) -> impl Strategy<Value = String> {
    let key = select(&["z", "a", "id", "a/b", "~", "", "0-1", "$(x) '", "\\u0061", "키"]);
    let member = (key, value.clone()).prop_map(|(key, value)| format!("\"{key}\":\x0c{value}"));
    prop_oneof![
        vec(value, 0..20).prop_map(|it| format!("[\x0c{}\x0c]", it.join(",\x0c"))),
        vec(member, 0..9).prop_map(|it| format!("{{\x0c{}\x0c}}", it.join(",\x0c"))),
    ]
}

/// A document or JSON Lines, too long to pass untouched, and its minified form.
fn document() -> impl Strategy<Value = (String, String)> {
    let values =
        prop_oneof![vec(container(value().boxed()), 1), vec(container(value().boxed()), 2..5)];
    (values, select(&[" ", "\n    ", "\r\n\t"])).prop_map(|(values, blank)| {
        let text = values.join("\n") + "\n";
        (text.replace('\x0c', blank) + &" \n".repeat(150), text.replace('\x0c', ""))
    })
}

fn at(store: &MemoryStore, id: &Id, pointer: &str) -> Result<String, Error> {
    let selection = Selection { pointer: Some(pointer.to_owned()), ..Selection::default() };
    let mut text = Vec::new();
    expand(store, id, &selection, &mut text)?;
    Ok(String::from_utf8(text).unwrap().trim_end().to_owned())
}

/// `result` with each marker replaced by what its command gives.
fn reopened(store: &MemoryStore, mut result: &str, is_lines: bool) -> String {
    let mut whole = String::new();
    while let Some((before, rest)) = result.split_once("[squeeze ") {
        let (marker, mut after) = rest.split_once(']').unwrap();
        whole += before;
        let words: Vec<&str> = marker.split(' ').collect();
        let [count, what, "squeeze", "expand", id, "--pointer", pointer] = words[..] else {
            // The key of a marker in an object. Its value follows.
            result = after.strip_prefix("\":\"").unwrap();
            continue;
        };
        assert!(pointer.bytes().all(|it| it.is_ascii_alphanumeric() || b"/~_-.'".contains(&it)));
        let text = at(store, &id.parse().unwrap(), pointer.trim_matches('\'')).unwrap();
        if what.starts_with("byte") {
            let count: usize = count.parse().unwrap();
            let fits = |&head: &usize| {
                text.get(..head).is_some_and(|it| whole.ends_with(it))
                    && text.get(head + count..).is_some_and(|it| after.starts_with(it))
            };
            let head = (1..text.len()).rfind(fits).unwrap();
            whole += &text[head..head + count];
        } else {
            assert_eq!(whole.pop(), Some('"'));
            after = &after[1..];
            let is_bare = what.starts_with("value") || (is_lines && pointer.rfind('/') == Some(0));
            whole += if is_bare { &text } else { &text[1..text.len() - 1] };
        }
        result = after;
    }
    whole + result
}

proptest! {
    #![proptest_config(seeded(150))]

    #[test]
    fn only_blanks_go_without_a_budget((input, minified) in document()) {
        let options = Options { fidelity: Fidelity::Lossless, ..Options::default() };
        prop_assert_eq!(String::from_utf8(apply(input.as_bytes(), &options)).unwrap(), minified);
    }

    #[test]
    fn it_stays_valid_within_the_budget_and_its_gaps_reopen(
        (input, minified) in document(),
        budget in budget(),
        fidelity in select(&[Fidelity::Balanced, Fidelity::Aggressive]),
        query in prop::option::of(Just("true id".to_owned())),
    ) {
        let store = MemoryStore::default();
        let options = Options { fidelity, query, ..with_budget(Budget::Tokens(budget)) };
        let (result, report) = apply_in(&store, Chunked(input.as_bytes(), 7), &options);
        prop_assert_eq!(&result, &apply(input.as_bytes(), &options));
        prop_assert!(count_tokens(&result) <= budget.min(count_tokens(input.as_bytes())));
        let result = String::from_utf8(result).unwrap();
        for line in result.lines() {
            prop_assert!(serde_json::from_str::<Value>(line).is_ok(), "{line}");
        }
        prop_assert_eq!(reopened(&store, &result, minified.lines().count() > 1), minified);
        prop_assert_eq!(report.id.is_some(), result.contains("[squeeze"));
        prop_assert!(report.id.is_none_or(|id| original(&store, &id) == input.as_bytes()));
    }

    #[test]
    fn a_file_read_is_verbatim((input, _) in document()) {
        let options = Options { command: Some("cat package.json".to_owned()), ..Options::default() };
        prop_assert_eq!(apply(input.as_bytes(), &options), input.as_bytes());
    }
}

fn jobs(change: impl Fn(&mut Value)) -> String {
    let job = |n| json!({"id": n, "name": format!("nightly-job-{n}"), "state": "done", "ms": 20 + n % 70});
    let mut jobs: Vec<Value> = (0..500).map(job).collect();
    change(&mut jobs[371]);
    serde_json::to_string_pretty(&json!({"jobs": jobs, "next": "page-2"})).unwrap()
}

#[test]
fn the_shape_the_first_item_and_the_unusual_one_stay() {
    let changes: [fn(&mut Value); 6] = [
        |job| job["state"] = json!("stuck"),
        |job| job["name"] = json!("Error: disk is full"),
        |job| job["ms"] = json!(90_000),
        |job| job["ms"] = json!(null),
        |job| job["retries"] = json!(3),
        |job| drop(job.as_object_mut().unwrap().remove("state")),
    ];
    for change in changes {
        let input = jobs(change);
        let result = apply(input.as_bytes(), &with_budget(Budget::Tokens(200)));
        let (all, shown): (Value, Value) =
            (input.parse().unwrap(), serde_json::from_slice(&result).unwrap());
        assert_eq!((&shown["next"], &shown["jobs"][0]), (&all["next"], &all["jobs"][0]));
        assert!(shown["jobs"].as_array().unwrap().contains(&all["jobs"][371]), "{shown}");
    }
}

#[test]
fn a_query_brings_its_item() {
    let query = Some("the state of nightly-job-288".to_owned());
    let options = Options { query, ..with_budget(Budget::Tokens(200)) };
    assert!(apply(jobs(|_| ()).as_bytes(), &options).contains_str("nightly-job-288"));
}

#[test]
fn colours_and_a_byte_order_mark_change_nothing() {
    let (plain, options) = (jobs(|_| ()), with_budget(Budget::Unlimited));
    let decorated = format!("\u{feff}{}", plain.replace("\"id\"", "\x1b[34;1m\"id\"\x1b[0m"));
    assert_eq!(apply(decorated.as_bytes(), &options), apply(plain.as_bytes(), &options));
}

#[test]
fn masking_leaves_it_valid() {
    let mut lines: Vec<String> = secrets().iter().map(|it| it.line()).collect();
    lines.push(private_key().join("\n"));
    let input = serde_json::to_string_pretty(&lines).unwrap();
    let result = apply(input.as_bytes(), &Options::default());
    let shown: Vec<String> = serde_json::from_slice(&result).unwrap();
    assert!(shown.len() == lines.len() && shown.iter().all(|it| it.contains("[REDACTED:")));
}

#[test]
fn what_is_too_deep_or_broken_is_text() {
    let nested = |depth| format!("{}1{}\n", "[ ".repeat(depth), " ]".repeat(depth));
    let options = Options { kind: Some(Kind::Json), ..Options::default() };
    assert!(!apply(nested(128).as_bytes(), &options).contains(&b' '));
    assert_eq!(apply(nested(129).as_bytes(), &options), nested(129).as_bytes());
    for input in [nested(100_000), jobs(|_| ())[..40_000].to_owned()] {
        assert!(assert_covers(input.as_bytes(), &apply(input.as_bytes(), &options)));
    }
}

#[test]
fn pointers_follow_the_standard_and_say_what_is_missing() {
    let (store, input) = (MemoryStore::default(), jobs(|job| job["a/b~"] = json!([1.5])));
    let id = apply_in(&store, input.as_bytes(), &Options::default()).1.id.unwrap();
    assert_eq!(at(&store, &id, "/jobs/371/a~1b~0/0").unwrap(), "1.5");
    for (pointer, cause) in [
        ("jobs", "starts with a slash"),
        ("/job", "no key `job`"),
        ("/jobs/500", "500 items"),
        ("/jobs/9-3", "500 items"),
        ("/jobs/1-3/id", "must end"),
        ("/next/0", "neither an array"),
    ] {
        assert!(at(&store, &id, pointer).unwrap_err().to_string().contains(cause), "{pointer}");
    }
}
