//! Choosing the lines of most worth whose finished text fits a budget.

pub use crate::fit::pack::Item;
use crate::fit::pack::pack;

/// How often the choice is made again to use more of the budget.
const TRIES: usize = 7;

/// The best result that fits `budget`, or `None` if not even that of no lines does.
///
/// `finish` completes a choice of `items`, and gives its result and the exact tokens of that.
pub fn select<T>(
    items: &[Item],
    last_marker: u32,
    budget: usize,
    finish: impl Fn(Vec<bool>) -> (T, usize),
) -> Option<T> {
    let (nothing, fixed) = finish(vec![false; items.len()]);
    let mut best = (fixed <= budget).then_some(nothing)?;
    // Targets up to `low` are known to fit, and those from `high` not to.
    let (mut low, mut high) = (0, 2 * budget);
    let mut target = budget - fixed + last_marker as usize;
    for _ in 0..TRIES {
        let (result, tokens) = finish(pack(items, last_marker, target));
        if tokens > budget {
            high = target;
        } else if budget - tokens > budget / 100 && 2 * tokens > target {
            (best, low) = (result, target);
        } else {
            // It fills the budget, or there is no more to show.
            return Some(result);
        }
        let scaled = target * (budget - budget / 200) / tokens.max(1);
        target = if low < scaled && scaled < high { scaled } else { low.midpoint(high) };
    }
    Some(best)
}
