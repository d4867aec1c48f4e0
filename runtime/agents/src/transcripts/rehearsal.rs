//! Dry runs of the proxy over recorded results, on all cores.

use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;

use jiff::tz::TimeZone;
use squeeze_proxy::history::{Context, Outcome, Rewriter};
use squeeze_state::{Event, Summary, Tally};

use super::session::{Exchange, Session};

/// Results wait until they have this many bytes, and are then shared out among the threads.
const BATCH: usize = 2 << 20;

/// A result, with the working folder and the time of its session at that point.
struct Waiting {
    exchange: Exchange,
    folder: Option<PathBuf>,
    time: u64,
}

pub(super) struct Rehearsal {
    rewriter: Rewriter,
    waiting: Vec<Waiting>,
    waiting_bytes: usize,
    tally: Tally,
    already_shrunk: usize,
}

impl Rehearsal {
    /// `state` must be empty: results that a ledger knows would be replayed and not measured.
    pub fn new(state: &Path) -> Self {
        Self {
            rewriter: Rewriter::new(state),
            waiting: Vec::new(),
            waiting_bytes: 0,
            tally: Tally::new(TimeZone::system()),
            already_shrunk: 0,
        }
    }

    pub fn add(&mut self, exchange: Exchange, session: &Session) {
        self.waiting_bytes += exchange.request.len();
        self.waiting.push(Waiting { exchange, folder: session.folder.clone(), time: session.time });
        if self.waiting_bytes >= BATCH {
            self.run_batch();
        }
    }

    /// What would have been saved, and how many results were left out as already shrunk.
    pub fn finish(mut self) -> (Summary, usize) {
        self.run_batch();
        (self.tally.finish(), self.already_shrunk)
    }

    fn run_batch(&mut self) {
        let batch = std::mem::take(&mut self.waiting);
        self.waiting_bytes = 0;
        for events in map_on_threads(&batch, |waiting| self.events(waiting)) {
            self.already_shrunk += usize::from(events.is_none());
            events.iter().flatten().for_each(|event| self.tally.add(event));
        }
    }

    /// There are none for a result that holds a marker or was asked back.
    fn events(&self, Waiting { exchange, folder, time }: &Waiting) -> Option<Vec<Event>> {
        if exchange.has_marker {
            return None;
        }
        let context = Context { project: folder.clone(), dry_run: true, ..Context::default() };
        let request = exchange.request.as_bytes();
        let events = self.rewriter.rewrite(Some(exchange.format), request, &context).events;
        let recorded = events.iter().filter_map(|event| event.for_journal(folder.as_deref()));
        let was_asked_back = events.iter().any(|event| event.outcome == Outcome::Expanded);
        (!was_asked_back).then(|| recorded.map(|event| Event { time: *time, ..event }).collect())
    }
}

/// What `work` makes of each item, in order. The threads are not those of the engine's pool, which
/// would start another item while one of theirs holds a lock.
fn map_on_threads<T: Sync, U: Send + Sync>(items: &[T], work: impl Fn(&T) -> U + Sync) -> Vec<U> {
    let slots = Vec::from_iter(items.iter().map(|item| (item, OnceLock::new())));
    let next = AtomicUsize::new(0);
    let take_turns = || {
        while let Some((item, result)) = slots.get(next.fetch_add(1, Ordering::Relaxed)) {
            result.get_or_init(|| work(item));
        }
    };
    thread::scope(|scope| {
        for _ in 1..thread::available_parallelism().map_or(1, usize::from).min(items.len()) {
            // This thread does the share of one that cannot start.
            let _ = thread::Builder::new().spawn_scoped(scope, take_turns);
        }
        take_turns();
    });
    slots.into_iter().filter_map(|(_, result)| result.into_inner()).collect()
}
