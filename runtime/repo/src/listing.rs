//! Fitting a ranked list into a budget, for the map and the graph.

use anyhow::{Result, ensure};
use squeeze_engine::count_tokens;

use crate::context::BUDGETS;

/// Fails if `budget` is out of range.
pub fn check_budget(budget: usize) -> Result<()> {
    let (least, most) = BUDGETS.into_inner();
    ensure!(BUDGETS.contains(&budget), "give a budget from {least} to {most} tokens");
    Ok(())
}

/// How many of `items` fit, and their text. `write` gives the text of the first so many.
pub(crate) fn fit(
    items: usize,
    budget: usize,
    mut write: impl FnMut(usize) -> String,
) -> (usize, String) {
    let fits = |text: &str| count_tokens(text.as_bytes()) <= budget;
    let (mut best, mut too_many) = ((0, write(0)), items.min(budget) + 1);
    while best.0 + 1 < too_many {
        // It grows by steps, so that little more is written than fits.
        let count = best.0.midpoint(too_many).min(2 * best.0 + 16);
        match write(count) {
            text if fits(&text) => best = (count, text),
            _ => too_many = count,
        }
    }
    // A heading with a very long name may not fit by itself.
    while !fits(&best.1) {
        best.1 = format!("{}…\n", &best.1[..best.1.floor_char_boundary(best.1.len() / 2)]);
    }
    best
}

/// A name or a path as one line that cannot move the cursor.
pub(crate) fn plain(text: &str) -> String {
    text.replace(|it: char| it.is_control() && it != '\t', "\u{fffd}")
}

/// `1 file`, `2 files`.
pub(crate) fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// `2 files did not fit`, or nothing if all did.
pub(crate) fn did_not_fit(rest: usize, noun: &str) -> String {
    if rest == 0 { String::new() } else { format!("{} did not fit", counted(rest, noun)) }
}

/// `2 files and 1 test`, or only the files if there are no tests.
pub(crate) fn files_and_tests(files: usize, tests: usize) -> String {
    let files = counted(files, "file");
    if tests == 0 { files } else { format!("{files} and {}", counted(tests, "test")) }
}
