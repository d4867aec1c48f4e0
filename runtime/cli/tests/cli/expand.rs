//! `squeeze expand`.

use crate::sandbox::{Run, Sandbox, id_in, passes, token};

/// Stores a log of 100 passes and a coloured failure, and gives a way to expand it.
fn stored() -> impl Fn(&[&str]) -> Run {
    let sandbox = Sandbox::new();
    let text = sandbox.apply(&[], passes(100) + "test last ... \x1b[31mFAILED\x1b[0m");
    move |options| sandbox.run(&[&["expand", id_in(&text)], options].concat(), "")
}

#[test]
fn lines_come_back_as_they_were_stored() {
    let expand = stored();
    assert_eq!(expand(&["--lines", "1-100"]).text(), passes(100));
    assert_eq!(expand(&["--lines", "7"]).text(), "test ledger::case_7 ... ok\n");
    for range in ["101-", "101-999"] {
        assert_eq!(expand(&["--lines", range]).text(), "test last ... \x1b[31mFAILED\x1b[0m");
    }
}

#[test]
fn bytes_count_from_one() {
    assert_eq!(stored()(&["--bytes", "6-11"]).text(), "ledger");
}

#[test]
fn grep_numbers_its_hits_and_sees_past_colour() {
    let expand = stored();
    let hits = expand(&["--grep", r"case_\d7 ", "--lines", "80-90"]).text();
    assert_eq!(hits, "87:test ledger::case_87 ... ok\n");
    assert!(expand(&["--grep", r"\. FAILED$"]).text().starts_with("101:test last"));
    assert_eq!(expand(&["--grep", "absent"]).text(), "");
}

#[test]
fn a_bad_selection_is_refused() {
    let expand = stored();
    expand(&["--lines", "102"]).assert_fails(2, "only 101 lines");
    expand(&["--bytes", "99999"]).assert_fails(2, "the original has only");
    expand(&["--grep", "("]).assert_fails(2, "bad pattern");
    expand(&["--lines", "1", "--bytes", "1"]).assert_fails(2, "cannot be used with");
    for range in ["0-3", "9-2", "x"] {
        expand(&["--lines", range]).assert_fails(2, "give a range");
    }
}

#[test]
fn an_unknown_id_says_what_to_do() {
    for id in ["0123456789ab", "../../secret", ""] {
        Sandbox::new().run(&["expand", id], "").assert_fails(1, "Run the command again");
    }
}

#[test]
fn without_masking_the_original_comes_back_byte_for_byte() {
    let sandbox = Sandbox::new();
    let log = format!("\u{feff}{}{}", passes(100), token());
    let utf16: Vec<u8> = log.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for input in [log.as_bytes(), &utf16] {
        let text = sandbox.apply(&["--no-redact"], input);
        assert!(text.contains(&token()));
        assert_eq!(sandbox.run(&["expand", id_in(&text)], "").bytes(), input);
    }
}
