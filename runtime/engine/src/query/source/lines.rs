//! How well each line of a file fits a query.

use std::hash::Hash;

use rustc_hash::{FxHashMap, FxHashSet};
use squeeze_ruleset::RuleSet;

use super::comments::Content;
use super::file::Source;
use super::outline::indentation;
use crate::linear::{Features, relative, spread};
use crate::query::location::Location;
use crate::query::parsed::{Mention, Query};
use crate::query::terms::{Term, Terms, identifiers, phrase, words};

/// How much of a match reaches the next line: for a few lines around it, and for a few dozen.
const NEAR: f32 = 0.7;
const AROUND: f32 = 0.93;
/// What a match counts in a documentation string, which repeats its subject many times.
const IN_TEXT: f32 = 0.4;
/// A cited line may be this far off, since the query may be of another version.
const DRIFT: f32 = 25.0;
/// The feature of the lines of a test that the query does not ask for, and what their odds are
/// multiplied by beside its weight. Too few labelled files hold tests for a fit to find that.
const UNASKED_TEST: &str = "unasked test";
const IN_TEST: f32 = 0.1;

/// What one line has of a query.
pub(super) struct LineMatch<'a> {
    pub identifiers: Vec<&'a str>,
    /// The query's terms, as often as it has them.
    pub terms: Vec<Term>,
    /// How many terms it has in all.
    pub length: usize,
}

/// A file beside a query.
pub(crate) struct Match<'a> {
    pub(super) source: &'a Source<'a>,
    pub(super) query: &'a Query,
    pub(super) lines: Vec<LineMatch<'a>>,
    /// Per definition, the terms of its name.
    pub(super) names: Vec<Vec<Term>>,
    /// Per definition, whether it is a test that the query does not ask for, and so matches nothing.
    pub(super) muted: Vec<bool>,
    /// The terms of the file's path.
    pub(super) path_terms: Vec<Term>,
    /// The query's places in the file.
    pub places: Vec<&'a Location>,
}

impl Source<'_> {
    /// The features of each line, whose weights are the rules' group `lines`.
    pub fn features(&self, query: &Query, terms: &mut Terms) -> Features {
        Match::new(self, query, terms).features()
    }

    /// Per definition, whether it is a test that `query` neither names nor asks for in general.
    fn unasked_tests(&self, query: &Query, known: &mut Terms) -> Vec<bool> {
        let in_title = |term| query.terms.get(term).is_some_and(|mention| mention.in_title);
        let wants_tests = query.is_question() && known.of("test").iter().any(in_title);
        let is_named = |name: &str| query.names.contains_key(name) && words(name).len() > 1;
        (self.definitions.iter().zip(&self.in_tests))
            .map(|(definition, &is_test)| is_test && !wants_tests && !is_named(&definition.name))
            .collect()
    }

    /// The odds that each line is what the query is about; 0 for a blank one.
    pub fn odds(&self, rules: &RuleSet, features: &Features) -> Vec<f32> {
        let odds = features.odds(rules, "lines").into_iter().zip(features.column(UNASKED_TEST));
        let scaled = odds.map(|(odds, &is_test)| if is_test > 0.0 { IN_TEST * odds } else { odds });
        scaled.enumerate().map(|(at, odds)| if self.is_blank(at) { 0.0 } else { odds }).collect()
    }
}

impl<'a> Match<'a> {
    pub fn new(source: &'a Source<'a>, query: &'a Query, known: &mut Terms) -> Self {
        let muted = source.unasked_tests(query, known);
        let names = (source.definitions.iter().zip(&muted))
            .map(|(definition, &muted)| known.in_text(if muted { "" } else { &definition.name }))
            .collect();
        let lines = source.lines.iter().zip(&source.owners).map(|(&line, &owner)| {
            let line = if muted[owner] { "" } else { line };
            let identifiers: Vec<&str> = identifiers(line).map(|identifier| identifier.1).collect();
            let (mut terms, mut length) = (Vec::new(), 0);
            for identifier in &identifiers {
                let all = known.of(identifier);
                terms.extend(all.iter().filter(|term| query.terms.contains_key(term)));
                length += all.len();
            }
            LineMatch { identifiers, terms, length }
        });
        let (lines, path_terms) = (lines.collect(), known.in_text(source.path));
        Self { source, query, lines, names, muted, path_terms, places: source.places(query) }
    }

    /// Whether the file has enough of the query for its best lines to be an answer.
    pub fn is_relevant(&self) -> bool {
        let present: FxHashSet<&Term> = self.lines.iter().flat_map(|line| &line.terms).collect();
        !self.places.is_empty() || self.query.is_covered_by(|term| present.contains(&term))
    }

    /// The features of each line: its definition's, and then its own.
    pub fn features(&self) -> Features {
        let mut features = Features::default();
        for (name, values) in self.of_definitions().columns {
            features.add(name, self.source.owners.iter().map(|&owner| values[owner]));
        }
        self.add_matches(&mut features);
        self.add_coverage(&mut features);
        self.add_shapes(&mut features);
        features
    }

