//! Okapi BM25, kept apart from the engine's ranking so that the baseline never moves.

use std::collections::{BTreeMap, BTreeSet};

const K1: f64 = 1.2;
const B: f64 = 0.75;

/// Calls `found` with each word in lower case: `HTTPError_404` is `http`, `error` and `404`.
fn each_word(text: &str, mut found: impl FnMut(&str)) {
    let (bytes, mut word) = (text.as_bytes(), String::new());
    for (at, byte) in bytes.iter().enumerate().filter(|(_, it)| it.is_ascii_alphanumeric()) {
        word.push(char::from(byte.to_ascii_lowercase()));
        let goes_on = matches!(
            bytes[at..],
            [b'0'..=b'9', b'0'..=b'9', ..] | [b'a'..=b'z' | b'A'..=b'Z', b'a'..=b'z', ..]
        ) || matches!(bytes[at..], [b'A'..=b'Z', b'A'..=b'Z', ..])
            && !bytes.get(at + 2).is_some_and(u8::is_ascii_lowercase);
        if !goes_on {
            found(&word);
            word.clear();
        }
    }
}

/// The positions of `documents`, each a run of lines, with the best match for `query` first.
pub fn rank<'a>(documents: impl Iterator<Item = &'a [String]>, query: &str) -> Vec<usize> {
    let mut terms = BTreeSet::new();
    each_word(query, |term| _ = terms.insert(term.to_owned()));
    let mut holders = BTreeMap::<&str, f64>::new();
    let mut counted = Vec::new();
    for lines in documents {
        let (mut length, mut counts) = (0.0, BTreeMap::<&str, f64>::new());
        each_word(&lines.join("\n"), |word| {
            length += 1.0;
            if let Some(term) = terms.get(word) {
                *counts.entry(term).or_default() += 1.0;
            }
        });
        for term in counts.keys() {
            *holders.entry(term).or_default() += 1.0;
        }
        counted.push((length, counts));
    }
    let total = counted.len() as f64;
    let mean_length = counted.iter().map(|it| it.0).sum::<f64>() / total;
    let score = |(length, counts): &(f64, BTreeMap<&str, f64>)| {
        let damping = K1 * (1.0 - B + B * length / mean_length);
        counts.iter().fold(0.0, |sum, (term, count)| {
            let rarity = ((total - holders[term] + 0.5) / (holders[term] + 0.5)).ln_1p();
            sum + rarity * count * (K1 + 1.0) / (count + damping)
        })
    };
    let scores: Vec<f64> = counted.iter().map(score).collect();
    let mut order: Vec<usize> = (0..scores.len()).collect();
    order.sort_by(|&a, &b| scores[b].total_cmp(&scores[a]));
    order
}
