//! How many different terms of a query stand in or about each line.
//!
//! A term counts once, by its nearest use, so that a place with several of them beats one that
//! repeats a single term. It counts less the more of the file it is near to.

use rustc_hash::FxHashMap;

use super::comments::Content;
use super::lines::Match;
use crate::linear::{Features, relative};
use crate::query::parsed::Mention;
use crate::query::terms::Term;

/// How much of a term reaches the next line: for a few lines around it, and for a few dozen.
const NEAR: f32 = 0.8;
const AROUND: f32 = 0.96;
/// From this many lines away, a term counts nothing.
const REACH: usize = 128;
/// How many terms count in one file. Each takes a pass over its lines.
const MAX_TERMS: usize = 64;

/// The name of a part of the query, and what a term counts in it, given whether the file's path
/// has that term. Such a term says which file is meant, but seldom where in it.
type Part = (&'static str, fn(&Mention, bool) -> f32);

const IN_ANY_LINE: [Part; 5] = [
    ("written", |mention, _| mention.weight_at(mention.said + mention.pasted)),
    ("pasted", |mention, _| mention.weight_at(mention.pasted)),
    ("ticked", |mention, _| mention.weight_at(mention.ticked)),
    ("said", |mention, in_path| mention.weight_at(mention.said * u32::from(!in_path))),
    ("headline", |mention, in_path| mention.weight_at(u32::from(mention.in_title && !in_path))),
];
const IN_CODE: [Part; 3] = [
    ("code", |mention, _| mention.weight()),
    ("title code", |mention, _| mention.weight_at(u32::from(mention.in_title))),
    ("prose code", |mention, _| mention.weight_at(u32::from(mention.in_prose))),
];

/// The ends of the features' names, in the order of [`Match::presence`].
const SCOPES: [&str; 4] = ["in line", "near", "around", "in definition"];

impl Match<'_> {
    pub(super) fn add_coverage(&self, features: &mut Features) {
        self.add_parts(features, &IN_ANY_LINE, |_| true);
        self.add_parts(features, &IN_CODE, |content| content == Content::Code);
    }

    fn add_parts(&self, features: &mut Features, parts: &[Part], counts: fn(Content) -> bool) {
        let len = self.lines.len();
        let fading = [NEAR, AROUND].map(|decay| {
            let steps = std::iter::successors(Some(1.0_f32), |share| Some(share * decay));
            Vec::from_iter(steps.take(REACH).chain([0.0]))
        });
        let mut sums = vec![SCOPES.map(|_| vec![0.0_f32; len]); parts.len()];
        for (term, uses) in self.telling_terms(counts) {
            let presence = self.presence(&uses, &fading);
            let rarities = presence.each_ref().map(|values| (len as f32 / total(values)).ln());
            for ((_, worth), sums) in parts.iter().zip(&mut sums) {
                let worth = worth(&self.query.terms[&term], self.path_terms.contains(&term));
                for scope in (0..SCOPES.len()).filter(|_| worth > 0.0) {
                    let factor = worth * rarities[scope].max(0.0);
                    let pairs = sums[scope].iter_mut().zip(&presence[scope]);
                    pairs.for_each(|(sum, value)| *sum += factor * value);
                }
            }
        }
        for ((part, _), sums) in parts.iter().zip(sums) {
            for (scope, values) in SCOPES.into_iter().zip(sums) {
                features.add(format!("{part} {scope}"), relative(values));
            }
        }
    }

    /// The terms that say most, each with the lines that have it, of those whose content `counts`.
    fn telling_terms(&self, counts: fn(Content) -> bool) -> Vec<(Term, Vec<usize>)> {
        let mut uses = FxHashMap::<Term, Vec<usize>>::default();
        for at in (0..self.lines.len()).filter(|&at| counts(self.source.contents[at])) {
            self.lines[at].terms.iter().for_each(|&term| uses.entry(term).or_default().push(at));
        }
        let mut uses = Vec::from_iter(uses);
        uses.sort_by_cached_key(|(term, lines)| {
            let rarity = (self.lines.len() as f32 / lines.len() as f32).ln_1p();
            (u32::MAX - (self.query.terms[term].weight() * rarity).to_bits(), *term)
        });
        uses.truncate(MAX_TERMS);
        uses
    }

    /// For each of [`SCOPES`], from 0 to 1 per line, how present a term is that has these `uses`.
    fn presence(&self, uses: &[usize], fading: &[Vec<f32>; 2]) -> [Vec<f32>; 4] {
        let (len, owners) = (self.lines.len(), &self.source.owners);
        let [mut own, mut near, mut around] = [(); 3].map(|()| vec![0.0; len]);
        let (mut holders, mut start) = (vec![0.0; self.source.definitions.len()], 0);
        for (index, &used) in uses.iter().enumerate() {
            (own[used], holders[owners[used]]) = (1.0, 1.0);
            let end = uses.get(index + 1).map_or(len, |&next| used.midpoint(next) + 1);
            for at in start.max(used.saturating_sub(REACH))..end.min(used + REACH) {
                [near[at], around[at]] = fading.each_ref().map(|shares| shares[at.abs_diff(used)]);
            }
            start = end;
        }
        [own, near, around, owners.iter().map(|&owner| holders[owner]).collect()]
    }
}

/// The sum, in lanes, which is several times as fast as in order.
fn total(values: &[f32]) -> f32 {
    let (chunks, rest) = values.as_chunks::<8>();
    let add = |sums: [f32; 8], chunk: &[f32; 8]| std::array::from_fn(|at| sums[at] + chunk[at]);
    chunks.iter().fold([0.0; 8], add).iter().chain(rest).sum()
}
