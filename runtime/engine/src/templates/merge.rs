//! Finding the values that only show by comparing shapes, such as names.
//!
//! Shapes merge on evidence about one place, with all the rest equal. So a long header that two
//! lines share does not make their messages alike.

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};

use super::shape::{BASE, Role, Token, WILDCARD, key_of};

/// This many different words in one place make it a wildcard.
const MIN_WORDS: usize = 4;
/// The constant words that a shape must keep.
const MIN_CONSTANTS: usize = 2;
/// Those that it must keep if the only evidence is that two names differ.
const MIN_CONSTANTS_FOR_NAMES: usize = 3;
/// The most tokens in a value such as `Point(3,4)`.
const MAX_VALUE_TOKENS: usize = 8;
/// Each round widens at most one place of a shape.
const MAX_ROUNDS: usize = 6;

/// Widens `shapes` until those of one template are equal.
pub(super) fn widen(shapes: &mut [&mut Vec<Token>]) {
    for _ in 0..MAX_ROUNDS {
        let (by_siblings, by_values) = (widen_among_siblings(shapes), widen_long_values(shapes));
        if !by_siblings && !by_values {
            break;
        }
    }
}

/// What the shapes that differ in only one place have there.
#[derive(Default)]
struct Place {
    words: usize,
    names: usize,
    has_wildcard: bool,
}

fn widen_among_siblings(shapes: &mut [&mut Vec<Token>]) -> bool {
    let (mut places, mut seen) = (FxHashMap::<u64, Place>::default(), FxHashSet::default());
    let mut keys = Keys::default();
    for tokens in shapes.iter().filter(|tokens| seen.insert(key_of(tokens))) {
        keys.prepare(tokens);
        for at in open_places(tokens) {
            let place = places.entry(keys.of_place(at)).or_default();
            place.words += usize::from(matches!(tokens[at].role, Role::Word | Role::Name));
            place.names += usize::from(tokens[at].role == Role::Name);
            place.has_wildcard |= tokens[at].role == Role::Wildcard;
        }
    }
    let mut changed = false;
    for tokens in shapes {
        keys.prepare(tokens);
        let (all_constants, opening) = (constants(tokens), tokens.iter().position(is_constant));
        if all_constants <= MIN_CONSTANTS {
            continue;
        }
        let varies = |&at: &usize| {
            let Some(place) = places.get(&keys.of_place(at)) else { return false };
            // The first word tends to say what happened.
            let is_crowded = place.words >= MIN_WORDS && Some(at) != opening;
            let is_one_of_names = tokens[at].role == Role::Name
                && place.names > 1
                && all_constants > MIN_CONSTANTS_FOR_NAMES;
            tokens[at].role != Role::Wildcard
                && (place.has_wildcard || is_crowded || is_one_of_names)
        };
        let found = open_places(tokens).rev().find(varies);
        if let Some(at) = found {
            replace_with_wildcard(tokens, at..at + 1);
            changed = true;
        }
    }
    changed
}

/// Makes a wildcard of a value and the unspaced tokens or the name beside it, where another shape
/// has one.
fn widen_long_values(shapes: &mut [&mut Vec<Token>]) -> bool {
    let known: FxHashSet<u64> = shapes.iter().map(|tokens| key_of(tokens)).collect();
    let (mut keys, mut changed) = (Keys::default(), false);
    for tokens in shapes {
        keys.prepare(tokens);
        let mut spans = (0..tokens.len()).flat_map(|start| {
            let rest = tokens[start..].iter().take(MAX_VALUE_TOKENS).enumerate();
            let len = rest
                .take_while(|(at, it)| it.role != Role::Outcome && (*at == 0 || !it.is_spaced))
                .count();
            let is_name_or_value = |it: &&Token| matches!(it.role, Role::Name | Role::Wildcard);
            let len = len.max(tokens[start..].iter().take(2).take_while(is_name_or_value).count());
            (start + 2..=start + len).map(move |end| start..end)
        });
        let found = spans.find(|span| {
            let value = &tokens[span.clone()];
            known.contains(&keys.with_wildcard(span.start, span.end))
                && value.iter().any(|it| it.role == Role::Wildcard)
                && constants(tokens) - constants(value) >= MIN_CONSTANTS
        });
        if let Some(span) = found {
            replace_with_wildcard(tokens, span);
            changed = true;
        }
    }
    changed
}

fn replace_with_wildcard(tokens: &mut Vec<Token>, span: Range<usize>) {
    let wildcard = tokens[span.start].widened();
    tokens.splice(span, [wildcard]);
    tokens.dedup_by(|a, b| a.role == Role::Wildcard && b.role == Role::Wildcard);
}

/// The places that may vary: not outcomes, punctuation, or the key of `key=value`.
fn open_places(tokens: &[Token]) -> impl DoubleEndedIterator<Item = usize> {
    (0..tokens.len()).filter(|&at| {
        !matches!(tokens[at].role, Role::Outcome | Role::Punctuation)
            && !tokens.get(at + 1).is_some_and(|next| next.is_equals_sign)
    })
}

fn is_constant(token: &Token) -> bool {
    !matches!(token.role, Role::Wildcard | Role::Punctuation)
}

fn constants(tokens: &[Token]) -> usize {
    tokens.iter().filter(|it| is_constant(it)).count()
}

/// The key that one shape would have with a wildcard in place of some of its tokens.
#[derive(Default)]
struct Keys {
    /// Per length: the key of that many leading tokens, and `BASE` to that power.
    leading: Vec<(u64, u64)>,
}

impl Keys {
    fn prepare(&mut self, tokens: &[Token]) {
        let (mut key, mut power) = (key_of(&[]), 1_u64);
        self.leading.clear();
        self.leading.push((key, power));
        for token in tokens {
            (key, power) =
                (key.wrapping_mul(BASE).wrapping_add(token.hash), power.wrapping_mul(BASE));
            self.leading.push((key, power));
        }
    }

    fn with_wildcard(&self, start: usize, end: usize) -> u64 {
        let len = self.leading.len() - 1;
        let head = self.leading[start].0.wrapping_mul(BASE).wrapping_add(WILDCARD);
        let change = head.wrapping_sub(self.leading[end].0).wrapping_mul(self.leading[len - end].1);
        self.leading[len].0.wrapping_add(change)
    }

    /// Equal for shapes that differ at most in the token at `at`.
    fn of_place(&self, at: usize) -> u64 {
        self.with_wildcard(at, at + 1).wrapping_add(at as u64)
    }
}
