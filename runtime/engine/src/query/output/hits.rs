//! Finding a question's clues in a line.

use std::borrow::Cow;
use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashMap};
use squeeze_ruleset::{Class, QuestionRole, Signals};

use super::question::{ClueId, Question, is_number, is_one_word};
use crate::query::{MAX_IDENTIFIER, Terms, Words, identifiers};

/// How well a clue is met by a word inside a compound name, where the word alone gives 1.
const IN_COMPOUND: f32 = 0.8;
/// The same for the word with another ending, and for a number inside a time or a version.
const OTHER_ENDING: f32 = 0.9;
const IN_QUANTITY: f32 = 0.6;
/// The same for a word that starts with the clue's.
const PREFIX: f32 = 0.65;
/// The same for a synonym, and for a line of the class or signal that the word names.
const SYNONYM: f32 = 0.6;
/// How much of a failure a line is for a word of failure, or for being in the body of one.
pub(super) const FAILING: f32 = 0.6;
/// A shorter word is the start of too many others.
const MIN_PREFIX: usize = 4;
/// How many identifiers are remembered, and how many lines, since output repeats them.
const REMEMBERED: usize = 56 << 10;

/// A clue, and from 0 to 1 how well it is met.
pub(crate) type Hit = (ClueId, f32);

/// What one identifier gives.
#[derive(Default)]
struct Reading {
    hits: Vec<Hit>,
    /// The clue that its first word is, if any, and the same for its last. Fillers do not count.
    ends: Option<(Option<ClueId>, Option<ClueId>)>,
}

/// Reads lines for one question.
pub(crate) struct Finder<'a> {
    pub(super) question: &'a Question<'a>,
    terms: Terms,
    words: Words,
    identifiers: FxHashMap<Box<str>, Reading>,
    /// By a text's hash, the clues that its words meet.
    lines: FxHashMap<u64, Box<[Hit]>>,
    /// The clues that have synonyms, each with the signal that its label names.
    labelled: Vec<(ClueId, Signals)>,
    by_word: FxHashMap<&'a str, ClueId>,
    /// By their first byte, what the words start with that may be a clue's. Stemming is slow.
    openings: Vec<Vec<Vec<u8>>>,
}

impl<'a> Finder<'a> {
    pub fn new(question: &'a Question<'a>) -> Self {
        let signal = |label| question.rules.signals().iter().position(|known| known.name == label);
        let clues = || question.clues.iter().enumerate();
        let labelled = clues()
            .filter_map(|(id, clue)| Some((id, signal(clue.label?).map_or(0, |bit| 1 << bit))));
        let by_word = clues().map(|(id, clue)| (&*clue.word, id)).collect();
        let (terms, mut openings) = (Terms::default(), vec![Vec::new(); 256]);
        for clue in question.clues.iter().filter(|clue| !clue.word.is_empty()) {
            let opening = terms.opening(&clue.word);
            openings[usize::from(opening[0])].push(opening);
        }
        let (words, identifiers, lines) = Default::default();
        let labelled = labelled.collect();
        Self { question, terms, words, identifiers, lines, labelled, by_word, openings }
    }

    /// The clues that a line meets, in order and each once.
    pub fn hits(&mut self, text: &[u8], class: Option<Class>, signals: Signals) -> Vec<Hit> {
        let (question, key) = (self.question, FxBuildHasher.hash_one(text));
        let mut hits = self.lines.get(&key).map(|hits| hits.to_vec()).unwrap_or_else(|| {
            let text =
                str::from_utf8(text).map_or_else(|_| String::from_utf8_lossy(text), Cow::from);
            let hits = self.hits_of_words(&text);
            if self.lines.len() == REMEMBERED {
                self.lines.clear();
            }
            self.lines.insert(key, hits.as_slice().into());
            hits
        });
        for &(id, signal) in &self.labelled {
            if signals & signal != 0 || class.map(Class::name) == question.clues[id].label {
                hits.push((id, SYNONYM));
            }
        }
        match (question.failure, class) {
            (Some(id), Some(Class::Error | Class::Verdict)) => hits.push((id, 1.0)),
            (Some(id), Some(Class::Failure)) => hits.push((id, FAILING)),
            _ => {}
        }
        keep_best(&mut hits);
        hits
    }

    /// What `hits` count together, whatever else the output has.
    pub fn weight(&self, hits: &[Hit]) -> f32 {
        hits.iter().map(|&(id, strength)| self.question.clues[id].weight * strength).sum()
    }

