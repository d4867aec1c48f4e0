//! GitHub Actions: its workflow commands and its job summary.
//!
//! The limits and escapes are those of `ActionCommand.cs` and `ExecutionContext.cs` in
//! `actions/runner`.

use std::env;
use std::fs::File;
use std::hash::{BuildHasher, RandomState};
use std::io::{self, Write};
use std::path::Path;

use anyhow::{Context, Result};
use squeeze_engine::{Place, Status};

use super::explanation::{Cause, Explanation};
use super::known::KnownSecrets;
use super::summary::{MAX_SUMMARY, summary};
use super::text::{cut, listed, one_line, plain};

/// The runner keeps this many annotations of each level for a step.
const MAX_ANNOTATIONS: usize = 10;
/// It cuts a message at 4,096 units of UTF-16, and the API a title at 255 characters.
const MAX_MESSAGE: usize = 4096;
const MAX_TITLE: usize = 255;
/// The most tests that an annotation names.
const MAX_NAMES: usize = 5;

pub struct GitHub {
    /// What lets the runner read commands again. The job's output cannot guess it.
    token: String,
}

impl GitHub {
    /// The runner, if this process is one of its steps.
    pub fn of_environment() -> Option<Self> {
        variable("GITHUB_ACTIONS").filter(|value| value != "false")?;
        let keys = RandomState::new();
        Some(Self { token: format!("{:016x}{:016x}", keys.hash_one(0), keys.hash_one(1)) })
    }

    /// From here on the runner takes no line for a command, be it `::name::` or `##[name]`.
    pub fn stop_commands(&self, out: &mut dyn Write) -> io::Result<()> {
        writeln!(out, "::stop-commands::{}", self.token)?;
        out.flush()
    }

    /// Lets it read commands again.
    pub fn resume_commands(&self, out: &mut dyn Write) -> io::Result<()> {
        writeln!(out, "::{}::", self.token)
    }

    /// Passes on the secrets that a program declared meanwhile, so that later steps hide them too.
    pub fn declare(&self, known: &KnownSecrets, out: &mut dyn Write) -> io::Result<()> {
        known
            .declared()
            .try_for_each(|data| writeln!(out, "::add-mask::{}", data.replace('\r', "%0D")))
    }

    /// Prints one annotation for each cause, new ones first. A job that passed gets only warnings.
    pub fn annotate(&self, explanation: &Explanation, out: &mut dyn Write) -> io::Result<()> {
        let level = if explanation.outcome.has_passed() { "warning" } else { "error" };
        let mut causes = Vec::from_iter(&explanation.causes);
        causes.sort_by_key(|cause| matches!(cause.failure.status, Some(Status::Same)));
        for cause in causes.into_iter().take(MAX_ANNOTATIONS) {
            let title = format!("{} ({})", one_line(cause.title(), MAX_TITLE - 60), cause.tally());
            writeln!(out, "{}", annotation(level, cause.place.as_ref(), &title, &message(cause)))?;
        }
        if let (Some(answer), true) = (&explanation.answer, explanation.outcome.has_failed()) {
            let headline = explanation.headline();
            let message = if answer.trim().is_empty() { &headline } else { answer };
            writeln!(out, "{}", annotation(level, None, &headline, message))?;
        }
        Ok(())
    }

    /// Appends to the step's summary, as far as that has room.
    pub fn append_summary(&self, explanation: &Explanation) -> Result<()> {
        let Some(path) = env::var_os("GITHUB_STEP_SUMMARY").filter(|path| !path.is_empty()) else {
            return Ok(());
        };
        let append = || {
            let mut file = File::options().append(true).create(true).open(&path)?;
            let used = usize::try_from(file.metadata()?.len()).unwrap_or(MAX_SUMMARY);
            // What is there may lack its final newline.
            let gap = if used > 0 { "\n\n" } else { "" };
            let room = MAX_SUMMARY.saturating_sub(used + gap.len());
            match summary(explanation, files_url().as_deref(), room) {
                text if text.is_empty() => Err(io::Error::other("it has reached GitHub's limit")),
                text => file.write_all(format!("{gap}{text}").as_bytes()),
            }
        };
        append().with_context(|| format!("cannot write the summary {}", Path::new(&path).display()))
    }
}

fn variable(name: &str) -> Option<String> {
    env::var(name).ok().filter(|value| !value.is_empty())
}

/// Where the files of the job's commit are shown.
fn files_url() -> Option<String> {
    let [server, repository, commit] =
        ["GITHUB_SERVER_URL", "GITHUB_REPOSITORY", "GITHUB_SHA"].map(variable);
    Some(format!("{}/{}/blob/{}", server?, repository?, commit?))
}

/// The cause's message, its tests and then its example, which is the first to be cut.
fn message(cause: &Cause) -> String {
    let failure = &cause.failure;
    let mut parts =
        vec![if failure.message.is_empty() { cause.title() } else { &failure.message }.to_owned()];
    if !failure.tests.is_empty() {
        let names = listed(&failure.tests, MAX_NAMES, |name| one_line(name, MAX_TITLE));
        parts.push(format!("Failed: {names}"));
    }
    if !parts[0].contains(failure.example.trim()) {
        parts.push(failure.example.trim_matches('\n').to_owned());
    }
    parts.join("\n\n")
}

fn annotation(level: &str, place: Option<&Place>, title: &str, message: &str) -> String {
    let place = place.map_or_else(String::new, |Place { path, line, column }| {
        let column = column.map_or_else(String::new, |column| format!("col={column},"));
        format!("file={},line={line},{column}", escape_property(path))
    });
    let message = escape_data(&cut(&plain(message), MAX_MESSAGE));
    format!("::{level} {place}title={}::{message}", escape_property(title))
}

fn escape_data(text: &str) -> String {
    text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A")
}

fn escape_property(text: &str) -> String {
    escape_data(text).replace(':', "%3A").replace(',', "%2C")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_annotation_is_one_line_whatever_its_parts_hold() {
        let place = Place { path: "a,line=9::b%0A.c".to_owned(), line: 3, column: Some(7) };
        assert_eq!(
            annotation("error", Some(&place), "x: y, z", "100%\r\n::warning::no"),
            "::error file=a%2Cline=9%3A%3Ab%250A.c,line=3,col=7,title=x%3A y%2C z::100%25%0A::warning::no"
        );
        let long = annotation("error", None, "t", &"é".repeat(5000));
        assert!(long.split_once("t::").unwrap().1.len() <= MAX_MESSAGE);
    }
}
