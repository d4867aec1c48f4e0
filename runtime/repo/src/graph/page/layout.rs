//! Where the page draws subsystems and files.

use serde::Serialize;

use crate::graph::subsystems::Subsystem;

/// Points at multiples of this angle fill a disc evenly.
const GOLDEN_ANGLE: f64 = 2.399_963;
/// Files on a spiral of this spacing are at least 8 apart.
const SPACING: f64 = 5.6;
/// The radii of the least and the most central file.
const DOTS: (f64, f64) = (1.5, 4.6);
/// How many places are tried for a subsystem.
const TRIES: usize = 4000;

#[derive(Clone, Copy, Serialize)]
pub(super) struct Circle {
    x: f64,
    y: f64,
    radius: f64,
}

impl Circle {
    /// The circle at the `step`th point of a spiral around this one's centre.
    fn on_spiral(self, step: usize, spacing: f64, radius: f64) -> Self {
        let (distance, angle) = (spacing * (step as f64 + 0.5).sqrt(), step as f64 * GOLDEN_ANGLE);
        let round = |it: f64| (it * 10.0).round() / 10.0;
        let (x, y) = (self.x + distance * angle.cos(), self.y + distance * angle.sin());
        Self { x: round(x), y: round(y), radius: round(radius) }
    }

    /// The dot of a subsystem's `step`th file, whose `share` of the highest rank is from 0 to 1.
    pub fn dot(self, step: usize, share: f64) -> Self {
        self.on_spiral(step, SPACING, DOTS.0 + (DOTS.1 - DOTS.0) * share.sqrt())
    }

    fn distance(self, other: Self) -> f64 {
        (self.x - other.x).hypot(self.y - other.y)
    }
}

/// Puts each subsystem at the free place that is nearest to those that it is linked with.
pub(super) fn discs(subsystems: &[Subsystem]) -> Vec<Circle> {
    let radius = |it: &Subsystem| SPACING * (it.files.len() as f64).sqrt() + 2.0 * DOTS.0 + 3.0;
    let radii = Vec::from_iter(subsystems.iter().map(radius));
    // The gap leaves room for names.
    let gap = 1.1 * radii.iter().sum::<f64>() / radii.len().max(1) as f64;
    let area: f64 = radii.iter().map(|it| (it + gap).powi(2)).sum();
    let (centre, spacing) =
        (Circle { x: 0.0, y: 0.0, radius: 0.0 }, 3.0 * (area / TRIES as f64).sqrt());
    let mut placed: Vec<Circle> = Vec::new();
    for (at, &radius) in radii.iter().enumerate() {
        let links = |from: usize, to| {
            subsystems[from].uses.iter().find(|it| it.0 == to).map_or(0, |it| it.1)
        };
        let pulls =
            Vec::from_iter((0..at).map(|other| (links(at, other) + links(other, at)) as f64));
        let inwards = 1.0 + pulls.iter().sum::<f64>() / 2.0;
        let cost = |it: Circle| {
            let pulled = placed.iter().zip(&pulls).map(|(other, pull)| pull * it.distance(*other));
            pulled.sum::<f64>() + inwards * it.distance(centre)
        };
        let is_free = |it: &Circle| {
            placed.iter().all(|other| it.distance(*other) > radius + other.radius + gap)
        };
        let free = (0..TRIES).map(|step| centre.on_spiral(step, spacing, radius)).filter(is_free);
        let best = free.map(|it| (cost(it), it)).min_by(|a, b| a.0.total_cmp(&b.0));
        placed.push(best.map_or(Circle { radius, ..centre }, |it| it.1));
    }
    placed
}
