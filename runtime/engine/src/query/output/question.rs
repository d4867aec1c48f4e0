//! What a query asks for: the clues to look for, and what each counts.

use rustc_hash::FxHashMap;
use squeeze_ruleset::{QuestionRole, RuleSet};

use super::absence::literals;
use super::values::{Conditions, ValueWords};
use super::vocabulary::Vocabulary;
use crate::query::{Query, Term, Terms, Words, identifiers};
use crate::rerank::Reading;

/// How many different words of a query are looked for, from its start.
const MAX_CLUES: usize = 512;
/// What the commonest word counts, where the rarest counts 1.
const COMMON_WORD: f32 = 0.35;
/// What a hint counts beside a subject.
const HINT: f32 = 0.3;
/// What two words count as one phrase, beside what each counts.
const PHRASE: f32 = 2.0;
/// What the words of a compound name count together, beside the whole.
const PARTS: f32 = 0.7;
/// What two words count for standing side by side, as they do in the query.
const PAIR: f32 = 0.3;
/// What it counts that a unit is a failure, if one is asked for.
const FAILURE: f32 = 0.6;
/// A run of this many hexadecimal digits is an id, which has no words.
const MIN_ID: usize = 7;
/// So is a run of this length that jumps this often to a capital, a digit or from a digit. Base64
/// does so four times in ten, and a name seldom twice.
const MIN_ENCODED: usize = 16;
const JUMPS_IN_TEN: usize = 3;

/// An index into [`Question::clues`].
pub(super) type ClueId = usize;

/// Something that an answer may have: a word, two words in a row, or the look of a failure.
#[derive(Default)]
pub(super) struct Clue<'r> {
    /// The word in lower case; empty for the other sorts.
    pub word: String,
    /// The label of its synonyms.
    pub label: Option<&'r str>,
    pub weight: f32,
    /// Whether an answer has to have such clues.
    pub is_subject: bool,
    /// Whether "not" stands before it.
    pub is_negated: bool,
    /// Whether it is part of a condition on values, or a negation that may be one.
    pub is_operand: bool,
}

/// A query, as it bears on output that is not source.
pub(crate) struct Question<'r> {
    pub(super) rules: &'r RuleSet,
    pub(super) vocabulary: Vocabulary<'r>,
    pub(super) clues: Vec<Clue<'r>>,
    pub(super) by_term: FxHashMap<Term, ClueId>,
    pub(super) pairs: FxHashMap<(ClueId, ClueId), ClueId>,
    /// The clue that failures have, if it asks for one.
    pub(super) failure: Option<ClueId>,
    /// The labels of its words that are not looked for.
    fillers: Vec<&'r str>,
    /// Whether it names nothing that would set one failure apart from the others.
    pub(super) asks_only_for_failure: bool,
    /// What it asks of values.
    pub(super) conditions: Conditions,
    /// The names and quoted texts that it asks about.
    pub(super) literals: Vec<String>,
    /// The query that it was made from, by which source is ranked.
    pub query: Query,
    /// Who reads its best candidates again.
    pub reading: Option<Reading<'r>>,
}

pub(super) fn is_number(word: &str) -> bool {
    !word.is_empty() && word.bytes().all(|byte| byte.is_ascii_digit())
}

/// Whether an identifier is one word in output, though in source it would have none or several: a
/// lone digit, a hash or a stretch of base64.
pub(super) fn is_one_word(identifier: &str) -> bool {
    let bytes = identifier.as_bytes();
    let is_jump = |pair: &&[u8]| match pair {
        [b'a'..=b'z', b'A'..=b'Z'] => true,
        [b'0'..=b'9', letter] | [letter, b'0'..=b'9'] => letter.is_ascii_alphabetic(),
        _ => false,
    };
    bytes.len() == 1
        || (bytes.len() >= MIN_ID && bytes.iter().all(u8::is_ascii_hexdigit))
        || (bytes.len() >= MIN_ENCODED
            && bytes.windows(2).filter(is_jump).count() * 10 >= bytes.len() * JUMPS_IN_TEN)
}

/// The identifiers of `text` with their offsets, and after each two that the rules list as one
/// word, that word, marked as a phrase. Any negation joins as "not", and past fillers.
fn with_phrases(vocabulary: Vocabulary<'_>, text: &str) -> Vec<(usize, String, bool)> {
    let (mut all, mut before) = (Vec::new(), String::new());
    for (offset, identifier) in identifiers(text) {
        // The stemmer leaves the plural of a word without a vowel, such as `pdfs`.
        let singular = identifier.strip_suffix('s').filter(|rest| {
            rest.len() > 2
                && rest.bytes().all(|byte| {
                    byte.is_ascii_alphabetic() && !b"aeiouy".contains(&byte.to_ascii_lowercase())
                })
        });
        let singular = singular.filter(|_| vocabulary.look_up(identifier).1.is_none());
        all.push((offset, singular.unwrap_or(identifier).to_owned(), false));
        let word = identifier.to_lowercase();
        let (role, label) = vocabulary.look_up(&word);
        let joined = format!("{before}{word}");
        if before.len() > 1 && word.len() > 1 && vocabulary.look_up(&joined).1.is_some() {
            all.push((offset, joined, true));
        }
        if label == Some("negation") {
            "not".clone_into(&mut before);
        } else if before != "not" || role != QuestionRole::Filler {
            before = word;
        }
    }
    all
}

