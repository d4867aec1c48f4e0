//! What a question asks of values.

use std::ops::Range;

use squeeze_ruleset::{Measure, QuestionRole, ValueRole, ValueWord};

use super::amounts::{Amount, amounts};
use super::moments::Moment;
use super::words::ValueWords;
use crate::query::output::vocabulary::Vocabulary;

/// A longer query is a report, whose numbers and comparisons ask for nothing.
const MAX_QUESTION: usize = 300;
/// How many words may stand between a comparison and its value.
const MAX_APART: usize = 3;
/// How many rows "the largest files" asks for, and the most that a number can.
const SEVERAL: usize = 3;
const MAX_COUNT: f64 = 100.0;

#[derive(Clone, Copy, Debug)]
pub(super) struct Bound {
    pub amount: Amount,
    pub is_included: bool,
}

#[derive(Clone, Debug)]
pub(super) enum Test {
    /// So many with the greatest values, or the least.
    Extreme { is_greatest: bool, count: usize },
    /// So many of the latest, or the earliest.
    End { is_last: bool, count: usize },
    /// Those within the bounds, or with `is_outside`, the others.
    Range { low: Option<Bound>, high: Option<Bound>, is_outside: bool },
    /// Those whose status starts with one of these digits, or with `is_outside`, the others.
    Status { classes: Vec<f64>, is_outside: bool },
    /// Those that say no, none or not all under this name.
    Unset(String),
}

#[derive(Clone, Debug)]
pub(super) struct Condition {
    pub test: Test,
    /// What its words say of the sort of value.
    pub measure: Option<Measure>,
    /// Its words in the question.
    pub words: Range<usize>,
}

struct Token {
    bytes: Range<usize>,
    /// In lower case; empty for an amount that is written in digits.
    word: String,
    listed: Option<ValueWord>,
    amount: Option<Amount>,
    is_negation: bool,
}

/// A question's conditions, and its words.
#[derive(Default)]
pub(crate) struct Conditions {
    pub(super) all: Vec<Condition>,
    /// The words that are part of no condition, each with its place and whether it is a filler.
    pub(super) words: Vec<(usize, String, bool)>,
    /// The bytes of the words that are.
    taken: Vec<Range<usize>>,
}

impl Conditions {
    pub fn of(words: ValueWords<'_>, vocabulary: Vocabulary<'_>, text: &str) -> Self {
        if text.len() > MAX_QUESTION || text.trim().contains('\n') {
            return Self::default();
        }
        let tokens = tokens(words, vocabulary, text);
        let (mut found, mut at) = (Self::default(), 0);
        while at < tokens.len() {
            let compares = |earlier: &&Condition| !matches!(earlier.test, Test::Unset(_));
            let from = found.all.iter().rfind(compares).map_or(0, |last| last.words.end);
            match condition(&tokens, from, at) {
                Some(condition) => {
                    at = condition.words.end;
                    found.add(condition);
                }
                None => at += 1,
            }
        }
        for (at, token) in tokens.iter().enumerate() {
            let takes = |condition: &Condition| {
                condition.words.contains(&at) && !matches!(condition.test, Test::Unset(_))
            };
            if found.all.iter().any(takes) {
                found.taken.push(token.bytes.clone());
            } else if !token.word.is_empty() {
                let is_filler = vocabulary.look_up(&token.word).0 == QuestionRole::Filler;
                found.words.push((at, token.word.clone(), is_filler));
            }
        }
        found
    }

    /// "The top three largest" is one condition, and so is "4xx or 5xx".
    fn add(&mut self, next: Condition) {
        let Some(last) = self.all.last_mut() else { return self.all.push(next) };
        match (&mut last.test, &next.test) {
            (Test::Status { classes, .. }, Test::Status { classes: more, .. }) => {
                classes.extend(more)
            }
            (
                Test::Extreme { count, .. },
                &(Test::Extreme { count: more, .. } | Test::End { count: more, .. }),
            ) => {
                let most = if *count == 1 || *count == SEVERAL { more.max(*count) } else { *count };
                last.test = match next.test {
                    Test::Extreme { is_greatest, .. } => Test::Extreme { is_greatest, count: most },
                    _ if next.words.start > last.words.end => return self.all.push(next),
                    Test::End { is_last, .. } => Test::End { is_last, count: most },
                    _ => return,
                };
                last.measure = next.measure.or(last.measure);
            }
            _ => return self.all.push(next),
        }
        last.words.end = next.words.end.min(last.words.end + MAX_APART);
    }

