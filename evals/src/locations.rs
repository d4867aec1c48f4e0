//! Whether a result says where the exceptions that it keeps were raised.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use regex::Regex;

use crate::corpus::Case;
use crate::metrics::{Shown, cleaned, is_exception, is_scored_by_tests, key, share};

/// A frame of Python's traceback, or of pytest's short one. It stands above the exception.
static FRAME: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"^(?: *File "(.+)", line ([0-9]+)|(\S+):([0-9]+): in )"#).expect("a fixed pattern")
});
/// The last line of pytest's long traceback. It stands below the exception.
static FOOTER: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"^(\S+):([0-9]+): [\w.]+ *$").expect("a fixed pattern"));

/// A file's name without its folders, and a line number.
type Location<'a> = (&'a str, &'a str);

fn parse<'a>(pattern: &Regex, line: &'a str) -> Option<Location<'a>> {
    let (_, [path, number]) = pattern.captures(line)?.extract();
    Some((path.rsplit(['/', '\\']).next()?, number))
}

/// The innermost frame of the exception at `lines[at]`.
fn location_of(lines: &[String], at: usize) -> Option<Location<'_>> {
    let is_message = |line: &str| line == "E" || line.starts_with("E ");
    let is_body = |line: &str| is_message(line) || line.starts_with(' ');
    let below = lines[at..].iter().find(|line| !is_message(line) && !line.is_empty());
    below.and_then(|line| parse(&FOOTER, line)).or_else(|| {
        let above = lines[..at].iter().rev().find(|it| FRAME.is_match(it) || !is_body(it))?;
        parse(&FRAME, above)
    })
}

fn mentions(output: &str, (file, number): Location<'_>) -> bool {
    let mut rests = output.lines().filter_map(|line| Some(line.split_once(file)?.1));
    rests.any(|rest| rest.split(|it: char| !it.is_ascii_digit()).any(|it| it == number))
}

/// Of the distinct exception lines that `output` holds and that the log locates, the share whose
/// file and line number it holds too. An exception raised in several places needs one of them.
pub fn exceptions_located(case: &Case, output: &str) -> Option<f64> {
    if !is_scored_by_tests(case) {
        return None;
    }
    let lines: Vec<String> = case.text.split('\n').map(cleaned).collect();
    let mut places = BTreeMap::<String, Vec<Location<'_>>>::new();
    for at in (0..lines.len()).filter(|&at| is_exception(&lines[at])) {
        if let Some(location) = location_of(&lines, at) {
            places.entry(key(&lines[at])).or_default().push(location);
        }
    }
    let shown = Shown::new(output);
    let kept = places.into_iter().filter(|(key, _)| shown.holds(key));
    share(kept, |(_, places)| places.into_iter().any(|place| mentions(output, place)))
}
