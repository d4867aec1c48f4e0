//! The files that an index leaves out, and why.

use std::collections::BTreeMap;
use std::fmt;

use serde::{Deserialize, Serialize};

/// How many characters of a path the report shows.
const SHOWN_PATH: usize = 60;

/// Why a file is left out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Reason {
    /// It is named as secrets are.
    Secret,
    /// It is not text.
    Binary,
    /// It is over the limit of size.
    Large,
    /// It is a few very long lines.
    Minified,
    /// It is a link that leads out of the root.
    Outside,
    /// It is a link that leads nowhere, or to a folder above itself.
    Loop,
    /// It is a FIFO, a socket or a device.
    Special,
    /// Its name is not UTF-8, or has a control character.
    Unprintable,
    /// The system refuses to read it.
    Unreadable,
    /// Only some of its definitions are left out: the parser stopped at a limit.
    Unparsed,
}

impl fmt::Display for Reason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Secret => "secret",
            Self::Binary => "binary",
            Self::Large => "too large",
            Self::Minified => "minified",
            Self::Outside => "linked out of the root",
            Self::Loop => "broken or looping link",
            Self::Special => "not a plain file",
            Self::Unprintable => "unprintable name",
            Self::Unreadable => "unreadable",
            Self::Unparsed => "not fully parsed",
        })
    }
}

impl std::error::Error for Reason {}

/// Paths that are left out, in order. Ignored files are not among them.
///
/// It prints as one line, with a count and the first path for each reason.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Skipped(pub Vec<(String, Reason)>);

impl Skipped {
    /// Whether nothing is left out.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

impl fmt::Display for Skipped {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut reasons = BTreeMap::new();
        for (path, reason) in &self.0 {
            reasons.entry(reason).or_insert((0, path)).0 += 1;
        }
        let parts = reasons.into_iter().map(|(reason, (count, path))| {
            let start = path.char_indices().nth_back(SHOWN_PATH).map_or(0, |it| it.0);
            let cut = if start > 0 { "..." } else { "" };
            let more = if count > 1 { ", ..." } else { "" };
            format!("{count} {reason} ({cut}{}{more})", &path[start..])
        });
        write!(f, "skipped {}", Vec::from_iter(parts).join(", "))
    }
}