    pub fn is_empty(&self) -> bool {
        self.all.is_empty()
    }

    /// Whether the word at this byte of the question is part of a condition.
    pub fn takes(&self, at: usize) -> bool {
        self.taken.iter().any(|bytes| bytes.contains(&at))
    }
}

fn tokens(words: ValueWords<'_>, vocabulary: Vocabulary<'_>, text: &str) -> Vec<Token> {
    let (mut tokens, mut at) = (Vec::<Token>::new(), 0);
    let found =
        amounts(words, text).into_iter().filter(|(_, amount)| !matches!(amount, Amount::Share(_)));
    for (bytes, amount) in
        found.map(|(bytes, amount)| (bytes, Some(amount))).chain([(text.len()..text.len(), None)])
    {
        let sort = |character: char| match character {
            '<' | '>' | '=' | '+' => 1,
            _ => 2 * u8::from(character.is_alphanumeric() || character == '_'),
        };
        let between: Vec<(usize, char)> = text[at..bytes.start].char_indices().collect();
        for run in between.chunk_by(|a, b| sort(a.1) == sort(b.1)).filter(|run| sort(run[0].1) > 0)
        {
            let word: String = run.iter().map(|(_, character)| character).collect();
            let start = at + run[0].0;
            push_word(
                &mut tokens,
                words,
                vocabulary,
                start..start + word.len(),
                word.to_lowercase(),
            );
        }
        at = bytes.end;
        let word = String::new();
        tokens.extend(amount.map(|_| Token {
            bytes,
            word,
            listed: None,
            amount,
            is_negation: false,
        }));
    }
    tokens
}

/// Adds a word, or joins it to the last if the two say one thing.
fn push_word(
    tokens: &mut Vec<Token>,
    words: ValueWords<'_>,
    vocabulary: Vocabulary<'_>,
    bytes: Range<usize>,
    word: String,
) {
    let number = |listed: &ValueWord| {
        (listed.role == ValueRole::Number).then_some(Amount::Number(listed.value, None))
    };
    if let Some(last) = tokens.last_mut().filter(|last| !last.word.is_empty()) {
        let joined = format!("{}{word}", last.word);
        let unit = words.unit(&word).filter(|_| word.len() > 1);
        if let Some(listed) = words.word(&joined).filter(|listed| listed.role != ValueRole::Name) {
            let bytes = last.bytes.start..bytes.end;
            return *last = Token {
                bytes,
                word: joined,
                listed: Some(listed),
                amount: number(&listed),
                is_negation: false,
            };
        } else if let (Some(unit), Some(count)) = (unit, last.listed.as_ref().and_then(number)) {
            (last.bytes.end, last.listed) = (bytes.end, None);
            return last.amount = Some(Amount::Number(count.order() * unit.value, unit.measure));
        }
    }
    let listed = words.word(&word);
    // An article is a number only before a unit, and digits here stood in a name such as `non-200`.
    let spelt = listed.as_ref().and_then(number).filter(|_| word.len() > 2);
    let amount = spelt.or_else(|| {
        word.parse()
            .ok()
            .filter(|number: &f64| number.is_finite())
            .map(|number| Amount::Number(number, None))
    });
    let is_negation = vocabulary.look_up(&word).1 == Some("negation");
    tokens.push(Token { bytes, word, listed, amount, is_negation });
}