    fn hits_of_words(&mut self, text: &str) -> Vec<Hit> {
        let (question, mut hits, mut last) = (self.question, Vec::new(), None);
        let mut add = |reading: &Reading| {
            hits.extend(&reading.hits);
            if let Some((first, own_last)) = reading.ends {
                hits.extend(question.hit_of_pair(std::mem::replace(&mut last, own_last), first));
            }
        };
        for (at, identifier) in identifiers(text) {
            if is_number(identifier) {
                let id = self.by_word.get(identifier).copied();
                let is_part = is_in_quantity(text, at, identifier.len());
                // Of numbers, only those of three digits may have synonyms: the statuses of HTTP.
                if is_part || identifier.len() != 3 {
                    let hits =
                        Vec::from_iter(id.map(|id| (id, if is_part { IN_QUANTITY } else { 1.0 })));
                    add(&Reading { hits, ends: Some((id, id)) });
                    continue;
                }
            }
            if let Some(reading) = self.identifiers.get(identifier) {
                add(reading);
                continue;
            }
            let is_one = is_one_word(identifier);
            let reading = self.read(identifier, is_one);
            add(&reading);
            // Hashes and the like seldom recur.
            if !is_one || identifier.len() == 1 {
                if self.identifiers.len() == REMEMBERED {
                    self.identifiers.clear();
                }
                self.identifiers.insert(identifier.into(), reading);
            }
        }
        keep_best(&mut hits);
        hits
    }

    fn read(&mut self, identifier: &str, is_one_word: bool) -> Reading {
        let (question, mut reading, mut label_before) = (self.question, Reading::default(), None);
        let words = self.words.split_unless(is_one_word, identifier);
        let count = words.len();
        for (at, word) in words.enumerate() {
            let is_whole = at + 1 == count;
            let (role, label) = question.vocabulary.look_up(word);
            // `NotReady` is what "not ready" asks for, and so lacks the word.
            let is_denied = std::mem::replace(&mut label_before, label) == Some("negation");
            if role == QuestionRole::Filler {
                continue;
            }
            let mut openings = self.openings[usize::from(word.as_bytes()[0])].iter();
            let may_be_clue = openings.any(|opening| word.as_bytes().starts_with(opening));
            let term = may_be_clue.then(|| self.terms.of_word(word));
            let same = term.and_then(|term| question.by_term.get(&term).copied());
            let same = same.filter(|&id| !(is_denied && question.clues[id].is_negated));
            let is_join = is_whole && at > 0;
            let strength = if is_whole { 1.0 } else { IN_COMPOUND };
            let ending =
                |id: ClueId| if question.clues[id].word == *word { 1.0 } else { OTHER_ENDING };
            reading.hits.extend(same.map(|id| (id, strength * ending(id))));
            if !is_join {
                let (first, before) = reading.ends.unwrap_or((same, None));
                reading.hits.extend(question.hit_of_pair(before, same));
                reading.ends = Some((first, same));
            }
            let failure = question
                .failure
                .filter(|_| role == QuestionRole::Failure || label == Some("trouble"));
            reading.hits.extend(failure.map(|id| (id, FAILING)));
            let synonyms =
                self.labelled.iter().filter(|labelled| question.clues[labelled.0].label == label);
            reading.hits.extend(synonyms.map(|labelled| (labelled.0, SYNONYM)));
            // "Auth" is short for "authentication", and a hash is mostly cut short.
            let reach =
                if may_be_clue && !is_join { word.len().min(MAX_IDENTIFIER + 1) } else { 0 };
            let starts = (MIN_PREFIX..reach).filter_map(|len| word.get(..len));
            let short = starts.filter(|start| !is_number(start));
            let short = short.filter_map(|start| self.by_word.get(start).copied());
            reading
                .hits
                .extend(short.filter(|&id| question.clues[id].is_subject).map(|id| (id, PREFIX)));
        }
        reading
    }
}

impl Question<'_> {
    /// The clue that two words in a row are.
    fn hit_of_pair(&self, first: Option<ClueId>, second: Option<ClueId>) -> Option<Hit> {
        Some((*self.pairs.get(&(first?, second?))?, 1.0))
    }
}

/// Whether the digits at `at` go on a time, a version or a fraction, or are a percentage.
fn is_in_quantity(text: &str, at: usize, len: usize) -> bool {
    matches!(text.as_bytes()[..at], [.., b'0'..=b'9', b'.' | b',' | b':'])
        || text[at + len..].starts_with('%')
}

/// Puts `hits` in order of clue, and keeps the best of each.
pub(super) fn keep_best(hits: &mut Vec<Hit>) {
    hits.sort_unstable_by(|a, b| a.0.cmp(&b.0).then(b.1.total_cmp(&a.1)));
    hits.dedup_by_key(|hit| hit.0);
}
