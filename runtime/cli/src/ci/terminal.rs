//! The explanation as plain text, for a terminal or a job's log.

use std::io::{self, Write};

use squeeze_agents::terminal::say;

use super::explanation::Explanation;
use super::text::{counted, listed, one_line};

const MAX_CAUSES: usize = 50;
const MAX_NAMES: usize = 5;
/// The most bytes of a message, a place or a name.
const MAX_PART: usize = 300;

/// Prints the short log and then the causes, since the end of a log is what a reader sees first.
///
/// If the whole log `was_streamed`, it is not repeated for a job that passed, or if it is short.
pub fn print_explanation(
    explanation: &Explanation,
    was_streamed: bool,
    out: &mut dyn Write,
) -> io::Result<()> {
    let Explanation { causes, flaky, outcome, short_log, .. } = explanation;
    let text = explanation.answer.as_ref().unwrap_or(short_log);
    let is_news = !outcome.has_passed() && (explanation.id.is_some() || text != short_log);
    if was_streamed && is_news {
        writeln!(out, "\nsqueeze: The short log\n")?;
    }
    if (!was_streamed || is_news) && !text.is_empty() {
        writeln!(out, "{}", text.strip_suffix('\n').unwrap_or(text))?;
    }
    if outcome.has_passed() && causes.is_empty() && flaky.is_empty() {
        return Ok(());
    }
    writeln!(out, "\nsqueeze: {}", explanation.headline())?;
    let names = |names| listed(names, MAX_NAMES, |name| one_line(name, MAX_PART));
    for (index, cause) in causes.iter().take(MAX_CAUSES).enumerate() {
        writeln!(out, "{}. {}", index + 1, one_line(cause.title(), MAX_PART))?;
        let place = cause.location().map(|place| format!(", at {}", one_line(&place, MAX_PART)));
        writeln!(out, "   {}{}", cause.tally(), place.unwrap_or_default())?;
        if !cause.failure.tests.is_empty() {
            writeln!(out, "   Failed: {}", names(&cause.failure.tests))?;
        }
    }
    if causes.len() > MAX_CAUSES {
        writeln!(out, "And {}.", counted(causes.len() - MAX_CAUSES, "more cause"))?;
    }
    if !flaky.is_empty() {
        writeln!(out, "These passed only when run again: {}", names(flaky))?;
    }
    Ok(())
}

/// Says `problem` on standard error. GitHub's runner reads that apart from standard output, and so
/// at any time may take a `##[` within a line for a command.
pub fn tell_of_problem(problem: &str) {
    say(format_args!("squeeze: {}", one_line(problem, 4 * MAX_PART).replace("##[", "## [")));
}
