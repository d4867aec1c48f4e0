//! A conversation's ledger in Valkey. Each read renews it, so that one in use never goes.

use std::hash::{BuildHasher, RandomState};
use std::io;

use super::space::Space;
use crate::{Key, Ledger, News, Record};

const BASE: &str = "ledger:";
/// How long a ledger outlives its last use, and how long the quota spares it, in seconds.
const AGE: u64 = 30 * 24 * 3600;
const LIVE: u64 = 24 * 3600;

/// The arguments are the conversation, the age, and the name and number of the records that the
/// reader has. It gets the list's name, and the records that are new to it.
const READ: &str = "
local name = redis.call('LINDEX', base .. ARGV[1], 0)
if not name then return {'', {}} end
use(ARGV[1], 0, ARGV[2])
renew(ARGV[2])
return {name, redis.call('LRANGE', base .. ARGV[1], name == ARGV[3] and ARGV[4] + 1 or 1, -1)}";
/// The arguments are the conversation, the age, the idle time, the quota, a name for the list if it
/// is new, and the records.
const APPEND: &str = "
local size = 0
if redis.call('EXISTS', base .. ARGV[1]) == 0 then
  forget(ARGV[1])
  redis.call('RPUSH', base .. ARGV[1], ARGV[5])
end
for at = 6, #ARGV do
  redis.call('RPUSH', base .. ARGV[1], ARGV[at])
  size = size + #ARGV[at]
end
use(ARGV[1], size, ARGV[2])
sweep(ARGV[4], ARGV[2], ARGV[3], {[ARGV[1]] = true})";

pub(super) struct ValkeyLedger {
    space: Space,
    conversation: String,
    quota: u64,
    /// The name of the list that has been read, by which its loss is noticed, and how far.
    name: String,
    count: usize,
}

impl ValkeyLedger {
    pub fn new(space: Space, conversation: Key, quota: u64) -> Self {
        Self { space, conversation: conversation.to_string(), quota, name: String::new(), count: 0 }
    }
}

impl Ledger for ValkeyLedger {
    fn read(&mut self, take: &mut dyn FnMut(News)) -> io::Result<()> {
        let mut script = self.space.script(BASE, READ);
        script.arg(&self.conversation).arg(AGE).arg(&self.name).arg(self.count);
        let (name, records): (String, Vec<String>) = self.space.query(&script)?;
        if name != self.name {
            if !self.name.is_empty() {
                take(News::Lapsed);
            }
            (self.name, self.count) = (name, 0);
        }
        self.count += records.len();
        records
            .iter()
            .filter_map(|record| serde_json::from_str(record).ok())
            .for_each(|record| take(News::Added(record)));
        Ok(())
    }

    fn append(&mut self, records: &[Record]) -> io::Result<()> {
        let name = RandomState::new().hash_one(&self.conversation);
        let mut script = self.space.script(BASE, APPEND);
        script.arg(&self.conversation).arg(AGE).arg(LIVE).arg(self.quota).arg(name);
        for record in records {
            script.arg(serde_json::to_string(record)?);
        }
        self.space.query(&script)
    }

    fn place(&self) -> String {
        "the shared state".to_owned()
    }
}
