//! Finding the values in a text: numbers with their units, moments, shares and truths.

use std::ops::Range;

use squeeze_ruleset::{Measure, ValueRole};

use super::moments::{Cursor, Moment};
use super::words::ValueWords;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Amount {
    /// With a measure, it is in bytes, seconds or percent.
    Number(f64, Option<Measure>),
    Moment(Moment),
    /// From 0 to 1: `false`, `1/2` or `true`.
    Share(f64),
}

impl Amount {
    /// Greater for greater or later amounts.
    pub fn order(&self) -> f64 {
        match self {
            Self::Number(number, _) | Self::Share(number) => *number,
            Self::Moment(moment) => moment.order(),
        }
    }
}

/// The amounts of `text`, each with its bytes. Digits inside a name, a path or a version are none.
pub(super) fn amounts(words: ValueWords<'_>, text: &str) -> Vec<(Range<usize>, Amount)> {
    let (mut cursor, mut found) = (Cursor { text, at: 0 }, Vec::new());
    loop {
        cursor.run(|character| !character.is_alphanumeric());
        let start = cursor.at;
        if start == text.len() {
            return found;
        }
        match cursor.attempt(|rest| amount(rest, words)) {
            Some(Amount::Number(number, measure)) if has_minus(&text[..start]) => {
                found.push((start - 1..cursor.at, Amount::Number(-number, measure)));
            }
            Some(amount) => found.push((start..cursor.at, amount)),
            None => {
                _ = cursor
                    .run(|character| character.is_alphanumeric() || "_-./@+".contains(character))
            }
        }
    }
}

fn has_minus(before: &str) -> bool {
    before
        .strip_suffix('-')
        .is_some_and(|rest| rest.is_empty() || rest.ends_with([' ', '=', ':', '(', '$']))
}

fn amount(cursor: &mut Cursor<'_>, words: ValueWords<'_>) -> Option<Amount> {
    if let Some(moment) = cursor.attempt(|rest| rest.moment(words)) {
        return Some(Amount::Moment(moment));
    }
    let amount = if cursor.rest().starts_with(char::is_alphabetic) {
        Amount::Share(words.with_role(cursor.run(char::is_alphanumeric), ValueRole::Truth)?.value)
    } else {
        let number = number(cursor)?;
        let whole = cursor.attempt(|rest| rest.take("/").and_then(|_| self::number(rest)));
        match whole {
            Some(whole) => Amount::Share(if whole > 0.0 { number / whole } else { 1.0 }),
            None => with_unit(number, cursor, words),
        }
    };
    let goes_on = match cursor.rest().as_bytes() {
        [b'.' | b'/' | b'@', next, ..] => next.is_ascii_alphanumeric(),
        [b'-', next, ..] => next.is_ascii_alphabetic(),
        rest => rest.first().is_some_and(|&next| next.is_ascii_alphanumeric() || next == b'_'),
    };
    (!goes_on).then_some(amount)
}

fn number(cursor: &mut Cursor<'_>) -> Option<f64> {
    let start = cursor.at;
    let lead = cursor.digits().len();
    let group = |rest: &mut Cursor<'_>| rest.take(",").filter(|_| rest.digits().len() == 3);
    while lead <= 3 && cursor.attempt(group).is_some() {}
    cursor.attempt(|rest| rest.take(".").filter(|_| !rest.digits().is_empty()));
    let written = &cursor.text[start..cursor.at];
    if written.contains(',') { written.replace(',', "").parse().ok() } else { written.parse().ok() }
}

/// `number` with the unit that follows, and the further parts of a duration such as `1m30s`.
fn with_unit(number: f64, cursor: &mut Cursor<'_>, words: ValueWords<'_>) -> Amount {
    let unit = |rest: &mut Cursor<'_>| {
        let is_apart = rest.take(" ").is_some();
        let name = rest.run(|character| character.is_alphabetic() || character == '%');
        // A letter that stands apart is more often the next column.
        let counts = !is_apart || name.len() > 1 || matches!(name, "s" | "%" | "B");
        words.unit(name).filter(|unit| counts && unit.measure != Some(Measure::Time))
    };
    let Some(first) = cursor.attempt(unit) else { return Amount::Number(number, None) };
    let mut total = number * first.value;
    let part = |rest: &mut Cursor<'_>| {
        let (number, unit) = (self::number(rest)?, unit(rest)?);
        (unit.measure == first.measure).then_some(number * unit.value)
    };
    while let Some(more) = cursor.attempt(part) {
        total += more;
    }
    Amount::Number(total, first.measure)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(text: &str) -> Vec<Amount> {
        let found = amounts(ValueWords::of(squeeze_rules::built_in()), text);
        found.into_iter().map(|(_, amount)| amount).collect()
    }

    #[test]
    fn numbers_take_their_units() {
        let (size, duration) = (Some(Measure::Size), Some(Measure::Duration));
        let expected =
            [(1536.0, size), (90.0, duration), (0.25, duration), (-1204.5, None), (7.0, None)];
        let expected = expected.map(|(number, measure)| Amount::Number(number, measure));
        assert_eq!(read("1.5K 1m30s took=250 ms -1,204.5 7 S"), expected);
    }

    #[test]
    fn digits_in_names_are_no_values() {
        assert_eq!(read("p95 v1.2 1.2.3 10.0.0.1 /items/266 HTTP/1.1 3fa9c1 web-7 2-factor"), []);
    }

    #[test]
    fn one_moment_reads_alike_in_every_form() {
        let first = read("2025-03-02T22:42:00Z");
        for text in [
            "[02/Mar/2025:22:42:00 +0000]",
            "Sun Mar 2 22:42:00 2025 +0000",
            "March 2nd, 2025 at 10:42:00 pm",
        ] {
            assert_eq!(read(text), first, "{text}");
        }
        assert_eq!(read("12 Jun  2 11:40")[0], Amount::Number(12.0, None));
    }
}
