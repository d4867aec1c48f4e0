//! The rows that meet a question's conditions.

use super::conditions::{Condition, Conditions, Test};
use super::fields::{Finder, Subject, has_statuses};
use super::sheet::Sheet;
use crate::query::output::vocabulary::Vocabulary;

/// How many more rows are shown for having the same value as the last.
const MAX_TIES: usize = 9;
/// The least status that tells of a failure.
const FAILED: f64 = 400.0;

/// What a row is to the others.
#[derive(Clone, Copy)]
pub(crate) struct Row {
    /// The row that names it, as a commit does its files.
    pub header: Option<usize>,
    /// Whether it only names the columns.
    pub is_legend: bool,
}

/// A word of the question that some rows have.
pub(crate) struct Sieve<'a> {
    /// Empty for the look of a failure.
    pub word: &'a str,
    /// Per row, whether the word lets it through.
    pub passes: Vec<bool>,
}

/// What the conditions of a question came to.
pub(crate) struct Selection {
    /// The best first. Empty only if it is certain that no row meets the conditions.
    pub rows: Vec<usize>,
    /// The indices of the header lines of the tables that were read.
    pub headers: Vec<usize>,
}

impl Sheet<'_> {
    /// The rows whose status tells of a failure, if rows have statuses.
    pub fn failed_rows(&self) -> Option<Vec<usize>> {
        let fields = self.fields.iter().filter(|field| has_statuses(self, field));
        let field =
            fields.max_by_key(|field| field.cells.len()).filter(|field| field.cells.len() > 2)?;
        Some(
            field
                .cells
                .iter()
                .filter(|(_, status)| status.order() >= FAILED)
                .map(|(row, _)| *row)
                .collect(),
        )
    }

    /// How many rows have a status.
    pub fn statuses(&self) -> usize {
        let fields = self.fields.iter().filter(|field| has_statuses(self, field));
        fields.map(|field| field.cells.len()).max().unwrap_or(0)
    }
}

