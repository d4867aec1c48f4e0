//! `squeeze._native`, which `squeeze/__init__.py` wraps and `squeeze/_native.pyi` describes.

mod pool;

use std::env;
use std::ffi::CString;

use pyo3::exceptions::{PyLookupError, PyOSError, PyRuntimeWarning, PyValueError};
use pyo3::prelude::*;
use squeeze_engine::{Budget, Error, Fidelity, Handle, Id, Kind, Selection};
use squeeze_settings::{Settings, Value};
use squeeze_shrinker::{Call, Reader, Shrinker};

pyo3::create_exception!(squeeze, UnknownIdError, PyLookupError, "The store has no such original.");
pyo3::create_exception!(squeeze, SettingsError, PyValueError, "A setting or a rule is not valid.");

fn exception(error: Error) -> PyErr {
    let raise = match error {
        Error::UnknownId(_) => UnknownIdError::new_err,
        Error::BudgetTooSmall(_) | Error::BadSelection(_) => PyValueError::new_err,
        Error::Read(_) | Error::Write(_) | Error::Stored(_) => PyOSError::new_err,
    };
    raise(format!("{:#}", anyhow::Error::from(error)))
}

/// Warns at the line that called the Python wrapper.
fn warn(py: Python<'_>, message: String) -> PyResult<()> {
    PyErr::warn(py, &py.get_type::<PyRuntimeWarning>(), &CString::new(message)?, 2)
}

/// Reads the argument `name`, if it was given. An error of `read` is advice on what to write.
fn argument<T, E: std::fmt::Display>(
    name: &str,
    text: Option<&str>,
    read: impl Fn(&str) -> Result<T, E>,
) -> PyResult<Option<T>> {
    let refuse = |advice| PyValueError::new_err(format!("bad value for `{name}`: {advice}"));
    text.map(read).transpose().map_err(refuse)
}

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
struct Request {
    kind: Option<String>,
    fidelity: Option<String>,
    budget: Option<String>,
    query: Option<String>,
    command: Option<String>,
    exit_code: Option<i32>,
}

/// The text, and the id of the original if anything was left out.
#[pyfunction]
fn compress(py: Python<'_>, data: &[u8], request: Request) -> PyResult<(String, Option<String>)> {
    let Request { kind, fidelity, budget, query, command, exit_code } = request;
    let kind = argument("kind", kind.as_deref(), |it| serde_json::from_value::<Kind>(it.into()))?;
    let fidelity = argument("fidelity", fidelity.as_deref(), Fidelity::from_text)?;
    let budget = argument("budget", budget.as_deref(), Budget::from_text)?;

    // Settings are read under the GIL, so that no Python thread changes the environment meanwhile.
    let (mut config, rules) = squeeze_settings::load(env::current_dir().ok().as_deref())
        .map_err(|error| SettingsError::new_err(format!("{error:#}")))?;
    if let Some(notice) = config.notice() {
        warn(py, notice)?;
    }
    let settings = &mut config.settings;
    settings.budget.set_by_flag("budget", budget);
    settings.fidelity.set_by_flag("fidelity", fidelity);
    let (store, mut text) = (settings.store(), Vec::new());
    let shrinker = Shrinker::new(settings, &rules, &store);
    let call = Call { kind, exit_code, ..Call::direct(&rules, command.as_deref()) };
    let reader = Reader { query, ..Reader::default() };

    let shrunk = pool::run(py, || shrinker.shrink(&call, &reader, &mut { data }, &mut text))?;
    let shrunk = shrunk.map_err(exception)?;
    shrunk.problems.iter().try_for_each(|problem| warn(py, problem.clone()))?;
    Ok((String::from_utf8_lossy(&text).into_owned(), shrunk.id().map(Id::to_string)))
}

/// Part of an original. It needs no settings, so broken ones do not stop it.
#[pyfunction]
fn expand(
    py: Python<'_>,
    id: &str,
    lines: Option<&str>,
    bytes: Option<&str>,
    grep: Option<String>,
    context: Option<&str>,
    pointer: Option<String>,
) -> PyResult<Vec<u8>> {
    let (store, mut part) = (Settings::for_reading().store(), Vec::new());
    let id = Id::find(&store, id).map_err(exception)?;
    let lines = argument("lines", lines, Selection::parse_lines)?;
    let context = argument("context", context, str::parse::<u64>)?.unwrap_or(0);
    if context > 0 && grep.is_none() {
        return Err(PyValueError::new_err("`context` goes with `grep`"));
    }
    let bytes = argument("byte_range", bytes, Selection::parse_range)?;
    let ways = [lines.is_some() || grep.is_some(), bytes.is_some(), pointer.is_some()];
    if ways.into_iter().filter(|it| *it).count() > 1 {
        return Err(PyValueError::new_err("`byte_range` and `pointer` go with no other selection"));
    }
    let selection = Selection { bytes, grep, context, pointer, ..lines.unwrap_or_default() };
    pool::run(py, || squeeze_engine::expand(&store, &id, &selection, &mut part))?
        .map_err(exception)?;
    Ok(part)
}

#[pyfunction]
fn handle_to_json(id: &str) -> PyResult<String> {
    let handle = Handle::from(id.parse::<Id>().map_err(exception)?);
    serde_json::to_string(&handle).map_err(|error| PyValueError::new_err(error.to_string()))
}

#[pyfunction]
fn id_from_json(text: &str) -> PyResult<String> {
    let handle: Handle = serde_json::from_str(text)
        .map_err(|error| PyValueError::new_err(format!("cannot read the handle: {error}")))?;
    Ok(handle.id().to_string())
}

#[pymodule]
mod _native {
    #[pymodule_export]
    use super::{SettingsError, UnknownIdError, compress, expand, handle_to_json, id_from_json};
}
