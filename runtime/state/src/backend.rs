//! Where state is kept.

use std::io;
use std::path::PathBuf;

use squeeze_engine::{DiskStore, Limits};

use crate::{AnyStore, DiskJournal, DiskLedger, DiskNotes, Journal, Ledger, Notes, Scope, Tenant};

/// Opens each tenant's state. Opening costs nothing, and a failure shows on first use.
pub trait Backend: Send + Sync {
    /// The originals, within `limits`.
    fn store(&self, tenant: Tenant, limits: Limits) -> AnyStore;

    /// The write guard's notes.
    fn notes(&self, tenant: Tenant) -> Box<dyn Notes>;

    /// The journal of savings.
    fn journal(&self, tenant: Tenant) -> Box<dyn Journal>;

    /// One conversation's ledger. Beyond the size in `limits`, those of idle ones may go.
    fn ledger(&self, scope: Scope, limits: Limits) -> Box<dyn Ledger>;

    /// Whether the ledger and the store are behind one network connection, and so are lost together.
    fn is_remote(&self) -> bool {
        false
    }

    /// How many round trips this process has made to it.
    fn round_trips(&self) -> u64 {
        0
    }

    /// Whether it can be reached.
    fn check(&self) -> io::Result<()> {
        Ok(())
    }
}

/// A state folder.
pub struct Disk(pub PathBuf);

impl Backend for Disk {
    fn store(&self, tenant: Tenant, limits: Limits) -> AnyStore {
        let folder = tenant.place(&self.0, "store");
        AnyStore::new(match tenant {
            Tenant::User => DiskStore::new(Some(folder), limits),
            // The user's falls back to a temporary folder, which tenants must not share.
            Tenant::Named(_) => DiskStore::in_folders(vec![folder], limits),
        })
    }

    fn notes(&self, tenant: Tenant) -> Box<dyn Notes> {
        Box::new(DiskNotes::open(&self.0, tenant))
    }

    fn journal(&self, tenant: Tenant) -> Box<dyn Journal> {
        Box::new(DiskJournal::open(Some(&self.0), tenant))
    }

    fn ledger(&self, scope: Scope, _: Limits) -> Box<dyn Ledger> {
        Box::new(DiskLedger::open(&self.0, scope))
    }
}
