//! Choosing the lines of most value that fit, when every gap costs a marker.
//!
//! At a given price per token, the best choice is a shortest path, whose state is how many of a
//! line's headers are shown. A search finds the lowest price at which that choice fits, and what is
//! left of the budget is spent greedily.

use std::collections::BinaryHeap;

/// A line as the packer sees it.
#[derive(Clone, Copy, Debug)]
pub struct Item {
    /// What showing it gains. The values of all items should add up to about 1.
    pub value: f32,
    /// Its tokens; `None` if it cannot be shown.
    pub cost: Option<u32>,
    /// The tokens of the markers that a gap just before it needs.
    pub marker: u32,
    /// How many headers it has. It is shown only with the last item before it of one less.
    pub depth: u8,
}

/// Makes `values` add up to 1, and gives their sum before that.
pub fn normalise(values: &mut [f32]) -> f32 {
    let total = values.iter().sum::<f32>().max(f32::MIN_POSITIVE);
    values.iter_mut().for_each(|value| *value /= total);
    total
}

const SEARCH_STEPS: usize = 14;
const LOWEST_PRICE: f32 = 1e-10;
const HIGHEST_PRICE: f32 = 16.0;

/// Which items to show in about `budget` tokens. `last_marker` is the cost of a gap at the end.
pub(crate) fn pack(items: &[Item], last_marker: u32, budget: usize) -> Vec<bool> {
    let packer = Packer::new(items, last_marker);
    let (mut low, mut high) = (LOWEST_PRICE, HIGHEST_PRICE);
    let mut best = vec![false; items.len()];
    for _ in 0..SEARCH_STEPS {
        let price = (low * high).sqrt();
        let shown = packer.best_at(price);
        if packer.cost(&shown) <= budget as i64 {
            (best, high) = (shown, price);
        } else {
            low = price;
        }
    }
    packer.fill(&mut best, budget as i64);
    best
}

/// Which items are worth showing at `price` per token, with no budget.
pub(crate) fn pack_at_price(items: &[Item], last_marker: u32, price: f32) -> Vec<bool> {
    Packer::new(items, last_marker).best_at(price)
}

struct Packer<'a> {
    items: &'a [Item],
    last_marker: u32,
    /// Per item, the index of its header.
    headers: Vec<Option<usize>>,
}

impl<'a> Packer<'a> {
    fn new(items: &'a [Item], last_marker: u32) -> Self {
        let mut open = Vec::new();
        let header = |(at, item): (usize, &Item)| {
            open.truncate(item.depth.into());
            let header = open.last().copied();
            open.push(at);
            header
        };
        Self { items, last_marker, headers: items.iter().enumerate().map(header).collect() }
    }

    /// The cost of a gap that ends just before `at`.
    fn marker(&self, at: usize) -> u32 {
        self.items.get(at).map_or(self.last_marker, |item| item.marker)
    }

    fn best_at(&self, price: f32) -> Vec<bool> {
        let price = f64::from(price);
        // The best gain so far, by how many of the last line's headers and itself are shown. So in
        // the last state that line is shown, and in all others it is in a gap.
        let (mut gains, mut last) = ([f64::NEG_INFINITY; u8::MAX as usize + 2], 1);
        gains[last] = 0.0;
        // Per line: its depth, and the state before it if it is left out with all its headers
        // shown, and if it is shown.
        let mut steps = Vec::with_capacity(self.items.len());
        let best_from = |gains: &[f64], first: usize, marker: u32| {
            let (last, toll) = (gains.len() - 1, price * f64::from(marker));
            let better = |best: (f64, usize), (state, gain): (usize, &f64)| match gain - toll {
                gain if gain > best.0 => (gain, state),
                _ => best,
            };
            (first..).zip(&gains[first..last]).fold((gains[last], last), better)
        };
        for (at, item) in self.items.iter().enumerate() {
            let depth = if at == 0 { 0 } else { usize::from(item.depth).min(last) };
            let now = &gains[..=last];
            let (omitting, showing) =
                (best_from(now, depth, 0), best_from(now, depth, item.marker));
            let gain = |cost| f64::from(item.value) - price * f64::from(cost);
            last = depth + 1;
            gains[depth] = omitting.0;
            gains[last] = showing.0 + item.cost.map_or(f64::NEG_INFINITY, gain);
            steps.push([depth as u16, omitting.1 as u16, showing.1 as u16]);
        }
        let mut state = best_from(&gains[..=last], 0, self.last_marker).1 as u16;
        let mut shown = vec![false; self.items.len()];
        for (at, [depth, if_omitted, if_shown]) in steps.into_iter().enumerate().rev() {
            shown[at] = state > depth;
            if state >= depth {
                state = if shown[at] { if_shown } else { if_omitted };
            }
        }
        shown
    }

    fn cost(&self, shown: &[bool]) -> i64 {
        let of_line = |at: usize| match shown[at] {
            true => self.items[at].cost.unwrap_or(0),
            false if shown.get(at + 1) != Some(&false) => self.marker(at + 1),
            false => 0,
        };
        (0..shown.len()).map(|at| i64::from(of_line(at))).sum()
    }

    /// What showing one more line adds to the cost: it may split a gap, shorten one or close one.
    fn added_cost(&self, shown: &[bool], at: usize) -> Option<i64> {
        let cost = i64::from(self.items[at].cost.filter(|_| !shown[at])?);
        let opened = if at > 0 && !shown[at - 1] { self.marker(at) } else { 0 };
        let closed = if shown.get(at + 1) != Some(&false) { self.marker(at + 1) } else { 0 };
        Some(cost + i64::from(opened) - i64::from(closed))
    }

    /// The line at `at` and its headers, as far as they are not shown, and what showing them adds.
    fn addition(&self, shown: &mut [bool], at: usize) -> Option<(Vec<usize>, i64)> {
        let chain = std::iter::successors(Some(at), |&inner| self.headers[inner]);
        let missing: Vec<usize> = chain.take_while(|&at| !shown[at]).collect();
        let mut cost = (!missing.is_empty()).then_some(0);
        for &at in &missing {
            cost = cost.zip(self.added_cost(shown, at)).map(|(sum, cost)| sum + cost);
            shown[at] = true;
        }
        missing.iter().for_each(|&at| shown[at] = false);
        Some((missing, cost?))
    }

    fn fill(&self, shown: &mut [bool], budget: i64) {
        let mut left = budget - self.cost(shown);
        // The bits of a float that is not negative sort as the float does.
        let offer = |shown: &mut [bool], at: usize| {
            let value = Some(self.items.get(at)?.value).filter(|&value| value > 0.0)?;
            let density = value / self.addition(shown, at)?.1.max(1) as f32;
            Some((density.to_bits(), at))
        };
        let mut offers: BinaryHeap<_> =
            (0..shown.len()).filter_map(|at| offer(shown, at)).collect();
        while let Some((_, at)) = offers.pop().filter(|_| left > 0) {
            if let Some((added, cost)) = self.addition(shown, at).filter(|(_, cost)| *cost <= left)
            {
                added.iter().for_each(|&at| shown[at] = true);
                left -= cost;
                let neighbours = added.iter().flat_map(|&at| [at.wrapping_sub(1), at + 1]);
                offers.extend(neighbours.filter_map(|at| offer(shown, at)));
            }
        }
    }
}
