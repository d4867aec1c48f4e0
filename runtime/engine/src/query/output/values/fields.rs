//! Which field a condition is about.

use squeeze_ruleset::{Measure, ValueRole};

use super::amounts::Amount;
use super::conditions::{Bound, Condition, Conditions, Test, as_year};
use super::sheet::{Field, Sheet, Sort};
use crate::query::output::vocabulary::Vocabulary;
use crate::query::{Terms, identifiers, words};

// What speaks for a field, beside up to 1 for how many rows have it.
const NAMED: f32 = 3.0;
const SAME_UNIT: f32 = 2.5;
const NAMES_MEASURE: f32 = 2.0;
const DIVIDES_ROWS: f32 = 1.0;
const NO_QUANTITY: f32 = -2.0;
/// How well a synonym names a field, and the start of a word.
const SYNONYM: f32 = 0.7;
const SHORTENED: f32 = 0.8;
/// The share of a field's values that must look like statuses for it to hold them.
const MOSTLY: f32 = 0.9;

/// The field that a condition was read against.
pub(super) struct Subject<'a> {
    pub field: &'a Field,
    /// What its values are multiplied by to be in the question's unit.
    pub scale: f64,
    /// Whether its name or its unit says that it is the one, so that no row meeting the condition
    /// is an answer.
    pub is_sure: bool,
    /// Whether its values grow with age, so that the latest is the least.
    pub is_age: bool,
    /// The question's words that name it.
    pub naming: Vec<&'a str>,
}

impl Subject<'_> {
    /// Whether `amount` passes a test that is about each row alone.
    pub fn passes(&self, condition: &Condition, amount: Amount) -> bool {
        match &condition.test {
            Test::Range { low, high, is_outside } => {
                // "Older than two days" is below in time, and above in age.
                let is_turned = self.is_age && condition.measure == Some(Measure::Time);
                let (low, high) = if is_turned { (high, low) } else { (low, high) };
                let is_within = |bound: &Option<Bound>, sign: f64| match bound {
                    Some(bound) => self.beside(amount, bound.amount).map(|(own, limit)| {
                        (own - limit) * sign > 0.0 || (bound.is_included && own == limit)
                    }),
                    None => Some(true),
                };
                let both = is_within(low, 1.0).zip(is_within(high, -1.0));
                both.is_some_and(|(above, below)| (above && below) != *is_outside)
            }
            Test::Status { classes, is_outside } => {
                classes.contains(&(amount.order() / 100.0).floor()) != *is_outside
            }
            Test::Unset(_) => matches!(amount, Amount::Share(..1.0) | Amount::Number(0.0, _)),
            Test::Extreme { .. } | Test::End { .. } => true,
        }
    }

    /// A value and a limit, as numbers that can be compared.
    fn beside(&self, amount: Amount, limit: Amount) -> Option<(f64, f64)> {
        match (amount, limit) {
            (Amount::Moment(own), Amount::Moment(limit)) => own.beside(&limit),
            (Amount::Moment(own), Amount::Number(seconds, Some(_))) => Some((own.clock?, seconds)),
            (Amount::Moment(own), _) => own.beside(&as_year(limit)?),
            _ => Some((amount.order() * self.scale, limit.order())),
        }
    }
}

/// Whether a field holds the statuses of responses.
pub(super) fn has_statuses(sheet: &Sheet<'_>, field: &Field) -> bool {
    let is_status = |order: &f64| (100.0..600.0).contains(order) && order.fract() == 0.0;
    let share = |count: usize| count as f32 / field.cells.len() as f32;
    let is_named = || measures(sheet, &field.name).0.contains(&Measure::Status);
    field.sort == Sort::Number(None)
        && share(field.orders().filter(is_status).count()) >= MOSTLY
        && (share(field.orders().filter(|&order| order == 200.0).count()) >= 0.25 || is_named())
}

