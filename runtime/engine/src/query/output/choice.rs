//! Scoring the units of an output against a question, and cutting the answer off.

use super::absence::Absence;
use super::hits::{Hit, keep_best};
use super::question::{Clue, Question};

/// An answer has the units whose score is at least this share of the best one's.
const CUT: f32 = 0.8;
/// What a clue counts elsewhere than in a unit's best line: in its other lines, in the headers
/// above it, and in the units under it.
const IN_UNIT: f32 = 0.8;
const ABOVE: f32 = 0.9;
const BELOW: f32 = 0.6;
/// A unit has the clues of those under it if they are no more than this many.
const MAX_BELOW: usize = 24;
/// What a header gains, since it names what stands under it.
const HEADER: f32 = 1.25;
/// A unit is relevant if it has this share of what the question's subjects count, or this much.
const RELEVANT_SHARE: f32 = 0.27;
const RELEVANT_WEIGHT: f32 = 1.5;
/// "Not" asks for the units without a word if this share of their siblings has it.
const USUAL: f32 = 0.35;

/// Something that is shown whole or not at all. A unit follows its parent, and those under one
/// unit stand together.
#[derive(Default)]
pub(crate) struct Evidence {
    pub parent: Option<usize>,
    /// Whether it names the units under it, as a heading or a key does.
    pub is_header: bool,
    /// Whether it only names the columns of those under it.
    pub is_legend: bool,
    /// The hits of those of its own lines that have any.
    pub lines: Vec<Vec<Hit>>,
}

/// How the units of an output answer a question.
pub(crate) struct Choice {
    /// Per unit, from 0 to 1.
    pub scores: Vec<f32>,
    /// The units that answer, the best first; none if nothing is relevant.
    pub chosen: Vec<usize>,
    /// Per clue, what it counts in this output.
    pub(super) weights: Vec<f32>,
    /// If values made the choice: the lines that name the columns that were read.
    pub(super) header_lines: Option<Vec<usize>>,
    /// Why none is chosen, if values make that certain.
    pub(super) absence: Option<Absence>,
}

