//! Progress, shown if standard error is a terminal.

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

/// A bar of so many steps, which is cleared when it is dropped.
pub fn bar(title: &str, steps: usize) -> ProgressBar {
    let style = ProgressStyle::with_template("{msg} {wide_bar} {pos}/{len}");
    ProgressBar::new(steps as u64)
        .with_style(style.expect("a fixed template"))
        .with_message(title.to_owned())
        .with_finish(ProgressFinish::AndClear)
}
