//! Everything in square brackets that squeeze puts into a text, and how to read it again.

use std::fmt;

use crate::store::Id;

/// The longest stand-in that is looked for, in bytes. A marker may name a path.
const MAX_STAND_IN: usize = 1024;

const SAME_AS: &str = "same as above, in ";
const REST: &str = "the rest: ";
const REST_OF_CUT: &str = "the original was already cut; what is left of it: ";
const UNCOMMENTED: &str = ", without comments and blank lines; all: ";
const ALL: &str = "; all: ";
const UNSTORED: &str = " on were not stored: the output was larger than store_size";
const PAGE_END: &str = "the page ends here; next: ";
const JOINED: &str = "joined above";
const WITHHELD: &str = "this result is withheld, because masking its secrets failed";

/// A marker for what was left out, a note of squeeze's, or a placeholder for a secret.
///
/// Ranges include both ends. A `call` is how the reader gets the text back.
///
/// ```
/// use squeeze_engine::Marker;
///
/// let gap = Marker::Gap { first: 2, last: 40, label: "passing tests" };
/// assert_eq!(gap.to_string(), "[squeeze 2-40: passing tests]");
/// assert_eq!(Marker::parse("[squeeze 2-40: passing tests]"), Some(gap));
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "each variant describes its fields")]
pub enum Marker<'a> {
    /// Lines that were left out, and what they are.
    Gap { first: u64, last: u64, label: &'a str },
    /// Bytes of the original that were left out of one line. They count from 1.
    Cut { line: u64, first: u64, last: u64, label: &'a str },
    /// Lines that the reader has seen in `source`, an earlier result.
    Pointer { first: u64, last: u64, source: &'a str },
    /// The last line of a result that has gaps. The store lacks the lines from `first_unstored` on,
    /// and `was_cut` says that the output had lost some before squeeze saw it.
    Closing { shown: u64, total: u64, first_unstored: Option<u64>, was_cut: bool, call: &'a str },
    /// The last line of source whose comments went.
    Uncommented { shown: u64, total: u64, call: &'a str },
    /// So many of JSON's values, items, keys or bytes. `noun` is in the singular.
    Values { count: u64, noun: &'a str, call: &'a str },
    /// The key that stands for these members of a JSON object, which count from 0.
    Members { first: u64, last: u64 },
    /// The whole result, where no JSON value answers the query, with the `reason`.
    NothingRelevant { reason: &'a str, call: &'a str },
    /// The last line of an original of which the store took only the lines before `first`.
    Unstored { first: u64 },
    /// The last line of a page of an original, with the selection that gives the `next`.
    PageEnd { next: &'a str },
    /// A block of a result that is shown with the first.
    Joined,
    /// A text on which even the masker failed.
    Withheld,
    /// What stands before a line of a command that has not ended.
    StillRunning,
    /// The first line of a repository's context.
    Context(&'a str),
    /// Any other remark, such as how much of a list did not fit.
    Note(&'a str),
    /// A secret, by the id of its rule.
    Placeholder(&'a str),
}

impl fmt::Display for Marker<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let is_placeholder = matches!(self, Self::Placeholder(_));
        f.write_str(if is_placeholder { Self::PLACEHOLDER_START } else { Self::START })?;
        match *self {
            Self::Gap { first, last, label } => write!(f, " {first}-{last}: {label}"),
            Self::Cut { line, first, last, label } => {
                write!(f, " {line} bytes {first}-{last}: {label}")
            }
            Self::Pointer { first, last, source } => {
                write!(f, " {first}-{last}: {SAME_AS}{source}")
            }
            Self::Closing { shown, total, first_unstored, was_cut, call } => {
                write!(f, ": {shown} of {total} lines shown; ")?;
                if let Some(first) = first_unstored {
                    write!(f, "{first}-{total} not stored; ")?;
                }
                write!(f, "{}{call}", if was_cut { REST_OF_CUT } else { REST })
            }
            Self::Uncommented { shown, total, call } => {
                write!(f, ": {shown} of {total} lines shown{UNCOMMENTED}{call}")
            }
            Self::Values { count: 1, noun, call } => write!(f, " 1 {noun}: {call}"),
            Self::Values { count, noun, call } => write!(f, " {count} {noun}s: {call}"),
            Self::Members { first, last } => write!(f, " {first}-{last}"),
            Self::NothingRelevant { reason, call } => write!(f, ": {reason}{ALL}{call}"),
            Self::Unstored { first } => write!(f, ": lines from {first}{UNSTORED}"),
            Self::PageEnd { next } => write!(f, ": {PAGE_END}{next}"),
            Self::Joined => write!(f, ": {JOINED}"),
            Self::Withheld => write!(f, ": {WITHHELD}"),
            Self::StillRunning => f.write_str(", still running"),
            Self::Context(text) => write!(f, " context: {text}"),
            Self::Note(text) => write!(f, ": {text}"),
            Self::Placeholder(id) => f.write_str(id),
        }?;
        f.write_str("]")
    }
}

impl<'a> Marker<'a> {
    /// How every marker but a placeholder starts.
    pub const START: &'static str = "[squeeze";
    /// How a placeholder starts.
    pub const PLACEHOLDER_START: &'static str = "[REDACTED:";

    /// The marker and a newline.
    pub fn line(&self) -> String {
        format!("{self}\n")
    }

    /// What a marker that names no lines says, without its brackets and squeeze's name.
    pub(crate) fn remark(&self) -> String {
        let text = self.to_string();
        text[Self::START.len()..text.len() - 1].trim_start_matches(": ").to_owned()
    }

    /// The marker that is the whole of `text`. Anyone may have written it.
    pub fn parse(text: &'a str) -> Option<Self> {
        let text = text.strip_suffix(']')?;
        if let Some(id) = text.strip_prefix(Self::PLACEHOLDER_START) {
            return Some(Self::Placeholder(id));
        }
        let text = text.strip_prefix(Self::START)?;
        match text.split_once(": ") {
            Some(("", remark)) => Some(Self::of_remark(remark).unwrap_or(Self::Note(remark))),
            Some((" context", remark)) => Some(Self::Context(remark)),
            Some((extent, rest)) => Self::of_extent(extent.strip_prefix(' ')?, rest),
            None if text == ", still running" => Some(Self::StillRunning),
            None => {
                range(text.strip_prefix(' ')?).map(|(first, last)| Self::Members { first, last })
            }
        }
    }

    fn of_extent(extent: &'a str, rest: &'a str) -> Option<Self> {
        if let Some((first, last)) = range(extent) {
            return Some(match rest.strip_prefix(SAME_AS) {
                Some(source) => Self::Pointer { first, last, source },
                None => Self::Gap { first, last, label: rest },
            });
        }
        let (number, what) = extent.split_once(' ')?;
        let number = number.parse().ok()?;
        Some(match what.strip_prefix("bytes ").and_then(range) {
            Some((first, last)) => Self::Cut { line: number, first, last, label: rest },
            None => {
                let noun = if number == 1 { what } else { what.strip_suffix('s')? };
                Self::Values { count: number, noun, call: rest }
            }
        })
    }

    fn of_remark(remark: &'a str) -> Option<Self> {
        if let Some(next) = remark.strip_prefix(PAGE_END) {
            return Some(Self::PageEnd { next });
        }
        if let Some(rest) = remark.strip_prefix("lines from ") {
            return Some(Self::Unstored { first: rest.strip_suffix(UNSTORED)?.parse().ok()? });
        }
        match remark {
            JOINED => Some(Self::Joined),
            WITHHELD => Some(Self::Withheld),
            _ => Self::of_totals(remark).or_else(|| {
                remark.rsplit_once(ALL).map(|(reason, call)| Self::NothingRelevant { reason, call })
            }),
        }
    }

    fn of_totals(remark: &'a str) -> Option<Self> {
        let (counts, rest) = remark.split_once(" lines shown")?;
        let (shown, total) = counts.split_once(" of ")?;
        let (shown, total) = (shown.parse().ok()?, total.parse().ok()?);
        if let Some(call) = rest.strip_prefix(UNCOMMENTED) {
            return Some(Self::Uncommented { shown, total, call });
        }
        let rest = rest.strip_prefix("; ")?;
        let unstored = rest.split_once(" not stored; ");
        let unstored = unstored.and_then(|(lines, rest)| Some((Some(range(lines)?.0), rest)));
        let (first_unstored, rest) = unstored.unwrap_or((None, rest));
        let was_cut = rest.starts_with(REST_OF_CUT);
        let call = rest.strip_prefix(if was_cut { REST_OF_CUT } else { REST })?;
        Some(Self::Closing { shown, total, first_unstored, was_cut, call })
    }

    /// Whatever in `text` has the form of a marker or a placeholder, whoever wrote it. This is
    /// wider than [`Marker::parse`], so that a copy that was altered is still found.
    pub fn stand_ins(text: &str) -> impl Iterator<Item = &str> {
        text.match_indices('[').filter_map(|(at, _)| {
            let rest = &text[at..];
            (Marker::is_placeholder(rest) || rest.starts_with(Marker::START)).then_some(())?;
            let end =
                rest.bytes().take(MAX_STAND_IN).position(|byte| matches!(byte, b']' | b'\n'))?;
            Some(&rest[..=end]).filter(|stand_in| stand_in.ends_with(']'))
        })
    }

    /// Whether a stand-in is for a secret, rather than for omitted text.
    pub fn is_placeholder(stand_in: &str) -> bool {
        stand_in.starts_with(Self::PLACEHOLDER_START)
    }

    /// Whether `text`, which may be escaped as in JSON, shows signs of having been shrunk.
    pub fn occurs_in(text: &str) -> bool {
        text.split(Self::START).skip(1).any(|rest| rest.starts_with([' ', ':']))
    }
}

/// The ids that the markers in `text` name, by whatever route. Anyone may have written them.
pub fn marked_ids(text: &str) -> impl Iterator<Item = Id> {
    text.split(Marker::START).skip(1).filter_map(|rest| {
        let marker = rest.split('\n').next()?;
        let named = marker.split_once(" expand ").or_else(|| marker.split_once(", id "))?.1;
        named.split(|character: char| !character.is_ascii_alphanumeric()).next()?.parse().ok()
    })
}

fn range(text: &str) -> Option<(u64, u64)> {
    let (first, last) = text.split_once('-')?;
    Some((first.parse().ok()?, last.parse().ok()?))
}
