//! Dates and times of day, as people and programs write them.

use squeeze_ruleset::{Measure, ValueRole};

use super::words::ValueWords;

const DAY: f64 = 86_400.0;
/// A listing gives no year for its newest dates.
const RECENT_YEAR: u32 = 9999;

/// As much of a date and a time as was written.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Moment {
    pub year: Option<u32>,
    pub month: Option<u32>,
    pub day: Option<u32>,
    /// Seconds since midnight.
    pub clock: Option<f64>,
    /// How many seconds the clock's last part stands for.
    pub grain: f64,
}

impl Moment {
    /// Greater for later moments.
    pub fn order(&self) -> f64 {
        let year = self.year.unwrap_or(RECENT_YEAR);
        let days = (year * 13 + self.month.unwrap_or(0)) * 32 + self.day.unwrap_or(0);
        f64::from(days) * DAY + self.clock.unwrap_or(0.0)
    }

    /// The orders of this and of `other` by the parts that both have; `None` if they have none.
    pub fn beside(&self, other: &Self) -> Option<(f64, f64)> {
        let shared = |a: &Self, b: &Self| Self {
            year: b.year.and(a.year),
            month: b.month.and(a.month),
            day: b.day.and(a.day),
            clock: b.clock.and(a.clock),
            grain: 0.0,
        };
        let own = shared(self, other);
        (own != Self::default()).then(|| (own.order(), shared(other, self).order()))
    }
}

/// A place in a text.
#[derive(Clone, Copy)]
pub(super) struct Cursor<'a> {
    pub text: &'a str,
    pub at: usize,
}

