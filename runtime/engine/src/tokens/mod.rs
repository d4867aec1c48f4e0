//! Counting o200k_base tokens, from tables made at build time.

mod merge;
mod slot;
mod vocabulary;

use std::borrow::Cow;
use std::cell::RefCell;

use squeeze_ruleset::{Matcher, Mode};

use merge::Merger;
pub(crate) use vocabulary::rank;

/// The bytes of the longest token.
pub(crate) const LONGEST_TOKEN: usize = 128;

/// The splitter's pattern for a run of white space with no line end in it.
const SPACES: usize = 1;

static SPLITTER: Matcher =
    Matcher::embedded(Mode::First, include_bytes!(concat!(env!("OUT_DIR"), "/splitter.bin")));

thread_local! {
    static MERGER: RefCell<Merger> = RefCell::default();
}

/// How many o200k_base tokens `text` has, once invalid UTF-8 has become U+FFFD.
///
/// The count is exact, except that a single word or run of over 16 KiB counts as its length.
pub fn count_tokens(text: &[u8]) -> usize {
    count_up_to(text, usize::MAX)
}

/// Whether `text` has at most `budget` tokens, if there is a budget.
pub(crate) fn fits(text: &[u8], budget: Option<usize>) -> bool {
    budget.is_none_or(|budget| is_within(text, budget) || count_up_to(text, budget) <= budget)
}

/// Whether `text` is too short to have more than `limit` tokens.
pub(crate) fn is_within(text: &[u8], limit: usize) -> bool {
    // A byte is a token at most, unless it is invalid and so becomes three.
    text.len() <= limit && (text.len() * 3 <= limit || str::from_utf8(text).is_ok())
}

/// Like [`count_tokens`], but may stop as soon as the count is above `limit`.
pub(crate) fn count_up_to(text: &[u8], limit: usize) -> usize {
    if text.len() / LONGEST_TOKEN > limit {
        return text.len() / LONGEST_TOKEN;
    }
    let text = str::from_utf8(text).map_or_else(|_| String::from_utf8_lossy(text), Cow::from);
    let (mut rest, mut count) = (&*text, 0);
    MERGER.with_borrow_mut(|merger| {
        while !rest.is_empty() && count <= limit {
            let hit = SPLITTER.first(rest.as_bytes()).expect("every character starts a piece");
            let mut end = hit.end;
            if hit.pattern == SPACES && end < rest.len() {
                // The last space belongs to the word after it.
                end = Some(rest.floor_char_boundary(end - 1)).filter(|&at| at > 0).unwrap_or(end);
            }
            let piece = &rest.as_bytes()[..end];
            count += if end == 1 || rank(piece).is_some() { 1 } else { merger.count(piece) };
            rest = &rest[end..];
        }
    });
    count
}
