//! Making a log's text fit to show.

use squeeze_agents::terminal::printable;

/// `text` without colour codes, and with no control character but tabs and line feeds.
pub fn plain(text: &str) -> String {
    let lines = text.lines().map(|line| printable(&anstream::adapter::strip_str(line).to_string()));
    Vec::from_iter(lines).join("\n")
}

/// `text` as one plain line of at most `bytes`.
pub fn one_line(text: &str, bytes: usize) -> String {
    let text = plain(text);
    let lines = text.lines().map(str::trim).filter(|line| !line.is_empty());
    cut(&Vec::from_iter(lines).join(" "), bytes)
}

/// `text` in at most `bytes`, with an ellipsis if its end is missing.
pub fn cut(text: &str, bytes: usize) -> String {
    if text.len() <= bytes {
        return text.to_owned();
    }
    format!("{}…", &text[..text.floor_char_boundary(bytes.saturating_sub('…'.len_utf8()))])
}

/// `1 cause`, `2 causes`.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// The first `most` of `names`, each as `shown` gives it, and the number of the rest.
pub fn listed(names: &[String], most: usize, shown: impl Fn(&str) -> String) -> String {
    let first = Vec::from_iter(names.iter().take(most).map(|name| shown(name))).join(", ");
    match names.len().saturating_sub(most) {
        0 => first,
        more => format!("{first} and {more} more"),
    }
}
