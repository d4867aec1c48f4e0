//! What a file says of the meaning of its names, so that a call can be traced to its definition.
//!
//! An expression is kept as a chain: names with `.` between them, and `()` after one that is
//! called or constructed, or `:` after one that `::` follows.
//! `new Shop(a)->cart` is `Shop().cart`. The chain [`UNKNOWN`] stands for any
//! other expression, and [`BUILT_IN`] for a literal or an array.

use serde::{Deserialize, Serialize};

/// The start of a chain of which nothing is known.
pub const UNKNOWN: &str = "?";
/// The start of a chain whose type is the language's own.
pub const BUILT_IN: &str = "!";
/// How far back a chain is read, in bytes and in names.
const MAX_BYTES: usize = 2048;
const MAX_NAMES: usize = 8;

/// The uses of names in a file, and what it binds names to.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Usage {
    /// Each chain once for each definition that holds it.
    pub sites: Vec<Site>,
    /// In the order of their names, and then of their places.
    pub bindings: Vec<Binding>,
}

/// A reference with its receiver.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Site {
    /// The innermost definition around it.
    pub holder: Option<u32>,
    /// It ends with the name that is referred to.
    pub chain: String,
    /// The byte of its last use in the holder.
    pub at: u32,
}

/// A statement of what a name, or the holder itself, stands for.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Binding {
    /// Empty if it speaks of the holder. A field that a method assigns starts with `.`.
    pub name: String,
    /// The definition in which it holds.
    pub holder: Option<u32>,
    /// The byte from which it holds.
    pub at: u32,
    /// How to read the target.
    pub relation: Relation,
    /// A module as it is written, or a chain.
    pub target: String,
    /// The name that is taken from the module, if the target does not end with it.
    pub member: Option<String>,
}

/// What the target of a [`Binding`] is to its name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Relation {
    /// The module that it is imported from. The name is the module's last part, unless given.
    Import,
    /// A module of which only the first part becomes a name.
    Package,
    /// A module all of whose names are imported.
    Wildcard,
    /// Its declared type.
    Type,
    /// The same, for a field that is declared where a variable could be.
    Field,
    /// What is assigned to it.
    Value,
    /// What the module exports when no name is asked for.
    Default,
    /// A type that the holder inherits from.
    Base,
    /// The type that the holder returns.
    Returns,
    /// The type of the holder, a method that is written outside it.
    Owner,
}

fn is_word(letter: char) -> bool {
    letter.is_alphanumeric() || letter == '_'
}

/// The chain that ends with `name`, which follows the text `before`.
pub(super) fn chain_of_name(before: &str, name: &str) -> String {
    match without_separator(window(before)) {
        Some((receiver, mark)) => [&chain_at_end(receiver, mark).0, ".", name].concat(),
        None => name.to_owned(),
    }
}

/// The chain of a whole expression; `None` for a null, which says nothing of a type.
pub(super) fn chain_of_value(text: &str) -> Option<String> {
    let (chain, rest) = chain_at_end(window(text), "");
    let is_prefix = |word| matches!(word, "" | "new" | "await" | "mut" | "try");
    let is_whole = text.len() <= MAX_BYTES && rest.split([' ', '&', '*', '$', '@']).all(is_prefix);
    let is_null = matches!(text, "None" | "null" | "nil" | "undefined" | "nullptr" | "NULL");
    (!is_null).then(|| if is_whole { chain } else { UNKNOWN.to_owned() })
}

/// The chain of a type, seen through pointers and the `wrappers` around it.
pub(super) fn chain_of_type(text: &str, wrappers: &[&str]) -> String {
    let is_null = |part: &&str| matches!(part.trim(), "None" | "null" | "undefined");
    let text = text[..text.floor_char_boundary(MAX_BYTES)].trim_matches(['"', '\'']);
    let mut choices = text.split('|').filter(|part| !is_null(part));
    let (Some(mut rest), None) = (choices.next(), choices.next()) else { return UNKNOWN.into() };
    if rest.trim_end().ends_with("[]") {
        return BUILT_IN.to_owned();
    }
    loop {
        rest = rest.trim_start_matches([' ', '\n', '&', '*', ':', '?', '"', '\'', '\\']);
        let end = rest.find(|letter| !is_word(letter) && !".:\\".contains(letter));
        let (path, after) = rest.split_at(end.unwrap_or(rest.len()));
        let names = Vec::from_iter(path.split(['.', ':', '\\']).filter(|name| !name.is_empty()));
        match names.last() {
            None if rest.starts_with('[') => return BUILT_IN.to_owned(),
            None => return UNKNOWN.to_owned(),
            Some(last) if wrappers.contains(last) => rest = after.trim_start_matches(['<', '[']),
            // A qualifier or a lifetime comes before the type.
            Some(_) if after.starts_with(' ') && after[1..].starts_with(is_word) => rest = after,
            Some(_) => return names.join(":."),
        }
    }
}

