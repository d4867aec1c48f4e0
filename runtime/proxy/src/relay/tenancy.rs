//! The state that the proxy serves from, as each tenant sees it.

use std::path::Path;
use std::sync::Arc;

use squeeze_settings::Settings;
use squeeze_state::{AnyStore, Backend, Disk, Journal, Tenant};

#[derive(Clone)]
pub(super) struct Tenancy {
    pub backend: Arc<dyn Backend>,
    pub settings: Arc<Settings>,
}

impl Tenancy {
    /// `folder` is the state folder, which serves unless the settings name other state. A gateway
    /// never uses one that its machine has joined, where all its tenants would be one.
    pub fn new(folder: &Path, settings: &Settings, is_gateway: bool) -> Self {
        let shared =
            settings.shared_state().filter(|_| !is_gateway || settings.state.value.is_shared());
        let backend = shared.unwrap_or_else(|| Arc::new(Disk(folder.to_owned())));
        Self { backend, settings: Arc::new(settings.clone()) }
    }

    pub fn store(&self, tenant: Tenant) -> AnyStore {
        self.backend.store(tenant, self.settings.store_limits())
    }

    /// The user's own journal has what sandboxed commands wrote elsewhere, too.
    pub fn journal_to_read(&self, tenant: Tenant) -> Box<dyn Journal> {
        match tenant {
            Tenant::User => self.settings.journal_to_read(),
            Tenant::Named(_) => self.backend.journal(tenant),
        }
    }

    /// `None` if statistics are off.
    pub fn journal(&self, tenant: Tenant) -> Option<Box<dyn Journal>> {
        self.settings.stats.value.then(|| self.journal_to_read(tenant))
    }
}
