//! How much each line is worth when not all of them fit.

use rustc_hash::FxHashMap;
use squeeze_ruleset::Class;

use crate::read::{Line, Page};

/// How much of a line's worth reaches the next line, and the one before.
const FORWARD: f32 = 0.85;
const BACKWARD: f32 = 0.6;

/// The worth of each line of `page`, from its class, its rarity, its neighbours and its place.
pub(crate) fn values(page: &Page<'_>) -> Vec<f32> {
    let mut seen = FxHashMap::<u64, f32>::default();
    let mut own = Vec::with_capacity(page.lines.len());
    for line in &page.lines {
        let count = seen.entry(line.template).and_modify(|count| *count += 1.0).or_insert(1.0);
        // The locations of different errors look alike, and each of them matters.
        let is_located = line.class == Some(Class::Error) && line.claim.is_some();
        own.push(weight(line) / if is_located { count.powf(0.25) / 4.0 } else { *count });
    }
    // Among few templates, a rare one stands out whatever its class.
    for (own, line) in own.iter_mut().zip(&page.lines) {
        *own += 1.0 / (seen.len() as f32 * seen[&line.template]);
    }
    let mut values = own.clone();
    let (mut forward, mut backward) = (0.0_f32, 0.0_f32);
    for at in 0..own.len() {
        let back = own.len() - 1 - at;
        values[at] += forward.min(1.0) * 0.3 + 0.02 / (1.0 + at as f32);
        values[back] += backward.min(1.0) * 0.3 + 0.5 / (1.0 + at as f32);
        forward = (forward * FORWARD).max(own[at]);
        backward = (backward * BACKWARD).max(own[back]);
    }
    let late = |at: usize| 0.2 + (at as f32 / own.len() as f32).powi(4);
    values.iter().enumerate().map(|(at, value)| value * late(at)).collect()
}

fn weight(line: &Line<'_>) -> f32 {
    let by_class = match line.class {
        Some(Class::Error | Class::Verdict) => 1.0,
        Some(Class::Summary) => 0.7,
        Some(Class::Failure) => 0.4,
        Some(Class::Frame) => 0.15,
        Some(Class::Warning | Class::Step) => 0.05,
        Some(Class::Source | Class::Progress) | None => 0.02,
        Some(Class::Info | Class::Noise) => 0.005,
    };
    let by_colour = if line.colours.red { 0.3 } else { 0.0 };
    by_class * if line.claim.is_some() { 1.0 } else { 0.7 } + by_colour
}
