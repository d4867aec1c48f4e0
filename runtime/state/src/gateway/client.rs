//! Asking a gateway.

use std::error::Error;
use std::io::{self, Cursor, Read};
use std::path::PathBuf;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};
use std::time::{Duration, Instant};

use reqwest::blocking::Client;
use reqwest::{StatusCode, Url};
use rustc_hash::FxHashSet;
use serde::de::DeserializeOwned;
use squeeze_engine::{Draft, Id, Limits, Store};

use super::protocol::{Operation, PATH, TOKEN_HEADER};
use crate::http::client_for;
use crate::originals::HeldDraft;
use crate::{
    AnyStore, Backend, Contents, DiskLedger, Event, Journal, Ledger, Note, Notes, Originals,
    Payment, Scope, Tenant, Topic,
};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(2);
const TIMEOUT: Duration = Duration::from_secs(30);
/// How long nothing is tried after the gateway could not be reached, so that a hook waits once.
const PAUSE: Duration = Duration::from_secs(5);

struct Link {
    url: Url,
    token: String,
    /// The folder of the ledger, for the few requests that this machine's own proxy rewrites.
    folder: PathBuf,
    client: OnceLock<Client>,
    outage: Mutex<Option<(Instant, String)>>,
}

/// The state of a token's tenant, whatever tenant it is opened for.
#[derive(Clone)]
pub struct Gateway(Arc<Link>);

impl Gateway {
    /// The gateway at `url`. `folder` is this machine's state folder.
    pub fn new(url: Url, token: &str, folder: PathBuf) -> Self {
        let (token, client, outage) = (token.to_owned(), OnceLock::new(), Mutex::default());
        Self(Arc::new(Link { url, token, folder, client, outage }))
    }

    fn address(&self) -> &str {
        self.0.url.as_str().trim_end_matches('/')
    }

    fn client(&self) -> reqwest::Result<&Client> {
        if let Some(client) = self.0.client.get() {
            return Ok(client);
        }
        // A redirection could take the token elsewhere.
        let builder = client_for(&self.0.url).redirect(reqwest::redirect::Policy::none());
        let client = builder.connect_timeout(CONNECT_TIMEOUT).timeout(TIMEOUT).build()?;
        Ok(self.0.client.get_or_init(|| client))
    }

    /// The body of the answer; `None` for an original that is not there.
    fn send(&self, operation: &Operation, bytes: &[u8]) -> io::Result<Option<Vec<u8>>> {
        let outage = || self.0.outage.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, cause)) = outage().as_ref().filter(|(since, _)| since.elapsed() < PAUSE) {
            return Err(io::Error::other(cause.clone()));
        }
        let body = [&serde_json::to_vec(operation)?[..], b"\n", bytes].concat();
        let exchange = || {
            let request = self.client()?.post(format!("{}{PATH}", self.address()));
            let response = request.header(TOKEN_HEADER, &self.0.token).body(body).send()?;
            Ok::<_, reqwest::Error>((response.status(), response.bytes()?))
        };
        let (status, answer) = exchange().map_err(|error| {
            let deepest =
                std::iter::successors(Some(&error as &dyn Error), |&cause| cause.source()).last();
            let cause = format!(
                "no answer from the gateway {}: {}",
                self.address(),
                deepest.unwrap_or(&error)
            );
            *outage() = Some((Instant::now(), cause.clone()));
            io::Error::other(cause)
        })?;
        match status {
            StatusCode::OK => Ok(Some(answer.into())),
            StatusCode::NOT_FOUND if matches!(operation, Operation::Open(_)) => Ok(None),
            _ => {
                let refusal: serde_json::Value =
                    serde_json::from_slice(&answer).unwrap_or_default();
                let message = refusal["error"]["message"]
                    .as_str()
                    .unwrap_or_default()
                    .trim_start_matches("squeeze: ");
                Err(io::Error::other(format!(
                    "the gateway {} answered {status}: {}",
                    self.address(),
                    message.escape_debug()
                )))
            }
        }
    }

    fn ask<T: DeserializeOwned>(&self, operation: &Operation) -> io::Result<T> {
        Ok(serde_json::from_slice(&self.send(operation, &[])?.unwrap_or_default())?)
    }
}

impl Backend for Gateway {
    fn store(&self, _: Tenant, _: Limits) -> AnyStore {
        AnyStore::new(self.clone())
    }

    fn notes(&self, _: Tenant) -> Box<dyn Notes> {
        Box::new(self.clone())
    }

    fn journal(&self, _: Tenant) -> Box<dyn Journal> {
        Box::new(self.clone())
    }

    fn ledger(&self, scope: Scope, _: Limits) -> Box<dyn Ledger> {
        Box::new(DiskLedger::open(&self.0.folder, scope))
    }

    fn check(&self) -> io::Result<()> {
        self.ask(&Operation::Check)
    }
}

impl Store for Gateway {
    fn draft(&self) -> io::Result<Box<dyn Draft + '_>> {
        Ok(HeldDraft::boxed(self))
    }

    fn open(&self, id: &Id) -> io::Result<Option<Box<dyn Read + Send + '_>>> {
        Ok(self
            .send(&Operation::Open(id.clone()), &[])?
            .map(|bytes| Box::new(Cursor::new(bytes)) as _))
    }

    fn has(&self, id: &Id) -> bool {
        self.missing(std::slice::from_ref(id)).is_ok_and(|missing| missing.is_empty())
    }

    fn ids(&self) -> Vec<Id> {
        self.ask(&Operation::Ids).unwrap_or_default()
    }
}

impl Originals for Gateway {
    fn missing(&self, ids: &[Id]) -> io::Result<Vec<Id>> {
        self.ask(&Operation::Missing(ids.to_vec()))
    }

    fn keep_all(&self, originals: &[&[u8]]) -> io::Result<()> {
        originals.iter().try_for_each(|original| self.send(&Operation::Keep, original).map(drop))
    }
}

impl Notes for Gateway {
    fn add(&self, topic: Topic, notes: &[Note]) -> io::Result<()> {
        if notes.is_empty() {
            Ok(())
        } else {
            self.ask(&Operation::AddNotes(topic, notes.to_vec()))
        }
    }

    fn find(&self, topic: Topic, wanted: &[Note]) -> FxHashSet<Note> {
        let ask = || self.ask(&Operation::FindNotes(topic, wanted.to_vec())).ok();
        (!wanted.is_empty()).then(ask).flatten().unwrap_or_default()
    }
}

impl Journal for Gateway {
    fn record(&self, events: &[Event]) {
        if !events.is_empty() {
            let _ = self.ask::<()>(&Operation::Record(events.to_vec()));
        }
    }

    fn record_payment(&self, payment: &Payment) {
        let _ = self.ask::<()>(&Operation::RecordPayment(payment.clone()));
    }

    fn read(&self) -> io::Result<Contents> {
        self.ask(&Operation::ReadJournal)
    }

    fn reset(&self) -> io::Result<()> {
        self.ask(&Operation::ResetJournal)
    }
}
