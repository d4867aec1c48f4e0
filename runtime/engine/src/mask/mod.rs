//! Replacing secrets with `[REDACTED:id]`, in a stream.

mod bounds;
mod encoded;
mod evidence;
mod live;
mod search;
mod view;

use std::io::{self, Cursor, Read};
use std::ops::Range;

use squeeze_ruleset::RuleSet;

use crate::marker::Marker;
use bounds::MAX_SECRET;
use encoded::each_encoded_text;
pub use live::LiveMasked;
use search::each_secret;
use view::View;

/// How much is scanned at a time. Windows are cut by position alone, never by how input arrives.
const WINDOW: usize = 512 << 10;
/// What a window keeps of the one before, so that it sees the keyword of each secret in it.
const CONTEXT: usize = MAX_SECRET;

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
        self.pass_on(self.window.len() - if self.ended { 0 } else { MAX_SECRET });
        Ok(())
    }

    /// Makes the window up to `limit` the output, masked.
    fn pass_on(&mut self, limit: usize) {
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
            output.extend(Marker::Placeholder(id).to_string().as_bytes());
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
        let mut keep = |value, secret| {
            let range = view.raw_range(value);
            if starts.contains(&range.start) {
                found.push((range, secret));
            }
        };
        each_secret(rules, &view.text, &mut keep);
        each_encoded_text(&view.text, |encoded, decoded| {
            each_secret(rules, decoded, &mut |_, secret| keep(encoded.clone(), secret));
        });
    }
    // A format that stands on its own names a secret better than the words before it do.
    found.sort_by_key(|(range, it)| {
        (range.start, usize::MAX - range.end, it.before.is_some(), it.random)
    });
    found.into_iter().map(|(range, secret)| (range, secret.id.as_str())).collect()
}
