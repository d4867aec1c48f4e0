//! Markers name the way to expand that the reader has.

use squeeze_engine::{Budget, MIN_BUDGET, MemoryStore, Options, Route, count_tokens, marked_ids};

use crate::support::{apply_in, passes};

fn shrink(input: &str, route: Route, budget: usize) -> String {
    let options = Options { route, budget: Budget::Tokens(budget), ..Options::default() };
    let (text, report) = apply_in(&MemoryStore::default(), input.as_bytes(), &options);
    let text = String::from_utf8(text).unwrap();
    assert_eq!(marked_ids(&text).last(), Some(report.id.unwrap()), "{text}");
    text
}

#[test]
fn the_closing_marker_names_the_route() {
    let log = format!("running 300 tests\n{}", passes(300));
    let text = shrink(&log, Route::Tool("squeeze_expand".into()), 500);
    assert!(
        text.contains("the rest: tool squeeze_expand, id ") && text.ends_with(", lines A-B]\n")
    );
    let text = shrink(&log, Route::Shell("'/my tools/sq'".into()), 500);
    assert!(text.contains("the rest: '/my tools/sq' expand "), "{text}");
}

#[test]
fn a_quoted_program_leaves_json_valid() {
    let records = format!("{:?}", (0..3000).collect::<Vec<_>>());
    let text = shrink(&records, Route::Shell(r#""C:\Program Files\squeeze.exe""#.into()), 300);
    let items: Vec<serde_json::Value> = serde_json::from_str(&text).unwrap();
    let marker = items.iter().find_map(|it| it.as_str()).unwrap();
    assert!(marker.contains(r#""C:\Program Files\squeeze.exe" expand "#), "{marker}");
}

#[test]
fn a_long_route_does_not_break_the_budget() {
    let text = shrink(&passes(300), Route::Shell("/a/b".repeat(40)), MIN_BUDGET);
    assert!(count_tokens(text.as_bytes()) <= MIN_BUDGET, "{text}");
}
