//! Tells what an agent attached to a message from what the user typed, by the labels in
//! `attachments.toml`. All text here is still escaped.

use std::ops::Range;
use std::sync::LazyLock;

use aho_corasick::{AhoCorasick, AhoCorasickKind, MatchKind};
use memchr::memmem;
use serde::Deserialize;

use super::json::{escape, is_boundary, strip_suffix};

static LABELS: LazyLock<Labels> = LazyLock::new(Labels::built_in);

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    attachment: Vec<Entry>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Entry {
    opens: Vec<String>,
    closes: Option<String>,
    reach: Reach,
    tags: Vec<String>,
}

#[derive(Clone, Copy, Default, Deserialize, PartialEq, Eq)]
#[serde(rename_all = "kebab-case")]
enum Reach {
    #[default]
    Rest,
    WholeBlock,
    NextBlock,
    Message,
}

/// How far an attachment goes.
#[derive(Clone)]
struct Extent {
    /// The spellings of the label that closes it.
    closers: Vec<String>,
    reach: Reach,
}

struct Labels {
    openers: AhoCorasick,
    /// One for each opener.
    extents: Vec<Extent>,
}

impl Labels {
    fn built_in() -> Self {
        let file: File = toml::from_str(include_str!("attachments.toml")).expect("valid labels");
        let of_tag = |tag: &String| Entry {
            opens: vec![format!("<{tag}>"), format!("<{tag} ")],
            closes: Some(format!("</{tag}>")),
            ..Entry::default()
        };
        let tags: Vec<Entry> =
            file.attachment.iter().flat_map(|entry| &entry.tags).map(of_tag).collect();
        let (mut openers, mut extents) = (Vec::new(), Vec::new());
        for entry in file.attachment.iter().chain(&tags) {
            let closers = entry.closes.iter().flat_map(|label| spellings(label)).collect();
            openers.extend(entry.opens.iter().flat_map(|label| spellings(label)));
            extents.resize(openers.len(), Extent { closers, reach: entry.reach });
        }
        let openers = AhoCorasick::builder()
            .match_kind(MatchKind::LeftmostLongest)
            .kind(Some(AhoCorasickKind::DFA))
            .build(openers);
        Self { openers: openers.expect("few labels"), extents }
    }
}

/// A label as JavaScript, Go and Java, .NET, and PHP write it in JSON, with either line end.
fn spellings(label: &str) -> Vec<String> {
    let respelt = |escapes: &[(&str, &str)]| {
        escapes.iter().fold(escape(label), |text, (plain, escaped)| text.replace(plain, escaped))
    };
    let mut spellings = vec![
        respelt(&[]),
        respelt(&[("<", r"\u003c"), (">", r"\u003e")]),
        respelt(&[("<", r"\u003c"), (">", r"\u003e"), ("'", r"\u0027")]),
        respelt(&[("<", r"\u003C"), (">", r"\u003E"), ("'", r"\u0027"), (r#"\""#, r"\u0022")]),
        respelt(&[("/", r"\/")]),
        respelt(&[(r"\n", r"\r\n")]),
    ];
    spellings.sort();
    spellings.dedup();
    spellings
}

/// Reads the blocks of messages in turn, since an attachment may span several.
#[derive(Default)]
pub struct Finder {
    /// The labels that would close an attachment that goes on from an earlier block.
    open: Option<&'static [String]>,
    takes_next_block: bool,
}

impl Finder {
    pub fn end_message(&mut self) {
        self.open = None;
    }

    /// The attachments in the next block, in order. Mere white space beside one is part of it.
    pub fn find(&mut self, block: &str) -> Vec<Range<usize>> {
        let is_attached = std::mem::take(&mut self.takes_next_block) || self.open.is_some();
        let mut found = Vec::new();
        if let Some(closers) = self.open {
            // Within a longer block, the label may be a line of a file.
            let is_closer = |closer: &String| trim(block) == closer;
            self.open = self.open.filter(|_| !closers.iter().any(is_closer));
        } else {
            found = self.labelled(block);
        }
        if is_attached {
            found.clear();
            found.push(0..block.len());
        }
        let mut joined: Vec<Range<usize>> = Vec::new();
        for range in found {
            match joined.last_mut() {
                Some(last) if trim(&block[last.end..range.start]).is_empty() => {
                    last.end = range.end
                }
                None if trim(&block[..range.start]).is_empty() => joined.push(0..range.end),
                _ => joined.push(range),
            }
        }
        if let Some(last) = joined.last_mut().filter(|last| trim(&block[last.end..]).is_empty()) {
            last.end = block.len();
        }
        joined
    }

    fn labelled(&mut self, block: &str) -> Vec<Range<usize>> {
        let mut found = Vec::<Range<usize>>::new();
        // Only a label's first use looks for its closer, since that finds the last.
        let mut seen = Vec::new();
        for label in
            LABELS.openers.find_iter(block).filter(|label| is_boundary(block, label.start()))
        {
            let Extent { closers, reach } = &LABELS.extents[label.pattern()];
            let (start, rest) = (label.start(), &block.as_bytes()[label.end()..]);
            if !seen.contains(&label.pattern()) {
                seen.push(label.pattern());
                let end_of =
                    |closer: &String| Some(memmem::rfind(rest, closer.as_bytes())? + closer.len());
                if let Some(length) = closers.iter().filter_map(end_of).max() {
                    extend(&mut found, start..label.end() + length);
                    continue;
                }
            }
            // A label within an attachment is a line of that, and opens nothing.
            let is_within = found.last().is_some_and(|last| start < last.end);
            let begins_line = start == 0 || strip_suffix(&block[..start], r"\n").is_some();
            if begins_line && *reach == Reach::WholeBlock {
                extend(&mut found, 0..block.len());
            } else if begins_line && !is_within {
                extend(&mut found, start..block.len());
                self.takes_next_block = *reach == Reach::NextBlock;
                self.open = (*reach == Reach::Message || !closers.is_empty()).then_some(closers);
            }
        }
        found
    }
}

/// Adds `range` to sorted ranges, none of which begins after it ends.
fn extend(ranges: &mut Vec<Range<usize>>, mut range: Range<usize>) {
    while let Some(last) = ranges.pop_if(|last| last.end >= range.start) {
        range = last.start.min(range.start)..last.end.max(range.end);
    }
    ranges.push(range);
}

fn trim(mut escaped: &str) -> &str {
    const SPACES: [&str; 3] = [r"\n", r"\r", " "];
    while let Some(rest) = SPACES.iter().find_map(|space| escaped.strip_prefix(space)) {
        escaped = rest;
    }
    while let Some(rest) = SPACES.iter().find_map(|space| strip_suffix(escaped, space)) {
        escaped = rest;
    }
    escaped
}