    /// Per line, the worth of each distinct key that it has, given how many lines have that key.
    fn sums<K: Copy + Ord + Hash>(
        &self,
        keys: impl Fn(&LineMatch<'a>) -> Vec<(K, f32)>,
        by_holders: impl Fn(f32) -> f32,
    ) -> Vec<f32> {
        let mut keys: Vec<_> = self.lines.iter().map(keys).collect();
        let mut holders = FxHashMap::<K, f32>::default();
        for keys in &mut keys {
            keys.sort_unstable_by_key(|key| key.0);
            keys.dedup_by_key(|key| key.0);
            keys.iter().for_each(|key| *holders.entry(key.0).or_default() += 1.0);
        }
        let sum = |(keys, &content): (&Vec<(K, f32)>, &Content)| {
            let sum: f32 = keys.iter().map(|key| key.1 * by_holders(holders[&key.0])).sum();
            if content == Content::Text { IN_TEXT * sum } else { sum }
        };
        keys.iter().zip(&self.source.contents).map(sum).collect()
    }

    fn add_matches(&self, features: &mut Features) {
        let Query { terms, names, phrases, .. } = self.query;
        let by_terms = |worth: fn(&Mention) -> f32| {
            self.sums(
                |line| line.terms.iter().map(|term| (*term, worth(&terms[term]))).collect(),
                |holders| (self.lines.len() as f32 / (4.0 * holders)).ln_1p(),
            )
        };
        let as_code = |name: &&'a str| {
            names
                .get(*name)
                .filter(|mention| mention.is_code)
                .map(|mention| (*name, mention.rarity))
        };
        let by_names = self.sums(
            |line| line.identifiers.iter().filter_map(as_code).collect(),
            |holders| 1.0 / holders.sqrt(),
        );
        let by_phrases = |len: usize, worth: fn(&Mention) -> f32| {
            let quoted = |run: &[&str]| {
                let key = Some(phrase(run)).filter(|hash| phrases.contains(hash))?;
                Some((key, run.iter().map(|word| names.get(*word).map_or(0.5, worth)).product()))
            };
            let keys = |line: &LineMatch<'a>| match line.terms.is_empty() {
                true => Vec::new(),
                false => line.identifiers.windows(len).filter_map(quoted).collect(),
            };
            self.sums(keys, f32::recip)
        };
        for (name, values) in [
            ("terms", by_terms(Mention::weight)),
            ("title terms", by_terms(|mention| mention.rarity * f32::from(mention.in_title))),
            ("names", by_names),
            ("pairs", by_phrases(2, |mention| mention.rarity)),
        ] {
            let near = relative(spread(&values, NEAR));
            features.add(format!("{name} near"), near.into_iter().map(f32::sqrt));
            features.add(format!("{name} around"), relative(spread(&values, AROUND)));
            features.add(name, relative(values).into_iter().map(f32::sqrt));
        }
        let quotes: Vec<f32> =
            by_phrases(3, |_| 1.0).iter().map(|score| (score / 4.0).min(1.0)).collect();
        features.add("quoted near", spread(&quotes, NEAR).iter().map(|score| score.min(1.0)));
        features.add("quoted", quotes);

        let closeness = |number: usize| {
            let distance = self.places.iter().map(|place| place.line.abs_diff(number)).min();
            distance.map_or(0.0, |lines| (-(lines as f32 / DRIFT).min(20.0)).exp())
        };
        features.add("cited", (1..=self.lines.len()).map(closeness));
    }

    fn add_shapes(&self, features: &mut Features) {
        let Source { lines, contents, owners, definitions, .. } = self.source;
        let mut add = |name, value: &dyn Fn(usize) -> f32| {
            features.add(name, (0..lines.len()).map(value));
        };
        let first = |at: usize| definitions[owners[at]].lines.start;
        add(UNASKED_TEST, &|at| f32::from(self.muted[owners[at]]));
        add("comment", &|at| f32::from(contents[at] == Content::Comment));
        add("text", &|at| f32::from(contents[at] == Content::Text));
        add("signature", &|at| f32::from(owners[at] > 0 && at == first(at)));
        add("call", &|at| f32::from(contents[at] == Content::Code && lines[at].contains('(')));
        add("wordless", &|at| f32::from(self.lines[at].identifiers.is_empty()));
        let is_code = |at: usize| contents[at] == Content::Code;
        add("logic", &|at| {
            f32::from(is_code(at) && (lines[at].contains("&&") || lines[at].contains("||")))
        });
        let mut copies = FxHashMap::<&str, f32>::default();
        lines.iter().for_each(|line| *copies.entry(line.trim()).or_default() += 1.0);
        add("copies", &|at| if is_code(at) { copies[lines[at].trim()].ln() / 2.0 } else { 0.0 });
        add("length", &|at| (lines[at].trim().len().min(120) as f32 / 4.0).ln_1p());
        add("depth", &|at| {
            let depth = indentation(lines[at]).saturating_sub(indentation(lines[first(at)]));
            depth.min(16) as f32 / 16.0
        });
    }
}
