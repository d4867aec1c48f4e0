//! Replacing secrets with `[REDACTED:id]`, in a stream.

mod evidence;
mod view;

use std::io::{self, Cursor, Read};
use std::ops::Range;

use squeeze_ruleset::{Library, RuleSet, Secret};

use evidence::{entropy, has_checksum, reads_as_words};
use view::View;

/// How much is scanned at a time. Windows are cut by position alone, never by how input arrives.
const WINDOW: usize = 512 << 10;
/// How far a secret may reach past its keyword.
const MAX_SECRET: usize = 32 << 10;
/// What a window keeps of the one before, so that it sees the keyword of each secret in it.
const CONTEXT: usize = MAX_SECRET;
/// How much of what follows a secret its rule may look at.
const MAX_AFTER: usize = 256;

/// How the text that stands for a secret starts.
pub const PLACEHOLDER: &str = "[REDACTED:";

/// `text` with its secrets masked.
pub fn mask(rules: &RuleSet, text: &str) -> String {
    let mut masked = Vec::with_capacity(text.len());
    Masked::new(rules, text.as_bytes()).read_to_end(&mut masked).expect("memory can be read");
    String::from_utf8_lossy(&masked).into_owned()
}

/// A reader that masks what another reader gives. Line numbers do not move.
pub struct Masked<'r, R> {
    rules: &'r RuleSet,
    input: R,
    window: Vec<u8>,
    /// Where in the window secrets are yet to be looked for.
    scanned: usize,
    /// How much of the window has been passed on.
    passed: usize,
    output: Cursor<Vec<u8>>,
    ended: bool,
}

impl<'r, R: Read> Masked<'r, R> {
    /// Masks `input`, which is UTF-8 or any other superset of ASCII.
    pub fn new(rules: &'r RuleSet, input: R) -> Self {
        let (window, output) = Default::default();
        Self { rules, input, window, scanned: 0, passed: 0, output, ended: false }
    }

    fn mask_next_window(&mut self) -> io::Result<()> {
        self.ended =
            self.input.by_ref().take(WINDOW as u64).read_to_end(&mut self.window)? < WINDOW;
        let limit = self.window.len() - if self.ended { 0 } else { MAX_SECRET };
        self.output.set_position(0);
        let output = self.output.get_mut();
        output.clear();
        for (range, id) in find_secrets(self.rules, &self.window, self.scanned..limit) {
            if range.end > self.passed {
                let start = range.start.max(self.passed);
                output.extend(&self.window[self.passed..start]);
                write_placeholders(&self.window[start..range.end], id, output);
                self.passed = range.end;
            }
        }
        output.extend(&self.window[self.passed.min(limit)..limit]);
        let forgotten = limit.saturating_sub(CONTEXT);
        self.window.drain(..forgotten);
        self.passed = self.passed.max(limit) - forgotten;
        self.scanned = limit - forgotten;
        Ok(())
    }
}

impl<R: Read> Read for Masked<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while self.output.position() == self.output.get_ref().len() as u64 && !self.ended {
            self.mask_next_window()?;
        }
        self.output.read(buffer)
    }
}

/// One placeholder for each line of a secret.
fn write_placeholders(secret: &[u8], id: &str, output: &mut Vec<u8>) {
    for line in secret.split_inclusive(|&byte| byte == b'\n') {
        let text = line.strip_suffix(b"\n").unwrap_or(line);
        let text = text.strip_suffix(b"\r").unwrap_or(text);
        if !text.is_empty() {
            output.extend([PLACEHOLDER, id, "]"].concat().as_bytes());
        }
        output.extend(&line[text.len()..]);
    }
}

/// The secrets that start within `starts`, in order, the longest of overlapping ones first.
fn find_secrets<'r>(
    rules: &'r RuleSet,
    raw: &[u8],
    starts: Range<usize>,
) -> Vec<(Range<usize>, &'r str)> {
    let mut found = Vec::new();
    for view in View::all_of(raw) {
        for library in rules.libraries() {
            each_secret(library, &view.text, |value, secret| {
                let range = view.raw_range(value);
                if starts.contains(&range.start) {
                    found.push((range, secret));
                }
            });
        }
    }
    // A format that stands on its own names a secret better than the words before it do.
    found.sort_by_key(|(range, it)| {
        (range.start, usize::MAX - range.end, it.before.is_some(), it.random)
    });
    found.into_iter().map(|(range, secret)| (range, secret.id.as_str())).collect()
}

fn each_secret<'r>(
    library: &'r Library,
    text: &[u8],
    mut found: impl FnMut(Range<usize>, &'r Secret),
) {
    let tables = &library.tables;
    let Some(keywords) = tables.keywords.matcher else { return };
    // A secret is not tried again inside text that it has read, which keeps the work linear.
    let mut read_to = vec![0; tables.secrets.len()];
    let longest = tables.keywords.entries.iter().map(|it| it.1.len).max().unwrap_or(0);
    library.matchers[keywords].each_literal(text, longest, |hit| {
        let keyword = tables.keywords.entries[hit.pattern].1;
        let (secret, start) = (&tables.secrets[keyword.secret], hit.end - keyword.len);
        if hit.end <= read_to[keyword.secret] || !may_follow(secret, &text[..start]) {
            return;
        }
        let Some(value) = candidate(library, secret, text, start) else { return };
        read_to[keyword.secret] = value.end;
        let Some(value) = followed(library, secret, text, value) else { return };
        let value = value.start - leading(secret, &text[..value.start])..value.end;
        if is_secret(library, secret, &text[value.clone()]) {
            found(value, secret);
        }
    });
}

/// Whether a keyword of `secret` counts after `text`.
fn may_follow(secret: &Secret, text: &[u8]) -> bool {
    let ends_with = |word: &String| {
        text[text.len().saturating_sub(word.len())..].eq_ignore_ascii_case(word.as_bytes())
    };
    (!secret.word_start || starts_word(text, text.len()))
        && !secret.not_preceded_by.iter().any(ends_with)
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

fn candidate(library: &Library, secret: &Secret, text: &[u8], at: usize) -> Option<Range<usize>> {
    let text = &text[..text.len().min(at + MAX_SECRET)];
    let skipped = match secret.before {
        Some(before) => library.matchers[before].first(&text[at..])?.end,
        None => 0,
    };
    let start = at + skipped;
    Some(start..start + library.matchers[secret.pattern].first(&text[start..])?.end)
}

/// `value` up to the last place where the secret's `after` follows, if that is still a match.
fn followed(
    library: &Library,
    secret: &Secret,
    text: &[u8],
    value: Range<usize>,
) -> Option<Range<usize>> {
    let Some(after) = secret.after else { return Some(value) };
    let rest = |end: usize| &text[end..text.len().min(end + MAX_AFTER)];
    let end = (value.start + 1..=value.end)
        .rfind(|&end| library.matchers[after].first(rest(end)).is_some())?;
    let is_match = end == value.end
        || library.matchers[secret.pattern].first(&text[value.start..end])?.end
            == end - value.start;
    is_match.then_some(value.start..end)
}

fn is_secret(library: &Library, secret: &Secret, value: &[u8]) -> bool {
    let matches = |matcher: usize, text| library.matchers[matcher].first(text).is_some();
    let is_spared = value.starts_with(PLACEHOLDER.as_bytes())
        || secret.except.is_some_and(|except| matches(except, value))
        || entropy(value) < secret.entropy
        || (secret.random && reads_as_words(value));
    // A wrong checksum proves nothing: the value may be cut short, or the format may have changed.
    !is_spared || secret.checksum.is_some_and(|checksum| has_checksum(checksum, value))
}
