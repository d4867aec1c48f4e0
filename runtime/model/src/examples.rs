//! Chats to fine-tune a model on, in the very words that it will be asked in.

use serde_json::{Value, json};
use squeeze_engine::Candidate;

use crate::{Windowing, api, prompt};

/// For each window of `lines`, an object whose `messages` are the question that a model would get,
/// and the reply that picks the lines whose numbers `answers` accepts.
pub fn chat_examples(
    windowing: Windowing,
    lines: &[Candidate],
    query: Option<&str>,
    answers: impl Fn(u64) -> bool,
) -> Vec<Value> {
    let example = |window: &[Candidate]| {
        let mut numbers: Vec<u64> =
            window.iter().map(|line| line.number).filter(|&number| answers(number)).collect();
        // The pieces of a long line share its number.
        numbers.dedup();
        let [system, user] = api::chat(&prompt::question(window, query));
        json!({ "messages": [system, user, api::message("assistant", &prompt::answer(&numbers))] })
    };
    windowing.split(lines).into_iter().map(example).collect()
}
