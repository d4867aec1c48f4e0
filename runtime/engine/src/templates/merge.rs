//! Finding the values that only show by comparing shapes, such as names.
//!
//! Shapes merge only if all the rest of them is equal, and keep at least two constant words.
//!
//! - A place, which is a token or the inside of brackets or quotes, varies if another shape has
//!   `<*>` there, if four words occur there, or if two names such as `a.b` do.
//! - The words of such a crowded place count as names everywhere else.
//! - Several names may vary at once.
//! - A value may be long, as `Point(3,4)` is, or missing.

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};

use super::keys::Keys;
use super::places::{OpenPlace, keep_shared};
use super::token::{
    BASE, MIN_CONSTANTS, Role, Token, WILDCARD, constants, key_of, push_punctuation, push_wildcard,
};

/// This many different words in one place make it a wildcard.
const MIN_WORDS: usize = 4;
/// It takes more for the first word, which tends to say what happened.
const MIN_OPENING_WORDS: usize = 8;
/// The constant words that a shape must keep on weaker evidence: that two names or several phrases
/// differ, or that a value is missing.
const MIN_CONSTANTS_IF_WEAK: usize = 3;
/// The most tokens in a value such as `Point(3,4)`, or between brackets.
const MAX_VALUE_TOKENS: usize = 8;
/// In a round, each kind of evidence widens a shape at most once.
const MAX_ROUNDS: usize = 6;

/// Widens `shapes` until those of one template are equal.
pub(super) fn widen(shapes: &mut [&mut Vec<Token>]) {
    for _ in 0..MAX_ROUNDS {
        if !(widen_among_siblings(shapes) | widen_to_known(shapes) | widen_names(shapes)) {
            break;
        }
    }
}

/// What the shapes that differ in only one place have there.
#[derive(Default)]
struct Place {
    /// The words and names that stand there alone.
    words: u32,
    names: u32,
    /// The runs of several tokens.
    phrases: u32,
    has_wildcard: bool,
}

/// The open places of each shape in turn, other than those that it alone has, which cannot vary.
fn shared_places(shapes: &[&mut Vec<Token>]) -> Vec<OpenPlace> {
    let (mut places, mut keys) = (Vec::new(), Keys::default());
    for (shape, tokens) in shapes.iter().enumerate() {
        keys.prepare(tokens);
        let open = open_places(tokens);
        places.extend(open.map(|span| OpenPlace::new(keys.of_place(&span), shape, span)));
    }
    keep_shared(&mut places);
    places
}

fn by_shape(places: &[OpenPlace]) -> impl Iterator<Item = &[OpenPlace]> {
    places.chunk_by(|one, next| one.shape() == next.shape())
}

fn places_of(shapes: &[&mut Vec<Token>], shared: &[OpenPlace]) -> FxHashMap<u64, Place> {
    let (mut places, mut seen) = (FxHashMap::<u64, Place>::default(), FxHashSet::default());
    let is_first = Vec::from_iter(shapes.iter().map(|tokens| seen.insert(key_of(tokens.iter()))));
    for open in shared.iter().filter(|open| is_first[open.shape()]) {
        let place = places.entry(open.key).or_default();
        match shapes[open.shape()][open.span()] {
            [] => {}
            [Token { role, .. }] => {
                place.words += u32::from(matches!(role, Role::Word | Role::Name));
                place.names += u32::from(role == Role::Name);
                place.has_wildcard |= role == Role::Wildcard;
            }
            _ => place.phrases += 1,
        }
    }
    places
}

