//! The `squeeze` command.

mod against;
mod child;
mod ci;
mod commands;
mod direct;
mod draft;
mod expansions;
mod input;
mod load;
mod mcp;
mod options;
mod output;
mod preview;
mod root;
mod tables;

use std::io::{self, Write};
use std::process::ExitCode;

use clap::Parser;
use squeeze_agents::terminal::say;

use commands::{Arguments, Verdict};
use output::is_closed_pipe;

/// A check failed, or an id is unknown.
const FAILED: u8 = 1;
/// Bad usage or bad input.
const REFUSED: u8 = 2;

fn main() -> ExitCode {
    // Past `ulimit -f`, a write then fails as on a full disk, and does not end the process with
    // the output in hand. Unlike an ignored signal, a caught one is not passed on to programs.
    #[cfg(unix)]
    let _ = signal_hook::flag::register(signal_hook::consts::SIGXFSZ, std::sync::Arc::default());
    let command = Arguments::parse().command;
    let is_filter = command.is_filter();
    let mut out = io::BufWriter::with_capacity(64 << 10, output::Output::new(is_filter));
    let flushed = command.run(&mut out).and_then(|verdict| Ok(out.flush().map(|()| verdict)?));
    let error = match flushed {
        Ok(Verdict::Passed) => return ExitCode::SUCCESS,
        Ok(Verdict::Failed) => return ExitCode::from(FAILED),
        Err(error) => error,
    };
    if is_filter && is_closed_pipe(&error) {
        return ExitCode::SUCCESS;
    }
    match error.downcast_ref::<squeeze_compiler::Errors>() {
        Some(report) => say(report),
        None => say(format_args!("squeeze: {error:#}")),
    }
    let is_unknown_id = matches!(error.downcast_ref(), Some(squeeze_engine::Error::UnknownId(_)));
    ExitCode::from(if is_unknown_id { FAILED } else { REFUSED })
}
