//! Someone else's text in Markdown. It is always code, where no link, tag, mention or emoji is read.

use super::text::{one_line, plain};

/// GitHub's parser knows no code span of over 80 backticks, and lets 255 close any fence. So a
/// longer run than this is parted by a zero-width space.
const MAX_RUN: usize = 64;

/// `text` as a code span of about `bytes` at most.
pub fn span(text: &str, bytes: usize) -> String {
    let (text, longest) = with_short_runs(&one_line(text, bytes));
    let ticks = "`".repeat(longest + 1);
    let padding = if longest > 0 || text.is_empty() { " " } else { "" };
    format!("{ticks}{padding}{text}{padding}{ticks}")
}

/// `text` as a fenced block, and the blank line after it.
pub fn block(text: &str) -> String {
    let (text, longest) = with_short_runs(&plain(text));
    let fence = "`".repeat(longest.max(2) + 1);
    format!("{fence}text\n{}\n{fence}\n\n", text.trim_matches('\n'))
}

/// `text` with its long runs of backticks parted, and the longest that is left.
fn with_short_runs(text: &str) -> (String, usize) {
    let (mut parted, mut run, mut longest) = (String::with_capacity(text.len()), 0, 0);
    for letter in text.chars() {
        run = if letter == '`' { run + 1 } else { 0 };
        if run > MAX_RUN {
            parted.push('\u{200b}');
            run = 1;
        }
        longest = longest.max(run);
        parted.push(letter);
    }
    (parted, longest)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_cannot_close_its_span_or_block() {
        assert_eq!(span("`a`\r\n# b", 99), "`` `a` # b ``");
        assert_eq!(block("a\n````\n\x1b[31m<b>"), "`````text\na\n````\n<b>\n`````\n\n");
        let long = block(&"`".repeat(300));
        let runs = long.split(|letter| letter != '`').map(str::len);
        assert_eq!(runs.filter(|&run| run > MAX_RUN).collect::<Vec<_>>(), [MAX_RUN + 1; 2]);
    }
}