impl Conditions {
    /// `None` if no condition can be read against the sheet. `sieves` come in order of weight.
    pub fn select(
        &self,
        sheet: &Sheet<'_>,
        vocabulary: Vocabulary<'_>,
        rows: &[Row],
        sieves: &[Sieve<'_>],
    ) -> Option<Selection> {
        let finder = Finder { sheet, conditions: self, vocabulary };
        let all: Vec<bool> = rows.iter().map(|row| !row.is_legend).collect();
        let is_ranking = |condition: &&Condition| {
            matches!(condition.test, Test::Extreme { .. } | Test::End { .. })
        };
        let (mut open, mut subjects) = (all.clone(), Vec::new());
        for condition in self.all.iter().filter(|condition| !is_ranking(condition)) {
            let Some(subject) = finder.subject(condition, &all) else { continue };
            let mut passes = vec![false; rows.len()];
            for each in finder.namesakes(condition, &subject).iter().chain([&subject]) {
                for &(row, amount) in &each.field.cells {
                    passes[row] |= each.passes(condition, amount);
                }
            }
            open = match subjects.is_empty() {
                true => passes,
                false => both(rows, &open, &passes),
            };
            subjects.push(subject);
        }
        let ranking = self.all.iter().find(is_ranking);
        let by = ranking.and_then(|ranking| finder.subject(ranking, &all));
        let is_positional = ranking.is_some_and(|ranking| matches!(ranking.test, Test::End { .. }));
        if subjects.is_empty() && by.is_none() && !is_positional {
            return None;
        }
        if !open.contains(&true) {
            let is_sure = subjects.iter().all(|subject| subject.is_sure);
            return is_sure.then_some(Selection { rows: Vec::new(), headers: Vec::new() });
        }
        // A word that would leave no row may be meant otherwise, and so is passed over.
        let is_name =
            |word: &str| subjects.iter().chain(&by).any(|subject| subject.naming.contains(&word));
        let mut has_value = vec![by.is_none() || is_positional; rows.len()];
        by.iter().flat_map(|by| &by.field.cells).for_each(|(row, _)| has_value[*row] = true);
        let mut is_sifted = false;
        for sieve in sieves.iter().filter(|sieve| !is_name(sieve.word)) {
            let left: Vec<bool> = open.iter().zip(&sieve.passes).map(|(a, b)| *a && *b).collect();
            if left.iter().zip(&has_value).any(|(a, b)| *a && *b) {
                (open, is_sifted) = (left, true);
            }
        }
        // The field may be another among the rows that are left.
        let by = ranking.and_then(|ranking| finder.subject(ranking, &open));
        let mut chosen: Vec<usize> = (0..rows.len()).filter(|&row| open[row]).collect();
        match (ranking.map(|ranking| &ranking.test), &by) {
            (Some(&Test::Extreme { is_greatest, count }), Some(by)) => {
                chosen = best(sheet, by, &open, is_greatest, count, MAX_TIES);
            }
            (Some(&Test::End { is_last, count }), Some(by)) => {
                chosen = best(sheet, by, &open, is_last != by.is_age, count, 0);
            }
            // With no time and no word to go by, "first" is as likely part of a phrase.
            (Some(Test::End { .. }), None)
                if !is_sifted
                    && subjects.is_empty()
                    && !sheet.is_newest_first
                    && !sieves.is_empty() =>
            {
                return None;
            }
            (Some(&Test::End { is_last, count }), None) => {
                if is_last != sheet.is_newest_first {
                    chosen.reverse();
                }
                chosen.truncate(count);
            }
            _ => drop_totals(sheet, &mut chosen, |row| *row),
        }
        let headers =
            subjects.iter().chain(&by).filter_map(|subject| subject.field.header).collect();
        (!chosen.is_empty()).then_some(Selection { rows: chosen, headers })
    }
}

/// Takes out the rows that add up others, unless there are only such.
fn drop_totals<T>(sheet: &Sheet<'_>, items: &mut Vec<T>, row_of: fn(&T) -> usize) {
    let is_part = |item: &T| sheet.totals.binary_search(&row_of(item)).is_err();
    if items.iter().any(is_part) {
        items.retain(is_part);
    }
}

/// The rows that are in one of two sets and, themselves or by a header, in the other.
fn both(rows: &[Row], first: &[bool], second: &[bool]) -> Vec<bool> {
    let is_under = |set: &[bool], row: usize| {
        std::iter::successors(Some(row), |&row| rows[row].header).any(|row| set[row])
    };
    (0..rows.len())
        .map(|row| (first[row] && is_under(second, row)) || (second[row] && is_under(first, row)))
        .collect()
}

/// The `count` open rows with the greatest or least values, and up to `ties` that equal the last.
fn best(
    sheet: &Sheet<'_>,
    by: &Subject<'_>,
    open: &[bool],
    is_greatest: bool,
    count: usize,
    ties: usize,
) -> Vec<usize> {
    let cells = by.field.cells.iter().filter(|(row, _)| open[*row]);
    let mut ranked: Vec<(f64, usize)> = cells.map(|(row, amount)| (amount.order(), *row)).collect();
    drop_totals(sheet, &mut ranked, |(_, row)| *row);
    ranked.sort_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
    if is_greatest {
        ranked.reverse();
    }
    let mut seen = vec![false; open.len()];
    ranked.retain(|&(_, row)| !std::mem::replace(&mut seen[row], true));
    // A last row that is as great as all the others together is likely their sum, and is shown beside them.
    let rest: f64 = ranked.iter().skip(1).map(|(order, _)| order).sum();
    let is_sum = ties > 0
        && is_greatest
        && ranked.len() > 3
        && by.field.cells.last().map(|cell| cell.0) == Some(ranked[0].1)
        && ranked[0].0 >= rest / 4.0
        && ranked[0].0 >= ranked[1].0 + ranked[2].0;
    let count = (count + usize::from(is_sum)).min(ranked.len());
    let last = count.checked_sub(1).map(|at| ranked[at].0);
    let tied =
        ranked[count..].iter().take(ties).take_while(|(order, _)| Some(*order) == last).count();
    ranked[..count + tied].iter().map(|(_, row)| *row).collect()
}
