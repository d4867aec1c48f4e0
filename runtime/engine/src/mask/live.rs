//! Masking output that someone is watching, so that each line goes on as soon as is safe.

use std::io::{self, BufRead, Read};

use memchr::memrchr;
use squeeze_ruleset::RuleSet;

use super::Masked;
use super::bounds::MAX_SECRET;
use super::encoded::unfinished_encoded_text;
use super::search::first_undecided;
use super::view::View;

/// A reader that masks as [`Masked`] does, but does not wait for a full window.
///
/// A line is held back until it ends, and for as long as further lines could make it part of a
/// secret, as with the body of a private key.
pub struct LiveMasked<'r, R>(Masked<'r, R>);

impl<'r, R: BufRead> LiveMasked<'r, R> {
    /// Masks `input`, which is UTF-8 or any other superset of ASCII.
    pub fn new(rules: &'r RuleSet, input: R) -> Self {
        Self(Masked::new(rules, input))
    }

    fn mask_what_has_come(&mut self) -> io::Result<()> {
        let masked = &mut self.0;
        let news = masked.input.fill_buf()?;
        let (count, ends_a_line) = (news.len(), news.contains(&b'\n'));
        masked.window.extend(news);
        masked.input.consume(count);
        masked.ended = count == 0;
        let len = masked.window.len();
        let limit = match () {
            _ if masked.ended => len,
            // No secret reaches further than this.
            _ if len - masked.scanned > 4 * MAX_SECRET => len - MAX_SECRET,
            _ if ends_a_line => settled(masked.rules, &masked.window),
            _ => return Ok(()),
        };
        if limit > masked.scanned {
            masked.pass_on(limit);
        }
        Ok(())
    }
}

impl<R: BufRead> Read for LiveMasked<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while self.0.output.fill_buf()?.is_empty() && !self.0.ended {
            self.mask_what_has_come()?;
        }
        self.0.output.read(buffer)
    }
}

/// The length of the whole lines at the start of `raw` whose masking nothing later can change.
fn settled(rules: &RuleSet, raw: &[u8]) -> usize {
    let line_start = |at: usize| memrchr(b'\n', &raw[..at]).map_or(0, |end| end + 1);
    let lines = &raw[..line_start(raw.len())];
    let undecided = View::all_of(lines).filter_map(|view| {
        let starts = [first_undecided(rules, &view.text), unfinished_encoded_text(&view.text)];
        let start = starts.into_iter().flatten().min()?;
        Some(view.raw_range(start..start + 1).start)
    });
    undecided.min().map_or(lines.len(), line_start)
}
