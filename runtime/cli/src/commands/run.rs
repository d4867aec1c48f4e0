//! `squeeze run`.

use std::ffi::OsString;
use std::io::Write;
use std::process::ExitStatus;

use anyhow::Result;
use squeeze_engine::{Budget, DEFAULT_BUDGET, Fidelity, Kind, MIN_BUDGET, Store, count_tokens};
use squeeze_stats::{Meter, Source};

use super::apply::{Shrinker, Shrinking, Shrunk};
use crate::cap::{Cap, Held, length};
use crate::child::{Child, exit_as, exit_unstarted};
use crate::preview::Previewed;
use crate::{is_closed_pipe, say};

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Run {
    #[command(flatten)]
    shrinking: Shrinking,
    /// The program and its arguments. No shell reads them
    #[arg(required = true, trailing_var_arg = true, value_name = "PROGRAM")]
    words: Vec<OsString>,
}

const EXAMPLES: &str = "\
Examples:
  squeeze run -- cargo test
  squeeze run --query 'why does the login test fail' -- npm test
  squeeze run --budget 1000 -- sh -c 'make && make check'";

impl Run {
    /// Returns only if the settings or the rules are refused, before the program starts.
    pub fn run(self, out: &mut dyn Write) -> Result<()> {
        let quoted =
            |word: &OsString| format!("'{}'", word.to_string_lossy().replace('\'', r"'\''"));
        let command: Vec<String> = self.words.iter().map(quoted).collect();
        let shrinker = self.shrinking.prepare(Some(command.join(" ")))?;
        let mut child = Child::spawn(&self.words[0], &self.words[1..])
            .unwrap_or_else(|error| exit_unstarted(&self.words[0], &error));
        // What `--json` prints is for a program.
        let cap = Cap::of_caller().filter(|_| !shrinker.options.count_input);
        let mut out = Held::new(out, cap.is_some());
        let mut output = Previewed::new(&mut child, &shrinker.rules);
        let shrunk = shrinker.shrink(&mut output, &mut out);
        let mut shrunk = reported(shrunk.and_then(|it| Ok(out.flush().map(|()| it)?)));
        let previewed = output.printed();
        let status = child.wait()?;
        if let (Some(cap), Some(text), Some(shrunk)) = (cap, &mut out.text, &mut shrunk) {
            reported(refit(&shrinker, text, shrunk, status, cap.room(status.success(), previewed)));
        }
        if let Some((shrunk, ())) = shrunk.zip(reported(out.release().map_err(Into::into))) {
            shrinker.record(shrunk, Source::Run, !status.success());
        }
        exit_as(status)
    }
}

/// Tells of an error and goes on, since the exit code is the program's.
fn reported<T>(result: Result<T>) -> Option<T> {
    if let Some(error) = result.as_ref().err().filter(|error| !is_closed_pipe(error)) {
        say(format_args!("squeeze: {error:#}"));
    }
    result.ok()
}

/// Shrinks `text` again until it fits in `room`, unless the user chose how much may go.
fn refit(
    shrinker: &Shrinker,
    text: &mut Vec<u8>,
    shrunk: &mut Shrunk,
    status: ExitStatus,
    room: usize,
) -> Result<()> {
    let Shrinker { store, model, options, .. } = shrinker;
    if options.budget != Budget::ByKind || options.fidelity == Fidelity::Lossless {
        return Ok(());
    }
    let (engine, picker) = (shrinker.engine(), model.as_ref().map(|it| it.picker(None)));
    let engine = engine.with_picker(picker.as_ref().map(|it| it as _));
    let (mut tokens, mut options) = (DEFAULT_BUDGET, options.clone());
    while length(text) > room && tokens > MIN_BUDGET {
        // A tenth less than fits, since the lines that stay may be the longer ones.
        let fitting = count_tokens(&text[..room]);
        tokens = (fitting.min(tokens) * 9 / 10).max(MIN_BUDGET);
        options.log_budget = Some(tokens);
        // The agent saves a long success to a file, so what has no default budget may stay whole.
        // Of a failure it drops the middle for good, whatever the kind.
        if !status.success() {
            (options.budget, options.exit_code) = (Budget::Tokens(tokens), status.code());
            // Prose keeps its start, but a failure in sentences is a log, which keeps its errors.
            options.kind =
                options.kind.or((shrunk.report.kind == Kind::Prose).then_some(Kind::Log));
        }
        // With no stored original, nothing was left out of the text.
        let original = match &shrunk.report.id {
            Some(id) => store.open(id)?,
            None => Some(Box::new(&text[..]) as _),
        };
        let (Some(original), mut shorter) = (original, Vec::new()) else { break };
        let mut sent = Meter::default();
        let report = engine.apply(original, &mut sent.on(&mut shorter), &options)?;
        if report.id.is_none() {
            break;
        }
        (*text, shrunk.report, shrunk.sent) = (shorter, report, sent);
    }
    Ok(())
}
