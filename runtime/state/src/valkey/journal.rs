//! The journal of savings in Valkey.

use std::io;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::space::Space;
use crate::{Contents, Event, Journal, Payment};

const EVENTS: &str = "events";
const PAYMENTS: &str = "payments";
/// Each list keeps this many of its latest items, for so many seconds after the last.
const MAX_ITEMS: usize = 20_000;
const AGE: u64 = 90 * 24 * 3600;
/// A longer item is not recorded.
const MAX_ITEM: usize = 8 << 10;

/// The arguments are the most items, the age, and the items.
const ADD: &str = "
for at = 3, #ARGV do redis.call('RPUSH', base, ARGV[at]) end
redis.call('LTRIM', base, -ARGV[1], -1)
redis.call('EXPIRE', base, ARGV[2])";

pub(super) struct ValkeyJournal(pub Space);

impl ValkeyJournal {
    fn add(&self, list: &str, items: &[impl Serialize]) {
        let texts = items.iter().filter_map(|item| serde_json::to_string(item).ok());
        let texts: Vec<String> = texts.filter(|text| text.len() <= MAX_ITEM).collect();
        if !texts.is_empty() {
            let _ = self.0.query::<()>(self.0.script(list, ADD).arg(MAX_ITEMS).arg(AGE).arg(texts));
        }
    }

    fn items<T: DeserializeOwned>(&self, list: &str, damaged: &mut usize) -> io::Result<Vec<T>> {
        let texts: Vec<String> =
            self.0.query(redis::cmd("LRANGE").arg(self.0.key(list)).arg(0).arg(-1))?;
        let items: Vec<T> =
            texts.iter().filter_map(|text| serde_json::from_str(text).ok()).collect();
        *damaged += texts.len() - items.len();
        Ok(items)
    }
}

impl Journal for ValkeyJournal {
    fn record(&self, events: &[Event]) {
        self.add(EVENTS, events);
    }

    fn record_payment(&self, payment: &Payment) {
        self.add(PAYMENTS, &[payment]);
    }

    fn read(&self) -> io::Result<Contents> {
        let mut damaged = 0;
        let mut events: Vec<Event> = self.items(EVENTS, &mut damaged)?;
        events.sort_by_key(|event| event.time);
        let payments = self.items(PAYMENTS, &mut damaged)?;
        Ok(Contents { events, payments, damaged })
    }

    fn reset(&self) -> io::Result<()> {
        self.0.query(redis::cmd("DEL").arg(self.0.key(EVENTS)).arg(self.0.key(PAYMENTS)))
    }
}
