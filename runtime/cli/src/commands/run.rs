//! `squeeze run`.

use std::ffi::OsString;
use std::io::Write;

use anyhow::Result;
use squeeze_stats::Source;

use crate::cap::{Cap, Held, refit};
use crate::child::{Child, exit_as, exit_unstarted};
use crate::options::Shrinking;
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
