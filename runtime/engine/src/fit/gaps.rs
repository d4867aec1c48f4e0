//! Whether a gap is worth its marker.

use crate::read::{Line, Page};
use crate::render::Gap;
use crate::tokens::{LONGEST_TOKEN, count_tokens, count_up_to};

/// Tokens merge across line ends, so counts of parts are off by about this much.
const SLACK: usize = 1;

/// Shows the lines of each gap that costs less than its marker, and gives the tokens that the other
/// gaps save, counting each up to `enough`.
pub(crate) fn close_cheap_gaps(page: &Page<'_>, shown: &mut [bool], enough: usize) -> usize {
    let (mut at, mut saved) = (0, 0);
    let mut text = Vec::new();
    for run in shown.chunk_by_mut(|a, b| a == b) {
        let lines = &page.lines[at..at + run.len()];
        at += run.len();
        if run[0] {
            continue;
        }
        if lines.iter().any(|line| line.is_stub) {
            saved += enough;
            continue;
        }
        let price = count_tokens(markers(lines).as_bytes()) + SLACK;
        let limit = price + enough.saturating_sub(saved);
        text.clear();
        for line in lines {
            // No run of lines this long has fewer tokens than the limit.
            if text.len() >= LONGEST_TOKEN * (limit + 1) {
                break;
            }
            text.extend(page.text_of(line));
            text.extend(line.has_newline.then_some(b'\n'));
        }
        match count_up_to(&text, limit).checked_sub(price) {
            Some(gain) if gain > 0 => saved += gain,
            _ => run.fill(true),
        }
    }
    saved
}

/// The markers that a gap of these lines gets.
fn markers(lines: &[Line<'_>]) -> String {
    let mut gap = Gap::default();
    lines.iter().for_each(|line| gap.add(line));
    let (first, last) = (&lines[0], &lines[lines.len() - 1]);
    let whole = first.number + u64::from(!first.starts)..last.number + u64::from(last.ends);
    let mut markers = String::new();
    if !first.starts {
        markers += &gap.cut_marker(first.number, &first.raw);
    }
    if !whole.is_empty() {
        markers += &gap.marker(whole.start, whole.end - 1);
    }
    if !last.ends && (first.starts || first.number != last.number) {
        markers += &gap.cut_marker(last.number, &last.raw);
    }
    markers
}
