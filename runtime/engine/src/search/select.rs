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
    let (mut low, mut high, mut used) = (0, 2 * budget, fixed);
    let mut target = budget - fixed + last_marker as usize;
    for _ in 0..TRIES {
        let (result, tokens) = finish(pack(items, last_marker, target));
        *(if tokens <= budget { &mut low } else { &mut high }) = target;
        if (used..=budget).contains(&tokens) {
            (best, used) = (result, tokens);
        }
        if budget - used <= budget / 100 {
            break;
        }
        let scaled = target * (budget - budget / 200) / tokens.max(1);
        target = if low < scaled && scaled < high { scaled } else { low.midpoint(high) };
    }
    Some(best)
}
