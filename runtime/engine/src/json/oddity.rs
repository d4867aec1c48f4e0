//! Finding the few values that are unlike their many siblings.

use std::hash::{BuildHasher, Hash};

use rustc_hash::{FxBuildHasher, FxHashMap};
use squeeze_ruleset::{Class, RuleSet};

use super::document::{Document, NodeId, Type};

/// How many levels inside a value are compared.
const COMPARED_DEPTH: usize = 5;
/// How much of a string is compared.
const COMPARED_BYTES: usize = 256;
/// What fewer than one sibling in this many has is rare.
const RARE: u32 = 10;

/// Something that is true of the value at one path inside a sibling.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Trait {
    /// A string reads as an error.
    Severe,
    Type(Type),
    /// A hash of an object's keys, in any order.
    Keys(u64),
    /// A hash of a scalar. Digits inside a longer string do not count.
    Value(u64),
    /// The digits before a number's point.
    Magnitude(usize),
}

/// Why a sibling stands out.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Oddity {
    pub is_harmless: bool,
    /// How many times the siblings have the trait.
    count: u32,
    /// Equal for siblings that stand out in one way.
    reason: u64,
}

fn hash(value: impl Hash) -> u64 {
    FxBuildHasher.hash_one(value)
}

/// Per sibling, what is most unusual about it.
pub(super) fn oddities(
    rules: &RuleSet,
    document: &Document,
    siblings: &[NodeId],
) -> Vec<Option<Oddity>> {
    let is_severe = |class| matches!(class, Some(Class::Error | Class::Failure));
    let signals = rules.signals().iter().rev();
    let severe = signals.fold(0, |bits, it| bits << 1 | u64::from(is_severe(it.class)));
    let walker = Walker { rules, document, severe };
    let mut counts = FxHashMap::<(u64, Trait), u32>::default();
    // Per path and sort of trait: how often it has one, and how many different ones.
    let mut spread = FxHashMap::<_, (u32, u32)>::default();
    for &sibling in siblings {
        walker.walk(sibling, 0, 0, &mut |path, found| {
            let count = counts.entry((path, found)).and_modify(|it| *it += 1).or_insert(1);
            let spread = spread.entry((path, std::mem::discriminant(&found))).or_default();
            *spread = (spread.0 + 1, spread.1 + u32::from(*count == 1));
        });
    }
    let oddity = |path: u64, found: Trait| {
        let count = counts[&(path, found)];
        let (total, distinct) = spread[&(path, std::mem::discriminant(&found))];
        let is_rare =
            count <= (total / RARE).max(1) && distinct <= (total / RARE).max(2) && total > 3;
        let stands_out = match found {
            Trait::Severe => count as usize * 2 <= siblings.len(),
            // A counter passes through every magnitude; an outlier skips one.
            Trait::Magnitude(digits) => {
                let is_absent = |it| !counts.contains_key(&(path, Trait::Magnitude(it)));
                is_rare && [digits - 1, digits + 1].into_iter().all(is_absent)
            }
            _ => is_rare,
        };
        let is_harmless = found != Trait::Severe;
        stands_out.then(|| Oddity { is_harmless, count, reason: hash((path, found)) })
    };
    let most_unusual = |&sibling: &NodeId| {
        let mut best = None;
        walker.walk(sibling, 0, 0, &mut |path, found| {
            best = best.into_iter().chain(oddity(path, found)).min();
        });
        best
    };
    siblings.iter().map(most_unusual).collect()
}

struct Walker<'a> {
    rules: &'a RuleSet,
    document: &'a Document,
    /// The signals that mean an error.
    severe: u64,
}

impl Walker<'_> {
    /// Calls `found` with every trait inside `id`, and a hash of the keys that lead to it.
    fn walk(&self, id: NodeId, path: u64, depth: usize, found: &mut impl FnMut(u64, Trait)) {
        let (document, kind) = (self.document, self.document.type_of(id));
        let text = document.value(id).as_bytes();
        found(path, Trait::Type(kind));
        match kind {
            Type::String => {
                let text = &text[1..(text.len() - 1).min(COMPARED_BYTES)];
                let is_code = text.len() <= 8;
                let counted = text.iter().filter(|it| is_code || !it.is_ascii_digit());
                found(path, Trait::Value(counted.fold(0, |sum, it| hash((sum, it)))));
                if self.rules.signals_of(text) & self.severe != 0 {
                    found(path, Trait::Severe);
                }
            }
            Type::Number => {
                found(path, Trait::Value(hash(text)));
                let digits = text.iter().skip_while(|it| **it == b'-');
                found(path, Trait::Magnitude(digits.take_while(|it| it.is_ascii_digit()).count()));
            }
            Type::Word => found(path, Trait::Value(hash(text))),
            _ if depth == COMPARED_DEPTH => {}
            _ => {
                let mut keys = 0_u64;
                for child in document.children(id) {
                    keys = keys.wrapping_add(hash(document.key(child)));
                    self.walk(child, hash((path, document.key(child))), depth + 1, found);
                }
                if kind == Type::Object {
                    found(path, Trait::Keys(keys));
                }
            }
        }
    }
}
