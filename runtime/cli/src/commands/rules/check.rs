//! `squeeze rules check`.

use std::io::Write;

use anyhow::Result;
use squeeze_compiler::Automata;

use super::subject::Subject;
use crate::commands::Verdict;
use crate::say;

pub fn run(subject: &Subject, out: &mut dyn Write) -> Result<Verdict> {
    let (stack, sources) = subject.read()?;
    match stack.check(sources).and_then(Automata::build) {
        Ok(automata) => {
            let (count, kib) = (automata.rule_count(), automata.size().div_ceil(1024));
            writeln!(out, "ok: {count} checked, {kib} KiB of DFAs")?;
            Ok(Verdict::Passed)
        }
        Err(errors) => {
            say(errors);
            Ok(Verdict::Failed)
        }
    }
}
