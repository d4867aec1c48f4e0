//! The functions that a program calls itself.

use squeeze_engine::{Handle, Id, Kind, Selection, Store};
use squeeze_settings::Settings;
use squeeze_shrinker::{Call, Reader, Shrinker};

use crate::arguments::Arguments;
use crate::fault::{Fault, FaultKind};
use crate::job::{Job, Output, Reply};
use crate::surroundings::{Overrides, Surroundings};

const BYTE_RANGE: &str = "byte_range";

/// What a caller says of a text.
#[derive(Default)]
struct About {
    kind: Option<Kind>,
    query: Option<String>,
    command: Option<String>,
    exit_code: Option<i32>,
}

pub(crate) fn compress(mut options: Arguments) -> Result<Job, Fault> {
    let overrides = Overrides::take(&mut options)?;
    let about = About {
        kind: options.word("kind", |word| serde_json::from_value::<Kind>(word.into()))?,
        query: options.text("query")?,
        command: options.text("command")?,
        exit_code: options.integer("exit_code")?,
    };
    options.finish()?;
    let surroundings = Surroundings::read(overrides)?;
    Ok(Job::new(move |content| shrink(surroundings, about, content)))
}

fn shrink(surroundings: Surroundings, about: About, mut content: &[u8]) -> Result<Reply, Fault> {
    let About { kind, query, command, exit_code } = about;
    let (rules, mut text) = (surroundings.rules()?, Vec::new());
    let call = Call { kind, exit_code, ..Call::direct(&rules, command.as_deref()) };
    let reader = Reader { query, ..Reader::default() };
    let shrinker = Shrinker::new(&surroundings.settings, &rules, &surroundings.store);
    let shrunk = shrinker.shrink(&call, &reader, &mut content, &mut text)?;
    let id = shrunk.id().map(Id::to_string);
    let warnings = surroundings.notice.into_iter().chain(shrunk.problems).collect();
    Ok(Reply { id, warnings, ..Reply::text(text) })
}

pub(crate) fn expand(mut options: Arguments) -> Result<Job, Fault> {
    let query = options.text("query")?;
    let selection = only_selection(options)?;
    if query.is_none() {
        return Ok(reading(selection, Reply::text));
    }
    let surroundings = Surroundings::read(Overrides::default())?;
    Ok(Job::new(move |id| {
        let part = part(&surroundings.store, id, &selection)?;
        shrink(surroundings, About { query, ..About::default() }, &part)
    }))
}

pub(crate) fn expand_bytes(options: Arguments) -> Result<Job, Fault> {
    Ok(reading(only_selection(options)?, |part| Reply::of(Output::Bytes(part))))
}

fn only_selection(mut options: Arguments) -> Result<Selection, Fault> {
    let selection = options.selection(BYTE_RANGE)?;
    options.refuse_mixed(&selection, BYTE_RANGE)?;
    options.finish().map(|()| selection)
}

/// It needs no settings, so broken ones do not stop it.
fn reading(selection: Selection, reply: fn(Vec<u8>) -> Reply) -> Job {
    let store = Surroundings::read(Overrides::default())
        .map_or_else(|_| Settings::for_reading().store(), |surroundings| surroundings.store);
    Job::new(move |id| part(&store, id, &selection).map(reply))
}

fn part(store: &dyn Store, id: &[u8], selection: &Selection) -> Result<Vec<u8>, Fault> {
    let (id, mut part) = (Id::find(store, &String::from_utf8_lossy(id))?, Vec::new());
    squeeze_engine::expand(store, &id, selection, &mut part)?;
    Ok(part)
}

pub(crate) fn write_handle(id: &[u8]) -> Result<Reply, Fault> {
    let handle = Handle::from(String::from_utf8_lossy(id).parse::<Id>()?);
    serde_json::to_vec(&handle).map(Reply::text).map_err(|error| FaultKind::Internal.because(error))
}

pub(crate) fn read_handle(json: &[u8]) -> Result<Reply, Fault> {
    let handle: Handle = serde_json::from_slice(json)
        .map_err(|error| FaultKind::Value.because(format!("cannot read the handle: {error}")))?;
    Ok(Reply::text(handle.id().to_string()))
}