fn widen_among_siblings(shapes: &mut [&mut Vec<Token>]) -> bool {
    let shared = shared_places(shapes);
    let places = places_of(shapes, &shared);
    let (mut learnt_names, mut changed) = (FxHashSet::default(), false);
    for own in by_shape(&shared) {
        let tokens = &mut *shapes[own[0].shape()];
        let (all_constants, opening) =
            (constants(tokens), tokens.iter().position(Token::is_constant));
        let is_crowded = |span: &Range<usize>, place: &Place| {
            let needed = if Some(span.start) == opening { MIN_OPENING_WORDS } else { MIN_WORDS };
            (place.words + place.phrases) as usize >= needed
        };
        let found = own.iter().rev().find_map(|open| {
            let (span, place) = (open.span(), places.get(&open.key)?);
            let kept = all_constants - constants(&tokens[span.clone()]);
            let is_open = place.has_wildcard || is_crowded(&span, place);
            let varies = match tokens[span.clone()] {
                [Token { role: Role::Wildcard, .. }] => false,
                [Token { role: Role::Name, .. }] if place.names > 1 && !is_open => {
                    kept >= MIN_CONSTANTS_IF_WEAK
                }
                [] | [_] => is_open && kept >= MIN_CONSTANTS,
                _ => is_open && kept >= MIN_CONSTANTS_IF_WEAK,
            };
            varies.then_some((span, place))
        });
        if let Some((span, place)) = found {
            if span.len() == 1 && is_crowded(&span, place) {
                learnt_names.insert(tokens[span.start].hash);
            }
            replace_with_wildcard(tokens, span);
            changed = true;
        }
    }
    for token in shapes.iter_mut().flat_map(|tokens| tokens.iter_mut()) {
        if token.role == Role::Word && learnt_names.contains(&token.hash) {
            token.role = Role::Name;
        }
    }
    changed
}

/// Makes a wildcard of a long value, or adds one for a missing value, where another shape has one.
fn widen_to_known(shapes: &mut [&mut Vec<Token>]) -> bool {
    let known: FxHashSet<u64> = shapes.iter().map(|tokens| key_of(tokens.iter())).collect();
    let (mut keys, mut changed) = (Keys::default(), false);
    for tokens in shapes {
        let all_constants = constants(tokens);
        if all_constants < MIN_CONSTANTS {
            continue;
        }
        keys.prepare(tokens);
        let is_known = |span: &Range<usize>| known.contains(&keys.with_wildcard(span));
        let is_long_value = |span: &Range<usize>| {
            let value = &tokens[span.clone()];
            value.iter().any(Token::is_wildcard)
                && is_known(span)
                && all_constants - constants(value) >= MIN_CONSTANTS
        };
        let has_value = tokens.iter().any(Token::is_wildcard);
        let long = has_value.then(|| long_values(tokens).find(is_long_value)).flatten();
        let missing = || {
            let mut gaps = (0..=tokens.len()).map(|at| at..at);
            (all_constants >= MIN_CONSTANTS_IF_WEAK).then(|| gaps.find(is_known))?
        };
        let found = long.or_else(missing);
        if let Some(span) = found {
            replace_with_wildcard(tokens, span);
            changed = true;
        }
    }
    changed
}

/// The spans of unspaced tokens, and of a name beside a value.
fn long_values(tokens: &[Token]) -> impl Iterator<Item = Range<usize>> {
    let is_name_or_value = |token: &&Token| matches!(token.role, Role::Name | Role::Wildcard);
    (0..tokens.len()).flat_map(move |start| {
        let rest = tokens[start..].iter().take(MAX_VALUE_TOKENS).enumerate();
        let unspaced = rest.take_while(|(at, token)| {
            !matches!(token.role, Role::Outcome | Role::Header) && (*at == 0 || !token.is_spaced)
        });
        let beside = tokens[start..].iter().take(2).take_while(is_name_or_value);
        (start + 2..=start + unspaced.count().max(beside.count())).map(move |end| start..end)
    })
}

