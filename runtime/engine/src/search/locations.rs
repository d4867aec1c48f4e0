//! The places in source that a text names.

use squeeze_ruleset::RuleSet;

/// A place in source.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Location {
    /// The file as the text names it, with `/` between folders. It may be another machine's.
    pub path: String,
    /// Its line, counting from 1.
    pub line: usize,
    /// The function, without its class or module, if the text names it.
    pub function: Option<String>,
    /// For a frame of a stack trace: how many frames lie between it and the innermost.
    pub depth: Option<usize>,
}

impl Location {
    /// How many of the last parts of `path` it has too: 0 if the file's name differs.
    pub fn likeness(&self, path: &str) -> usize {
        self.path.rsplit('/').zip(path.rsplit('/')).take_while(|(a, b)| a == b).count()
    }
}

/// Each `path:line` and link to `path#Lline` in `text`.
pub fn locations(_rules: &RuleSet, text: &str) -> Vec<Location> {
    let words = text.split(|it: char| it.is_whitespace() || "()[]<>`'\",".contains(it));
    words.filter_map(cited).collect()
}

fn cited(word: &str) -> Option<Location> {
    let is_number = |at: &usize| word[at + 1..].starts_with(|it: char| it.is_ascii_digit());
    let colon = || word.match_indices(':').map(|it| it.0).find(is_number);
    let (path, rest) =
        word.split_once("#L").or_else(|| colon().map(|at| (&word[..at], &word[at + 1..])))?;
    let line = rest.split(|it: char| !it.is_ascii_digit()).next()?.parse().ok()?;
    let has_extension = path.rsplit_once('.')?.1.starts_with(char::is_alphabetic);
    has_extension.then(|| Location {
        path: path.replace('\\', "/"),
        line,
        function: None,
        depth: None,
    })
}
