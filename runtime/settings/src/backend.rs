//! Opening the state that the settings name: Valkey, the gateway that was joined, or the disk.

use std::env;
use std::sync::{Arc, Mutex, PoisonError};

use squeeze_engine::{DiskStore, private};
use squeeze_state::{AnyStore, Backend, DiskJournal, DiskNotes, Journal, Notes, Tenant, Valkey};

use crate::{Config, Membership, Settings, StateUrl, Value, home};

#[derive(PartialEq)]
enum Address {
    Valkey(String),
    Gateway(Membership),
}

/// The backend that was opened last, so that its connections serve again.
static OPENED: Mutex<Option<(Address, Arc<dyn Backend>)>> = Mutex::new(None);

impl Settings {
    /// The user's settings, for reading state even while they are broken.
    pub fn for_reading() -> Self {
        Config::read(None).map(|config| config.settings).unwrap_or_else(|_| {
            let mut settings = Self::default();
            let given =
                env::var("SQUEEZE_STATE").ok().and_then(|url| StateUrl::from_text(&url).ok());
            settings.state.value = given.unwrap_or_default();
            settings
        })
    }

    /// The state that is kept off this machine; `None` if it is on the disk.
    pub fn shared_state(&self) -> Option<Arc<dyn Backend>> {
        let address = match &self.state.value.0 {
            Some(url) => Address::Valkey(url.to_string()),
            None => Address::Gateway(Membership::read().ok()??),
        };
        let mut opened = OPENED.lock().unwrap_or_else(PoisonError::into_inner);
        if opened.as_ref().is_none_or(|(known, _)| *known != address) {
            let backend: Arc<dyn Backend> = match &address {
                Address::Valkey(url) => Arc::new(Valkey::new(url)),
                Address::Gateway(membership) => Arc::new(membership.backend()),
            };
            *opened = Some((address, backend));
        }
        opened.as_ref().map(|(_, backend)| Arc::clone(backend))
    }

    /// The store of originals, within the user's limits.
    pub fn store(&self) -> AnyStore {
        let limits = self.store_limits();
        match self.shared_state() {
            Some(backend) => backend.store(Tenant::User, limits),
            None => AnyStore::new(DiskStore::new(
                home::state().map(|state| state.join("store")),
                limits,
            )),
        }
    }

    /// The write guard's notes; `None` if there is no home folder.
    pub fn notes(&self) -> Option<Box<dyn Notes>> {
        let shared = self.shared_state().map(|backend| backend.notes(Tenant::User));
        shared.or_else(|| Some(Box::new(DiskNotes::open(&home::state()?, Tenant::User))))
    }

    /// Where savings are recorded; `None` if the `stats` setting is off.
    pub fn journal(&self) -> Option<Box<dyn Journal>> {
        self.stats.value.then(|| self.journal_to_read())
    }

    /// The journal, whatever the `stats` setting.
    pub fn journal_to_read(&self) -> Box<dyn Journal> {
        self.shared_state().map(|backend| backend.journal(Tenant::User)).unwrap_or_else(|| {
            let journal = DiskJournal::open(home::state().as_deref(), Tenant::User);
            Box::new(journal.with_fallback(private::temporary_folder()))
        })
    }
}
