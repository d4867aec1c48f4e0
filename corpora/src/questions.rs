//! Questions about output, with the lines that answer them.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use serde::Deserialize;

use crate::captures::capture;

static BLIND_OUTPUTS: &[(&str, &[u8])] = include!(concat!(env!("OUT_DIR"), "/blind.rs"));

/// Per question: the first and last line of each part of its answer.
type Answers = BTreeMap<String, Vec<[usize; 2]>>;

/// A question about an output.
#[derive(Clone, Debug)]
pub struct Question {
    /// The output's name.
    pub about: &'static str,
    /// The output.
    pub output: &'static [u8],
    /// The command that printed it.
    pub command: String,
    /// What is asked.
    pub text: String,
    /// The lines that answer it, counting from 1, if any do. They are model-labelled.
    pub answer: Vec<RangeInclusive<usize>>,
}

/// Every question of `questions.toml`, in order of capture.
pub fn questions() -> Vec<Question> {
    let labels: BTreeMap<String, Answers> =
        toml::from_str(include_str!("../questions.toml")).expect("questions.toml is well formed");
    let per_capture = labels.into_iter().flat_map(|(name, answers)| {
        let capture = capture(&name).expect("questions.toml names only captures");
        asked(capture.name, capture.output, capture.command, answers)
    });
    per_capture.collect()
}

/// The questions in `blind/`, which are held out. Their outputs are not among the captures, so no
/// rule is tested on them.
pub fn blind_questions() -> Vec<Question> {
    #[derive(Deserialize)]
    #[serde(deny_unknown_fields)]
    struct Labels {
        command: String,
        questions: Answers,
    }
    let mut labels: BTreeMap<String, Labels> =
        toml::from_str(include_str!("../blind/questions.toml"))
            .expect("blind/questions.toml is well formed");
    let per_output = BLIND_OUTPUTS.iter().flat_map(|&(name, output)| {
        let labels = labels.remove(name).expect("every blind output has questions");
        asked(name, output, labels.command, labels.questions)
    });
    per_output.collect()
}

fn asked(
    about: &'static str,
    output: &'static [u8],
    command: String,
    answers: Answers,
) -> impl Iterator<Item = Question> {
    answers.into_iter().map(move |(text, ranges)| {
        let answer = ranges.into_iter().map(|[first, last]| first..=last).collect();
        Question { about, output, command: command.clone(), text, answer }
    })
}
