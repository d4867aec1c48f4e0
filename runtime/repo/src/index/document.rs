//! What the index derives from one file. All of it comes from the masked text.

use std::ops::RangeInclusive;

use rustc_hash::FxHashMap;
use squeeze_engine::query::{Term, Terms, identifiers};
use squeeze_ruleset::RuleSet;

use super::segment::{Content, LISTS, RECORD_BITS};
use crate::hash::hash;
use crate::syntax::{self, Outcome};
use crate::tree::{Reason, Role, text};

/// The list of defined names, after those of the fields.
pub const DEFINED: usize = 3;
/// A field's key is a term above its count, which stops at the most that these bits hold.
const COUNT_BITS: u32 = u64::BITS - Term::BITS - RECORD_BITS;
/// A term's count in one file stops here.
pub const MAX_COUNT: u32 = (1 << COUNT_BITS) - 1;
/// After this many bytes of text the remembered terms are forgotten, which bounds their memory.
const REMEMBERED: usize = 8 << 20;

fn term_key(term: Term, count: u32) -> u64 {
    u64::from(term) << COUNT_BITS | u64::from(count.min(MAX_COUNT))
}

/// The keys of a term, whatever its count.
pub fn term_keys(term: Term) -> RangeInclusive<u64> {
    term_key(term, 0)..=term_key(term, MAX_COUNT)
}

pub fn name_key(name: &str) -> u64 {
    hash(name.as_bytes()) as u64 >> RECORD_BITS
}

pub struct Document {
    pub content: Content,
    pub syntax: Vec<u8>,
    pub keys: [Vec<u64>; LISTS],
}

/// Makes documents, on one thread.
#[derive(Default)]
pub struct Analyser {
    terms: Terms,
    seen: usize,
}

impl Analyser {
    pub fn analyse(&mut self, rules: &RuleSet, path: &str, bytes: &[u8]) -> Document {
        self.document(rules, path, bytes).unwrap_or_else(|reason| Document {
            content: Content::Skipped(reason),
            syntax: Vec::new(),
            keys: Default::default(),
        })
    }

    fn document(&mut self, rules: &RuleSet, path: &str, bytes: &[u8]) -> Result<Document, Reason> {
        let text = text::decoded(bytes)?;
        if text::is_minified(&text) {
            return Err(Reason::Minified);
        }
        if self.seen > REMEMBERED {
            *self = Self::default();
        }
        self.seen += text.len();
        let text = squeeze_engine::mask(rules, &text);
        let syntax = syntax::parse(path, &text);
        let names = || syntax.definitions.iter().map(|symbol| symbol.name.as_str());
        let fields = [self.count([text.as_str()]), self.count(names()), self.count([path])];
        let lengths = fields.each_ref().map(|counts| counts.values().sum());
        let [body, named, in_path] = fields
            .map(|counts| counts.into_iter().map(|(term, count)| term_key(term, count)).collect());
        let mut defined = Vec::from_iter(names().map(name_key));
        defined.sort_unstable();
        defined.dedup();
        Ok(Document {
            content: Content::Document {
                role: Role::of(path, &text),
                lengths,
                is_parsed: syntax.outcome != Outcome::GivenUp,
                syntax: 0..0,
            },
            syntax: postcard::to_stdvec(&(&syntax, &syntax.usage))
                .expect("syntax can be serialised"),
            keys: [body, named, in_path, defined],
        })
    }

    fn count<'t>(&mut self, texts: impl IntoIterator<Item = &'t str>) -> FxHashMap<Term, u32> {
        let mut counts = FxHashMap::default();
        for (_, identifier) in texts.into_iter().flat_map(identifiers) {
            for &term in self.terms.of(identifier) {
                *counts.entry(term).or_default() += 1;
            }
        }
        counts
    }
}
