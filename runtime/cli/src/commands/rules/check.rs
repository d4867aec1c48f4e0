//! `squeeze rules check`.

use std::io::Write;

use anyhow::Result;
use serde_json::json;
use squeeze_agents::terminal::say;
use squeeze_compiler::{Automata, Diagnostic};
use squeeze_ruleset::SourceFile;

use super::subject::Subject;
use crate::commands::Verdict;

/// More errors than this are counted but not listed, since placing one reads its whole file.
const MAX_LISTED: usize = 200;

#[derive(clap::Args)]
pub struct Check {
    #[command(flatten)]
    subject: Subject,
    /// Print {"format", "total", "errors": [{"code", "message", "help", "path", "start", "end", "related"}]}
    #[arg(long)]
    json: bool,
}

impl Check {
    pub fn run(self, out: &mut dyn Write) -> Result<Verdict> {
        let (mut stack, layers) = self.subject.read()?;
        let (mut count, mut size) = (0, 0);
        let mut layers = layers.into_iter().peekable();
        while let Some(sources) = layers.next() {
            match stack.check(sources.clone()).and_then(Automata::build) {
                Ok(automata) => {
                    (count, size) = (count + automata.rule_count(), size + automata.size());
                }
                Err(errors) if self.json => {
                    print_json(&errors.diagnostics, &sources, out)?;
                    return Ok(Verdict::Failed);
                }
                Err(errors) => {
                    say(errors);
                    return Ok(Verdict::Failed);
                }
            }
            if layers.peek().is_some() {
                stack.push(sources)?;
            }
        }
        match self.json {
            true => print_json(&[], &[], out)?,
            false => writeln!(out, "ok: {count} checked, {} KiB of DFAs", size.div_ceil(1024))?,
        }
        Ok(Verdict::Passed)
    }
}

fn print_json(errors: &[Diagnostic], sources: &[SourceFile], out: &mut dyn Write) -> Result<()> {
    let listed = Vec::from_iter(errors.iter().take(MAX_LISTED).map(|error| error.locate(sources)));
    Ok(writeln!(out, "{}", json!({"format": 1, "total": errors.len(), "errors": listed}))?)
}
