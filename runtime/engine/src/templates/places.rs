//! The places that shapes may share with others.

use std::ops::Range;

use super::token::BASE;

/// How many bits of a key tell a place from most others.
const SIEVE_BITS: u32 = 21;

/// A place that may vary, in one shape.
#[derive(Clone, Copy)]
pub(super) struct OpenPlace {
    /// Equal for shapes that differ at most here.
    pub key: u64,
    shape: u32,
    start: u16,
    end: u16,
}

impl OpenPlace {
    pub fn new(key: u64, shape: usize, span: Range<usize>) -> Self {
        Self { key, shape: shape as u32, start: span.start as u16, end: span.end as u16 }
    }

    pub fn shape(self) -> usize {
        self.shape as usize
    }

    pub fn span(self) -> Range<usize> {
        self.start.into()..self.end.into()
    }
}

/// Removes most of the places whose key no other has. Outside logs those are nearly all, and a
/// table of them would not fit the processor's cache.
pub(super) fn keep_shared(places: &mut Vec<OpenPlace>) {
    let bits = SIEVE_BITS.min((places.len() + 4).ilog2() + 4);
    let slot = |place: &OpenPlace| {
        let at = (place.key.wrapping_mul(BASE) >> (u64::BITS - bits)) as usize;
        (at / 64, 1_u64 << (at % 64))
    };
    let mut sieve = vec![(0_u64, 0_u64); (1 << bits) / 64];
    for (word, bit) in places.iter().map(slot) {
        let (once, twice) = &mut sieve[word];
        *twice |= *once & bit;
        *once |= bit;
    }
    places.retain(|place| {
        let (word, bit) = slot(place);
        sieve[word].1 & bit != 0
    });
}
