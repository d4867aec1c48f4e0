//! Originals in Valkey. Over the quota, those that were used least lately go.

use std::io::{self, Cursor, Read};

use squeeze_engine::{Draft, Id, Limits, Store};

use super::space::Space;
use crate::Originals;
use crate::originals::HeldDraft;

const BASE: &str = "original:";
const LEVEL: i32 = 1;

/// The arguments are the quota, the age, and then each id with its bytes.
const KEEP: &str = "
local kept = {}
for at = 3, #ARGV, 2 do
  forget(ARGV[at])
  redis.call('SET', base .. ARGV[at], ARGV[at + 1])
  use(ARGV[at], #ARGV[at + 1], ARGV[2])
  kept[ARGV[at]] = true
end
sweep(ARGV[1], ARGV[2], 0, kept)";
/// The arguments are the age and the ids.
const MISSING: &str = "
local missing = {}
for at = 2, #ARGV do
  if redis.call('EXISTS', base .. ARGV[at]) == 1 then use(ARGV[at], 0, ARGV[1])
  else missing[#missing + 1] = ARGV[at] end
end
renew(ARGV[1])
return missing";

pub(super) struct ValkeyStore {
    pub space: Space,
    pub limits: Limits,
}

impl ValkeyStore {
    fn age(&self) -> u64 {
        self.limits.age.as_secs().clamp(1, u64::from(u32::MAX))
    }
}

fn ids(names: Vec<String>) -> Vec<Id> {
    names.iter().filter_map(|name| name.parse().ok()).collect()
}

impl Store for ValkeyStore {
    fn draft(&self) -> io::Result<Box<dyn Draft + '_>> {
        Ok(HeldDraft::boxed(self))
    }

    fn open(&self, id: &Id) -> io::Result<Option<Box<dyn Read + Send + '_>>> {
        let key = self.space.key(&format!("{BASE}{id}"));
        let packed: Option<Vec<u8>> = self.space.query(redis::cmd("GET").arg(key))?;
        let unpacked = packed.map(|packed| zstd::Decoder::with_buffer(Cursor::new(packed)));
        Ok(unpacked.transpose()?.map(|reader| Box::new(reader) as _))
    }

    fn has(&self, id: &Id) -> bool {
        self.missing(std::slice::from_ref(id)).is_ok_and(|missing| missing.is_empty())
    }

    fn ids(&self) -> Vec<Id> {
        let used = self.space.key(&format!("{BASE}used"));
        ids(self.space.query(redis::cmd("ZRANGE").arg(used).arg(0).arg(-1)).unwrap_or_default())
    }

    fn discard(&self, id: &Id) {
        let _ =
            self.space.query::<()>(self.space.script(BASE, "forget(ARGV[1])").arg(id.to_string()));
    }
}

impl Originals for ValkeyStore {
    fn missing(&self, wanted: &[Id]) -> io::Result<Vec<Id>> {
        let names: Vec<String> = wanted.iter().map(Id::to_string).collect();
        self.space.query(self.space.script(BASE, MISSING).arg(self.age()).arg(names)).map(ids)
    }

    fn keep_all(&self, originals: &[&[u8]]) -> io::Result<()> {
        let (mut script, mut size) = (self.space.script(BASE, KEEP), 0);
        script.arg(self.limits.size).arg(self.age());
        for original in originals {
            let packed = zstd::bulk::compress(original, LEVEL)?;
            size += packed.len() as u64;
            script.arg(Id::of_original(original).to_string()).arg(packed);
        }
        if size > self.limits.size {
            return Err(io::Error::new(io::ErrorKind::StorageFull, "it is larger than store_size"));
        }
        self.space.query(&script)
    }
}
