//! What lines and markers cost, in tokens.

use std::collections::BinaryHeap;

use super::pack::Item;
use crate::parallel;
use crate::read::{Line, Page};
use crate::recall::Recall;
use crate::render::Gap;
use crate::tokens::count_tokens;

/// The tokens of the closing marker, at most, for an output of up to `lines` lines.
pub(crate) fn closing_cost(lines: u64, recall: &Recall<'_>) -> usize {
    let marker = recall.closing_marker(lines, lines, false);
    count_tokens(marker.as_bytes()) + recall.spare_tokens(marker.as_bytes())
}

/// The tokens of a usual marker in `page`.
pub(crate) fn marker_cost(page: &Page<'_>) -> u32 {
    let total = page.last_number();
    count_tokens(Gap::default().marker(total / 2, total).as_bytes()) as u32
}

/// What a marker for a cut inside a line costs on top of a plain one.
const CUT_MARKER: u32 = 6;

/// What usual text has.
const BYTES_PER_TOKEN: usize = 4;
/// Lines are counted until they would fill this many budgets, and have this many bytes.
const REACH: usize = 2;
const MIN_COUNTED: usize = 16 << 10;
/// A line of up to this many bytes may be cheaper than a marker.
const SHORT: usize = 48;

/// Per line, how many headers it has. A stub stands where the next line does.
fn depths(page: &Page<'_>) -> Vec<u8> {
    let mut depths = vec![0_u8; page.lines.len()];
    for at in 0..depths.len() {
        depths[at] = page.header_of(at).map_or(0, |header| depths[header].saturating_add(1));
    }
    for at in (1..depths.len()).rev().filter(|&at| page.lines[at - 1].is_stub) {
        depths[at - 1] = depths[at];
    }
    depths
}

/// The lines as the packer sees them. Only those with a chance under `budget` are counted, and the
/// tokens of the others are estimated from those.
pub(crate) fn items(page: &Page<'_>, values: &[f32], marker: u32, budget: usize) -> Vec<Item> {
    let body = |line: &Line<'_>| {
        &page.text_of(line)[line.group.map_or(0, |group| usize::from(group.body_start))..]
    };
    let count = |text: &mut Vec<u8>, at: usize| {
        let line = &page.lines[at];
        text.clear();
        text.extend(body(line));
        text.extend(line.ends.then_some(b'\n'));
        // One blank line merges with the line end before it.
        let merges = text == b"\n" && (at == 0 || !page.lines[at - 1].blank);
        if merges { 0 } else { count_tokens(text) }
    };
    let contenders = contenders(page, values, budget);
    let counts: Vec<Option<usize>> = parallel::map_batches(values.len(), |batch| {
        let mut text = Vec::new();
        batch.map(|at| contenders[at].then(|| count(&mut text, at))).collect()
    });
    let (mut tokens, mut bytes) = (1, BYTES_PER_TOKEN);
    for (line, count) in page.lines.iter().zip(&counts) {
        tokens += count.unwrap_or(0);
        bytes += count.map_or(0, |_| body(line).len());
    }
    let depths = depths(page);
    let item = |(at, line): (usize, &Line<'_>)| {
        let cost = counts[at].unwrap_or_else(|| 1 + body(line).len() * tokens / bytes) as u32;
        let cut = if line.starts && !line.ends { CUT_MARKER } else { 0 };
        Item {
            value: values[at],
            cost: (!line.is_stub).then_some(cost + cut),
            marker: marker + if at > 0 && !page.lines[at - 1].ends { CUT_MARKER } else { 0 },
            depth: depths[at],
        }
    };
    page.lines.iter().enumerate().map(item).collect()
}

/// The lines of most value for their length, as many as fill `budget` a few times, with their
/// headers and the short lines beside them.
fn contenders(page: &Page<'_>, values: &[f32], budget: usize) -> Vec<bool> {
    let len = |at: usize| page.lines[at].text.len() + BYTES_PER_TOKEN;
    // The bits of a float that is not negative sort as the float does.
    let offer = |at: usize| ((values[at].max(0.0) / len(at) as f32).to_bits(), at);
    let mut offers: BinaryHeap<_> = (0..values.len()).map(offer).collect();
    let mut chosen = vec![false; values.len()];
    let mut left = budget.saturating_mul(REACH * BYTES_PER_TOKEN).max(MIN_COUNTED);
    while let Some((_, at)) = offers.pop().filter(|_| left > 0) {
        chosen[at] = true;
        left = left.saturating_sub(len(at));
    }
    page.add_headers(&mut chosen);
    let is_beside =
        |at: usize| chosen[at.saturating_sub(1)..chosen.len().min(at + 2)].contains(&true);
    let contends =
        |at: usize| page.lines[at].blank || chosen[at] || (len(at) <= SHORT && is_beside(at));
    (0..chosen.len()).map(contends).collect()
}
