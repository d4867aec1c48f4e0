//! Running someone else's filter.

use std::io::{Seek, Write};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use squeeze_engine::count_tokens;

use super::Request;
use crate::corpus::Case;

/// What a shell command prints when given a case on its standard input, cut to the budget.
/// `docs/evaluation.md` lists the variables that it is given.
pub fn run_external(command: &str, case: &Case, request: Request<'_>) -> Result<String> {
    // With a file for input, a filter may stop reading early, or write before it has read all.
    let mut input = tempfile::tempfile().context("cannot make a temporary file")?;
    input.write_all(case.text.as_bytes())?;
    input.rewind()?;
    let [shell, flag] = if cfg!(windows) { ["cmd", "/C"] } else { ["sh", "-c"] };
    let ran = Command::new(shell)
        .args([flag, command])
        .env("EVAL_BUDGET", request.tokens().map(|it| it.to_string()).unwrap_or_default())
        .env("EVAL_QUERY", request.query.unwrap_or_default())
        .env("EVAL_COMMAND", case.command.as_deref().unwrap_or_default())
        .stdin(input)
        .output()
        .with_context(|| format!("cannot run `{command}`"))?;
    // This is how grep and its like say that they found nothing.
    let found_nothing = ran.status.code() == Some(1) && ran.stderr.is_empty();
    ensure!(
        ran.status.success() || found_nothing,
        "`{command}` failed ({}): {}",
        ran.status,
        String::from_utf8_lossy(&ran.stderr).trim()
    );
    let output = String::from_utf8_lossy(&ran.stdout);
    Ok(request.tokens().map_or(&*output, |budget| first_lines(&output, budget)).to_owned())
}

/// As many whole lines from the start of `text` as fit the budget.
fn first_lines(text: &str, budget: usize) -> &str {
    let ends: Vec<usize> =
        text.match_indices('\n').map(|(at, _)| at + 1).chain([text.len()]).collect();
    let fitting = ends.partition_point(|&end| count_tokens(&text.as_bytes()[..end]) <= budget);
    &text[..fitting.checked_sub(1).map_or(0, |last| ends[last])]
}