/// The condition that starts with the token at `at`. Tokens before `free` belong to another.
fn condition(tokens: &[Token], free: usize, at: usize) -> Option<Condition> {
    let token = &tokens[at];
    let role_at = |at: usize| tokens.get(at).and_then(|token| Some(token.listed?.role));
    let operand =
        || (at + 1..tokens.len()).take(MAX_APART).find_map(|at| Some((at, tokens[at].amount?)));
    let is_outside = tokens[free..at].iter().rev().take(2).any(|before| before.is_negation);
    let measure = token.listed.and_then(|listed| listed.measure);
    let range = |low: Option<(Amount, bool)>, high: Option<(Amount, bool)>, end: usize| {
        let [low, high] = [low, high]
            .map(|bound| bound.map(|(amount, is_included)| Bound { amount, is_included }));
        Some(Condition { test: Test::Range { low, high, is_outside }, measure, words: at..end + 1 })
    };
    let is_moment =
        |amount: Amount| matches!(amount, Amount::Moment(_)) || as_year(amount).is_some();
    match (role_at(at), token.amount) {
        (
            Some(role @ (ValueRole::Most | ValueRole::Least | ValueRole::First | ValueRole::Last)),
            _,
        ) => superlative(tokens, free, at, role),
        (Some(ValueRole::Status), _) => {
            let test = Test::Status { classes: vec![token.listed?.value], is_outside };
            Some(Condition { test, measure, words: at..at + 1 })
        }
        (Some(role @ (ValueRole::Above | ValueRole::AtLeast)), _) => {
            let (end, amount) = operand()?;
            range(Some((amount, role == ValueRole::AtLeast)), None, end)
        }
        (Some(role @ (ValueRole::Below | ValueRole::AtMost)), _) => {
            // "To" says more often where than how much.
            let (end, amount) = operand()
                .filter(|_| token.word.len() > 2 || !token.word.starts_with(char::is_alphabetic))?;
            range(None, Some((amount, role == ValueRole::AtMost)), end)
        }
        (Some(ValueRole::From), _) => {
            let (first, low) = operand().filter(|(first, _)| *first <= at + 2)?;
            match (first + 1..tokens.len())
                .take(MAX_APART)
                .find_map(|at| Some((at, tokens[at].amount?)))
            {
                Some((end, high)) => {
                    let (low, high) = completed(low, high);
                    range(Some((low, true)), Some((high, true)), end)
                }
                None if role_at(first + 1) == Some(ValueRole::OrMore) => {
                    range(Some((low, true)), None, first + 1)
                }
                None => range(Some((low, true)), Some((end_of(low), true)), first)
                    .filter(|_| is_moment(low)),
            }
        }
        (Some(ValueRole::During), _) => {
            let year = as_year(tokens.get(at + 1)?.amount?).map(Amount::Moment)?;
            range(Some((year, true)), Some((year, true)), at + 1)
        }
        (_, Some(amount)) => {
            match (role_at(at + 1), tokens.get(at + 2).and_then(|next| next.amount)) {
                (Some(ValueRole::OrMore), _) => range(Some((amount, true)), None, at + 1),
                (Some(ValueRole::OrLess), _) => range(None, Some((amount, true)), at + 1),
                (Some(ValueRole::AtMost), Some(high)) if is_moment(amount) => {
                    let (low, high) = completed(amount, high);
                    range(Some((low, true)), Some((high, true)), at + 2)
                }
                // "May" alone is seldom a month.
                _ if matches!(
                    amount,
                    Amount::Moment(Moment { day: None, year: None, clock: None, .. })
                ) && role_at(at.checked_sub(1)?) != Some(ValueRole::During) =>
                {
                    None
                }
                _ if is_outside || matches!(amount, Amount::Moment(_)) => {
                    range(Some((amount, true)), Some((end_of(amount), true)), at)
                }
                _ => None,
            }
        }
        _ => {
            let name = if is_outside {
                Some(&*token.word)
            } else {
                token.word.strip_prefix("un").or(token.word.strip_prefix("in"))
            };
            let test = Test::Unset(name.filter(|name| name.len() > 3)?.to_owned());
            Some(Condition { test, measure: None, words: at..at + 1 })
        }
    }
}