impl<'r> Question<'r> {
    pub fn new(rules: &'r RuleSet, text: &str) -> Self {
        let (query, terms) = (Query::new(rules, text), Terms::default());
        let (clues, by_term, pairs, fillers) = Default::default();
        let vocabulary = Vocabulary::of(rules);
        let conditions = Conditions::of(ValueWords::of(rules), vocabulary, &query.text);
        let literals = literals(&query.text, |at| conditions.takes(at));
        let (failure, asks_only_for_failure) = (None, false);
        let mut question = Self {
            rules,
            vocabulary,
            clues,
            by_term,
            pairs,
            failure,
            fillers,
            asks_only_for_failure,
            conditions,
            literals,
            query: Query::default(),
            reading: None,
        };
        let (mut asks_for_failure, mut is_negated, mut last) = (false, false, None);
        let mut splitter = Words::default();
        let is_one_line = !query.text.trim_end().contains('\n');
        for (offset, identifier, is_phrase) in with_phrases(vocabulary, &query.text) {
            let words = splitter.split_unless(is_one_word(&identifier), &identifier);
            let parts = words.len().saturating_sub(1);
            let negates = std::mem::take(&mut is_negated);
            for (at, word) in words.map(str::to_owned).enumerate() {
                let (role, label) = vocabulary.look_up(&word);
                if role == QuestionRole::Filler {
                    is_negated = parts == 0 && (label == Some("negation") || negates);
                    let label = label.filter(|name| parts == 0 && !question.has(name));
                    question.fillers.extend(label);
                    continue;
                }
                asks_for_failure |=
                    role == QuestionRole::Failure && (parts == 0 || at + 1 == parts);
                if role == QuestionRole::Failure && label == Some("cause") && !question.has("cause")
                {
                    question.fillers.push("cause");
                }
                let term = terms.of_word(&word);
                let mut mention = query.terms.get(&term).copied().unwrap_or_default();
                let rarity = if mention.count == 0 { 1.0 } else { mention.rarity };
                (mention.rarity, mention.count) =
                    (COMMON_WORD + (1.0 - COMMON_WORD) * rarity, mention.count.max(1));
                mention.in_title |= is_one_line;
                let is_subject =
                    role == QuestionRole::Subject || (negates && role == QuestionRole::Hint);
                let weight = mention.weight() / 2.0
                    * if at < parts { PARTS / parts as f32 } else { 1.0 }
                    * if is_subject { 1.0 } else { HINT }
                    * if is_phrase { PHRASE } else { 1.0 };
                let label = label.filter(|_| role != QuestionRole::Failure && at == parts);
                let is_operand =
                    question.conditions.takes(offset) || (is_phrase && word.starts_with("not"));
                let clue =
                    Clue { word, label, weight, is_subject, is_negated: negates, is_operand };
                let Some(id) = question.add(term, clue) else { continue };
                if at == parts && parts > 0 {
                    continue;
                }
                if let Some(before) = last.replace(id) {
                    question.add_pair(before, id);
                }
            }
        }
        Self { query, ..question.finish(asks_for_failure) }
    }

    /// Whether it has a filler word of this label.
    pub(super) fn has(&self, label: &str) -> bool {
        self.fillers.contains(&label)
    }

    fn add(&mut self, term: Term, clue: Clue<'r>) -> Option<ClueId> {
        if let Some(&id) = self.by_term.get(&term) {
            self.clues[id].weight = self.clues[id].weight.max(clue.weight);
            return Some(id);
        }
        let id = (self.by_term.len() < MAX_CLUES).then_some(self.clues.len())?;
        self.by_term.insert(term, id);
        self.clues.push(clue);
        Some(id)
    }

    fn add_pair(&mut self, first: ClueId, second: ClueId) {
        if self.pairs.len() < MAX_CLUES && !self.pairs.contains_key(&(first, second)) {
            let (before, after) = (&self.clues[first], &self.clues[second]);
            // A number says little without the word before it.
            let weight = match is_number(&after.word) {
                true => after.weight,
                false => PAIR * before.weight.min(after.weight),
            };
            self.pairs.insert((first, second), self.clues.len());
            self.clues.push(Clue { weight, ..Clue::default() });
        }
    }

    fn finish(mut self, asks_for_failure: bool) -> Self {
        let has_subject = self.clues.iter().any(|clue| clue.is_subject);
        // "What happened in this job" asks what went wrong, without a word for it.
        let implies_failure = !has_subject && (self.has("cause") || self.clues.is_empty());
        if asks_for_failure || implies_failure {
            self.failure = Some(self.clues.len());
            self.clues.push(Clue { weight: FAILURE, is_subject: !has_subject, ..Clue::default() });
            let asks_for_totals = self.clues.iter().any(|clue| clue.label == Some("summary"));
            self.asks_only_for_failure = !has_subject && !asks_for_totals;
            if self.asks_only_for_failure {
                // Any word for a failure will do.
                let words = self.clues.iter_mut().filter(|clue| !clue.word.is_empty());
                words.for_each(|clue| clue.weight *= HINT);
            }
        } else if !has_subject {
            self.clues.iter_mut().for_each(|clue| clue.is_subject = !clue.word.is_empty());
        }
        self
    }
}
