//! What follows from a line's message alone, and so can be found on any thread.

use std::hash::Hasher;

use rayon::prelude::*;
use rustc_hash::FxHasher;
use squeeze_ruleset::{Class, RuleSet, Signals};

use super::{Line, Page};

/// How much of a line decides its template.
const TEMPLATE_BYTES: usize = 256;
/// The lines that one thread takes at a time. A shorter page starts no thread.
const BATCH: usize = 4096;
/// How many recent lines a batch remembers, since logs repeat themselves.
const REMEMBERED: usize = 1024;

/// Gives each line its signals and its template, and a class if no rule has.
pub(super) fn describe(rules: &RuleSet, page: &mut Page<'_>) {
    let Page { text, lines } = page;
    let classing = rules
        .signals()
        .iter()
        .rev()
        .fold(0, |bits: Signals, it| bits << 1 | u64::from(it.class.is_some()));
    let describe_batch = |batch: &mut [Line<'_>]| {
        let mut recent = vec![(0, 0, 0); REMEMBERED.min(batch.len().next_power_of_two())];
        let mask = recent.len() - 1;
        for line in batch.iter_mut().filter(|line| !line.class.is_some_and(Class::is_dropped)) {
            let known = &mut recent[line.hash as usize & mask];
            if known.0 != line.hash {
                let message = &text[line.message.clone()];
                *known = (line.hash, rules.signals_of(message), template_hash(rules, message));
            }
            (_, line.signals, line.template) = *known;
            let first = rules.signals().get((line.signals & classing).trailing_zeros() as usize);
            line.class = line.class.or(first.and_then(|signal| signal.class));
        }
    };
    if lines.len() <= 2 * BATCH {
        describe_batch(lines);
    } else {
        lines.par_chunks_mut(BATCH).for_each(describe_batch);
    }
}

fn template_hash(rules: &RuleSet, message: &[u8]) -> u64 {
    let message = message[..message.len().min(TEMPLATE_BYTES)].trim_ascii();
    let (mut hasher, mut at) = (FxHasher::default(), 0);
    if let Some(template) = rules.template_of(message) {
        hasher.write(template.as_bytes());
        return hasher.finish();
    }
    rules.variables_of(message, |name, range| {
        hasher.write(message[at..range.start].trim_ascii_end());
        hasher.write(name.as_bytes());
        at = range.end;
    });
    hasher.write(&message[at..]);
    hasher.finish()
}
