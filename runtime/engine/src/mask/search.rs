//! Trying the rules' secrets wherever one of their keywords stands.

use std::cell::Cell;
use std::ops::Range;

use squeeze_ruleset::{Keyword, Library, MatcherId, RuleSet, Secret};

use super::bounds::{MAX_SECRET, past_escape};
use super::evidence::{entropy, has_checksum, reads_as_words};
use crate::marker::Marker;

/// How much of what follows a secret its rule may look at.
const MAX_AFTER: usize = 256;
/// How far a name may reach to either side of its keyword's start.
const MAX_NAME: usize = 64;

/// Calls `found` with each secret in `text`, in no particular order.
pub(super) fn each_secret<'r>(
    rules: &'r RuleSet,
    text: &[u8],
    found: &mut dyn FnMut(Range<usize>, &'r Secret),
) {
    search(rules, text, None, found);
}

/// The first keyword in `text` at which more text could still make or lengthen a secret.
pub(super) fn first_undecided(rules: &RuleSet, text: &[u8]) -> Option<usize> {
    let undecided = Cell::new(text.len());
    search(rules, text, Some(&undecided), &mut |_, _| {});
    Some(undecided.get()).filter(|&start| start < text.len())
}

fn search<'r>(
    rules: &'r RuleSet,
    text: &[u8],
    undecided: Option<&Cell<usize>>,
    found: &mut dyn FnMut(Range<usize>, &'r Secret),
) {
    for library in rules.libraries() {
        let tables = &library.tables;
        let Some(keywords) = tables.keywords.matcher else { continue };
        // A secret is not tried again inside text that it has read, which keeps the work linear.
        let mut read_to = vec![0; tables.secrets.len()];
        library.matchers[keywords].each_word(text, Keyword::MAX_LEN, |hit| {
            let keyword = tables.keywords.entries[hit.pattern].1;
            let (secret, start) = (&tables.secrets[keyword.secret], hit.end - keyword.len);
            let read_to = &mut read_to[keyword.secret];
            if hit.end > *read_to && (!secret.word_start || starts_word(text, start)) {
                let attempt = Attempt { library, secret, text, start, undecided };
                attempt.run(read_to, |value| found(value, secret));
            }
        });
    }
}

/// One secret, tried at one of its keywords.
struct Attempt<'a> {
    library: &'a Library,
    secret: &'a Secret,
    text: &'a [u8],
    /// Where the keyword starts.
    start: usize,
    /// If given, it is lowered to `start` when the outcome depends on what follows the text.
    undecided: Option<&'a Cell<usize>>,
}

