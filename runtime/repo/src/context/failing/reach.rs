//! How likely a test is to run each definition.

use std::collections::BinaryHeap;
use std::collections::hash_map::Entry;

use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use squeeze_engine::query::Term;

use super::calls::{Calls, Weighted};
use super::code::{Code, Spot};
use super::conventions::CONVENTIONS;
use super::evidence::Frame;
use super::unit::{Part, holds_tests, module_name};
use crate::graph::closeness;
use crate::{Field, FileId, Role};

/// A way of less weight is not followed.
const LEAST: f32 = 0.02;
/// The most definitions that one test reaches.
const MAX_REACHED: usize = 600;
/// The most files that one file of tests is called after.
const MAX_SUBJECTS: usize = 3;
/// What a call leaves of the weight: in general, and from test code or a function of so few lines
/// that it only passes the call on.
const HOP: f32 = 0.8;
const SHORT_HOP: f32 = 0.95;
const THIN: usize = 4;
/// Beside 1 for the line that failed: the weight of the lines before it, to which it fades line by
/// line, of those after it, and of the fixtures around the test.
const BEFORE: f32 = 0.6;
const FADING: f32 = 0.8;
const AFTER: f32 = 0.4;
const AROUND: f32 = 0.6;
/// The starting weight of all in the file that the tests are called after, and what is added for a
/// name that the test's title has.
const SUBJECT: f32 = 0.15;
const NAMESAKE: f32 = 0.6;
/// What is added to a factor of 1 if the title has a definition's name, or its file's.
const NAME_IN_TITLE: f32 = 1.0;
const FILE_IN_TITLE: f32 = 2.0;
/// The factors for the file that the tests are called after, and for a member of a type that the
/// test does not reach.
const IN_SUBJECT: f32 = 1.5;
const UNMADE: f32 = 0.5;

/// Per definition, the weight of the likeliest way to it.
pub(super) type Reach = FxHashMap<Spot, f32>;

pub(super) struct Walker<'a, 'r> {
    pub code: Code<'a, 'r>,
    calls: Calls<'a>,
    subjects: FxHashMap<FileId, Vec<FileId>>,
    words: FxHashMap<Spot, Vec<Term>>,
}

impl<'a, 'r> Walker<'a, 'r> {
    pub fn new(code: Code<'a, 'r>) -> Self {
        let (calls, subjects, words) = Default::default();
        Self { code, calls, subjects, words }
    }

    /// What a test reaches that failed at `frames`, with the further starting points `starts`.
    pub fn of_test(&mut self, test: Spot, frames: &[Frame], mut starts: Weighted) -> Reach {
        let unit = self.code.unit(test.0);
        let body = unit.source.definitions[test.1].lines.clone();
        let failing: FxHashSet<usize> = frames.iter().map(|frame| frame.line).collect();
        let last = failing.iter().max().copied().unwrap_or(usize::MAX);
        let lines = (0..body.end)
            .rev()
            .take_while(|&line| line >= body.start || unit.source.owners[line] == test.1);
        for line in lines.filter(|&line| unit.source.is_code(line)) {
            let weight = match () {
                () if failing.is_empty() || failing.contains(&line) => 1.0,
                () if line > last => AFTER,
                () => BEFORE + (1.0 - BEFORE) * FADING.powi((last - line) as i32),
            };
            starts.extend(scaled(self.calls.on_line(&mut self.code, test.0, line), weight));
        }
        for outer in unit.around(test.1).skip(1) {
            for &line in &unit.parts[outer].lines {
                let named = self.calls.on_line(&mut self.code, test.0, line);
                starts.extend(scaled(named, AROUND));
            }
            let fixtures = unit.parts[outer]
                .children
                .iter()
                .filter(|&&child| CONVENTIONS.fixtures.has(unit.name(child)));
            starts.extend(fixtures.map(|&fixture| ((test.0, fixture), AROUND)));
        }
        let titles: Vec<&str> = unit.around(test.1).map(|outer| unit.name(outer)).collect();
        let title: FxHashSet<Term> = self.code.words(&titles.join(" ")).into_iter().collect();
        let subjects = self.subjects(test.0);
        for &file in &subjects {
            for part in 1..self.code.unit(file).parts.len() {
                if !self.code.unit(file).parts[part].is_testing {
                    let likeness = self.likeness((file, part), &title);
                    starts.push(((file, part), SUBJECT + NAMESAKE * likeness));
                }
            }
        }
        let first = self.from(&starts, &Reach::default());
        let made = self.types_of_members(&first);
        let mut reach = self.from(&starts, &made);
        for (&spot, weight) in &mut reach {
            if let Some(made) = made.get(&spot) {
                *weight *= UNMADE + (1.0 - UNMADE) * made.min(1.0).sqrt();
            }
            *weight *= 1.0 + FILE_IN_TITLE * self.likeness((spot.0, 0), &title);
            *weight *= 1.0 + NAME_IN_TITLE * self.likeness(spot, &title);
            *weight *= if subjects.contains(&spot.0) { IN_SUBJECT } else { 1.0 };
        }
        reach
    }

