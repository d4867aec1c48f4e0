//! `squeeze train --encoder` and `squeeze train --chat`.

use std::path::Path;

use anyhow::{Result, ensure};
use clap::value_parser;
use squeeze_agents::terminal::say;
use squeeze_encoder::{Lesson, Progress, Recipe, fine_tune};
use squeeze_evals::train::{chat, passages};
use squeeze_model::Windowing;
use squeeze_settings::EncoderName;

use super::cases::CaseOptions;
use crate::load::RuleOptions;

#[derive(clap::Args)]
#[command(next_help_heading = "Models")]
pub struct ModelOptions {
    /// Fine-tune this encoder, a folder or OWNER/NAME on the Hugging Face hub, into `--out`
    #[arg(long, value_name = "BASE", value_parser = EncoderName::from_flag)]
    #[arg(requires = "out", conflicts_with_all = ["chat", "cross_validate"])]
    pub encoder: Option<EncoderName>,
    /// How often the encoder sees each case
    #[arg(long, value_name = "N", default_value_t = 2, value_parser = value_parser!(u16).range(1..))]
    #[arg(requires = "encoder", conflicts_with_all = ["chat", "cross_validate"])]
    epochs: u16,
    /// How many of the encoder's top layers learn
    #[arg(long, value_name = "N", default_value_t = 2, value_parser = value_parser!(u16).range(1..))]
    #[arg(requires = "encoder", conflicts_with_all = ["chat", "cross_validate"])]
    layers: u16,
    /// The encoder's highest rate of learning
    #[arg(long, value_name = "RATE", default_value_t = 1e-4, value_parser = rate)]
    #[arg(requires = "encoder", conflicts_with_all = ["chat", "cross_validate"])]
    learning_rate: f64,
    /// Write examples to fine-tune a chat model on, as JSON Lines, and no weights
    #[arg(long, conflicts_with = "cross_validate")]
    pub chat: bool,
}

fn rate(text: &str) -> Result<f64, &'static str> {
    let rate = text.parse().ok().filter(|&rate| 0.0 < rate && rate < 1.0);
    rate.ok_or("give a number between 0 and 1, such as 0.0001")
}

impl ModelOptions {
    pub fn fine_tune(
        &self,
        base: &EncoderName,
        cases: &CaseOptions,
        rules: &RuleOptions,
        out: &Path,
    ) -> Result<()> {
        let labelled = passages::labelled(&rules.load()?, &cases.for_model(passages::check)?)?;
        let lessons = labelled
            .into_iter()
            .map(|case| case.and_then(|case| Lesson::new(&case.query, &case.passages)));
        let lessons =
            usable(lessons, "an encoder would not be asked, or not be offered the answer")?;
        let Self { epochs, layers, learning_rate: rate, .. } = *self;
        let recipe = Recipe { epochs: epochs.into(), layers: layers.into(), rate };
        let announce = |news: &str| say(format_args!("squeeze: {news}"));
        fine_tune(base, &lessons, recipe, out, announce, |Progress { done, steps, loss }| {
            announce(&format!("step {done} of {steps} is saved, with a loss of {loss:.3}"));
            Ok(())
        })
    }
}

/// The examples as JSON Lines.
pub fn chat_examples(cases: &CaseOptions, rules: &RuleOptions) -> Result<String> {
    let config = rules.config()?;
    let (rules, windowing) = (config.stack()?.finish()?, Windowing::of(&config.settings));
    let examples = chat::examples(&rules, &cases.for_model(chat::check)?, windowing)?;
    let examples = usable(examples.into_iter(), "a model would not be asked")?;
    Ok(examples.iter().flatten().map(|example| format!("{example}\n")).collect())
}

/// What the cases gave. Says how many gave nothing, for the `reason`.
fn usable<T>(cases: impl ExactSizeIterator<Item = Option<T>>, reason: &str) -> Result<Vec<T>> {
    let (all, usable) = (cases.len(), Vec::from_iter(cases.flatten()));
    ensure!(!usable.is_empty(), "no case can be used: in each, {reason}");
    match usable.len() {
        used if used == all => say(format_args!("squeeze: using {all} of {all} cases")),
        used => say(format_args!("squeeze: using {used} of {all} cases; in the others, {reason}")),
    }
    Ok(usable)
}
