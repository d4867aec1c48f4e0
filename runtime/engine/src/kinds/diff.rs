//! Patches: headers come first, then changes, then context, then generated files.

use squeeze_ruleset::Class;

use crate::read::{Line, Page, clean};

/// Files take turns to show this many changed lines, so that a large one does not crowd out the rest.
const TURN: usize = 24;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Rank {
    FileName,
    HunkHeader,
    /// A changed line, or text between patches, with its turn.
    Change(usize),
    /// An unchanged line, with its distance from a change.
    Context(usize),
    /// Blob ids, and names that the file's first line gave.
    Detail,
    /// The hunks of a file whose lines the rules class as mere information.
    Generated,
}

fn is_in_patch(line: &Line<'_>) -> bool {
    line.claim.is_some() && matches!(line.class, Some(Class::Source | Class::Info))
}

/// The start of a line without colours, which a patch keeps.
pub(crate) fn plain_start(text: &[u8]) -> Vec<u8> {
    let mut plain = Vec::new();
    clean::strip(&text[..text.len().min(64)], &mut plain);
    plain
}

pub(super) fn ranks(page: &Page<'_>) -> Vec<Rank> {
    let text = |at: usize| page.lines.get(at).map_or(&[][..], |line| page.text_of(line));
    let plain = |at: usize| plain_start(text(at));
    let mut ranks: Vec<Rank> = Vec::with_capacity(page.lines.len());
    let (mut changes, mut is_named, mut in_hunk) = (0, false, false);
    for (at, line) in page.lines.iter().enumerate() {
        let start = plain(at);
        let names_old = start.starts_with(b"--- ") && plain(at + 1).starts_with(b"+++ ");
        let rank = if !line.starts {
            ranks.last().copied().unwrap_or(Rank::Detail)
        } else if start.starts_with(b"diff ") {
            (changes, is_named, in_hunk) = (0, true, false);
            Rank::FileName
        } else if start.starts_with(b"@@") {
            (is_named, in_hunk) = (false, true);
            let is_generated = page.lines.get(at + 1).is_some_and(is_generated);
            if is_generated { Rank::Generated } else { Rank::HunkHeader }
        } else if names_old || (!in_hunk && start.starts_with(b"+++ ")) {
            (changes, in_hunk) = (0, false);
            if is_named { Rank::Detail } else { Rank::FileName }
        } else if start.starts_with(b"index ") {
            Rank::Detail
        } else if is_generated(line) {
            Rank::Generated
        } else if in_hunk && matches!(start.first(), None | Some(b' ' | b'\r')) {
            Rank::Context(usize::MAX)
        } else {
            in_hunk &= matches!(start.first(), Some(b'+' | b'-' | b'\\'));
            changes += 1;
            Rank::Change(changes / TURN)
        };
        ranks.push(rank);
    }
    measure_context(ranks.iter_mut());
    measure_context(ranks.iter_mut().rev());
    ranks
}

fn is_generated(line: &Line<'_>) -> bool {
    line.claim.is_some() && line.class == Some(Class::Info)
}

/// Lowers each context line's distance to that from the change before it.
fn measure_context<'a>(ranks: impl Iterator<Item = &'a mut Rank>) {
    let mut distance = usize::MAX;
    for rank in ranks {
        distance = match rank {
            Rank::Change(_) => 0,
            Rank::Context(known) => {
                *known = distance.saturating_add(1).min(*known);
                distance.saturating_add(1)
            }
            _ => usize::MAX,
        };
    }
}

/// Lets context and the hunks of generated files go for free, as aggressive fidelity does.
pub(crate) fn drop_context(page: &mut Page<'_>) {
    let ranks = ranks(page);
    for (line, rank) in page.lines.iter_mut().zip(ranks).filter(|it| is_in_patch(it.0)) {
        match rank {
            Rank::Context(_) => line.dropped = Some("context"),
            Rank::Generated => line.dropped = Some("generated file"),
            _ => {}
        }
    }
}
