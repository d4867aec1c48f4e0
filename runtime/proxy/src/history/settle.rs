//! Giving each result its entry in the ledger: the recorded one, or else one that is decided now.

use std::sync::Arc;

use squeeze_shrinker::Outcome;
use squeeze_state::{Book, LedgerEntry, Record};

use super::account::Account;
use super::decide::Decider;
use super::decision::{Block, Decision};
use super::sent::Sent;
use super::sketch::sketch;

/// Gives each block of one result its entry, unless it has one from ageing.
pub(super) fn settle(decider: &mut Decider<'_>, book: &mut Book, group: &mut [Sent<'_>]) {
    let turn = decider.turn;
    let (mut open, mut blocks) = (Vec::new(), Vec::new());
    for sent in group.iter_mut().filter(|sent| sent.entry.is_none()) {
        let Some(key) = sent.key else { continue };
        sent.entry = book.get(key, turn.reader_sort);
        if sent.entry.is_none() {
            blocks.push(Block {
                text: sent.text,
                key,
                call: turn.call_of(sent.text),
                came: sent.text.decode(turn.body),
            });
            open.push(sent);
        }
    }
    if !blocks.is_empty() {
        let entries = new_entries(decider, book, &blocks);
        open.into_iter().zip(entries).for_each(|(sent, entry)| sent.entry = Some(entry));
    }
}

fn new_entries(
    decider: &mut Decider<'_>,
    book: &mut Book,
    blocks: &[Block<'_>],
) -> Vec<Arc<LedgerEntry>> {
    let turn = decider.turn;
    let (decisions, is_replay) = choose(decider, book, blocks);
    let record = |(block, decision): (&Block<'_>, Decision)| {
        let Decision { mut entry, event, mut sizes } = decision;
        if entry.sketch.is_none() {
            entry.sketch = Some(sketch(turn, block, &entry, &mut sizes));
        }
        (Record { key: block.key, reader: turn.reader_sort, entry }, event)
    };
    let (mut records, events): (Vec<_>, Vec<_>) = blocks.iter().zip(decisions).map(record).unzip();

    let recorded = if turn.context.dry_run { Ok(()) } else { book.record(&records) };
    if recorded.is_ok() && !turn.context.dry_run {
        let standing = records.iter().filter_map(|record| book.get(record.key, record.reader));
        let standing: Vec<_> = standing.collect();
        let is_ours = standing.iter().zip(&records).all(|(entry, ours)| **entry == ours.entry);
        decider.findings.events.extend(events.into_iter().flatten().filter(|_| is_ours));
        return standing;
    }

    // What is not recorded could not be replayed, so it goes whole.
    let mut events: Vec<_> = events.into_iter().flatten().collect();
    if !is_replay {
        let whole = blocks.iter().map(|block| decider.only_masked(block));
        let (entries, failed): (Vec<_>, Vec<_>) =
            whole.map(|whole| (whole.entry, whole.event)).unzip();
        records.iter_mut().zip(entries).for_each(|(record, entry)| record.entry = entry);
        if recorded.is_err() {
            let failed = failed.into_iter().flatten();
            events = failed.map(|event| Account { outcome: Outcome::Failed, ..event }).collect();
        }
    }
    decider.findings.events.extend(events);
    if let Err(error) = recorded {
        decider.findings.problems.insert(book.problem(&error));
        // An old result's entry may be there still, so nothing takes its place.
        let new = records.iter().filter(|_| blocks[0].text.is_new);
        new.for_each(|record| book.remember(record.clone()));
    }
    records.into_iter().map(|record| Arc::new(record.entry)).collect()
}

/// What to do with blocks that have no entry for this reader, and whether that only repeats
/// what earlier entries say.
fn choose(decider: &mut Decider<'_>, book: &Book, blocks: &[Block<'_>]) -> (Vec<Decision>, bool) {
    let turn = decider.turn;
    let is_new = blocks[0].text.is_new;
    let earlier = blocks.iter().map(|block| {
        let entry = book.latest(block.key).filter(|_| !is_new).cloned();
        let entry = entry.or_else(|| book.inherited(block.key))?;
        (!is_new || turn.can_expand() || entry.original.is_none()).then_some(entry)
    });
    let earlier: Vec<_> = earlier.collect();
    if earlier.iter().all(Option::is_none) && (is_new || decider.was_shrunk(blocks)) {
        return (decider.decide(blocks), false);
    }
    // A result that is old at first sight is only masked: the provider may have cached it.
    let repeat = |(block, entry)| match entry {
        Some(entry) => decider.adopt(block, entry),
        None => decider.only_masked(block),
    };
    (blocks.iter().zip(earlier).map(repeat).collect(), true)
}
