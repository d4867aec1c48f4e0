//! What a question or a pasted issue mentions, and how much each mention says.

use rustc_hash::{FxHashMap, FxHashSet};
use squeeze_ruleset::RuleSet;

use super::location::Location;
use super::locations::locations;
use super::terms::{Term, Terms, identifiers, phrase, words};
use super::voices::{Markdown, Voice};
use crate::tokens::rank;

/// How many bytes of a query are read.
pub const MAX_QUERY: usize = 256 << 10;

/// A word whose token has this rank or less says nothing, and one from the second on all it can.
const COMMON: f32 = 250.0;
const RARE: f32 = 25_000.0;
const LEAST_RARITY: f32 = 0.03;
/// A file has an answer if it has this share of the weight of the words in a query's first line,
/// or in all of it.
const LEAST_COVERAGE: f32 = 0.3;

/// How a query mentions a term or a name.
#[derive(Clone, Copy, Debug, Default)]
pub struct Mention {
    /// From 0 to 1: how seldom the word is used in general.
    pub rarity: f32,
    /// How often the query has it.
    pub count: u32,
    /// Whether it is in the first line.
    pub in_title: bool,
    /// Whether it is in a sentence, and not only in pasted code or output.
    pub in_prose: bool,
    /// Whether it is written as code: compound, quoted, called or dotted.
    pub is_code: bool,
    /// How often its author wrote it, which leaves out pasted blocks, links and an issue's form.
    pub said: u32,
    /// How often it is in a fenced block.
    pub pasted: u32,
    /// How often it is between backticks in what its author wrote.
    pub ticked: u32,
}

impl Mention {
    /// What a match of it counts.
    pub fn weight(&self) -> f32 {
        self.rarity * (1.0 + (self.count as f32).ln()) * if self.in_title { 2.0 } else { 1.0 }
    }

    /// What a match of it counts, by one of its counts alone.
    pub fn weight_at(&self, count: u32) -> f32 {
        if count == 0 { 0.0 } else { self.rarity * (1.0 + (count as f32).ln()) }
    }

    /// From 0 to 1: how sure it is that a name means a definition, and is not just a word.
    pub fn certainty(&self) -> f32 {
        if self.is_code { 1.0 } else { 0.7 * self.rarity }
    }

    fn add(&mut self, other: Self) {
        self.rarity = if self.count == 0 { other.rarity } else { self.rarity.min(other.rarity) };
        self.count += 1;
        self.in_title |= other.in_title;
        self.in_prose |= other.in_prose;
        self.is_code |= other.is_code;
        self.said += other.said;
        self.pasted += other.pasted;
        self.ticked += other.ticked;
    }
}

/// A query, taken apart.
#[derive(Clone, Debug, Default)]
pub struct Query {
    /// Its text, up to [`MAX_QUERY`].
    pub text: String,
    /// The terms of its words.
    pub terms: FxHashMap<Term, Mention>,
    /// Its identifiers, as they are written.
    pub names: FxHashMap<String, Mention>,
    /// The places in source that it names.
    pub locations: Vec<Location>,
    /// Each two and three identifiers that it has in a row.
    pub(super) phrases: FxHashSet<u64>,
}

impl Query {
    /// Reads a short question or a whole issue.
    pub fn new(rules: &RuleSet, text: &str) -> Self {
        let text = text.trim_start_matches(['\u{feff}', '\n', '\r', ' ']).replace("\r\n", "\n");
        let text = &text[..text.floor_char_boundary(MAX_QUERY)];
        let mut query =
            Self { text: text.to_owned(), locations: locations(rules, text), ..Self::default() };
        let (terms, mut in_order) = (Terms::default(), Vec::new());
        let mut markdown = Markdown::default();
        for (number, line) in text.lines().enumerate() {
            let mut voices = markdown.voices(line, number == 0);
            let (in_title, in_prose) = (number == 0, number == 0 || is_sentence(line));
            for (at, name) in identifiers(line) {
                let words = words(name);
                let is_code = words.len() > 1 || is_marked_as_code(line, at, name);
                let voice = voices.at(at);
                let mention = |word: &str| Mention {
                    rarity: rarity(word),
                    count: 1,
                    in_title,
                    in_prose,
                    is_code,
                    said: u32::from(matches!(voice, Voice::Said | Voice::Ticked)),
                    pasted: u32::from(voice == Voice::Pasted),
                    ticked: u32::from(voice == Voice::Ticked),
                };
                query.names.entry(name.to_owned()).or_default().add(mention(&name.to_lowercase()));
                for word in &words {
                    query.terms.entry(terms.of_word(word)).or_default().add(mention(word));
                }
                in_order.push(name);
            }
        }
        query.phrases = in_order.windows(2).chain(in_order.windows(3)).map(phrase).collect();
        query
    }

    /// Whether it is a question of one line, and not a pasted issue or output.
    pub fn is_question(&self) -> bool {
        self.text.trim().lines().count() == 1
    }

    /// Whether a text that `has` some terms has enough of the query to hold an answer.
    pub fn is_covered_by(&self, has: impl Fn(Term) -> bool) -> bool {
        [true, false].into_iter().any(|only_title| {
            let terms = self.terms.iter().filter(|mentioned| mentioned.1.in_title || !only_title);
            let weight = |mentioned: (&Term, &Mention)| mentioned.1.weight() * mentioned.1.rarity;
            let present: f32 =
                terms.clone().filter(|mentioned| has(*mentioned.0)).map(weight).sum();
            present > LEAST_COVERAGE * terms.map(weight).sum::<f32>()
        })
    }
}

/// The tokenizer's vocabulary is in order of frequency, so it tells common words from rare ones.
fn rarity(word: &str) -> f32 {
    let rank = rank(format!(" {word}").as_bytes()).map_or(RARE, |place| place as f32);
    ((rank / COMMON).ln() / (RARE / COMMON).ln()).clamp(LEAST_RARITY, 1.0)
}

/// Whether a line is prose, and not code or output.
pub fn is_sentence(line: &str) -> bool {
    let plain =
        line.chars().filter(|character| character.is_alphabetic() || *character == ' ').count();
    !line.starts_with(char::is_whitespace)
        && identifiers(line).nth(3).is_some()
        && plain * 100 > line.chars().count() * 85
}

fn is_marked_as_code(line: &str, at: usize, name: &str) -> bool {
    let after = &line[at + name.len()..];
    name.contains('_')
        || line[..at].ends_with(['.', '`'])
        || after.starts_with(['(', '`', '='])
        || after.strip_prefix('.').is_some_and(|suffix| suffix.starts_with(char::is_alphabetic))
}
