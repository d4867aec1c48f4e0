//! Writing markers and reading them again.

use squeeze_engine::Marker;

#[test]
fn every_marker_has_one_spelling_and_parses_back() {
    let call = "squeeze expand 3f2a91c4d07e";
    let closing = |first_unstored, was_cut| Marker::Closing {
        shown: 2,
        total: 9,
        first_unstored,
        was_cut,
        call,
    };
    for (marker, text) in [
        (Marker::Gap { first: 2, last: 9, label: "a: b" }, " 2-9: a: b"),
        (Marker::Cut { line: 3, first: 1, last: 70, label: "omitted" }, " 3 bytes 1-70: omitted"),
        (
            Marker::Pointer { first: 2, last: 9, source: "`ls [a]`" },
            " 2-9: same as above, in `ls [a]`",
        ),
        (closing(None, false), ": 2 of 9 lines shown; the rest: CALL"),
        (
            closing(Some(7), true),
            ": 2 of 9 lines shown; 7-9 not stored; the original was already cut; what is left of it: CALL",
        ),
        (
            Marker::Uncommented { shown: 2, total: 9, call },
            ": 2 of 9 lines shown, without comments and blank lines; all: CALL",
        ),
        (Marker::Values { count: 1, noun: "item", call }, " 1 item: CALL"),
        (Marker::Values { count: 70, noun: "byte", call }, " 70 bytes: CALL"),
        (Marker::Members { first: 0, last: 4 }, " 0-4"),
        (
            Marker::NothingRelevant { reason: "no row meets the condition", call },
            ": no row meets the condition; all: CALL",
        ),
        (
            Marker::Unstored { first: 7 },
            ": lines from 7 on were not stored: the output was larger than store_size",
        ),
        (Marker::PageEnd { next: "lines 7-" }, ": the page ends here; next: lines 7-"),
        (Marker::Joined, ": joined above"),
        (Marker::Withheld, ": this result is withheld, because masking its secrets failed"),
        (Marker::StillRunning, ", still running"),
        (Marker::Context("excerpts"), " context: excerpts"),
        (Marker::Note("2 of 9 shown"), ": 2 of 9 shown"),
    ] {
        let text = format!("[squeeze{}]", text.replace("CALL", call));
        assert_eq!(marker.to_string(), text);
        assert_eq!(Marker::parse(&text), Some(marker));
    }
    assert_eq!(Marker::Placeholder("jwt").to_string(), "[REDACTED:jwt]");
    assert_eq!(Marker::parse("[REDACTED:jwt]"), Some(Marker::Placeholder("jwt")));
}

#[test]
fn other_text_is_no_marker() {
    for text in ["", "[squeeze]", "[squeezed: it]", "[squeeze 2-9: cut", "[squeeze A-B: x]", "[1]"]
    {
        assert_eq!(Marker::parse(text), None, "{text}");
    }
}
