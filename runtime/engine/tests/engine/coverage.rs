//! Reading a result against its input, with none of the engine's code.

use std::ops::Range;

use bstr::ByteSlice;

enum Part<'a> {
    Text(&'a [u8]),
    Gap { first: usize, last: usize },
    Cut { line: usize, bytes: Range<usize> },
    Closing { shown: usize, total: usize },
}

fn part(line: &[u8]) -> Part<'_> {
    let Some(marker) = line.strip_prefix(b"[squeeze") else { return Part::Text(line) };
    let marker = marker.to_str().unwrap();
    let numbers: Vec<usize> =
        marker.split(|it: char| !it.is_ascii_digit()).filter_map(|it| it.parse().ok()).collect();
    if marker.starts_with(':') {
        Part::Closing { shown: numbers[0], total: numbers[1] }
    } else if marker.contains(" bytes ") {
        Part::Cut { line: numbers[0], bytes: numbers[1] - 1..numbers[2] }
    } else {
        Part::Gap { first: numbers[0], last: numbers[1] }
    }
}

fn lines(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    text.lines_with_terminator().map(|line| line.strip_suffix(b"\n").unwrap_or(line))
}

/// What a terminal shows of a generated line.
fn visible(raw: &[u8]) -> Vec<u8> {
    let drawn = raw.rsplit_str("\r").find(|it| !it.is_empty()).unwrap_or_default();
    ["\x1b[31m", "\x1b[32m", "\x1b[0m"].iter().fold(drawn.to_vec(), |it, code| it.replace(code, ""))
}

fn assert_shows(text: &[u8], raw: &[u8]) {
    assert!(text == raw || text == visible(raw), "{:?} is not {:?}", text.as_bstr(), raw.as_bstr());
}

/// Asserts that shown text and marked ranges cover `input` once and in order, and that the closing
/// marker counts them rightly. Gives whether anything was left out.
pub fn assert_covers(input: &[u8], result: &[u8]) -> bool {
    let mut parts = lines(result).map(part).peekable();
    let (mut start, mut gap_end, mut shown, mut total, mut has_gaps) = (0, 0, 0, 0, false);
    for (number, raw) in (1..).zip(lines(input)) {
        let (mut at, end) = (start, start + raw.len());
        (start, total) = (end + 1, number);
        while number > gap_end {
            match parts.next() {
                Some(Part::Gap { first, last }) => {
                    assert!(first == number && first <= last && at + raw.len() == end);
                    (gap_end, has_gaps) = (last, true);
                    break;
                }
                Some(Part::Cut { line, bytes }) => {
                    assert!(line == number && bytes.start == at && bytes.end <= end);
                    (at, has_gaps) = (bytes.end, true);
                }
                Some(Part::Text(text)) => {
                    let until = match parts.peek() {
                        Some(Part::Cut { line, bytes }) if *line == number => bytes.start,
                        _ => end,
                    };
                    assert_shows(text, &input[at..until]);
                    at = until;
                }
                _ => panic!("line {number} is neither shown nor marked"),
            }
            if at == end {
                shown += 1;
                break;
            }
        }
    }
    assert!(gap_end <= total, "a gap runs past the end");
    if has_gaps {
        let Some(Part::Closing { shown: said, total: of }) = parts.next() else {
            panic!("there is no closing marker")
        };
        assert_eq!((said, of), (shown, total));
    }
    assert!(parts.next().is_none(), "the result has lines that the input lacks");
    has_gaps
}
