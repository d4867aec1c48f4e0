//! Finding a question's clues in a line.

use bstr::ByteSlice;
use rustc_hash::FxHashMap;
use squeeze_ruleset::{Class, QuestionRole, Signals};

use super::question::{ClueId, Question, is_number, words_of};
use crate::query::{MAX_IDENTIFIER, Terms, identifiers};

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
/// How many identifiers are remembered, since output repeats them.
const REMEMBERED: usize = 1 << 16;

/// A clue, and from 0 to 1 how well it is met.
pub(crate) type Hit = (ClueId, f32);

/// What one identifier gives.
#[derive(Default)]
struct Reading {
    hits: Vec<Hit>,
    /// Per word that is no filler: the clue that it is, if any.
    sequence: Vec<Option<ClueId>>,
}

/// Reads lines for one question.
pub(crate) struct Finder<'a> {
    question: &'a Question<'a>,
    terms: Terms,
    known: FxHashMap<Box<str>, Reading>,
    /// The clues that have synonyms, each with the signal that its label names.
    labelled: Vec<(ClueId, Signals)>,
    by_word: FxHashMap<&'a str, ClueId>,
}

impl<'a> Finder<'a> {
    pub fn new(question: &'a Question<'a>) -> Self {
        let signal = |label| question.rules.signals().iter().position(|known| known.name == label);
        let clues = || question.clues.iter().enumerate();
        let labelled = clues()
            .filter_map(|(id, clue)| Some((id, signal(clue.label?).map_or(0, |bit| 1 << bit))));
        let by_word = clues().map(|(id, clue)| (&*clue.word, id)).collect();
        let (terms, known) = Default::default();
        Self { question, terms, known, labelled: labelled.collect(), by_word }
    }

    /// The clues that a line meets, in order and each once.
    pub fn hits(&mut self, text: &[u8], class: Option<Class>, signals: Signals) -> Vec<Hit> {
        let (question, mut hits, mut last) = (self.question, Vec::new(), None);
        let mut follow = |hits: &mut Vec<Hit>, next: Option<ClueId>| {
            let pair = std::mem::replace(&mut last, next).zip(next);
            hits.extend(pair.and_then(|key| question.pairs.get(&key)).map(|&id| (id, 1.0)));
        };
        let text = text.to_str_lossy();
        for (at, identifier) in identifiers(&text) {
            if is_number(identifier) {
                let id = self.by_word.get(identifier).copied();
                let is_part = is_in_quantity(&text, at, identifier.len());
                // Of numbers, only those of three digits may have synonyms: the statuses of HTTP.
                if is_part || identifier.len() != 3 {
                    hits.extend(id.map(|id| (id, if is_part { IN_QUANTITY } else { 1.0 })));
                    follow(&mut hits, id);
                    continue;
                }
            }
            if !self.known.contains_key(identifier) {
                if self.known.len() == REMEMBERED {
                    self.known.clear();
                }
                self.known.insert(identifier.into(), self.read(identifier));
            }
            let reading = &self.known[identifier];
            hits.extend(&reading.hits);
            reading.sequence.iter().for_each(|&next| follow(&mut hits, next));
        }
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

    fn read(&self, identifier: &str) -> Reading {
        let (question, words, mut reading) =
            (self.question, words_of(identifier), Reading::default());
        for (at, word) in words.iter().enumerate() {
            let is_whole = at + 1 == words.len();
            let (role, label) = question.vocabulary.look_up(word);
            if role == QuestionRole::Filler {
                continue;
            }
            let same = question.by_term.get(&self.terms.of_word(word)).copied();
            // `NotReady` is what "not ready" asks for, and so lacks the word.
            let is_denied =
                at > 0 && question.vocabulary.look_up(&words[at - 1]).1 == Some("negation");
            let same = same.filter(|&id| !(is_denied && question.clues[id].is_negated));
            let is_join = is_whole && at > 0;
            let strength = if is_whole { 1.0 } else { IN_COMPOUND };
            let ending =
                |id: ClueId| if question.clues[id].word == *word { 1.0 } else { OTHER_ENDING };
            reading.hits.extend(same.map(|id| (id, strength * ending(id))));
            reading.sequence.extend((!is_join).then_some(same));
            let failure = question
                .failure
                .filter(|_| role == QuestionRole::Failure || label == Some("trouble"));
            reading.hits.extend(failure.map(|id| (id, FAILING)));
            let synonyms =
                self.labelled.iter().filter(|labelled| question.clues[labelled.0].label == label);
            reading.hits.extend(synonyms.map(|labelled| (labelled.0, SYNONYM)));
            // "Auth" is short for "authentication", and a hash is mostly cut short.
            let starts =
                (MIN_PREFIX..word.len().min(MAX_IDENTIFIER + 1)).filter_map(|len| word.get(..len));
            let short = starts.filter(|start| !is_join && !is_number(start));
            let short = short.filter_map(|start| self.by_word.get(start).copied());
            reading
                .hits
                .extend(short.filter(|&id| question.clues[id].is_subject).map(|id| (id, PREFIX)));
        }
        reading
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
