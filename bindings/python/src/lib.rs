//! `squeeze._native`, which `squeeze/__init__.py` wraps and `squeeze/_native.pyi` describes.

mod pool;

use std::ffi::CString;

use pyo3::IntoPyObjectExt;
use pyo3::exceptions::{
    PyLookupError, PyOSError, PyRuntimeError, PyRuntimeWarning, PyTypeError, PyValueError,
};
use pyo3::prelude::*;
use squeeze_bindings::{Fault, FaultKind, Output, Spelling, prepare};

pyo3::create_exception!(squeeze, UnknownIdError, PyLookupError, "The store has no such original.");
pyo3::create_exception!(squeeze, SettingsError, PyValueError, "A setting or a rule is not valid.");

/// The engine shares out no work on fewer lines than this, so a shorter text needs no pool.
const SMALL: usize = 4096;

fn exception(fault: Fault) -> PyErr {
    let raise = match fault.kind {
        FaultKind::Type => PyTypeError::new_err,
        FaultKind::Value => PyValueError::new_err,
        FaultKind::Settings => SettingsError::new_err,
        FaultKind::UnknownId => UnknownIdError::new_err,
        FaultKind::Store => PyOSError::new_err,
        FaultKind::Internal => PyRuntimeError::new_err,
    };
    raise(fault.message)
}

/// Warns at the line that called the Python wrapper.
fn warn(py: Python<'_>, message: String) -> PyResult<()> {
    PyErr::warn(py, &py.get_type::<PyRuntimeWarning>(), &CString::new(message)?, 2)
}

/// Runs an operation of [`squeeze_bindings`], and gives its output and its id.
#[pyfunction]
fn run(
    py: Python<'_>,
    operation: &str,
    options: &str,
    content: &[u8],
) -> PyResult<(Py<PyAny>, Option<String>)> {
    // Settings are read under the GIL, so that no Python thread changes the environment meanwhile.
    let job = prepare(operation, options, Spelling::Snake).map_err(exception)?;
    let is_small = content.len() < SMALL && !job.reads_original();
    let work = || job.run(content);
    let reply = if is_small { py.detach(work) } else { pool::run(py, work)? };
    let reply = reply.map_err(exception)?;
    reply.warnings.into_iter().try_for_each(|warning| warn(py, warning))?;
    let output = match reply.output {
        Output::Text(text) => text.into_py_any(py),
        Output::Bytes(bytes) => bytes.into_py_any(py),
    };
    Ok((output?, reply.id))
}

#[pymodule]
mod _native {
    #[pymodule_export]
    use super::{SettingsError, UnknownIdError, run};
}
