//! How well a query is matched, and what is then not worth showing.
//!
//! The evidence owes nothing to the fitted weights. Each word of the query weighs by how rare it is,
//! in general and in the repository. A unit is a definition, or a stretch of a long one, with the
//! names around it and its path. Its cover is the share of that weight which it has.
//!
//! - No unit covers half of a question: the match is weak. That is said, and little is shown.
//! - A few units stand out, or the question names a definition: only those and the likeliest are
//!   shown.
//! - An issue is never covered by one unit, so it keeps all that was found for it, unless the
//!   repository lacks much of it and its title is weak too.

use std::ops::Range;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use squeeze_engine::query::{Query, Term, Terms, identifiers};
use squeeze_engine::{Marker, count_tokens};

use super::answer::Context;
use super::layout::{Layout, Ranked};
use super::vocabulary::Vocabulary;
use crate::{Field, Repository};

/// A query of more words, or of more lines, is an issue.
const QUESTION_WORDS: usize = 30;
const QUESTION_LINES: usize = 2;
/// A longer definition is cut into units, since it would have any words by chance.
const UNIT_LINES: usize = 40;
/// Below this cover, a match is weak.
const LEAST_COVER: f32 = 0.5;
/// An issue is about the repository if that has this much of it anywhere.
const LEAST_KNOWN: f32 = 0.7;
/// A unit with this share of the best one's cover is as good.
const NEAR_BEST: f32 = 0.85;
/// A question is precise if no more units than this are as good as the best, and that has this cover.
const FEW: usize = 6;
const PRECISE_COVER: f32 = 0.7;
/// So many of the units of most worth stay, whatever their cover.
const LIKELIEST: usize = 3;
/// The most tokens of the answer to a weak match.
const WEAK_BUDGET: usize = 300;
/// How many missing words the remark names, and the most bytes of one.
const MISSING_SHOWN: usize = 4;
const MAX_WORD: usize = 30;

struct Unit {
    file: usize,
    lines: Range<usize>,
    cover: f32,
    worth: f32,
    /// Whether the query has the name of its definition, written as code or with nothing else.
    is_named: bool,
}

/// What deserves showing of `files`, for a query that only its words lead anywhere.
pub(super) fn answer(
    repository: &Repository<'_>,
    query: &Query,
    mut files: Vec<Ranked<'_>>,
    budget: usize,
    vocabulary: &Vocabulary,
) -> Context {
    let is_question = query.text.trim().lines().count() <= QUESTION_LINES
        && identifiers(&query.text).count() <= QUESTION_WORDS;
    if files.is_empty() || !is_question && known_share(repository, query) >= LEAST_KNOWN {
        return Layout::new(files, budget).fit();
    }
    let weights = weights(repository, query, !is_question);
    let in_file = |(at, file)| vocabulary.with(|terms| units(at, file, query, &weights, terms));
    let units = files.par_iter().enumerate().map(in_file);
    let mut units: Vec<Unit> = units.flatten_iter().collect();
    units.sort_by(|a, b| b.worth.total_cmp(&a.worth));
    let best = units.iter().map(|unit| unit.cover).fold(0.0, f32::max);
    let is_named = units.iter().any(|unit| unit.is_named);
    let is_good = |unit: &Unit| unit.cover >= NEAR_BEST * best;
    let good = units.iter().filter(|unit| is_good(unit)).count();
    if best < LEAST_COVER && !is_named {
        let remark = remark(repository, query);
        let budget = budget.min(WEAK_BUDGET) - count_tokens(remark.as_bytes());
        let mut context = Layout::new(files, budget).fit();
        if !context.excerpts.is_empty() || !context.pointers.is_empty() {
            context.text.insert_str(context.text.find('\n').map_or(0, |end| end + 1), &remark);
            context.tokens = count_tokens(context.text.as_bytes());
        }
        return context;
    }
    if is_question && best >= PRECISE_COVER && (is_named || good <= FEW) {
        let mut room = if good <= FEW { FEW } else { LIKELIEST };
        for (place, unit) in units.iter().enumerate() {
            let fits = is_good(unit) && room > 0;
            room -= usize::from(fits);
            if !(fits || unit.is_named || place < LIKELIEST) {
                files[unit.file].values[unit.lines.clone()].fill(0.0);
            }
        }
    }
    Layout::new(files, budget).fit()
}

fn is_known(repository: &Repository<'_>, term: Term) -> bool {
    repository.has(Field::Body, term) || repository.has(Field::Path, term)
}

/// The share of the query's sentences that the repository has anywhere, by the rarity of words.
fn known_share(repository: &Repository<'_>, query: &Query) -> f32 {
    let (mut known, mut all) = (0.0, f32::MIN_POSITIVE);
    for (&term, mention) in query.terms.iter().filter(|(_, mention)| mention.in_prose) {
        all += mention.weight();
        known += if is_known(repository, term) { mention.weight() } else { 0.0 };
    }
    known / all
}

/// Each term's share of the query, or of its title.
fn weights(repository: &Repository<'_>, query: &Query, only_title: bool) -> FxHashMap<Term, f32> {
    let files = repository.files().len() as f32;
    let terms = query.terms.iter().filter(|(_, mention)| mention.in_title || !only_title);
    let weights = terms.map(|(&term, mention)| {
        let holders = repository.postings(Field::Body, term).len() as f32;
        (term, mention.rarity * (1.0 + ((files + 1.0) / (holders + 1.0)).ln()).sqrt())
    });
    let mut weights = FxHashMap::from_iter(weights);
    let total: f32 = weights.values().sum();
    weights.values_mut().for_each(|weight| *weight /= total);
    weights
}

fn units(
    file: usize,
    Ranked { source, values }: &Ranked<'_>,
    query: &Query,
    weights: &FxHashMap<Term, f32>,
    terms: &mut Terms,
) -> Vec<Unit> {
    let (mut units, mut end) = (Vec::new(), 0);
    for run in source.owners.chunk_by(usize::eq).flat_map(|run| run.chunks(UNIT_LINES)) {
        let (lines, name) = (end..end + run.len(), source.full_name(run[0]));
        end = lines.end;
        let texts = source.lines[lines.clone()].iter().copied().chain([source.path, &name]);
        let mut found = FxHashSet::default();
        for (_, identifier) in texts.flat_map(identifiers) {
            found.extend(terms.of(identifier).iter().filter(|term| weights.contains_key(term)));
        }
        let mention = query.names.get(&source.definitions[run[0]].name);
        units.push(Unit {
            file,
            cover: found.iter().map(|term: &Term| weights[term]).sum(),
            worth: values[lines.clone()].iter().map(|value| value * value).sum(),
            is_named: mention.is_some_and(|own| own.is_code || query.names.len() == 1),
            lines,
        });
    }
    units
}

fn remark(repository: &Repository<'_>, query: &Query) -> String {
    let (mut terms, mut missing) = (Terms::default(), Vec::new());
    for (_, word) in identifiers(&query.text).filter(|(_, word)| word.len() <= MAX_WORD) {
        let is_missing = terms.of(word).last().is_some_and(|&term| !is_known(repository, term));
        let is_rare = query.names.get(word).is_some_and(|mention| mention.rarity > 0.5);
        if is_missing && is_rare && missing.len() < MISSING_SHOWN && !missing.contains(&word) {
            missing.push(word);
        }
    }
    let cause = match missing.is_empty() {
        true => "no place has most of the query's words".to_owned(),
        false => format!("no file has the words {}", missing.join(", ")),
    };
    Marker::Context(&format!("weak matches only: {cause}. These are the nearest")).line()
}
