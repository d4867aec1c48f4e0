//! The operations on a gateway's state, and how it answers them.

use std::io::{self, ErrorKind, Read};

use serde::{Deserialize, Serialize};
use squeeze_engine::{Id, Limits, Store};

use crate::originals::MAX_REMOTE;
use crate::{Backend, Event, Note, Payment, Tenant, Topic};

/// Where operations are sent. It has the protocol's version.
pub const PATH: &str = "/squeeze/state/v1";
/// The header that has a tenant's token.
pub const TOKEN_HEADER: &str = "x-squeeze-token";

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Operation {
    Check,
    Keep,
    Open(Id),
    Missing(Vec<Id>),
    Ids,
    AddNotes(Topic, Vec<Note>),
    FindNotes(Topic, Vec<Note>),
    Record(Vec<Event>),
    RecordPayment(Payment),
    ReadJournal,
    ResetJournal,
}

/// Runs the operation in `request` on a tenant's state, and gives the body of the answer.
///
/// # Errors
///
/// [`ErrorKind::InvalidInput`] for a request that is none, [`ErrorKind::NotFound`] for an original
/// that is not there, and any other if the state fails.
pub fn serve(
    backend: &dyn Backend,
    tenant: Tenant,
    limits: Limits,
    request: &[u8],
) -> io::Result<Vec<u8>> {
    let end = memchr::memchr(b'\n', request).unwrap_or(request.len());
    let invalid = |cause| io::Error::new(ErrorKind::InvalidInput, cause);
    let operation = serde_json::from_slice(&request[..end])
        .map_err(|_| invalid("it is no operation on the state"))?;
    let (store, bytes) =
        (backend.store(tenant, limits), request.get(end + 1..).unwrap_or_default());
    let done = match operation {
        Operation::Keep if bytes.len() > MAX_REMOTE => {
            return Err(invalid("the original is too large"));
        }
        Operation::Open(id) => {
            let mut original = Vec::new();
            store.open(&id)?.ok_or(ErrorKind::NotFound)?.read_to_end(&mut original)?;
            return Ok(original);
        }
        Operation::Missing(ids) => return json(&store.missing(&ids)?),
        Operation::Ids => return json(&store.ids()),
        Operation::FindNotes(topic, notes) => {
            return json(&Vec::from_iter(backend.notes(tenant).find(topic, &notes)));
        }
        Operation::ReadJournal => return json(&backend.journal(tenant).read()?),
        Operation::Check => backend.check(),
        Operation::Keep => store.keep(bytes).map(drop),
        Operation::AddNotes(topic, notes) => backend.notes(tenant).add(topic, &notes),
        Operation::ResetJournal => backend.journal(tenant).reset(),
        Operation::Record(events) => {
            backend.journal(tenant).record(&events);
            Ok(())
        }
        Operation::RecordPayment(payment) => {
            backend.journal(tenant).record_payment(&payment);
            Ok(())
        }
    };
    json(&done?)
}

fn json(answer: &impl Serialize) -> io::Result<Vec<u8>> {
    Ok(serde_json::to_vec(answer)?)
}
