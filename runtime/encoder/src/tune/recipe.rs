//! The settings of a run.

/// The share of the steps over which the rate of learning rises, before it falls to nothing.
const WARM_UP: f64 = 0.1;

/// How to train.
#[derive(Clone, Copy, Debug)]
pub struct Recipe {
    /// How often each lesson is seen.
    pub epochs: usize,
    /// How many of the top layers learn, at most. A cross-encoder's classifier always does.
    pub layers: usize,
    /// The highest rate of learning.
    pub rate: f64,
}

impl Recipe {
    /// The rate of learning in `step` of `steps`, counting from 0.
    pub(super) fn rate_at(self, step: usize, steps: usize) -> f64 {
        let (step, steps) = (step as f64, steps as f64);
        let rising = (step + 1.0) / (WARM_UP * steps);
        let falling = (steps - step) / ((1.0 - WARM_UP) * steps);
        self.rate * rising.min(falling).min(1.0)
    }
}
