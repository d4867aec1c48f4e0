//! The job summary, in Markdown.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

use super::explanation::{Cause, Explanation};
use super::markdown::{block, span};
use super::text::{counted, cut, listed};

/// GitHub drops a step's whole summary if it has more bytes.
pub const MAX_SUMMARY: usize = 1 << 20;
/// The most bytes of a message or a name.
const MAX_SPAN: usize = 300;
/// The most names in one list.
const MAX_NAMES: usize = 50;
/// Causes after these get one line each.
const MAX_EXAMPLES: usize = 30;
/// What is kept free for the lines that say what did not fit.
const RESERVE: usize = 256;
const ESCAPED_IN_PATHS: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');

/// The summary in at most `room` bytes. Places link to files under `files_url`, if there is one.
pub fn summary(explanation: &Explanation, files_url: Option<&str>, room: usize) -> String {
    let mut page = Page { text: String::new(), room: room.saturating_sub(RESERVE) };
    if !page.add(&format!("## {}\n\n", explanation.headline())) {
        return page.text;
    }
    if let Some(command) = &explanation.command {
        page.add(&format!("{}\n\n", span(command, MAX_SPAN)));
    }
    for problem in explanation.problems.iter().take(MAX_NAMES) {
        page.add(&format!("**Warning:** {}\n\n", span(problem, 2 * MAX_SPAN)));
    }
    let mut left_out = 0;
    for (index, cause) in explanation.causes.iter().enumerate() {
        let (title, facts) = (span(cause.title(), MAX_SPAN), facts(cause, files_url));
        let in_full = || format!("### {}. {title}\n\n{facts}\n\n{}", index + 1, details(cause));
        let is_shown = (index < MAX_EXAMPLES && page.add(&in_full()))
            || page.add(&format!("**{}.** {title}: {facts}\n\n", index + 1));
        left_out += usize::from(!is_shown);
    }
    if left_out > 0 {
        page.text += &format!("There is no room for {}.\n\n", counted(left_out, "more cause"));
    }
    if !explanation.flaky.is_empty() {
        page.add(&format!("These passed only when run again: {}\n\n", names(&explanation.flaky)));
    }
    if let Some(answer) = explanation.answer.as_ref().filter(|answer| !answer.trim().is_empty()) {
        page.add_block("These lines are the most likely to tell of a failure:\n\n", answer, "");
    }
    let is_shown = explanation.answer.as_ref() == Some(&explanation.short_log);
    if !explanation.outcome.has_passed() && !is_shown && !explanation.short_log.trim().is_empty() {
        let start = "<details><summary>The short log</summary>\n\n";
        page.add_block(start, &explanation.short_log, "</details>\n\n");
    }
    page.text
}

/// `3 failures, new, at PLACE`.
fn facts(cause: &Cause, files_url: Option<&str>) -> String {
    let Some(location) = cause.location() else { return cause.tally() };
    let location = span(&location, MAX_SPAN);
    match cause.place.as_ref().zip(files_url) {
        Some((place, url)) => {
            let path = utf8_percent_encode(&place.path, ESCAPED_IN_PATHS);
            format!("{}, at [{location}]({url}/{path}#L{})", cause.tally(), place.line)
        }
        None => format!("{}, at {location}", cause.tally()),
    }
}

fn details(cause: &Cause) -> String {
    let (example, tests) = (&cause.failure.example, &cause.failure.tests);
    let example = if example.trim().is_empty() { String::new() } else { block(example) };
    if tests.is_empty() { example } else { format!("{example}Failed: {}\n\n", names(tests)) }
}

fn names(names: &[String]) -> String {
    listed(names, MAX_NAMES, |name| span(name, MAX_SPAN))
}

/// Markdown that takes whole parts only, so that no fence is left open.
struct Page {
    text: String,
    room: usize,
}

impl Page {
    fn add(&mut self, part: &str) -> bool {
        let fits = self.text.len() + part.len() <= self.room;
        if fits {
            self.text += part;
        }
        fits
    }

    /// Adds as much of the start of `text` as fits, in a block between `before` and `after`.
    fn add_block(&mut self, before: &str, text: &str, after: &str) {
        let mut bytes = self.room.saturating_sub(self.text.len());
        while bytes > RESERVE && !self.add(&format!("{before}{}{after}", block(&cut(text, bytes))))
        {
            bytes -= bytes / 8;
        }
    }
}