impl Attempt<'_> {
    /// Calls `found` with each value that is a secret, and moves `read_to` past what was read.
    fn run(&self, read_to: &mut usize, mut found: impl FnMut(Range<usize>)) {
        let Some(first) = self.value_after(self.secret.before, self.start) else { return };
        // A value that is spared may end in the name of a secret, as in `key = env.KEY ?? "…"`.
        *read_to = first.end.saturating_sub(MAX_NAME);
        if !self.keyword_counts() {
            return;
        }
        let next = |last: &Range<usize>| self.value_after(Some(self.secret.between?), last.end);
        let mut values: Vec<_> = std::iter::successors(Some(first), next).collect();
        *read_to = values[values.len() - 1].end.saturating_sub(MAX_NAME);
        let last = std::iter::from_fn(|| values.pop()).find_map(|value| self.followed(value));
        for value in values.into_iter().chain(last) {
            let start = value.start - leading(self.secret, &self.text[..value.start]);
            let value = past_escape(self.text, start).min(value.start)..value.end;
            if self.is_secret(&self.text[value.clone()]) {
                *read_to = value.end.max(*read_to);
                found(value);
            }
        }
    }

    fn match_len(&self, matcher: MatcherId, text: &[u8]) -> Option<usize> {
        let matcher = &self.library.matchers[matcher];
        if let Some(undecided) = self.undecided
            && text.as_ptr_range().end == self.text.as_ptr_range().end
            && matcher.is_undecided(text)
        {
            undecided.set(undecided.get().min(self.start));
        }
        matcher.first(text).map(|hit| hit.end)
    }

    fn matches(&self, matchers: &[MatcherId], text: &[u8]) -> bool {
        matchers.iter().any(|&matcher| self.match_len(matcher, text).is_some())
    }

    /// The value that stands at `at`, behind `lead` if there is one.
    fn value_after(&self, lead: Option<MatcherId>, at: usize) -> Option<Range<usize>> {
        let text = &self.text[..self.text.len().min(self.start + MAX_SECRET)];
        // What leads to the first value is no secret, so it need not wait for that.
        let leading = Attempt { undecided: self.undecided.filter(|_| at != self.start), ..*self };
        let start = at + lead.map_or(Some(0), |lead| leading.match_len(lead, &text[at..]))?;
        Some(start..start + self.match_len(self.secret.pattern, &text[start..])?)
    }

    /// Whether neither the text before the keyword nor the name around it speaks against it.
    fn keyword_counts(&self) -> bool {
        let (head, tail) = self.text.split_at(self.start);
        let ends_with = |word: &String| {
            head[head.len().saturating_sub(word.len())..].eq_ignore_ascii_case(word.as_bytes())
        };
        let in_name = |byte: &&u8| byte.is_ascii_alphanumeric() || b"_-.".contains(byte);
        let start = self.start - head.iter().rev().take(MAX_NAME).take_while(in_name).count();
        let end = self.start + tail.iter().take(MAX_NAME).take_while(in_name).count();
        let start = past_escape(self.text, start).min(self.start);
        // A placeholder's id names nothing.
        !self.text[..start].ends_with(Marker::PLACEHOLDER_START.as_bytes())
            && !self.secret.not_preceded_by.iter().any(ends_with)
            && !self.matches(&self.secret.except_name, &self.text[start..end])
    }

    /// `value` up to the last place where the secret's `after` follows, if that is still a match.
    fn followed(&self, value: Range<usize>) -> Option<Range<usize>> {
        let (text, Secret { after, pattern, .. }) = (self.text, self.secret);
        if after.is_none() {
            return Some(value);
        }
        let rest = |end: usize| &text[end..text.len().min(end + MAX_AFTER)];
        let end = (value.start + 1..=value.end)
            .rfind(|&end| self.matches(after.as_slice(), rest(end)))?;
        let is_match = end == value.end
            || self.match_len(*pattern, &text[value.start..end])? == end - value.start;
        is_match.then_some(value.start..end)
    }

    fn is_secret(&self, value: &[u8]) -> bool {
        let secret = self.secret;
        let is_spared = value.starts_with(Marker::PLACEHOLDER_START.as_bytes())
            || (secret.random && reads_as_words(value))
            || self.matches(&secret.except, value)
            || entropy(value) < secret.entropy;
        // A wrong checksum proves nothing: the value may be cut short, or the format may have changed.
        !is_spared || secret.checksum.is_some_and(|checksum| has_checksum(checksum, value))
    }
}

/// How much of the end of `text` belongs to a secret whose keyword follows.
fn leading(secret: &Secret, text: &[u8]) -> usize {
    let last = text.iter().rev().take(secret.leading.into());
    last.take_while(|byte| byte.is_ascii_alphanumeric() || b"_-.~".contains(byte)).count()
}

/// Whether no letter or digit comes before `at`, other than in an escape such as `\n` or `%20`.
fn starts_word(text: &[u8], at: usize) -> bool {
    match &text[..at] {
        [.., b'\\', b'n' | b'r' | b't'] | [.., b'%', _, _] | [.., b'\\', b'u', _, _, _, _] | [] => {
            true
        }
        [.., last] => !last.is_ascii_alphanumeric(),
    }
}
