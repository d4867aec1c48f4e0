//! Noting once what ageing will ask of a result on every later request.

use squeeze_engine::{Command, Treatment, glob};
use squeeze_shrinker::{Action, Call};
use squeeze_state::{LedgerEntry, Sketch};

use super::decision::Block;
use super::edits::{file_name, files_of};
use super::knowledge::AGEING;
use super::sizes::Sizes;
use super::turn::Turn;
use super::wrappers::size_of_fields;

/// The most files that are noted of one call.
const MAX_FILES: usize = 12;

/// A hash that stays the same from one release to the next.
pub(super) fn short_hash(text: &str) -> u32 {
    u32::from_le_bytes(
        *blake3::hash(text.as_bytes()).as_bytes().first_chunk().expect("a hash has 32 bytes"),
    )
}

pub(super) fn sketch(
    turn: &Turn<'_>,
    block: &Block<'_>,
    entry: &LedgerEntry,
    sizes: &mut Sizes,
) -> Sketch {
    let Block { call, text, .. } = block;
    let mut tokens = |text: &str| sizes.of(text).tokens as u32;
    let came = tokens(&block.came);
    let input = text.call.as_ref().map(|call| &call.input);
    let patch = input.filter(|_| call.action == Some(Action::Edit) && call.path.is_none());
    let patch = patch.map(|input| {
        input.as_str().map_or_else(|| input.to_string().replace("\\n", "\n"), str::to_owned)
    });
    let names =
        files_of(call).into_iter().chain(patch.iter().flat_map(|patch| patched_files(patch)));
    let mut files: Vec<_> =
        names.filter(|name| name.contains('.')).take(MAX_FILES).map(short_hash).collect();
    files.dedup();
    // A shell's other arguments, such as a description or a time limit, change nothing.
    let subject = call.command_line().filter(|_| call.action != Some(Action::Search));
    let subject =
        subject.map_or_else(|| input.map(ToString::to_string).unwrap_or_default(), str::to_owned);
    // An error without an exit code may be the user's own words against the call.
    let may_be_said = text.is_error && text.exit_code.is_none();
    Sketch {
        // Without squeeze, there would have been nothing to expand.
        came: match call.action {
            Some(Action::Expand) => 0,
            _ => came + size_of_fields(&entry.dropped_fields).tokens as u32,
        },
        sent: entry.text.as_deref().map_or(came, tokens),
        subject: short_hash(&subject),
        files,
        reads: call.action == Some(Action::Read),
        edits: call.may_write,
        lasts: may_be_said || !is_from_workspace(call) || is_spared(turn, call) || instructs(call),
    }
}

/// The files in a patch's headings: its lines that are no part of a hunk.
fn patched_files(patch: &str) -> impl Iterator<Item = &str> {
    let headings = patch.lines().filter(|line| !line.starts_with([' ', '+', '-', '@']));
    headings.filter_map(|line| line.split_whitespace().next_back()).map(file_name)
}

fn is_from_workspace(call: &Call) -> bool {
    use Action::{Edit, Expand, Read, Search, Shell};
    matches!(call.action, Some(Shell | Read | Search | Edit | Expand))
        || AGEING.tools.contains(&call.tool)
}

fn is_spared(turn: &Turn<'_>, call: &Call) -> bool {
    turn.shrinker().options(call, &turn.reader(0), &[]).treatment == Treatment::OnlyMask
}

fn instructs(call: &Call) -> bool {
    let fits = |patterns: &[String], text: &str| {
        let text = text.replace('\\', "/").to_ascii_lowercase();
        patterns.iter().any(|pattern| glob(pattern, &text))
    };
    let in_command = call.command.iter().flat_map(Command::possible_paths);
    let mut paths = call.path.as_deref().into_iter().chain(in_command);
    paths.any(|path| fits(&AGEING.lasting_paths, path))
        || call.command_line().is_some_and(|line| fits(&AGEING.lasting_commands, line))
}