    /// What one line of a file names.
    pub fn on_line(&mut self, file: FileId, line: usize) -> Weighted {
        self.calls.on_line(&mut self.code, file, line)
    }

    /// Follows the names from `starts`, the likeliest first. `made` says how far the types of
    /// some members are reached: of the methods that a call may mean, theirs are the likely ones.
    pub fn from(&mut self, starts: &Weighted, made: &Reach) -> Reach {
        // The bits of positive numbers have their order.
        let mut queue: BinaryHeap<_> =
            starts.iter().map(|&(spot, weight)| (weight.to_bits(), spot)).collect();
        let mut reach = Reach::with_capacity_and_hasher(MAX_REACHED, FxBuildHasher);
        // By the numbers of definitions: the same as `made`, and the best weight in the queue.
        let mut types = vec![0.0_f32; self.code.definition_count()];
        made.iter().for_each(|(&spot, &weight)| types[self.code.number(spot)] = weight);
        let mut queued = vec![0.0_f32; types.len()];
        while let Some((bits, spot)) = queue.pop().filter(|_| reach.len() < MAX_REACHED) {
            let Entry::Vacant(reached) = reach.entry(spot) else { continue };
            let weight = *reached.insert(f32::from_bits(bits));
            let unit = self.code.unit(spot.0);
            let part = &unit.parts[spot.1];
            let (onward, is_function) = (weight * hop(part), part.is_function());
            let callees = self.calls.from(&mut self.code, spot);
            queued.resize(self.code.definition_count(), 0.0);
            queued[self.code.number(spot)] = f32::INFINITY;
            for callee in callees.iter() {
                let made = types.get(callee.number).filter(|_| is_function);
                let by_type = made.map_or(0.0, |made| made.min(onward) * callee.share_by_type);
                let weight = by_type.max(onward * callee.share);
                if weight >= LEAST && weight > queued[callee.number] {
                    queued[callee.number] = weight;
                    queue.push((weight.to_bits(), callee.spot));
                }
            }
        }
        reach
    }

    /// Per member that is reached, how far its type is. The methods of one that nothing makes
    /// seldom run.
    fn types_of_members(&self, reach: &Reach) -> Reach {
        let mut types = FxHashMap::<String, f32>::default();
        for (&(file, part), &weight) in reach {
            let unit = self.code.unit(file);
            if unit.parts[part].is_type()
                || unit.parts[part].owner.is_none()
                    && unit.name(part).starts_with(char::is_uppercase)
            {
                let known = types.entry(unit.name(part).to_owned()).or_default();
                *known = weight.max(*known);
            }
        }
        let of_member = |&(file, part): &Spot| {
            let owner = self.code.unit(file).parts[part].owner?;
            Some(((file, part), types.get(owner).copied().unwrap_or(0.0)))
        };
        reach.keys().filter_map(of_member).collect()
    }

    /// From 0 to 1: how much of a definition's name, or a file's, is in a test's `title`.
    fn likeness(&mut self, spot: Spot, title: &FxHashSet<Term>) -> f32 {
        let words = self.words.entry(spot).or_insert_with(|| {
            let unit = self.code.unit(spot.0);
            self.code.words(if spot.1 == 0 {
                module_name(unit.source.path)
            } else {
                unit.name(spot.1)
            })
        });
        let shared = words.iter().filter(|word| title.contains(word)).count();
        (shared as f32 / words.len().max(1) as f32).powi(2)
    }

    /// The files that the tests in `file` are called after, or the file itself if it is source.
    fn subjects(&mut self, file: FileId) -> Vec<FileId> {
        if let Some(known) = self.subjects.get(&file) {
            return known.clone();
        }
        let (repository, unit) = (self.code.repository, self.code.unit(file));
        let mut found = vec![file];
        if holds_tests(&repository.files()[file]) {
            let marks = self.code.words(&CONVENTIONS.test_words);
            let mut words = self.code.words(module_name(unit.source.path));
            words.retain(|word| !marks.contains(word));
            let named = words.first().map(|&word| repository.postings(Field::Path, word));
            found = named.into_iter().flatten().map(|(other, _)| other).collect();
            found.retain(|&other| {
                matches!(repository.files()[other].role, Role::Source | Role::Settings)
                    && other != file
                    && self.code.words(module_name(self.code.path(other))) == words
            });
            found.sort_by_key(|&other| {
                usize::MAX - closeness(unit.source.path, self.code.path(other))
            });
            found.truncate(MAX_SUBJECTS);
            found.retain(|&other| {
                self.code.read(other).is_some_and(|other| other.family == unit.family)
            });
        }
        self.subjects.insert(file, found.clone());
        found
    }
}

/// What is left of a way's weight after it has passed through a definition.
fn hop(part: &Part<'_>) -> f32 {
    let is_thin = part.is_function() && part.lines.len() <= THIN;
    if part.is_testing || is_thin { SHORT_HOP } else { HOP }
}

pub(super) fn scaled(spots: Weighted, factor: f32) -> impl Iterator<Item = (Spot, f32)> {
    spots.into_iter().map(move |(spot, weight)| (spot, weight * factor))
}
