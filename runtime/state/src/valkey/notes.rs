//! The write guard's notes in Valkey.

use std::io;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use rustc_hash::{FxHashMap, FxHashSet};

use super::space::Space;
use crate::{Note, Notes, Tenant, Topic};

/// The most notes of one tenant and topic. The oldest go.
const MAX_NOTES: usize = 1 << 18;
/// A request repeats its stand-ins on every turn, so one is not sent again within this time.
const FRESH: Duration = Duration::from_secs(600);
const MAX_FRESH: usize = 1 << 15;

/// The arguments are the age, the most notes, and the notes.
const ADD: &str = "
for at = 3, #ARGV do redis.call('ZADD', base, now, ARGV[at]) end
redis.call('ZREMRANGEBYSCORE', base, '-inf', now - ARGV[1])
redis.call('ZREMRANGEBYRANK', base, 0, -1 - ARGV[2])
redis.call('EXPIRE', base, ARGV[1])";
const FIND: &str = "
local found = {}
for at = 1, #ARGV do found[at] = redis.call('ZSCORE', base, ARGV[at]) and 1 or 0 end
return found";

/// The stand-ins that this process has lately noted.
#[derive(Default)]
pub(super) struct Noted(Mutex<FxHashMap<(Tenant, Note), Instant>>);

pub(super) struct ValkeyNotes {
    pub space: Space,
    pub tenant: Tenant,
    pub noted: Arc<Noted>,
}

/// A topic's key, and how many seconds its notes are kept.
fn terms(topic: Topic) -> (&'static str, u64) {
    match topic {
        Topic::GuardedCall => ("notes:calls", 3600),
        Topic::IssuedStandIn => ("notes:stand-ins", 31 * 24 * 3600),
    }
}

fn names(notes: &[Note]) -> Vec<u64> {
    notes.iter().copied().map(u64::from_be_bytes).collect()
}

impl ValkeyNotes {
    fn noted(&self) -> MutexGuard<'_, FxHashMap<(Tenant, Note), Instant>> {
        self.noted.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Notes for ValkeyNotes {
    fn add(&self, topic: Topic, notes: &[Note]) -> io::Result<()> {
        let is_repeated = matches!(topic, Topic::IssuedStandIn);
        let is_fresh = |note: &Note| {
            is_repeated
                && self.noted().get(&(self.tenant, *note)).is_some_and(|at| at.elapsed() < FRESH)
        };
        if notes.iter().all(is_fresh) {
            return Ok(());
        }
        let (key, age) = terms(topic);
        self.space
            .query::<()>(self.space.script(key, ADD).arg(age).arg(MAX_NOTES).arg(names(notes)))?;
        let mut noted = self.noted();
        if noted.len() > MAX_FRESH {
            noted.clear();
        }
        noted.extend(
            notes.iter().filter(|_| is_repeated).map(|note| ((self.tenant, *note), Instant::now())),
        );
        Ok(())
    }

    fn find(&self, topic: Topic, wanted: &[Note]) -> FxHashSet<Note> {
        let ask = || {
            self.space
                .query::<Vec<bool>>(self.space.script(terms(topic).0, FIND).arg(names(wanted)))
                .ok()
        };
        let found = (!wanted.is_empty()).then(ask).flatten().unwrap_or_default();
        wanted.iter().zip(found).filter(|(_, is_found)| *is_found).map(|(note, _)| *note).collect()
    }
}
