//! Writing a case that is labelled by line.

use serde_json::{Value, json};

/// The record of a case, with its ranges sorted, joined and cut to the text; `None` if that
/// leaves none.
pub fn labelled(id: &str, group: &str, text: &str, mut ranges: Vec<[usize; 2]>) -> Option<Value> {
    let lines = text.split('\n').count();
    ranges.sort_unstable();
    let mut gold: Vec<[usize; 2]> = Vec::new();
    for [first, last] in ranges.into_iter().map(|[first, last]| [first.max(1), last.min(lines)]) {
        match gold.last_mut() {
            _ if first > last => {}
            Some([_, end]) if first <= *end + 1 => *end = last.max(*end),
            _ => gold.push([first, last]),
        }
    }
    let group = group.to_lowercase();
    (!gold.is_empty()).then(|| json!({ "id": id, "group": group, "text": text, "gold": gold }))
}
