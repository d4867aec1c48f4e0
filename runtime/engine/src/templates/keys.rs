//! Looking up the shapes that one is close to, without building them.

use std::ops::Range;

use super::token::{BASE, Token, WILDCARD, key_of};

/// The key that one shape would have with a wildcard in place of some of its tokens.
#[derive(Default)]
pub(super) struct Keys {
    /// Per length: the key of that many leading tokens, and `BASE` to that power.
    leading: Vec<(u64, u64)>,
}

impl Keys {
    pub fn prepare(&mut self, tokens: &[Token]) {
        let (mut key, mut power) = (key_of(&[]), 1_u64);
        self.leading.clear();
        self.leading.push((key, power));
        for token in tokens {
            (key, power) =
                (key.wrapping_mul(BASE).wrapping_add(token.hash), power.wrapping_mul(BASE));
            self.leading.push((key, power));
        }
    }

    pub fn with_wildcard(&self, &Range { start, end }: &Range<usize>) -> u64 {
        let len = self.leading.len() - 1;
        let head = self.leading[start].0.wrapping_mul(BASE).wrapping_add(WILDCARD);
        let change = head.wrapping_sub(self.leading[end].0).wrapping_mul(self.leading[len - end].1);
        self.leading[len].0.wrapping_add(change)
    }

    /// Equal for shapes that differ at most in the tokens of `span`.
    pub fn of_place(&self, span: &Range<usize>) -> u64 {
        self.with_wildcard(span).wrapping_add(span.start as u64)
    }
}
