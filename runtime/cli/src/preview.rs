//! Showing the newest lines of a command that has gone quiet, such as a server that is ready.

use std::io::{self, Read};
use std::time::{Duration, Instant};

use bstr::ByteSlice;
use squeeze_engine::{Engine, Kind, Masked, MemoryStore, Options, decode};
use squeeze_ruleset::RuleSet;

use crate::child::Child;
use crate::{printable, say};

const QUIET: Duration = Duration::from_secs(2);
const LINES_AT_A_TIME: usize = 3;
const MAX_LINES: usize = 12;
const MAX_LINE_CHARS: usize = 200;
/// More than the longest secret, so that the start of a key is there when its last lines show.
const REMEMBERED: usize = 64 << 10;

/// Reads a child's output, and previews it on standard error while it waits.
pub struct Previewed<'a> {
    child: &'a mut Child,
    rules: &'a RuleSet,
    recent: Vec<u8>,
    /// How many lines have ended since the last preview.
    unseen: usize,
    lines_left: usize,
    printed: usize,
}

impl<'a> Previewed<'a> {
    pub fn new(child: &'a mut Child, rules: &'a RuleSet) -> Self {
        Self { child, rules, recent: Vec::new(), unseen: 0, lines_left: MAX_LINES, printed: 0 }
    }

    /// How many bytes the previews took.
    pub fn printed(&self) -> usize {
        self.printed
    }

    fn remember(&mut self, output: &[u8]) {
        self.unseen += output.iter().filter(|&&byte| byte == b'\n').count();
        self.recent.extend(output);
        if self.recent.len() > 2 * REMEMBERED {
            self.recent.drain(..self.recent.len() - REMEMBERED);
        }
    }

    fn preview(&mut self) -> io::Result<()> {
        // An unfinished line may end in half a secret, which no rule would know.
        let finished = self.recent.rfind_byte(b'\n').map_or(0, |at| at + 1);
        let mut masked = Vec::new();
        Masked::new(self.rules, decode(&self.recent[..finished])).read_to_end(&mut masked)?;
        let options = Options { kind: Some(Kind::Log), ..Options::default() };
        let store = MemoryStore::new(0);
        let read = Engine::new(self.rules, &store).explain(&masked, &options);
        let lines = read.map_err(io::Error::other)?.lines;
        // Once the start is forgotten, the first line is only the end of one.
        let whole = &lines[usize::from(self.recent.len() >= REMEMBERED).min(lines.len())..];
        let unseen = whole.iter().rev().take(std::mem::take(&mut self.unseen));
        let newest = unseen.filter(|line| !line.text.trim_ascii().is_empty());
        let newest: Vec<_> = newest.take(LINES_AT_A_TIME.min(self.lines_left)).collect();
        for line in newest.into_iter().rev() {
            let text: String = line.text.chars().take(MAX_LINE_CHARS).collect();
            let preview = format!("[squeeze, still running] {}", printable(&text));
            self.printed += preview.len() + 1;
            say(preview);
            self.lines_left -= 1;
        }
        Ok(())
    }
}

impl Read for Previewed<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let since = Instant::now();
        loop {
            if let Some(read) = self.child.read_briefly(buffer)? {
                self.remember(&buffer[..read]);
                return Ok(read);
            }
            if self.unseen > 0 && self.lines_left > 0 && since.elapsed() >= QUIET {
                self.preview()?;
            }
        }
    }
}