impl<'a> Cursor<'a> {
    pub fn rest(&self) -> &'a str {
        &self.text[self.at..]
    }

    pub fn run(&mut self, is_part: impl Fn(char) -> bool) -> &'a str {
        let rest = self.rest();
        let len = rest.find(|character| !is_part(character)).unwrap_or(rest.len());
        self.at += len;
        &rest[..len]
    }

    /// Passes one of `characters`.
    pub fn take(&mut self, characters: &str) -> Option<char> {
        let next = self.rest().chars().next().filter(|&next| characters.contains(next))?;
        self.at += next.len_utf8();
        Some(next)
    }

    /// What `read` gives. If that is nothing, the cursor stays.
    pub fn attempt<T>(&mut self, read: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        let mut copy = *self;
        let found = read(&mut copy)?;
        *self = copy;
        Some(found)
    }

    pub fn digits(&mut self) -> &'a str {
        self.run(|character| character.is_ascii_digit())
    }

    fn number(&mut self, lengths: &[usize], most: u32) -> Option<u32> {
        let digits = self.digits();
        digits.parse().ok().filter(|&number| number <= most && lengths.contains(&digits.len()))
    }

    fn year(&mut self) -> Option<u32> {
        self.number(&[4], 2199).filter(|&year| year >= 1900 && !self.is_in_number())
    }

    fn day(&mut self) -> Option<u32> {
        let day = self.number(&[1, 2], 31).filter(|&day| day > 0 && !self.is_in_number())?;
        self.attempt(|rest| {
            ["st", "nd", "rd", "th"].contains(&rest.run(char::is_alphabetic)).then_some(())
        });
        Some(day)
    }

    fn is_in_number(&self) -> bool {
        matches!(self.rest().as_bytes(), [b'.', b'0'..=b'9', ..])
    }

    fn month(&mut self, words: ValueWords<'_>) -> Option<u32> {
        let month = words.with_role(self.run(char::is_alphabetic), ValueRole::Month)?;
        (!self.rest().starts_with(['_', '='])).then_some(month.value as u32)
    }

    fn gap(&mut self) -> Option<()> {
        self.take(" ,/-")?;
        self.run(|character| character == ' ');
        Some(())
    }

    fn clock(&mut self, words: ValueWords<'_>) -> Option<(f64, f64)> {
        let hour = self.number(&[1, 2], 24)?;
        let part = |rest: &mut Self| rest.take(":").and_then(|_| rest.number(&[2], 60));
        let minute = self.attempt(part);
        let second = minute.and_then(|_| self.attempt(part));
        let fraction = |rest: &mut Self| {
            rest.take(".,")?;
            Some(rest.digits())
                .filter(|digits| !digits.is_empty())
                .and_then(|digits| format!("0.{digits}").parse::<f64>().ok())
        };
        let fraction = second.and_then(|_| self.attempt(fraction)).unwrap_or(0.0);
        let half = self.attempt(|rest| {
            rest.take(" ");
            words
                .unit(rest.run(char::is_alphabetic))
                .filter(|unit| unit.measure == Some(Measure::Time))
        });
        let hour = half.map_or(f64::from(hour), |half| f64::from(hour % 12) + half.value);
        let grain = if second.is_some() {
            1.0
        } else if minute.is_some() {
            60.0
        } else {
            3600.0
        };
        let seconds = f64::from(minute.unwrap_or(0) * 60 + second.unwrap_or(0)) + fraction;
        (minute.is_some() || half.is_some()).then_some((hour * 3600.0 + seconds, grain))
    }

    /// `2025-03-01`, `2025/03/01` or `2025-03`.
    fn year_first(&mut self) -> Option<Moment> {
        let (year, mark) = (self.year()?, self.take("-/")?);
        let month = self.number(&[2], 12).filter(|&month| month > 0)?;
        let day = self.attempt(|rest| rest.take(&mark.to_string()).and_then(|_| rest.day()));
        Some(Moment { year: Some(year), month: Some(month), day, ..Moment::default() })
    }

    /// `03/01/2025`, with the month first unless it cannot be.
    fn year_last(&mut self) -> Option<Moment> {
        let (first, _, second, _) = (self.day()?, self.take("/")?, self.day()?, self.take("/")?);
        let (month, day) = if first > 12 { (second, first) } else { (first, second) };
        Some(Moment {
            year: Some(self.year()?),
            month: Some(month),
            day: Some(day),
            ..Moment::default()
        })
    }

    /// `09/Mar/2026`, `2 March` or `2nd of March`, but not a size before `Jun  2`.
    fn day_first(&mut self, words: ValueWords<'_>) -> Option<Moment> {
        let (day, ()) = (self.day()?, self.gap()?);
        self.attempt(|rest| (rest.run(char::is_alphabetic) == "of").then(|| rest.gap())?);
        let month = self.month(words)?;
        let mut after = *self;
        let has_own_day =
            after.gap().and_then(|()| after.day()).is_some() && !after.rest().starts_with(':');
        (!has_own_day).then_some(Moment { month: Some(month), day: Some(day), ..Moment::default() })
    }

    /// `Mar  2` or `March`.
    fn month_first(&mut self, words: ValueWords<'_>) -> Option<Moment> {
        let month = Some(self.month(words)?);
        let day = self.attempt(|rest| {
            rest.gap().and_then(|()| rest.day()).filter(|_| !rest.rest().starts_with(':'))
        });
        Some(Moment { month, day, ..Moment::default() })
    }

    /// The moment that starts here, if one does.
    pub fn moment(&mut self, words: ValueWords<'_>) -> Option<Moment> {
        let date = match self.rest().starts_with(char::is_alphabetic) {
            true => Some(self.attempt(|rest| rest.month_first(words))?),
            false => self
                .attempt(Self::year_first)
                .or_else(|| self.attempt(Self::year_last))
                .or_else(|| self.attempt(|rest| rest.day_first(words))),
        };
        let Some(mut moment) = date else {
            let (clock, grain) = self.attempt(|rest| rest.clock(words))?;
            return Some(Moment { clock: Some(clock), grain, ..Moment::default() });
        };
        let year = |rest: &mut Self| rest.gap().and_then(|()| rest.year());
        moment.year = moment.year.or_else(|| self.attempt(year));
        let clock = self.attempt(|rest| {
            rest.take(" T:,")?;
            rest.take(" ");
            rest.attempt(|word| (word.run(char::is_alphabetic) == "at").then(|| word.gap())?);
            rest.clock(words)
        });
        if let Some((clock, grain)) = clock {
            (moment.clock, moment.grain) = (Some(clock), grain);
            moment.year = moment.year.or_else(|| self.attempt(year));
            // A zone is passed over, since a question means the times as they are printed.
            self.attempt(|rest| {
                rest.take(" ")
                    .or(Some(' '))
                    .and(rest.take("+-"))
                    .and_then(|_| rest.number(&[4], 1400))
            });
        }
        Some(moment)
    }
}