fn superlative(tokens: &[Token], free: usize, at: usize, role: ValueRole) -> Option<Condition> {
    let (token, mut words) = (&tokens[at], at..at + 1);
    let measure = token.listed?.measure;
    let count_at = |at: usize| match tokens.get(at)?.amount? {
        Amount::Number(count, None) if (1.0..=MAX_COUNT).contains(&count) => Some(count as usize),
        _ => None,
    };
    // "The last five minutes" is no number of rows.
    if let (ValueRole::First | ValueRole::Last, Some(Amount::Number(_, Some(_)))) =
        (role, tokens.get(at + 1).and_then(|next| next.amount))
    {
        return None;
    }
    let before = (free..at).rev().take(MAX_APART + 2).find_map(|at| Some((at, count_at(at)?)));
    let is_plural = |next: &Token| {
        next.word.ends_with('s')
            && !next.word.ends_with("ss")
            && !next.word.ends_with("us")
            && next.word.len() > 3
    };
    let count = if let Some(count) = count_at(at + 1) {
        words.end += 1;
        count
    } else if let Some((start, count)) =
        before.filter(|&(start, _)| start + 1 == at || !tokens[start].word.is_empty() || start <= 1)
    {
        words.start = if start + 1 == at { start } else { at };
        count
    } else if measure.is_some_and(|measure| measure != Measure::Count)
        && tokens.get(at + 1).is_some_and(is_plural)
    {
        SEVERAL
    } else {
        1
    };
    let test = match role {
        ValueRole::First | ValueRole::Last => Test::End { is_last: role == ValueRole::Last, count },
        _ => Test::Extreme { is_greatest: role == ValueRole::Most, count },
    };
    Some(Condition { test, measure, words })
}

/// A number that may be a year, as that year.
pub(super) fn as_year(amount: Amount) -> Option<Moment> {
    let Amount::Number(year, None) = amount else { return None };
    let is_year = (1970.0..=2100.0).contains(&year) && year.fract() == 0.0;
    is_year.then_some(Moment { year: Some(year as u32), ..Moment::default() })
}

/// The end of the minute or hour that a time names.
fn end_of(amount: Amount) -> Amount {
    let Amount::Moment(moment) = amount else { return amount };
    Amount::Moment(Moment {
        clock: moment.clock.map(|clock| clock + moment.grain - 1e-3),
        ..moment
    })
}

/// Gives each end of a range what only the other says, as in "April 15 to 18" or "1 to 5 MB".
fn completed(low: Amount, high: Amount) -> (Amount, Amount) {
    match (low, high) {
        (Amount::Moment(first), Amount::Number(day, None))
            if first.day.is_some() && day <= 31.0 =>
        {
            (low, Amount::Moment(Moment { day: Some(day as u32), ..first }))
        }
        (Amount::Number(number, None), Amount::Moment(last)) => match last.clock {
            Some(clock) => {
                let later = (number + 12.0) * 3600.0;
                (
                    Amount::Moment(Moment {
                        clock: Some(if later <= clock { later } else { number * 3600.0 }),
                        ..last
                    }),
                    high,
                )
            }
            None => (Amount::Moment(Moment { day: Some(number as u32), ..last }), high),
        },
        (Amount::Moment(first), Amount::Moment(last)) => {
            let filled = |own: Moment, other: Moment| {
                let has_date = own.month.is_some();
                let (month, day) =
                    if has_date { (own.month, own.day) } else { (other.month, other.day) };
                Amount::Moment(Moment { year: own.year.or(other.year), month, day, ..own })
            };
            (filled(first, last), filled(last, first))
        }
        (Amount::Number(number, None), Amount::Number(top, Some(measure))) => {
            let steps: &[f64] = match measure {
                Measure::Size => &[1_073_741_824.0, 1_048_576.0, 1024.0],
                Measure::Duration => &[86_400.0, 3600.0, 60.0, 1.0, 1e-3],
                _ => &[],
            };
            // The greatest unit that keeps the ends in order.
            let unit = steps.iter().copied().find(|unit| number * unit <= top).unwrap_or(1.0);
            (Amount::Number(number * unit, Some(measure)), high)
        }
        _ => (low, high),
    }
}