/// Among shapes that differ only in names, makes a wildcard of each name that they do not share.
fn widen_names(shapes: &mut [&mut Vec<Token>]) -> bool {
    let frame_of = |tokens: &[Token]| {
        let is_name = |at| {
            tokens.get(at).is_some_and(|token: &Token| token.role == Role::Name)
                && !is_key(tokens, at)
        };
        let (mut frame, mut kept) = (1_u64, 0);
        for (at, token) in tokens.iter().enumerate() {
            let hash = if is_name(at) { WILDCARD } else { token.hash };
            frame = frame.wrapping_mul(BASE).wrapping_add(hash);
            kept += usize::from(token.is_constant() && hash != WILDCARD);
        }
        (kept >= MIN_CONSTANTS_IF_WEAK).then_some((frame, tokens.len()))
    };
    let frames: Vec<_> = shapes.iter().map(|tokens| frame_of(tokens)).collect();
    let (mut firsts, mut differences) = (FxHashMap::default(), FxHashSet::default());
    for (tokens, frame) in shapes.iter().zip(&frames) {
        let Some(frame) = frame else { continue };
        let first = *firsts.entry(frame).or_insert(tokens);
        let differing = (0..tokens.len()).filter(|&at| tokens[at].hash != first[at].hash);
        differences.extend(differing.map(|at| (*frame, at)));
    }
    for (tokens, frame) in shapes.iter_mut().zip(frames) {
        let Some(frame) = frame.filter(|_| !differences.is_empty()) else { continue };
        for (at, token) in tokens.iter_mut().enumerate() {
            if token.role == Role::Name && differences.contains(&(frame, at)) {
                *token = token.widened();
            }
        }
        join_values(tokens);
    }
    !differences.is_empty()
}

fn replace_with_wildcard(tokens: &mut Vec<Token>, span: Range<usize>) {
    let wildcard = tokens.get(span.start).map_or(Token::ANY, |first| first.widened());
    tokens.splice(span, [wildcard]);
    join_values(tokens);
}

/// Joins new wildcards to the values beside them, as if they had been values from the start.
fn join_values(tokens: &mut Vec<Token>) {
    for token in std::mem::replace(tokens, Vec::with_capacity(tokens.len())) {
        match token.role {
            Role::Wildcard => push_wildcard(tokens, token),
            Role::Punctuation => push_punctuation(tokens, token),
            _ => tokens.push(token),
        }
    }
}

/// The places that may vary: not outcomes, punctuation or keys.
fn open_places(tokens: &[Token]) -> impl Iterator<Item = Range<usize>> {
    (0..tokens.len()).filter_map(|at| match tokens[at].role {
        Role::Outcome | Role::Header => None,
        Role::Punctuation => enclosed(tokens, at),
        _ => (!is_key(tokens, at)).then_some(at..at + 1),
    })
}

/// What the bracket or quote at `at` encloses, if that is nothing or a short phrase that could be
/// a value.
fn enclosed(tokens: &[Token], at: usize) -> Option<Range<usize>> {
    let inside = &tokens[at + 1..];
    let closer = match tokens[at].punctuation {
        b'(' => b')',
        b'[' => b']',
        b'{' => b'}',
        // Only an opening quote has a blank or a sign before it, and none after it.
        b'"' if (tokens[at].is_spaced
            || tokens[..at].last().is_some_and(|last| last.role == Role::Punctuation))
            && !inside.first()?.is_spaced =>
        {
            b'"'
        }
        _ => return None,
    };
    let is_in_phrase = |token: &&Token| {
        matches!(token.role, Role::Word | Role::Name | Role::Wildcard)
            || token.is(b',')
            || token.is(b':')
    };
    let len = inside.iter().take(MAX_VALUE_TOKENS).take_while(is_in_phrase).count();
    (len != 1 && inside.get(len)?.is(closer)).then_some(at + 1..at + 1 + len)
}

/// Whether the token at `at` is the key of `key=value` or of a JSON object.
fn is_key(tokens: &[Token], at: usize) -> bool {
    match (&tokens[..at], &tokens[at + 1..]) {
        (_, [sign, ..]) if sign.is(b'=') => true,
        ([.., before, _], [quote, colon, ..]) => {
            quote.is(b'"') && colon.is(b':') && (before.is(b'{') || before.is(b','))
        }
        _ => false,
    }
}
