//! Secrets that are known by their value, which no rule could find in a line such as `using hunter2`.
//!
//! GitHub's runner hides those on the job's page, but not in files. It also would not see an
//! `::add-mask::` while workflow commands are stopped.

use std::collections::BTreeSet;
use std::io::{self, BufRead, Cursor, Read};

use bstr::ByteSlice;
use squeeze_engine::{Marker, mask};
use squeeze_ruleset::RuleSet;

/// Each value is searched for on its own. Later ones are left to the rules and the runner.
const MAX_VALUES: usize = 1000;
/// A variable's value that is shorter, or a short word, would hide ordinary text as well.
const MIN_VARIABLE: usize = 8;
const MIN_WORD: usize = 16;
/// A line is passed on unfinished once it is this long.
const MAX_LINE: usize = 1 << 20;
const ID: &str = "known-value";

#[derive(Default)]
pub struct KnownSecrets {
    /// The longest first, since one may hold another.
    values: Vec<Vec<u8>>,
    /// What followed each `::add-mask::`, still escaped.
    declared: BTreeSet<String>,
}

impl KnownSecrets {
    /// The values that the rules would mask in the output of `env`.
    pub fn of_environment(rules: &RuleSet) -> Self {
        let mut known = Self::default();
        for (name, value) in std::env::vars_os() {
            let (name, value) = (name.to_string_lossy(), value.to_string_lossy());
            let is_distinct = value.len() >= MIN_WORD
                || (value.len() >= MIN_VARIABLE && value.contains(|c: char| !c.is_alphabetic()));
            let masked = mask(rules, &format!("{name}={value}\n"));
            let rest = masked.strip_prefix(&format!("{name}={}", Marker::PLACEHOLDER_START));
            let is_all_secret =
                rest.and_then(|rest| rest.split_once(']')).is_some_and(|(_, after)| after == "\n");
            // The rules name a token of a known format better.
            if is_distinct && is_all_secret && mask(rules, &value) == value {
                known.add(value.as_bytes());
            }
        }
        known
    }

    /// The data of the `::add-mask::` commands that were read.
    pub fn declared(&self) -> impl Iterator<Item = &str> {
        self.declared.iter().map(String::as_str)
    }

    /// `text` without these secrets, nor those that the rules find.
    pub fn mask(&self, rules: &RuleSet, text: &str) -> String {
        mask(rules, &self.hide(text.as_bytes()).to_str_lossy())
    }

    /// `input` without these secrets, nor those that it declares on the way.
    pub fn hiding<R: BufRead>(&mut self, input: R) -> Hiding<'_, R> {
        Hiding { known: self, input, unfinished: Vec::new(), output: Cursor::default() }
    }

    fn add(&mut self, value: &[u8]) {
        let is_new = |values: &[Vec<u8>]| !values.iter().any(|known| known == value);
        if !value.is_empty() && self.values.len() < MAX_VALUES && is_new(&self.values) {
            let at = self.values.partition_point(|known| known.len() > value.len());
            self.values.insert(at, value.to_vec());
        }
    }

    fn hide(&self, text: &[u8]) -> Vec<u8> {
        let mut found: Vec<_> = (self.values.iter())
            .flat_map(|value| text.find_iter(value).map(|start| start..start + value.len()))
            .collect();
        found.sort_by_key(|range| range.start);
        let (mut hidden, mut copied) = (Vec::with_capacity(text.len()), 0);
        for range in found {
            if range.start >= copied {
                hidden.extend(&text[copied..range.start]);
                hidden.extend(Marker::Placeholder(ID).to_string().as_bytes());
            }
            copied = copied.max(range.end);
        }
        hidden.extend(&text[copied..]);
        hidden
    }

    /// Learns what `lines` declare, and hides all that is known in them.
    fn learn_and_hide(&mut self, lines: &[u8]) -> Vec<u8> {
        let (mut hidden, mut rest) = (Vec::new(), Vec::new());
        for line in lines.lines_with_terminator() {
            let Some((command, data)) = declaration(line) else {
                rest.extend(line);
                continue;
            };
            hidden.extend(self.hide(&std::mem::take(&mut rest)));
            let value = data.replace("%0D", "\n").replace("%0A", "\n").replace("%25", "%");
            ByteSlice::lines(&value[..]).for_each(|line| self.add(line.trim_ascii()));
            self.declared.insert(data.to_str_lossy().into_owned());
            hidden.extend(format!("{command}{}\n", Marker::Placeholder(ID)).as_bytes());
        }
        hidden.extend(self.hide(&rest));
        hidden
    }
}

/// The command and its data, if `line` declares a secret that is not masked yet.
fn declaration(line: &[u8]) -> Option<(&'static str, &[u8])> {
    let line = line.trim_ascii();
    let mut commands = ["::add-mask::", "##[add-mask]"].into_iter();
    let (command, data) =
        commands.find_map(|command| Some((command, line.strip_prefix(command.as_bytes())?)))?;
    let is_masked = data == b"***" || data.starts_with(Marker::PLACEHOLDER_START.as_bytes());
    (!data.is_empty() && !is_masked).then_some((command, data))
}

/// See [`KnownSecrets::hiding`]. It gives each line as soon as that has ended.
pub struct Hiding<'k, R> {
    known: &'k mut KnownSecrets,
    input: R,
    unfinished: Vec<u8>,
    output: Cursor<Vec<u8>>,
}

impl<R: BufRead> Read for Hiding<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while self.output.fill_buf()?.is_empty() {
            let news = self.input.fill_buf()?;
            let (count, before) = (news.len(), self.unfinished.len());
            self.unfinished.extend(news);
            let whole = match news.rfind_byte(b'\n') {
                Some(end) => before + end + 1,
                None if count == 0 || self.unfinished.len() > MAX_LINE => self.unfinished.len(),
                None => 0,
            };
            self.input.consume(count);
            self.output = Cursor::new(self.known.learn_and_hide(&self.unfinished[..whole]));
            self.unfinished.drain(..whole);
            if count == 0 {
                break;
            }
        }
        self.output.read(buffer)
    }
}
