//! `squeeze run`.

use std::ffi::OsString;
use std::io::{ErrorKind, Write};
use std::process;

use anyhow::Result;
use squeeze_stats::Source;

use super::apply::Shrinking;
use crate::child::{Child, exit_as};
use crate::preview::Previewed;
use crate::{is_closed_pipe, say};

/// What a shell exits with when it cannot find a program, and when it cannot start one.
const NOT_FOUND: i32 = 127;
const NOT_STARTED: i32 = 126;

#[derive(clap::Args)]
pub struct Run {
    #[command(flatten)]
    shrinking: Shrinking,
    /// The program and its arguments. No shell reads them
    #[arg(required = true, trailing_var_arg = true, value_name = "PROGRAM")]
    words: Vec<OsString>,
}

impl Run {
    /// Returns only if the settings or the rules are refused, before the program starts.
    pub fn run(self, out: &mut dyn Write) -> Result<()> {
        let quoted =
            |word: &OsString| format!("'{}'", word.to_string_lossy().replace('\'', r"'\''"));
        let command: Vec<String> = self.words.iter().map(quoted).collect();
        let shrinker = self.shrinking.prepare(Some(command.join(" ")))?;
        let mut child = Child::spawn(&self.words[0], &self.words[1..]).unwrap_or_else(|error| {
            say(format_args!("squeeze: cannot run {}: {error}", self.words[0].display()));
            process::exit(if error.kind() == ErrorKind::NotFound { NOT_FOUND } else { NOT_STARTED })
        });
        let shrunk = shrinker.shrink(Previewed::new(&mut child, &shrinker.rules), out);
        let written = shrunk.and_then(|event| Ok(out.flush().map(|()| event)?));
        if let Some(error) = written.as_ref().err().filter(|error| !is_closed_pipe(error)) {
            say(format_args!("squeeze: {error:#}"));
        }
        let status = child.wait()?;
        shrinker.record(written.ok().flatten(), Source::Run, !status.success());
        exit_as(status)
    }
}
