//! Writing the proxy's decisions to its counts and to the journal of savings, each once, and
//! what each request cost.

use std::path::Path;
use std::sync::{Mutex, PoisonError};
use std::time::SystemTime;

use rustc_hash::FxHashSet;
use squeeze_state::{Journal, Payment, What};
use tokio::runtime::Handle;

use super::stats::Stats;
use crate::history::{Account, Charge};
use crate::{Tariff, Usage};

/// How many results a dry run remembers before it starts afresh.
const MAX_DRY_KEYS: usize = 4096;

#[derive(Default)]
pub(super) struct Recorder {
    /// A dry run decides a result again when its request is retried, or first has its tokens counted.
    dry_keys: Mutex<FxHashSet<u128>>,
}

impl Recorder {
    pub fn record(
        &self,
        journal: Option<&dyn Journal>,
        events: &[Account],
        project: Option<&Path>,
        stats: &Stats,
    ) {
        let new = events.iter().filter(|event| event.dry_key.is_none_or(|key| self.is_new(key)));
        let new: Vec<_> = new.collect();
        // What ages was counted when it was new.
        stats.counts().add(new.iter().copied().filter(|event| event.saving.what != What::Aged));
        let Some(journal) = journal else { return };
        let entries: Vec<_> = new.iter().filter_map(|event| event.for_journal(project)).collect();
        journal.record(&entries);
    }

    /// Records on `runtime`'s pool, so that the reply does not wait for the disk. A request without
    /// a `charge` held no result, and would have cost the same without the proxy.
    pub fn record_payment(
        journal: Box<dyn Journal>,
        runtime: &Handle,
        tariff: Tariff,
        usage: Usage,
        charge: Option<Charge>,
    ) {
        let paid = tariff.costs(&usage).total();
        let saved = charge.map_or(0.0, |charge| charge.without - charge.paid);
        let payment = Payment {
            time: SystemTime::UNIX_EPOCH.elapsed().map_or(0, |now| now.as_millis() as u64),
            model: tariff.model_name,
            price: tariff.model.dollars,
            fresh: usage.fresh,
            read: usage.read,
            written: usage.written,
            output: usage.output,
            paid: paid.round(),
            without: (paid + saved).round(),
        };
        runtime.spawn_blocking(move || journal.record_payment(&payment));
    }

    fn is_new(&self, key: u128) -> bool {
        let mut keys = self.dry_keys.lock().unwrap_or_else(PoisonError::into_inner);
        if keys.len() == MAX_DRY_KEYS {
            keys.clear();
        }
        keys.insert(key)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    use crate::history::Outcome;
    use squeeze_state::{Event, Size, Source};

    fn event(what: What, dry_key: Option<u128>) -> Account {
        let size = |tokens| Size { bytes: 4 * tokens, tokens, ..Size::default() };
        let saving = Event::result(Source::Proxy, size(900), size(100));
        let saving = Event { what, ..saving };
        Account { outcome: Outcome::Shrunk, has_secret: false, dry_key, saving }
    }

    #[test]
    fn a_result_that_is_tried_again_or_ages_counts_once() {
        for events in [
            [event(What::Result, Some(1)), event(What::Result, Some(1))],
            [event(What::Result, None), event(What::Aged, None)],
        ] {
            let (recorder, stats) = (Recorder::default(), Stats::default());
            events.into_iter().for_each(|account| recorder.record(None, &[account], None, &stats));
            let counts = stats.counts();
            assert_eq!((counts.results, counts.tokens_in), (1, 900));
        }
    }
}
