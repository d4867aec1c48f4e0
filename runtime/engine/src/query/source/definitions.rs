//! How well each definition of a file fits a query.

use rustc_hash::{FxHashMap, FxHashSet};

use super::comments::Content;
use super::lines::Match;
use crate::linear::{Features, place_scores, relative};
use crate::query::parsed::Mention;
use crate::query::terms::Term;

/// BM25's saturation, and how much it corrects for length.
const SATURATION: f32 = 1.2;
const LENGTH_CORRECTION: f32 = 0.6;
/// What a frame counts beside the next one further in, among a file's frames.
const OUTER_FRAME: f32 = 0.6;
/// A name of more definitions than this says nothing about which of them is called.
const MAX_NAMESAKES: usize = 16;

impl Match<'_> {
    /// The features of each definition, by its own lines.
    pub(super) fn of_definitions(&self) -> Features {
        let (definitions, parents) = (&self.source.definitions, &self.source.parents);
        let all = || 0..definitions.len();
        let mut namesakes = FxHashMap::<&str, Vec<usize>>::default();
        all().for_each(|at| namesakes.entry(&definitions[at].name).or_default().push(at));
        let alike = |at: usize| namesakes[&*definitions[at].name].len() as f32;

        let bodies = Bodies::of(self);
        let words = bodies.scores(self, Mention::weight);
        let prose = bodies.scores(self, |mention| mention.weight() * f32::from(mention.in_prose));
        let named = |worth: fn(&Mention) -> f32| -> Vec<f32> {
            let mention =
                |at: usize| self.query.names.get(&definitions[at].name).filter(|_| !self.muted[at]);
            all().map(|at| mention(at).map_or(0.0, worth) / alike(at).sqrt()).collect()
        };
        let mentioned = named(Mention::certainty);
        let in_title = named(|mention| mention.certainty() * f32::from(mention.in_title));
        let by_name = |worth: fn(&Mention) -> f32| -> Vec<f32> {
            let of_term =
                |term: &Term| self.query.terms.get(term).map_or(0.0, worth) * bodies.rarity(*term);
            self.names.iter().map(|terms| terms.iter().map(of_term).sum()).collect()
        };
        let covered = |worth| -> Vec<f32> {
            let whole = self.names.iter().map(|name| name.iter().map(|&term| bodies.rarity(term)));
            by_name(worth)
                .iter()
                .zip(whole)
                .map(|(part, rarities)| part / (1.0 + rarities.sum::<f32>()))
                .collect()
        };
        let names = [
            ("named", mentioned.clone()),
            ("named in title", in_title.clone()),
            ("name words", relative(by_name(Mention::weight))),
            ("name covered", covered(|_| 1.0)),
            ("name covered by title", covered(|mention| f32::from(mention.in_title))),
        ];

        let mut features = Features::default();
        let around =
            |values: &[f32], at: usize| values[parents[at]].max(values[parents[parents[at]]]);
        features.add(
            "named with parent",
            all().map(|at| around(&mentioned, at) * mentioned[at].ceil()),
        );
        features
            .add("named in prose", named(|mention| f32::from(mention.in_prose && mention.is_code)));
        for (name, values) in names {
            features.add(format!("parent {name}"), all().map(|at| around(&values, at)));
            features.add(name, values);
        }
        let frames = self.frames();
        let seed =
            |at: usize| (words[at].powi(2) + mentioned[at]) / 2.0 + in_title[at] + frames[at];
        let [callee, caller] = self.calls(&namesakes, seed);
        features.add("called through another", self.calls(&namesakes, |at| callee[at])[0].clone());
        features.add("called by a match", callee);
        features.add("calls a match", caller);
        features.add("frame", frames);
        features.add("place by words", place_scores(&words));
        features.add("words", words);
        features.add("prose words", prose);

        let holders: FxHashSet<usize> = parents.iter().copied().collect();
        features.add("size", bodies.code_lines.iter().map(|count| count.ln_1p()));
        features.add("holds definitions", all().map(|at| f32::from(holders.contains(&at))));
        features.add("top level", all().map(|at| f32::from(at == 0)));
        features.add(
            "private",
            definitions.iter().map(|definition| f32::from(definition.name.starts_with('_'))),
        );
        features.add("namesakes", all().map(|at| alike(at).ln()));
        features
    }

    /// Per definition, how far in it is among the frames of a trace that lie in this file.
    fn frames(&self) -> Vec<f32> {
        let frames = self.places.iter().filter(|place| place.depth.is_some());
        let mut values = vec![0.0_f32; self.source.definitions.len()];
        for (frame, place) in frames.zip(0..) {
            if let Some(at) = self.source.definition_at(frame) {
                values[at] = values[at].max(OUTER_FRAME.powi(place));
            }
        }
        values
    }

    /// Per definition, the best `seed` among those that use it, and among those that it uses.
    fn calls(
        &self,
        namesakes: &FxHashMap<&str, Vec<usize>>,
        seed: impl Fn(usize) -> f32,
    ) -> [Vec<f32>; 2] {
        let mut callee = vec![0.0_f32; self.source.definitions.len()];
        let mut caller = callee.clone();
        for (at, &user) in self.source.owners.iter().enumerate().filter(|owned| *owned.1 > 0) {
            let is_use = self.source.contents[at] == Content::Code
                && self.source.definitions[user].lines.start != at;
            let used = self.lines[at].identifiers.iter().filter_map(|name| namesakes.get(name));
            for targets in used.filter(|alike| is_use && alike.len() <= MAX_NAMESAKES) {
                for &target in targets.iter().filter(|&&other| other != user) {
                    callee[target] = callee[target].max(seed(user) / targets.len() as f32);
                    caller[user] = caller[user].max(seed(target) / targets.len() as f32);
                }
            }
        }
        [callee, caller]
    }
}

