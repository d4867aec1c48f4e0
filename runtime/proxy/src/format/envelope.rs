//! The wrappers that agents put around a command's output.
//!
//! A wrapper is neither shrunk nor masked, so only fixed words and numbers count as one. All text
//! here is still escaped: a line break is a backslash and an `n`.

use std::ops::Range;

use serde::Deserialize;

use super::json::{Json, escape, find_all, offset_in, split_once, strip_suffix, unescape};

/// A result without its wrapper.
pub struct Output<'a> {
    pub escaped: &'a str,
    pub exit_code: Option<i32>,
    /// How many JSON strings it lies within.
    pub depth: u8,
}

impl<'a> Output<'a> {
    pub fn new(escaped: &'a str, exit_code: Option<i32>) -> Self {
        Self { escaped, exit_code, depth: 1 }
    }
}

/// Finds the output in a result: two parts if the agent has cut it inside its wrapper, or else one.
/// With no known wrapper, that is all of the result.
pub fn open(result: &str) -> impl Iterator<Item = Output<'_>> {
    let [first, second] = match codex_cut_json(result) {
        Some(parts) => parts.map(Some),
        None => [Some(open_uncut(result)), None],
    };
    first.into_iter().chain(second)
}

fn open_uncut(result: &str) -> Output<'_> {
    let wrappers = [claude_code, codex_header, codex_json, gemini_cli, mini_swe_agent];
    wrappers.iter().find_map(|open| open(result)).unwrap_or(Output::new(result, None))
}

/// Splits off the notes to the model that Claude Code appends to a result, so that they do not
/// compete with the output for its budget.
pub fn split_reminders(result: &str) -> Option<(&str, &str)> {
    strip_suffix(result, r"\n").unwrap_or(result).strip_suffix("</system-reminder>")?;
    find_all(result, r"\n\n<system-reminder>").next().map(|at| result.split_at(at))
}

fn claude_code(result: &str) -> Option<Output<'_>> {
    let (code, output) = split_once(result.strip_prefix("Exit code ")?, r"\n")?;
    Some(Output::new(output, Some(code.parse().ok()?)))
}

fn codex_header(result: &str) -> Option<Output<'_>> {
    const EXITS: [&str; 2] = ["Process exited with code ", "Exit code: "];
    const OTHERS: [&str; 6] = [
        "Chunk ID: ",
        "Wall time: ",
        "Wall time ",
        "Process running with session ID ",
        "Original token count: ",
        "Total output lines: ",
    ];
    const SCRIPT_ENDS: [&str; 2] = ["Script completed", "Script failed"];
    let mut starts = EXITS.iter().chain(&OTHERS).chain(&SCRIPT_ENDS);
    starts.find(|start| result.starts_with(**start))?;
    let (header, output) = split_once(result, r"\nOutput:\n")?;
    let mut exit_code = None;
    for line in header.split(r"\n").filter(|line| !SCRIPT_ENDS.contains(line)) {
        let after = |labels: &[&str]| labels.iter().find_map(|label| line.strip_prefix(label));
        match after(&EXITS) {
            Some(code) => exit_code = Some(code.parse().ok()?),
            None if is_short_number(after(&OTHERS)?.trim_end_matches(" seconds")) => {}
            None => return None,
        }
    }
    Some(Output::new(output, exit_code))
}

fn is_short_number(text: &str) -> bool {
    text.len() <= 12 && text.bytes().all(|byte| byte.is_ascii_hexdigit() || byte == b'.')
}

/// Code mode's `{"chunk_id", ..., "output"}`, and the older `{"output", "metadata"}`.
fn codex_json(result: &str) -> Option<Output<'_>> {
    [r#"{\"chunk_id\":"#, r#"{\"output\":"#].iter().find(|start| result.starts_with(**start))?;
    let json = unescape(result);
    let (output, exit_code) = output_in(&json)?;
    Some(Output { escaped: as_escaped(result, &json, output)?, exit_code, depth: 2 })
}

