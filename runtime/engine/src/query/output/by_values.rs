//! Choosing units by values, where the question has conditions that they can be read against.

use super::absence::{Absence, missing};
use super::choice::{Choice, Evidence};
use super::hits::{FAILING, keep_best};
use super::question::{ClueId, Question, is_number};
use super::values::{Row, Sheet, Sieve, ValueWords};

/// A row has a word if it has this much of it, or else the next: itself, and then a synonym.
const STRENGTHS: [f32; 2] = [0.62, 0.4];

impl<'r> Question<'r> {
    /// An empty sheet, if the question has a use for one.
    pub(crate) fn sheet(&self) -> Option<Sheet<'r>> {
        (self.has_conditions() || self.failure.is_some())
            .then(|| Sheet::new(ValueWords::of(self.rules)))
    }

    pub(crate) fn has_conditions(&self) -> bool {
        !self.conditions.is_empty()
    }

    /// The units that answer: by their values if the question asks so, and else by their words.
    /// `whole` is all of the output, and `text` gives a unit as a reranker reads it.
    pub(super) fn choose(
        &self,
        mut units: Vec<Evidence>,
        sheet: Option<&Sheet<'_>>,
        whole: &[u8],
        text: impl Fn(usize) -> String,
    ) -> Choice {
        sheet.into_iter().for_each(|sheet| self.mark_failed(sheet, &mut units));
        let lacks = || missing(&self.literals, whole);
        // The largest of all is no answer about the largest of something that is not there.
        let by_values =
            sheet.and_then(|sheet| self.by_values(sheet, &units)).filter(|_| lacks().is_none());
        let failing: Vec<f32> = self
            .failure
            .iter()
            .flat_map(|&id| units.iter().map(move |unit| strength(unit, id)))
            .collect();
        let mut choice = by_values.unwrap_or_else(|| self.by_words(units, text));
        if choice.chosen.is_empty() && choice.absence.is_none() {
            choice.absence = lacks();
        }
        // No line need say "request" for "which requests failed".
        if choice.chosen.is_empty() && choice.absence.is_none() && !self.has("cause") {
            let worst = failing.iter().copied().fold(FAILING, f32::max);
            choice.chosen = (0..failing.len()).filter(|&at| failing[at] >= worst).collect();
            choice.chosen.iter().for_each(|&at| choice.scores[at] = 1.0);
        }
        choice
    }

    /// Counts a response whose status says so as a failure.
    fn mark_failed(&self, sheet: &Sheet<'_>, units: &mut [Evidence]) {
        let Some(id) = self.failure else { return };
        // "The last error" is a line that says so, if there is one.
        let hit = (id, if self.has_conditions() { FAILING } else { 1.0 });
        for row in sheet.failed_rows().into_iter().flatten() {
            let lines = &mut units[row].lines;
            lines.resize_with(lines.len().max(1), Vec::new);
            lines[0].push(hit);
            keep_best(&mut lines[0]);
        }
    }

    fn by_values(&self, sheet: &Sheet<'_>, units: &[Evidence]) -> Option<Choice> {
        if !self.has_conditions() || self.is_phrase(units) {
            return None;
        }
        let mut rows: Vec<Row> = Vec::new();
        for unit in units {
            let above = unit.parent.and_then(|parent| {
                if units[parent].is_header { Some(parent) } else { rows[parent].header }
            });
            rows.push(Row { header: above, is_legend: unit.is_legend });
        }
        let selection =
            self.conditions.select(sheet, self.vocabulary, &rows, &self.sieves(units, &rows))?;
        let mut scores = vec![0.0; units.len()];
        for (rank, &row) in selection.rows.iter().enumerate() {
            // Under a budget, the first rows stay.
            scores[row] = 1.0 - 0.5 * rank as f32 / selection.rows.len() as f32;
        }
        Some(Choice {
            scores,
            absence: selection.rows.is_empty().then_some(Absence::Condition),
            chosen: selection.rows,
            weights: vec![0.0; self.clues.len()],
            header_lines: Some(selection.headers),
        })
    }

    /// Whether a word that could compare stands beside the question's next word in the output too,
    /// as in "max connections" or "Last State".
    fn is_phrase(&self, units: &[Evidence]) -> bool {
        let is_word = |id: ClueId| self.clues[id].word.chars().all(char::is_alphabetic);
        let mut pairs = self.pairs.iter().filter(|&(&(first, second), _)| {
            self.clues[first].is_operand && is_word(first) && !self.clues[second].is_operand
        });
        let holders = |pair: ClueId| {
            units.iter().filter(|unit| !unit.is_legend && strength(unit, pair) > 0.0).count()
        };
        pairs.any(|(_, &pair)| (1..=3).contains(&holders(pair)))
    }

    /// What the question's other words let through, the weightiest first.
    fn sieves(&self, units: &[Evidence], rows: &[Row]) -> Vec<Sieve<'_>> {
        let is_sought = |&id: &ClueId| {
            let clue = &self.clues[id];
            Some(id) == self.failure
                || (clue.is_subject && !clue.is_operand && !clue.word.is_empty())
        };
        let mut ids: Vec<ClueId> = (0..self.clues.len()).filter(is_sought).collect();
        ids.sort_by(|&a, &b| self.clues[b].weight.total_cmp(&self.clues[a].weight));
        // A number says little without the word before it, as in `node-2`.
        let is_numbered = |&(first, second): &(ClueId, ClueId)| {
            ids.contains(&first) && ids.contains(&second) && is_number(&self.clues[second].word)
        };
        let mut pairs: Vec<ClueId> =
            self.pairs.iter().filter(|(pair, _)| is_numbered(pair)).map(|(_, &id)| id).collect();
        pairs.sort_unstable();
        let sieve = |id: ClueId| {
            let mut strengths: Vec<f32> = units
                .iter()
                .map(|unit| if unit.is_legend { 0.0 } else { strength(unit, id) })
                .collect();
            for (at, row) in rows.iter().enumerate() {
                strengths[at] =
                    row.header.map_or(0.0, |header| strengths[header]).max(strengths[at]);
            }
            let least = STRENGTHS
                .into_iter()
                .find(|&least| strengths.iter().any(|&found| found >= least))?;
            let passes =
                strengths.iter().map(|&found| (found >= least) != self.clues[id].is_negated);
            Some(Sieve { word: &self.clues[id].word, passes: passes.collect() })
        };
        pairs.into_iter().chain(ids).filter_map(sieve).collect()
    }
}

fn strength(unit: &Evidence, id: ClueId) -> f32 {
    unit.lines.iter().flatten().filter(|hit| hit.0 == id).map(|hit| hit.1).fold(0.0, f32::max)
}