/// The definitions of a file as documents.
struct Bodies {
    /// Per definition, how often it has each term of the query.
    counts: Vec<FxHashMap<Term, f32>>,
    lengths: Vec<f32>,
    code_lines: Vec<f32>,
    /// Per term of the query, how many definitions have it.
    holders: FxHashMap<Term, f32>,
}

impl Bodies {
    fn of(found: &Match<'_>) -> Self {
        let len = found.source.definitions.len();
        let mut counts = vec![FxHashMap::<Term, f32>::default(); len];
        let (mut lengths, mut code_lines) = (vec![0.0; len], vec![0.0; len]);
        for (at, (line, &owner)) in found.lines.iter().zip(&found.source.owners).enumerate() {
            line.terms.iter().for_each(|&term| *counts[owner].entry(term).or_default() += 1.0);
            lengths[owner] += line.length as f32;
            code_lines[owner] += f32::from(found.source.contents[at] == Content::Code);
        }
        let mut holders = FxHashMap::<Term, f32>::default();
        counts.iter().flatten().for_each(|(&term, _)| *holders.entry(term).or_default() += 1.0);
        Self { counts, lengths, code_lines, holders }
    }

    /// The inverse document frequency of a term, or a usual one for a term that the query lacks.
    fn rarity(&self, term: Term) -> f32 {
        let of =
            |holders: &f32| ((self.counts.len() as f32 + 2.5 - holders) / (holders + 0.5)).ln_1p();
        self.holders.get(&term).map_or(2.0, of)
    }

    fn scores(&self, found: &Match<'_>, worth: fn(&Mention) -> f32) -> Vec<f32> {
        let mean = (self.lengths.iter().sum::<f32>() / self.lengths.len() as f32).max(1.0);
        let score = |(counts, length): (&FxHashMap<Term, f32>, &f32)| {
            let damping =
                SATURATION * (1.0 - LENGTH_CORRECTION + LENGTH_CORRECTION * length / mean);
            let of_term = |(term, count): (&Term, &f32)| {
                worth(&found.query.terms[term]) * self.rarity(*term) * count / (count + damping)
            };
            counts.iter().map(of_term).sum()
        };
        relative(self.counts.iter().zip(&self.lengths).map(score).collect())
    }
}