/// Whether `short` starts `long`, or is some of its consonants, as `stmts` is of `statements`.
fn is_short_for(short: &str, long: &str) -> bool {
    let mut letters = long.chars();
    let is_squeezed = !short[1..].contains(['a', 'e', 'i', 'o', 'u'])
        && short.chars().all(|letter| letters.any(|own| own == letter));
    long.starts_with(short) || (is_squeezed && long.starts_with(&short[..1]))
}

/// The measures that a field's name tells of, and the unit that it names.
fn measures(sheet: &Sheet<'_>, name: &str) -> (Vec<Measure>, Option<(Measure, f64)>) {
    let parts: Vec<String> = identifiers(name)
        .flat_map(|(_, identifier)| words(identifier).into_iter().chain([identifier.to_owned()]))
        .collect();
    let named = parts.iter().filter_map(|part| sheet.words.word(part));
    let named = named.filter(|listed| matches!(listed.role, ValueRole::Name | ValueRole::Total));
    let mut measures: Vec<Measure> = named.filter_map(|listed| listed.measure).collect();
    let units = parts
        .iter()
        .map(String::as_str)
        .chain(name.contains('%').then_some("%"))
        .chain(name.ends_with("_s").then_some("s"));
    let unit = units
        .filter(|part| !["min", "us", "am", "pm"].contains(part))
        .find_map(|part| sheet.words.unit(part));
    let unit = unit.and_then(|unit| Some((unit.measure?, unit.value)));
    measures.extend(unit.map(|(measure, _)| measure));
    (measures, unit)
}

pub(super) struct Finder<'a> {
    pub sheet: &'a Sheet<'a>,
    pub conditions: &'a Conditions,
    pub vocabulary: Vocabulary<'a>,
}

