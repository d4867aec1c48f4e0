//! Whether a match is settled, in a text that has not ended.

use regex_automata::{Anchored, Input};

use super::{Engine, INFALLIBLE, Matcher};
use crate::embedded::{DEAD, Table};

impl Matcher {
    /// Whether [`Matcher::first`] could match past the end of `text`, if more followed.
    pub fn is_undecided(&self, text: &[u8]) -> bool {
        match &self.engine {
            Engine::Embedded(table) => {
                let table = Table::new(table);
                let step = |state, byte| Some(table.next(state, byte)).filter(|&next| next != DEAD);
                goes_on(table.start, text, step)
            }
            Engine::Lazy(lazy) => {
                let mut cache = lazy.caches.get();
                let input = Input::new(text).anchored(Anchored::Yes);
                let start = lazy.dfa.start_state_forward(&mut cache, &input).expect(INFALLIBLE);
                // Clearing the cache voids the states in hand, so the question then stays open.
                let clearings = cache.clear_count();
                goes_on(start, text, |state, byte| {
                    if cache.clear_count() != clearings {
                        return Some(state);
                    }
                    let next = lazy.dfa.next_state(&mut cache, state, byte).expect(INFALLIBLE);
                    Some(next).filter(|next| !next.is_dead())
                })
            }
        }
    }
}

/// Whether a DFA can live two bytes past `text`. One is not enough, as it reports a match a byte late.
fn goes_on<State: Copy>(
    start: State,
    text: &[u8],
    mut step: impl FnMut(State, u8) -> Option<State>,
) -> bool {
    let Some(end) = text.iter().try_fold(start, |state, &byte| step(state, byte)) else {
        return false;
    };
    (0..=u8::MAX).any(|first| {
        step(end, first)
            .is_some_and(|next| (0..=u8::MAX).any(|second| step(next, second).is_some()))
    })
}
