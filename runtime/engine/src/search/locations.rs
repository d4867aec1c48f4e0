//! The places in source that a text names.

use squeeze_ruleset::RuleSet;

use super::traces::frames;
use crate::read::clean::visible_text;

/// A place in source.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Location {
    /// The file as the text names it, with `/` between folders. It may be another machine's.
    pub path: String,
    /// Its line, counting from 1.
    pub line: usize,
    /// The function, without its class or module, if the text names it.
    pub function: Option<String>,
    /// For a frame of a stack trace: how many frames with a place lie between it and the innermost.
    pub depth: Option<usize>,
}

impl Location {
    /// How many of the last parts of `path` it has too: 0 if the file's name differs.
    pub fn likeness(&self, path: &str) -> usize {
        self.path.rsplit('/').zip(path.rsplit('/')).take_while(|(a, b)| a == b).count()
    }
}

/// The frames of the stack traces in `text`, as the rules read them, and on its other lines each
/// `path:line` and link to `path#Lline`. They are in the order of the text.
pub fn locations(rules: &RuleSet, text: &str) -> Vec<Location> {
    let lines: Vec<String> = text.lines().map(|line| unquoted(rules, line)).collect();
    let (mut frames, mut found) = (frames(rules, &lines), Vec::new());
    for (index, line) in lines.iter().enumerate() {
        let words = line.split(|it: char| it.is_whitespace() || "()[]<>`'\",".contains(it));
        match frames.remove(&index) {
            Some(frame) => found.push(frame),
            None => found.extend(words.filter_map(cited)),
        }
    }
    found
}

/// A line without colour codes, a runner's prefixes, quote marks and indentation.
fn unquoted(rules: &RuleSet, line: &str) -> String {
    let is_margin = |it: char| it.is_whitespace() || ">\u{feff}\u{200b}".contains(it);
    let mut visible = Vec::new();
    visible_text(line.trim_start_matches(is_margin).as_bytes(), &mut visible);
    let mut rest = visible.as_slice();
    while let Some((_, len)) = rules.prefix_of(rest) {
        rest = &rest[len..];
    }
    String::from_utf8_lossy(rest).trim_start_matches(is_margin).trim_end().to_owned()
}

/// `path` with `/` between its folders. Backslashes are doubled in a trace copied from a string.
pub(super) fn with_slashes(path: &str) -> String {
    path.replace(r"\\", "/").replace('\\', "/")
}

fn cited(word: &str) -> Option<Location> {
    let is_number = |at: &usize| word[at + 1..].starts_with(|it: char| it.is_ascii_digit());
    let colon = || word.match_indices(':').map(|it| it.0).find(is_number);
    let (path, rest) =
        word.split_once("#L").or_else(|| colon().map(|at| (&word[..at], &word[at + 1..])))?;
    let line = rest.split(|it: char| !it.is_ascii_digit()).next()?.parse().ok()?;
    let has_extension = path.rsplit_once('.')?.1.starts_with(char::is_alphabetic);
    (has_extension && line > 0).then(|| Location {
        path: with_slashes(path),
        line,
        function: None,
        depth: None,
    })
}
