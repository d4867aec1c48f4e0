//! Fine-tuning an encoder's top layers, on the CPU. `docs/training.md` describes its use.
//!
//! One step learns from one question. The order of the questions and the rate of learning follow
//! from the step's number alone, and nothing else is random. So a checkpoint needs only that
//! number, the weights and Adam's averages, and a resumed run ends with the same bytes.

mod adam;
mod lesson;
mod recipe;
mod workshop;

use std::collections::{BTreeMap, HashMap};
use std::path::Path;

use anyhow::{Context, Result, ensure};
use candle_core::{DType, Var};
use squeeze_settings::EncoderName;

use crate::Encoder;
use crate::config::Purpose;
use adam::Adam;
pub use lesson::Lesson;
pub use recipe::Recipe;
use workshop::{Origin, Workshop};

/// How many steps lie between two checkpoints.
const SAVE_EVERY: usize = 16;

/// How far training has come, when its work is on disk.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Progress {
    /// The steps that are done.
    pub done: usize,
    /// The steps in all.
    pub steps: usize,
    /// The mean loss since the last report.
    pub loss: f32,
}

/// Trains the encoder `base` on `lessons`, into the folder `out`, or goes on from the checkpoint
/// there. `announce` is told of a download or of earlier work, and `saved` of each checkpoint. An
/// error from `saved` interrupts the run.
///
/// `out` must be absent, empty, or from a run with the same model, lessons and recipe.
pub fn fine_tune(
    base: &EncoderName,
    lessons: &[Lesson],
    recipe: Recipe,
    out: &Path,
    announce: impl Fn(&str),
    mut saved: impl FnMut(Progress) -> Result<()>,
) -> Result<()> {
    ensure!(!lessons.is_empty(), "there is no question to train on");
    let steps = lessons.len().checked_mul(recipe.epochs).context("there are too many epochs")?;
    let (_, base) = Encoder::find(base, &announce)?.context("name an encoder to start from")?;
    let workshop = Workshop::enter(out, &Origin::of(&base, lessons, recipe)?)?;
    if workshop.is_finished() {
        announce("this training is already finished");
        return workshop.tidy();
    }

    let (mut learning, mut all) = (BTreeMap::new(), HashMap::new());
    let encoder = Encoder::load_with(&base, |purpose, sizes, tensors| {
        let lowest = sizes.num_hidden_layers.saturating_sub(recipe.layers);
        for (name, tensor) in tensors.iter_mut().filter(|(name, _)| learns(name, purpose, lowest)) {
            // The variable shares its storage with the encoder, which so sees each step.
            let variable = Var::from_tensor(&tensor.to_dtype(DType::F32)?)?;
            *tensor = variable.as_tensor().clone();
            learning.insert(name.clone(), variable);
        }
        all.clone_from(tensors);
        Ok(())
    })?;
    let mut adam = Adam::new(learning)?;
    if workshop.resume(|state| adam.restore(state))? {
        announce(&format!("resuming after step {} of {steps}", adam.steps()));
    }

    let (mut losses, mut order) = (Vec::new(), Vec::new());
    for step in adam.steps()..steps {
        let (epoch, place) = (step / lessons.len(), step % lessons.len());
        if place == 0 || order.is_empty() {
            order = shuffled(lessons.len(), epoch);
        }
        let loss = lessons[order[place]].loss(&encoder)?;
        losses.push(loss.to_scalar::<f32>()?);
        adam.step(&loss.backward()?, recipe.rate_at(step, steps))?;
        let done = step + 1;
        if done == steps {
            workshop.finish(&base, &all)?;
        } else if done.is_multiple_of(SAVE_EVERY) {
            workshop.save(&adam.state()?)?;
        } else {
            continue;
        }
        saved(Progress { done, steps, loss: losses.iter().sum::<f32>() / losses.len() as f32 })?;
        losses.clear();
    }
    Ok(())
}

/// Whether the tensor `name` is in the layer `lowest` or above it.
fn learns(name: &str, purpose: Purpose, lowest: usize) -> bool {
    match name.split_once("encoder.layer.") {
        Some((_, rest)) => {
            rest.split('.').next().and_then(|layer| layer.parse().ok()) >= Some(lowest)
        }
        None if purpose == Purpose::Embeddings => false,
        None => name.starts_with("bert.pooler.") || name.starts_with("classifier."),
    }
}

fn shuffled(count: usize, epoch: usize) -> Vec<usize> {
    let mut order = Vec::from_iter(0..count);
    order.sort_by_cached_key(|at| *blake3::hash(format!("{epoch} {at}").as_bytes()).as_bytes());
    order
}
