//! What follows from a line's message alone, and so can be found on any thread.

use std::hash::Hasher;

use rustc_hash::{FxHashMap, FxHasher};
use squeeze_ruleset::{Class, Kind, RuleSet, Signals};

use super::{Line, Page};
use crate::parallel;

/// How much of a line decides its template.
const TEMPLATE_BYTES: usize = 256;
/// Past this many different lines, what was known of them is forgotten.
const MAX_KNOWN: usize = 48 << 10;

/// The signals and the template of the lines so far. Logs repeat themselves, so each different line
/// is read once.
#[derive(Default)]
pub(super) struct Described {
    /// By a line's hash, its index in `descriptions`.
    places: FxHashMap<u64, u32>,
    descriptions: Vec<(Signals, u64)>,
}

impl Described {
    /// Gives each line its signals and its template, and a class if no rule has.
    pub fn describe(&mut self, rules: &RuleSet, page: &mut Page<'_>) {
        let (Self { places, descriptions }, Page { text, lines }) = (self, page);
        if places.len() > MAX_KNOWN {
            places.clear();
            descriptions.clear();
        }
        places.reserve(if places.is_empty() { lines.len() } else { 0 });
        let mut messages = Vec::new();
        let place = |line: &mut Line<'_>| {
            *places.entry(line.hash).or_insert_with(|| {
                messages.push(&text[line.message.clone()]);
                (descriptions.len() + messages.len() - 1) as u32
            })
        };
        let places: Vec<u32> = worth_describing(lines).map(place).collect();
        descriptions.extend(parallel::map_batches(messages.len(), |batch| {
            let batch = &messages[batch];
            let templates = batch.iter().map(|message| template_hash(rules, message));
            rules.signals_of_many(batch).into_iter().zip(templates).collect()
        }));
        set(rules, lines, places.into_iter().map(|place| descriptions[place as usize]));
    }
}

/// The same for a few lines whose templates are of no interest.
pub(super) fn add_signals(rules: &RuleSet, page: &mut Page<'_>) {
    let Page { text, lines } = page;
    let messages = Vec::from_iter(worth_describing(lines).map(|line| &text[line.message.clone()]));
    set(rules, lines, rules.signals_of_many(&messages).into_iter().map(|signals| (signals, 0)));
}

fn worth_describing<'a, 'r>(lines: &'a mut [Line<'r>]) -> impl Iterator<Item = &'a mut Line<'r>> {
    lines.iter_mut().filter(|line| !line.class.is_some_and(Class::is_dropped))
}

fn set(
    rules: &RuleSet,
    lines: &mut [Line<'_>],
    descriptions: impl Iterator<Item = (Signals, u64)>,
) {
    let signals = rules.signals();
    let classing =
        signals.iter().rfold(0, |bits, signal| bits << 1 | u64::from(signal.class.is_some()));
    for (line, description) in worth_describing(lines).zip(descriptions) {
        (line.signals, line.template) = description;
        let first = signals.get((line.signals & classing).trailing_zeros() as usize);
        line.class = line.class.or(first.and_then(|signal| signal.class));
    }
}

/// Source that handles errors has not failed, so its words alone make no line an error. A file
/// that reads more like a log keeps its errors.
pub(super) fn clear_errors_of_source(rules: &RuleSet, page: &mut Page<'_>) {
    let evidence_for = |kind: Kind| {
        let signals = rules.signals().iter();
        let wanted =
            signals.rfold(0, |bits, signal| bits << 1 | u64::from(signal.suggests == Some(kind)));
        page.lines.iter().filter(|line| line.signals & wanted != 0).count()
    };
    let claimed = page.lines.iter().filter(|line| line.claim.is_some()).count();
    if evidence_for(Kind::Code) > evidence_for(Kind::Log) + claimed {
        for line in page.lines.iter_mut().filter(|line| line.claim.is_none()) {
            line.class = line.class.filter(|&class| class != Class::Error);
        }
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
