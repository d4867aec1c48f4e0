//! One tenant's keys, and the scripts that run on them.

use std::io;
use std::sync::Arc;

use redis::{Cmd, FromRedisValue};

use super::connections::Connections;
use crate::Tenant;

/// What every script starts with. `KEYS[1]` is the start of the names of the keys that it uses.
///
/// `use` renews a member and adds to its size. `sweep` removes the members that have expired, and
/// while the total is over the quota, the least lately used of those that have been idle so long.
const PRELUDE: &str = "
local base, now = KEYS[1], tonumber(redis.call('TIME')[1])
local function use(member, added, age)
  redis.call('EXPIRE', base .. member, age)
  redis.call('ZADD', base .. 'used', now, member)
  if added ~= 0 then
    redis.call('HINCRBY', base .. 'sizes', member, added)
    redis.call('HINCRBY', base .. 'sizes', 'total', added)
  end
end
local function forget(member)
  local size = redis.call('HGET', base .. 'sizes', member) or '0'
  if size ~= '0' then redis.call('HINCRBY', base .. 'sizes', 'total', '-' .. size) end
  redis.call('HDEL', base .. 'sizes', member)
  redis.call('ZREM', base .. 'used', member)
  redis.call('DEL', base .. member)
end
local function renew(age)
  redis.call('EXPIRE', base .. 'used', age)
  redis.call('EXPIRE', base .. 'sizes', age)
end
local function sweep(quota, age, idle, spared)
  local oldest = redis.call('ZRANGE', base .. 'used', 0, 255, 'WITHSCORES')
  for at = 1, #oldest, 2 do
    local member, since = oldest[at], now - tonumber(oldest[at + 1])
    local is_over = tonumber(redis.call('HGET', base .. 'sizes', 'total') or 0) > tonumber(quota)
    if since < tonumber(age) and not (is_over and since >= tonumber(idle)) then break end
    if not spared[member] then forget(member) end
  end
  renew(age)
end
";

#[derive(Clone)]
pub(super) struct Space {
    connections: Arc<Connections>,
    prefix: String,
}

impl Space {
    pub fn new(connections: Arc<Connections>, tenant: Tenant) -> Self {
        let prefix = match tenant {
            Tenant::User => "squeeze:v1:{user}:".to_owned(),
            Tenant::Named(key) => format!("squeeze:v1:{{{key}}}:"),
        };
        Self { connections, prefix }
    }

    pub fn key(&self, name: &str) -> String {
        format!("{}{name}", self.prefix)
    }

    /// A script on the keys that start with `base`, to which its arguments are yet to be added.
    pub fn script(&self, base: &str, body: &str) -> Cmd {
        let mut command = redis::cmd("EVAL");
        command.arg([PRELUDE, body].concat()).arg(1).arg(self.key(base));
        command
    }

    pub fn query<T: FromRedisValue>(&self, command: &Cmd) -> io::Result<T> {
        self.connections.query(command)
    }
}