impl Question<'_> {
    /// `text` gives a unit as a reranker reads it.
    pub(super) fn by_words(
        &self,
        mut units: Vec<Evidence>,
        text: impl Fn(usize) -> String,
    ) -> Choice {
        self.negate(&mut units);
        let tree = Tree::new(&units);
        let weights = self.weights(&tree.own);
        let (scores, mut chosen) = self.best(&tree, &weights);
        // "The port and the timeout" has two answers.
        if self.has("joint") && !chosen.is_empty() {
            let mut rest = weights.clone();
            let met = chosen.iter().flat_map(|&at| tree.met(at, &weights));
            met.for_each(|(id, _)| rest[id] = 0.0);
            let is_left = |(clue, left): (&Clue<'_>, &f32)| clue.is_subject && *left > 0.0;
            if self.clues.iter().zip(&rest).any(is_left) {
                let more = self.best(&tree, &rest).1;
                chosen.extend(more);
            }
        }
        let mut choice = Choice { scores, chosen, weights, header_lines: None, absence: None };
        // An encoder cannot tell what a unit lacks, and takes two questions for one.
        let is_plain = !self.has("joint") && !self.clues.iter().any(|clue| clue.is_negated);
        if let Some(reading) = self.reading.as_ref().filter(|_| is_plain) {
            choice.reread(reading, text);
        }
        choice
    }

    /// A clue counts less, the more units have it.
    fn weights(&self, own: &[Vec<Hit>]) -> Vec<f32> {
        let mut holders = vec![0.0_f32; self.clues.len()];
        own.iter().flatten().for_each(|&(id, strength)| holders[id] += strength.powi(4));
        let total = own.len().max(2) as f32;
        let rarity = |holders: f32| (total / holders.max(1.0)).ln_1p() / total.ln_1p();
        self.clues.iter().zip(holders).map(|(clue, count)| clue.weight * rarity(count)).collect()
    }

    fn best(&self, tree: &Tree<'_>, weights: &[f32]) -> (Vec<f32>, Vec<usize>) {
        let sought = |id: usize| match self.clues[id].is_subject && weights[id] > 0.0 {
            true => self.clues[id].weight,
            false => 0.0,
        };
        let needed = RELEVANT_SHARE * (0..weights.len()).map(sought).sum::<f32>();
        let (mut scores, mut relevant) = (Vec::new(), Vec::new());
        for (at, unit) in tree.units.iter().enumerate() {
            let met = tree.met(at, weights);
            let gain = if unit.is_header && !tree.own[at].is_empty() { HEADER } else { 1.0 };
            scores.push(gain * sum(&met, weights));
            let found: f32 = met.iter().map(|&(id, strength)| sought(id) * strength).sum();
            relevant.extend((found > 0.0 && found >= needed.min(RELEVANT_WEIGHT)).then_some(at));
        }
        let best = relevant.iter().map(|&at| scores[at]).fold(0.0, f32::max);
        relevant.retain(|&at| scores[at] >= CUT * best);
        // A unit gives way to one under it that has more of the question, and stands for the others.
        let plain = |at: usize| sum(&tree.met(at, weights), weights);
        let (mut is_in, mut gives_way) = (vec![false; scores.len()], vec![false; scores.len()]);
        relevant.iter().for_each(|&at| is_in[at] = true);
        for &at in &relevant {
            let own = plain(at);
            tree.above(at)
                .filter(|&outer| is_in[outer])
                .for_each(|outer| gives_way[outer] |= own > plain(outer) * 1.02);
        }
        relevant.retain(|&at| !gives_way[at]);
        relevant.sort_by(|&a, &b| scores[b].total_cmp(&scores[a]));
        let top = scores.iter().copied().fold(f32::MIN_POSITIVE, f32::max);
        (scores.into_iter().map(|score| score / top).collect(), relevant)
    }

    /// Gives a negated clue to the siblings that lack it, where most have it.
    fn negate(&self, units: &mut [Evidence]) {
        for (id, _) in self.clues.iter().enumerate().filter(|numbered| numbered.1.is_negated) {
            let has = |unit: &Evidence| unit.lines.iter().flatten().any(|hit| hit.0 == id);
            for siblings in units.chunk_by_mut(|a, b| a.parent == b.parent) {
                let holders = siblings.iter().filter(|sibling| has(sibling)).count();
                if holders > 2 && holders as f32 >= USUAL * siblings.len() as f32 {
                    for unit in siblings {
                        match has(unit) {
                            true => unit
                                .lines
                                .iter_mut()
                                .for_each(|hits| hits.retain(|hit| hit.0 != id)),
                            false => unit.lines.push(vec![(id, 1.0)]),
                        }
                    }
                }
            }
        }
    }
}

pub(super) fn sum(hits: &[Hit], weights: &[f32]) -> f32 {
    hits.iter().map(|&(id, strength)| weights[id] * strength).sum()
}

struct Tree<'a> {
    units: &'a [Evidence],
    /// Per unit, the hits of all its own lines.
    own: Vec<Vec<Hit>>,
    /// Per unit, how many stand under it.
    sizes: Vec<usize>,
}

impl<'a> Tree<'a> {
    fn new(units: &'a [Evidence]) -> Self {
        let mut own: Vec<Vec<Hit>> = units.iter().map(|unit| unit.lines.concat()).collect();
        own.iter_mut().for_each(keep_best);
        let mut sizes = vec![0; units.len()];
        for (at, unit) in units.iter().enumerate().rev() {
            unit.parent.into_iter().for_each(|parent| sizes[parent] += 1 + sizes[at]);
        }
        Self { units, own, sizes }
    }

    fn above(&self, at: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(self.units[at].parent, |&inner| self.units[inner].parent)
    }

    /// How well each clue is met in and around a unit; none if only those above it have any.
    fn met(&self, at: usize, weights: &[f32]) -> Vec<Hit> {
        let scaled = |at: usize, by: f32| self.own[at].iter().map(move |hit| (hit.0, hit.1 * by));
        let mut met: Vec<Hit> = scaled(at, IN_UNIT).collect();
        if self.sizes[at] <= MAX_BELOW {
            met.extend((at + 1..=at + self.sizes[at]).flat_map(|inner| scaled(inner, BELOW)));
        }
        if !met.is_empty() {
            let lines = self.units[at].lines.iter();
            let best = lines.max_by(|a, b| sum(a, weights).total_cmp(&sum(b, weights)));
            met.extend(best.into_iter().flatten());
            met.extend(self.above(at).flat_map(|outer| scaled(outer, ABOVE)));
            keep_best(&mut met);
        }
        met
    }
}
