//! The optimiser. candle has one too, but hides the averages that a checkpoint must hold.

use std::collections::{BTreeMap, HashMap};

use anyhow::{Context, Result, ensure};
use candle_core::backprop::GradStore;
use candle_core::{Device, Tensor, Var};

/// How much of the mean gradient, and of its mean square, one step keeps.
const MEAN_DECAY: f64 = 0.9;
const SQUARE_DECAY: f64 = 0.999;
const EPSILON: f64 = 1e-8;
/// A longer gradient is scaled down to this, so that one odd question cannot undo the others.
const MAX_NORM: f64 = 1.0;

const STEPS: &str = "steps";
const PARTS: [&str; 3] = ["weight", "mean", "square"];

pub(super) struct Adam {
    /// By a tensor's name, its `PARTS`.
    variables: BTreeMap<String, [Var; 3]>,
    steps: usize,
}

impl Adam {
    pub fn new(weights: BTreeMap<String, Var>) -> Result<Self> {
        let with_averages = |(name, weight): (String, Var)| {
            let zeros = || Var::zeros(weight.shape(), weight.dtype(), &Device::Cpu);
            let (mean, square) = (zeros()?, zeros()?);
            Ok((name, [weight, mean, square]))
        };
        let variables = weights.into_iter().map(with_averages).collect::<Result<_>>()?;
        Ok(Self { variables, steps: 0 })
    }

    /// How many steps it has taken.
    pub fn steps(&self) -> usize {
        self.steps
    }

    pub fn step(&mut self, gradients: &GradStore, rate: f64) -> Result<()> {
        let (mut moving, mut squares) = (Vec::new(), 0.0);
        for (name, parts) in &self.variables {
            let gradient = gradients.get(&parts[0]);
            let gradient = gradient.with_context(|| format!("the model does not use {name}"))?;
            squares += f64::from(gradient.sqr()?.sum_all()?.to_scalar::<f32>()?);
            moving.push((parts, gradient));
        }
        ensure!(squares.is_finite(), "training has diverged; lower the learning rate");
        let scale = MAX_NORM / squares.sqrt().max(MAX_NORM);
        self.steps += 1;
        let filled = |decay: f64| 1.0 - decay.powf(self.steps as f64);
        for ([weight, mean, square], gradient) in moving {
            let gradient = (gradient * scale)?;
            let blend = |average: &Var, new: &Tensor, decay: f64| {
                average.set(&((average.as_tensor() * decay)? + (new * (1.0 - decay))?)?)
            };
            blend(mean, &gradient, MEAN_DECAY)?;
            blend(square, &gradient.sqr()?, SQUARE_DECAY)?;
            let spread = ((square.as_tensor() / filled(SQUARE_DECAY))?.sqrt()? + EPSILON)?;
            let change = ((mean.as_tensor() * (rate / filled(MEAN_DECAY)))? / spread)?;
            weight.set(&(weight.as_tensor() - change)?)?;
        }
        Ok(())
    }

    /// All that `restore` needs.
    pub fn state(&self) -> Result<HashMap<String, Tensor>> {
        let steps = (STEPS.to_owned(), Tensor::new(&[self.steps as i64], &Device::Cpu)?);
        let parts = self.parts().map(|(name, part)| (name, part.as_tensor().clone()));
        Ok(parts.chain([steps]).collect())
    }

    pub fn restore(&mut self, state: &HashMap<String, Tensor>) -> Result<()> {
        let get = |name: &str| state.get(name).with_context(|| format!("it lacks {name}"));
        for (name, part) in self.parts() {
            part.set(get(&name)?)?;
        }
        self.steps = get(STEPS)?.squeeze(0)?.to_scalar::<i64>()?.try_into()?;
        Ok(())
    }

    fn parts(&self) -> impl Iterator<Item = (String, &Var)> {
        self.variables.iter().flat_map(|(name, parts)| {
            PARTS.iter().zip(parts).map(move |(role, part)| (format!("{role}:{name}"), part))
        })
    }
}