fn window(text: &str) -> &str {
    &text[text.ceil_char_boundary(text.len().saturating_sub(MAX_BYTES))..]
}

/// `text` without the `.`, `::`, `->` or `\` at its end, if it has one, and the mark that this
/// leaves on the name before it.
fn without_separator(text: &str) -> Option<(&str, &'static str)> {
    let trimmed = text.trim_end();
    if trimmed.len() < text.len() {
        // A dot may end a line of code, but it also ends the sentence of a comment.
        let line = trimmed.rsplit('\n').next()?;
        if !line.ends_with('.') || line.contains("//") || line.contains('#') {
            return None;
        }
    }
    let rest = [".", "::", "->", "\\"].into_iter().find_map(|mark| trimmed.strip_suffix(mark))?;
    let is_path = trimmed.ends_with(['\\', ':']);
    let is_rooted = is_path && !rest.ends_with(|end| is_word(end) || end == '>');
    (!rest.ends_with('.') && !is_rooted).then_some((rest, if is_path { ":" } else { "" }))
}

/// The chain at the end of `text`, and the text before it.
fn chain_at_end<'t>(mut text: &'t str, mut mark: &str) -> (String, &'t str) {
    let mut names = Vec::new();
    loop {
        let Some((name, rest)) = name_at_end(text).filter(|_| names.len() < MAX_NAMES) else {
            names.push(UNKNOWN.to_owned());
            break;
        };
        let before = without_separator(rest).filter(|_| name != BUILT_IN);
        names.push(name + mark);
        (text, mark) = before.unwrap_or((rest, ""));
        if before.is_none() {
            break;
        }
    }
    names.reverse();
    (names.join("."), text)
}

/// The last link of a chain, and the text before it.
fn name_at_end(text: &str) -> Option<(String, &str)> {
    let text = text.trim_end().trim_end_matches(['?', '!', '&']);
    let (mut rest, mut call) = (text, "");
    match text.chars().next_back()? {
        '"' | '\'' | '`' => return Some((BUILT_IN.to_owned(), before_string(text)?)),
        closer @ (')' | ']' | '}') => {
            rest = before_brackets(text)?;
            rest = if closer == '}' { rest.trim_end_matches(' ') } else { rest };
            let is_applied = rest.ends_with(|end| is_word(end) || ")]>".contains(end));
            match closer {
                ']' | '}' if !is_applied => return Some((BUILT_IN.to_owned(), rest)),
                ')' if !is_applied => {
                    let inner = text[rest.len() + 1..text.len() - 1].strip_prefix("new ")?;
                    let name = inner.split(|letter| !is_word(letter)).next()?;
                    return Some((format!("{name}()"), rest));
                }
                ']' => return None,
                _ => call = "()",
            }
        }
        _ => {}
    }
    if rest.ends_with('>') {
        rest = before_brackets(rest)?.trim_end_matches(':');
    }
    let before = rest.trim_end_matches(is_word);
    let name = &rest[before.len()..];
    // `[]Item{}` is an array, whatever it holds.
    let is_array = before.trim_end_matches('*').ends_with(']');
    (!name.is_empty() && !is_array).then(|| ([name, call].concat(), before))
}

/// What comes before the string that ends `text`, if that lies on one line.
fn before_string(text: &str) -> Option<&str> {
    let (inner, quote) = text.split_at(text.len() - 1);
    let start = inner.rmatch_indices(quote).find(|(at, _)| !inner[..*at].ends_with('\\'))?.0;
    (!inner[start..].contains('\n')).then(|| &inner[..start])
}

/// What comes before the bracket that matches the last byte of `text`.
fn before_brackets(text: &str) -> Option<&str> {
    let closer = *text.as_bytes().last()?;
    let opener = b"([{<"[b")]}>".iter().position(|&known| known == closer)?];
    let (mut end, mut depth) = (text.len(), 0);
    while end > 0 {
        end -= 1;
        match text.as_bytes()[end] {
            b'"' | b'\'' => end = before_string(&text[..=end]).map_or(end, str::len),
            byte if byte == closer => depth += 1,
            byte if byte == opener && depth == 1 => return Some(&text[..end]),
            byte if byte == opener => depth -= 1,
            _ => {}
        }
    }
    None
}