/// Code mode's JSON under a warning, with a notice in the place of its middle.
fn codex_cut_json(result: &str) -> Option<[Output<'_>; 2]> {
    const LONGEST_ESCAPE: usize = r"\u001b".len();
    let rest = result.strip_prefix("Warning: truncated output (original token count: ")?;
    let (tokens, rest) = split_once(rest, r")\nTotal output lines: 1\n\n")?;
    let json = is_short_number(tokens).then(|| unescape(rest))?;
    let notice = cut_notice(&json)?;
    // The cut may fall inside an escape, whose remains then stay with the notice.
    let ends = (0..LONGEST_ESCAPE).filter_map(|it| notice.start.checked_sub(it));
    let mut gaps = ends.flat_map(|end| [end..notice.end, end..notice.end + 1]);
    gaps.find_map(|gap| {
        let (head, tail) = (json.get(..gap.start)?, json.get(gap.end..)?);
        // No escape can go on with a space.
        let (output, exit_code) = output_in(&format!("{head} {tail}"))?;
        output.contains(&gap.start).then_some(())?;
        let part =
            |range| Some(Output { escaped: as_escaped(rest, &json, range)?, exit_code, depth: 2 });
        Some([part(output.start..gap.start)?, part(gap.end..output.end + gap.len() - 1)?])
    })
}

/// Where `…N tokens truncated…` stands. The output may quote others, further from the middle.
fn cut_notice(json: &str) -> Option<Range<usize>> {
    let notices = json.match_indices(" tokens truncated…").filter_map(|(at, words)| {
        let before = json[..at].trim_end_matches(|it: char| it.is_ascii_digit());
        let start = before.strip_suffix('…')?.len();
        is_short_number(&json[before.len()..at]).then_some(start..at + words.len())
    });
    notices.min_by_key(|it| it.start.abs_diff(json.len() - it.end))
}

/// The slice of `escaped` that spells `range` of `plain`, which is its text.
fn as_escaped<'a>(escaped: &'a str, plain: &str, range: Range<usize>) -> Option<&'a str> {
    let (before, after) = (escape(&plain[..range.start]), escape(&plain[range.end..]));
    strip_suffix(escaped.strip_prefix(&before)?, &after)
}

/// Where the output stands in Codex's JSON, and the exit code.
fn output_in(json: &str) -> Option<(Range<usize>, Option<i32>)> {
    #[derive(Deserialize)]
    #[serde(deny_unknown_fields)]
    #[expect(dead_code, reason = "the members are declared so that no other is allowed")]
    struct Wrapper<'a> {
        #[serde(borrow)]
        output: Json<'a>,
        chunk_id: Option<&'a str>,
        exit_code: Option<i32>,
        session_id: Option<u64>,
        wall_time_seconds: Option<f64>,
        original_token_count: Option<u64>,
        metadata: Option<Metadata>,
    }
    #[derive(Deserialize)]
    #[serde(deny_unknown_fields)]
    #[expect(dead_code, reason = "the members are declared so that no other is allowed")]
    struct Metadata {
        exit_code: i32,
        duration_seconds: f64,
    }
    let wrapper: Wrapper<'_> = serde_json::from_str(json).ok()?;
    let exit_code = match wrapper.metadata {
        Some(metadata) => Some(metadata.exit_code),
        None if is_short_number(wrapper.chunk_id?) => wrapper.exit_code,
        None => return None,
    };
    let output = wrapper.output.escaped()?;
    let start = offset_in(json, output);
    Some((start..start + output.len(), exit_code))
}

fn gemini_cli(result: &str) -> Option<Output<'_>> {
    let untrusted = result
        .strip_prefix(r"<untrusted_context>\n")
        .and_then(|rest| strip_suffix(rest, r"\n</untrusted_context>"));
    let shell = untrusted.unwrap_or(result).strip_prefix("Output: ").and_then(|rest| {
        let (rest, _) = strip_number(rest, r"\nProcess Group PGID: ")?;
        Some(match strip_number(rest, r"\nExit Code: ") {
            Some((output, code)) => Output::new(output, Some(code)),
            None => Output::new(rest, None),
        })
    });
    shell.or(untrusted.map(|inside| Output::new(inside, None)))
}

/// Takes `label` and a number off the end.
fn strip_number<'a>(escaped: &'a str, label: &str) -> Option<(&'a str, i32)> {
    let rest = escaped.trim_end_matches(|it: char| it.is_ascii_digit() || it == '-');
    Some((strip_suffix(rest, label)?, escaped[rest.len()..].parse().ok()?))
}

fn mini_swe_agent(result: &str) -> Option<Output<'_>> {
    let rest = result.strip_prefix("<returncode>")?;
    let (code, rest) = split_once(rest, r"</returncode>\n<output>\n")?;
    Some(Output::new(strip_suffix(rest, "</output>")?, Some(code.parse().ok()?)))
}
