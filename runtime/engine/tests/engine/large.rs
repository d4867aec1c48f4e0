//! Input past a page of lines, a block of the spool and a segment of a line.

use bstr::ByteSlice;
use squeeze_engine::{Budget, Kind, MemoryStore, Options, count_tokens};

use crate::coverage::assert_covers;
use crate::support::{apply, apply_in, original, passes, with_budget};

const FAILURE: &str = "test ledger::needle ... FAILED\n";

/// Shrinks `input` with a budget and with none, and asserts what holds for any input.
fn shrink_both_ways(input: &str) -> [Vec<u8>; 2] {
    [Budget::Tokens(500), Budget::Unlimited].map(|budget| {
        let store = MemoryStore::default();
        let options = Options { kind: Some(Kind::Log), ..with_budget(budget) };
        let (result, report) = apply_in(&store, input.as_bytes(), &options);
        assert_eq!(assert_covers(input.as_bytes(), &result), report.id.is_some());
        assert!(report.id.is_none_or(|id| original(&store, &id) == input.as_bytes()));
        assert!(budget == Budget::Unlimited || count_tokens(&result) <= 500);
        result
    })
}

#[test]
fn a_failure_survives_at_the_edges_of_a_page() {
    for (before, after) in [(32_767, 0), (32_767, 1), (32_768, 0), (32_768, 900)] {
        for result in shrink_both_ways(&[&passes(before), FAILURE, &passes(after)].concat()) {
            assert!(result.contains_str(FAILURE) && result.len() < 500, "{}", result.as_bstr());
        }
    }
}

#[test]
fn a_failure_survives_past_a_spool_block() {
    for result in shrink_both_ways(&[&passes(120_000), FAILURE, &passes(9_000)].concat()) {
        assert!(result.contains_str(FAILURE) && result.len() < 500, "{}", result.as_bstr());
    }
}

#[test]
fn input_of_exactly_one_block_comes_back() {
    let [_, unlimited] = shrink_both_ways(&passes(120_000)[..4 << 20]);
    assert!(unlimited.len() < 500);
}

#[test]
fn unknown_lines_of_many_pages_go_only_under_a_budget() {
    let rows =
        |range: std::ops::Range<u32>| range.map(|n| format!("row {n}\n")).collect::<String>();
    let input = [&rows(0..50_000), "error: disk full\n", &rows(50_000..110_000)].concat();
    let [budgeted, unlimited] = shrink_both_ways(&input);
    assert!(budgeted.contains_str("error: disk full\n"));
    assert!(unlimited == input.as_bytes());
}

#[test]
fn a_line_of_several_segments_is_cut_only_under_a_budget() {
    let input = format!("start\nerror: {}\nend\n", "값 \x1b[31m12\x1b[0m, ".repeat(300_000));
    let [budgeted, unlimited] = shrink_both_ways(&input);
    assert!(budgeted.contains_str("error: 값 12, ") && budgeted.contains_str("[squeeze 2 bytes "));
    assert!(budgeted.is_utf8() && !unlimited.contains_str("[squeeze"));
}

#[test]
fn text_around_a_flood_of_blank_lines_stays() {
    let input = format!("first\n{}last\n", "\n".repeat(30_000));
    let options = Options { kind: Some(Kind::Code), ..with_budget(Budget::Tokens(4000)) };
    let result = apply(input.as_bytes(), &options);
    assert_covers(input.as_bytes(), &result);
    assert!(result.starts_with(b"first\n") && result.contains_str("last\n"));
}

#[test]
fn one_endless_word_still_shows_how_it_starts() {
    let result = apply("x".repeat(200_000).as_bytes(), &Options::default());
    assert!(result.starts_with(b"xxxx") && result.contains_str("[squeeze 1 bytes "));
}
