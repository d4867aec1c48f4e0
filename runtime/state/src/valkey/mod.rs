//! State in Valkey or Redis, single or cluster, for any number of processes to share.
//!
//! Each operation is one Lua script, and so one round trip and atomic. A tenant's keys start with
//! `squeeze:v1:{TENANT}:`, which is the format's version and puts them in one slot of a cluster.
//!
//! - `original:ID`: an original, compressed with zstd.
//! - `ledger:CONVERSATION`: a list of a random name and then records in JSON.
//! - `original:used`, `original:sizes`, and the same for `ledger`: when each was last used, and its
//!   size. The quota goes by these.
//! - `notes:TOPIC`: notes, by the time when they were added.
//! - `events`, `payments`: the journal's lists of JSON.

mod connections;
mod journal;
mod ledger;
mod notes;
mod space;
mod store;

use std::io;
use std::sync::Arc;

use squeeze_engine::Limits;

use crate::{AnyStore, Backend, Journal, Ledger, Notes, Scope, Tenant};
use connections::Connections;
use notes::Noted;
use space::Space;

/// A server or a cluster.
pub struct Valkey {
    connections: Arc<Connections>,
    noted: Arc<Noted>,
}

impl Valkey {
    /// The server at `url`, or the cluster that it is part of. Nothing connects until it is used.
    pub fn new(url: &str) -> Self {
        Self { connections: Arc::new(Connections::new(url)), noted: Arc::default() }
    }

    fn space(&self, tenant: Tenant) -> Space {
        Space::new(Arc::clone(&self.connections), tenant)
    }
}

impl Backend for Valkey {
    fn store(&self, tenant: Tenant, limits: Limits) -> AnyStore {
        AnyStore::new(store::ValkeyStore { space: self.space(tenant), limits })
    }

    fn notes(&self, tenant: Tenant) -> Box<dyn Notes> {
        Box::new(notes::ValkeyNotes {
            space: self.space(tenant),
            tenant,
            noted: Arc::clone(&self.noted),
        })
    }

    fn journal(&self, tenant: Tenant) -> Box<dyn Journal> {
        Box::new(journal::ValkeyJournal(self.space(tenant)))
    }

    fn ledger(&self, scope: Scope, limits: Limits) -> Box<dyn Ledger> {
        Box::new(ledger::ValkeyLedger::new(
            self.space(scope.tenant),
            scope.conversation,
            limits.size,
        ))
    }

    fn is_remote(&self) -> bool {
        true
    }

    fn round_trips(&self) -> u64 {
        self.connections.round_trips()
    }

    fn check(&self) -> io::Result<()> {
        self.connections.query(&redis::cmd("PING"))
    }
}
