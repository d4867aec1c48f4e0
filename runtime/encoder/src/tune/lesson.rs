//! One question to learn from, and how wrong an encoder is about it.

use anyhow::Result;
use candle_core::{Device, Tensor};
use candle_nn::ops::log_softmax;
use serde::Serialize;

use crate::Encoder;
use crate::words::all_as_words;

/// The most passages of a lesson that answer, and the most in all. One call reads that many.
const MAX_ANSWERS: usize = 4;
const MAX_PASSAGES: usize = 12;

/// A question, some passages that answer it and some that do not, as the model reads them.
#[derive(Clone, Debug, Serialize)]
pub struct Lesson {
    query: String,
    /// Those that answer come first.
    passages: Vec<String>,
    answers: usize,
}

impl Lesson {
    /// From what a reranker was offered, each passage with whether it answers. The first of each
    /// sort are taken, since the likeliest wrong ones teach most. `None` if there is no passage.
    pub fn new(query: &str, offered: &[(String, bool)]) -> Option<Self> {
        let sort = |answers| {
            offered.iter().filter(move |passage| passage.1 == answers).map(|passage| &passage.0)
        };
        let answers = sort(true).take(MAX_ANSWERS).count();
        let chosen = sort(true).take(answers).chain(sort(false)).take(MAX_PASSAGES);
        let (query, passages) = all_as_words(query, chosen);
        (!passages.is_empty()).then_some(Self { query, passages, answers })
    }

    /// The sum of two cross-entropies, since the engine uses scores in two ways. That of each
    /// passage alone keeps them log odds, and that of the softmax over all puts the answers first.
    pub(super) fn loss(&self, encoder: &Encoder) -> Result<Tensor> {
        let odds = Tensor::stack(&encoder.log_odds(&self.query, &self.passages)?, 0)?;
        let signs = (0..self.passages.len()).map(|at| if at < self.answers { -1_f32 } else { 1.0 });
        let against = (&odds * Tensor::from_iter(signs, &Device::Cpu)?)?;
        // This is ln(1 + e^x), in a form that cannot overflow.
        let alone = (against.relu()? + (against.abs()?.neg()?.exp()? + 1.0)?.log()?)?.mean_all()?;
        if self.answers == 0 {
            return Ok(alone);
        }
        Ok((alone - log_softmax(&odds, 0)?.narrow(0, 0, self.answers)?.mean_all()?)?)
    }
}