impl<'a> Finder<'a> {
    /// The likeliest field for `condition` among those that any of the `open` rows have.
    pub fn subject(&self, condition: &Condition, open: &[bool]) -> Option<Subject<'a>> {
        let held = |field: &Field| field.cells.iter().filter(|(row, _)| open[*row]).count();
        let most = self.sheet.fields.iter().map(held).max()?.max(1);
        let terms = Terms::default();
        let judged = self.sheet.fields.iter().filter(|field| held(field) > 0).filter_map(|field| {
            let (subject, score) = self.judge(condition, field, &terms)?;
            // A name counts for little on a few stray lines.
            let coverage = held(field) as f32 / most as f32;
            Some((subject, score * (0.6 + 0.4 * (coverage * 5.0).min(1.0)) + coverage))
        });
        judged.rev().max_by(|a, b| a.1.total_cmp(&b.1)).map(|(subject, _)| subject)
    }

    /// The other fields that the question names in the same words as `subject`. Where each key
    /// stands once, as in a list of settings, a condition is about them all.
    pub fn namesakes(&self, condition: &Condition, subject: &Subject<'a>) -> Vec<Subject<'a>> {
        let (terms, is_single) = (Terms::default(), |field: &Field| field.cells.len() == 1);
        let fields =
            self.sheet.fields.iter().filter(|field| is_single(field) && is_single(subject.field));
        let judged = fields.filter_map(|field| Some(self.judge(condition, field, &terms)?.0));
        judged.filter(|other| other.naming == subject.naming).collect()
    }

    /// How well `word` of the question names a field, from 0 to 1.
    fn likeness(&self, word: &str, field: &Field, terms: &Terms) -> f32 {
        let meaning = self.vocabulary.look_up(word).1;
        let parts = identifiers(&field.name).flat_map(|(_, identifier)| words(identifier));
        let likeness = parts.map(|part| {
            let (short, long) =
                if part.len() < word.len() { (&*part, word) } else { (word, &*part) };
            match () {
                () if terms.of_word(&part) == terms.of_word(word)
                    || part == word.replace('_', "") =>
                {
                    1.0
                }
                () if short.len() >= 3 && short.is_ascii() && is_short_for(short, long) => {
                    SHORTENED
                }
                () if meaning.is_some() && self.vocabulary.look_up(&part).1 == meaning => SYNONYM,
                () => 0.0,
            }
        });
        likeness.fold(0.0, f32::max)
    }

    /// How well the question's words name a field, the nearer to the condition the better.
    fn naming(&self, condition: &Condition, field: &Field, terms: &Terms) -> (f32, Vec<&'a str>) {
        let (mut score, mut naming) = (0.0, Vec::new());
        for (at, word, is_filler) in &self.conditions.words {
            let likeness = self.likeness(word, field, terms);
            if likeness > 0.0 && (!is_filler || (word.len() > 3 && likeness == 1.0)) {
                let apart = at
                    .saturating_sub(condition.words.end)
                    .max(condition.words.start.saturating_sub(at + 1));
                score += likeness / (1.0 + 0.15 * apart as f32);
                naming.push(word.as_str());
            }
        }
        (score, naming)
    }

    fn judge(
        &self,
        condition: &Condition,
        field: &'a Field,
        terms: &Terms,
    ) -> Option<(Subject<'a>, f32)> {
        let (named, naming) = self.naming(condition, field, terms);
        let (measures, unit) = measures(self.sheet, &field.name);
        let is_age = field.sort == Sort::Number(Some(Measure::Duration))
            && (measures.contains(&Measure::Age) || self.has_ages(field));
        let mut subject = Subject { field, scale: 1.0, is_sure: true, is_age, naming };
        let limit = match &condition.test {
            Test::Status { .. } => {
                return has_statuses(self.sheet, field).then_some((subject, named));
            }
            Test::Unset(name) => {
                let likeness = self.likeness(name, field, terms);
                let has_zero =
                    field.sort != Sort::Moment && field.orders().any(|order| order == 0.0);
                return ((field.sort == Sort::Share || has_zero) && likeness >= SHORTENED)
                    .then_some((subject, likeness));
            }
            Test::End { .. } => {
                return (field.sort == Sort::Moment || is_age).then_some((subject, NAMED * named));
            }
            Test::Range { low, high, .. } => low.or(*high).map(|bound| bound.amount),
            Test::Extreme { .. } => None,
        };
        let asked =
            self.conditions.words.iter().filter_map(|(_, word, _)| {
                self.sheet.words.with_role(word, ValueRole::Name)?.measure
            });
        let asked =
            asked.rev().find(|measure| !matches!(measure, Measure::Identifier | Measure::Status));
        let said = condition.measure.filter(|&measure| measure != Measure::Count).or(asked);
        let wanted = match limit {
            Some(Amount::Number(_, Some(measure))) => Some(measure),
            Some(Amount::Moment(_)) => Some(Measure::Time),
            _ => said,
        };
        let has_unit = matches!(limit, Some(Amount::Number(_, Some(_))));
        let fit = match (field.sort, wanted) {
            (Sort::Moment, Some(Measure::Time)) => SAME_UNIT,
            (Sort::Moment, None) if limit.and_then(as_year).is_some() => 0.0,
            // A clock under a name such as `ELAPSED` is a duration.
            (Sort::Moment, Some(Measure::Duration))
                if measures.contains(&Measure::Duration) && self.has_clocks(field) =>
            {
                NAMES_MEASURE
            }
            (Sort::Moment | Sort::Share, _) | (_, Some(Measure::Time)) => return None,
            (Sort::Number(Some(own)), Some(wanted)) if own == wanted => {
                // An age is no answer to how long something took, nor the other way round.
                if is_age == (condition.measure == Some(Measure::Time)) {
                    SAME_UNIT
                } else {
                    SAME_UNIT / 3.0
                }
            }
            (Sort::Number(Some(_)), _) if has_unit => return None,
            (Sort::Number(_), Some(wanted)) if measures.contains(&wanted) => NAMES_MEASURE,
            (Sort::Number(None), Some(Measure::Size))
                if measures.contains(&Measure::Money) && !has_unit =>
            {
                NAMES_MEASURE / 2.0
            }
            (Sort::Number(None), Some(wanted))
                if has_unit && unit.is_some_and(|(own, _)| own != wanted) =>
            {
                return None;
            }
            (Sort::Number(_), _) => 0.0,
        };
        subject.is_sure = fit >= SAME_UNIT || (named > 0.5 && !has_unit);
        if field.sort == Sort::Number(None) && has_unit {
            subject.is_sure = unit.is_some() && (named > 0.5 || fit > 0.0);
            subject.scale = unit
                .map_or_else(|| self.likely_scale(condition, field, wanted), |(_, scale)| scale);
        }
        let passing =
            field.cells.iter().filter(|(_, amount)| subject.passes(condition, *amount)).count();
        let divides = limit.is_some() && passing > 0 && passing < field.cells.len();
        let is_found = named > 0.0 || fit > 0.0;
        let guess = if is_found {
            self.guess(field, wanted, &measures).min(0.0) / 2.0
        } else {
            self.guess(field, wanted, &measures)
        };
        // With no name and no unit, only a size, a time taken or a limit among the values is a lead.
        let has_lead = divides || matches!(wanted, Some(Measure::Size | Measure::Duration));
        let score = NAMED * named + fit + guess + if divides { DIVIDES_ROWS } else { 0.0 };
        (is_found || (has_lead && guess >= 0.0 && field.cells.len() > 2))
            .then_some((subject, score))
    }

    /// Whether a field's durations are long enough to be ages, and it has no name that says else.
    fn has_ages(&self, field: &Field) -> bool {
        field.orders().any(|seconds| seconds >= 86_400.0)
    }

    fn has_clocks(&self, field: &Field) -> bool {
        field
            .cells
            .iter()
            .all(|(_, amount)| matches!(amount, Amount::Moment(moment) if moment.month.is_none()))
    }

    /// The unit in which plain numbers would fall on both sides of a limit.
    fn likely_scale(
        &self,
        condition: &Condition,
        field: &'a Field,
        wanted: Option<Measure>,
    ) -> f64 {
        let has_fractions = field.orders().any(|order| order.fract() != 0.0);
        let scales = match wanted {
            Some(Measure::Size) => [1.0, 1024.0],
            Some(Measure::Duration) if has_fractions => [1.0, 1e-3],
            Some(Measure::Duration) => [1e-3, 1.0],
            _ => [1.0; 2],
        };
        let divides = |&scale: &f64| {
            let subject =
                Subject { field, scale, is_sure: false, is_age: false, naming: Vec::new() };
            let passing =
                field.cells.iter().filter(|(_, amount)| subject.passes(condition, *amount)).count();
            passing > 0 && passing < field.cells.len()
        };
        scales.into_iter().find(divides).unwrap_or(scales[0])
    }

    /// What the look of its values says for a field: sizes are large, and durations have fractions.
    fn guess(&self, field: &Field, wanted: Option<Measure>, measures: &[Measure]) -> f32 {
        let steps = || field.orders().zip(field.orders().skip(1)).map(|(a, b)| b - a);
        let is_counter = field.cells.len() > 3
            && (steps().all(|step| step == 1.0) || steps().all(|step| step == 0.0));
        if is_counter
            || measures.contains(&Measure::Identifier)
            || (wanted.is_some() && has_statuses(self.sheet, field))
        {
            return NO_QUANTITY;
        }
        match (wanted, field.sort) {
            (Some(Measure::Duration), Sort::Number(None))
                if field.orders().any(|order| order.fract() != 0.0) =>
            {
                0.8
            }
            (Some(Measure::Size), Sort::Number(None)) => {
                field.orders().fold(1.0, f64::max).log10().min(8.0) as f32 / 8.0
            }
            (Some(_), _) => -0.1,
            (None, _) => 0.0,
        }
    }
}
