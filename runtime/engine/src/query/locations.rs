//! The places in source that a text names.

use squeeze_ruleset::RuleSet;

use super::location::{Location, with_slashes};
use super::traces::TraceReader;
use crate::read::clean::visible_text;

/// The frames of the stack traces in `text`, as the rules read them, and on its other lines each
/// `path:line` and link to `path#Lline`. They are in the order of the text.
pub fn locations(rules: &RuleSet, text: &str) -> Vec<Location> {
    let lines: Vec<String> = text.lines().map(|line| unquoted(rules, line)).collect();
    let found = locations_by_line(&mut TraceReader::new(rules), &lines);
    found.into_iter().map(|(_, location)| location).collect()
}

/// The same for `lines` that are clean and trimmed, each with the index of its line.
pub(crate) fn locations_by_line(
    traces: &mut TraceReader<'_>,
    lines: &[String],
) -> Vec<(usize, Location)> {
    let (mut frames, mut found) = (traces.frames(lines), Vec::new());
    for (index, line) in lines.iter().enumerate() {
        let words = line.split(|character: char| {
            character.is_whitespace()
                || matches!(character, '(' | ')' | '[' | ']' | '<' | '>' | '`' | '\'' | '"' | ',')
        });
        match frames.remove(&index) {
            Some(frame) => found.push((index, frame)),
            None if !may_cite(line) => {}
            None => found.extend(words.filter_map(cited).map(|place| (index, place))),
        }
    }
    found
}

/// A line without colour codes, a runner's prefixes, quote marks and indentation.
fn unquoted(rules: &RuleSet, line: &str) -> String {
    let is_margin =
        |character: char| character.is_whitespace() || ">\u{feff}\u{200b}".contains(character);
    let mut visible = Vec::new();
    visible_text(line.trim_start_matches(is_margin).as_bytes(), &mut visible);
    let mut rest = visible.as_slice();
    while let Some((_, len)) = rules.prefix_of(rest) {
        rest = &rest[len..];
    }
    String::from_utf8_lossy(rest).trim_start_matches(is_margin).trim_end().to_owned()
}

fn may_cite(line: &str) -> bool {
    let bytes = line.as_bytes();
    memchr::memchr2_iter(b':', b'#', bytes)
        .any(|at| matches!(bytes[at..], [b':', b'0'..=b'9', ..] | [b'#', b'L', ..]))
}

fn cited(word: &str) -> Option<Location> {
    let is_number =
        |at: &usize| word[at + 1..].starts_with(|character: char| character.is_ascii_digit());
    let colon = || word.match_indices(':').map(|found| found.0).find(is_number);
    let (path, rest) =
        word.split_once("#L").or_else(|| colon().map(|at| (&word[..at], &word[at + 1..])))?;
    let line = rest.split(|character: char| !character.is_ascii_digit()).next()?.parse().ok()?;
    let has_extension = path.rsplit_once('.')?.1.starts_with(char::is_alphabetic);
    (has_extension && line > 0).then(|| Location {
        path: with_slashes(path),
        line,
        function: None,
        depth: None,
    })
}
