//! What can go wrong, in the kinds that each language has an exception for.

use std::fmt::Display;
use std::panic::{AssertUnwindSafe, catch_unwind};

use squeeze_engine::Error;

/// Why an operation failed.
#[derive(Debug)]
pub struct Fault {
    /// Which exception to raise.
    pub kind: FaultKind,
    /// The cause, for the user.
    pub message: String,
}

/// The kinds of [`Fault`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FaultKind {
    /// An option has an unknown name or the wrong type.
    Type,
    /// An argument is not valid, or the original has no such part.
    Value,
    /// A setting or a rule file is not valid.
    Settings,
    /// The store has no such original.
    UnknownId,
    /// An original is damaged, or cannot be read.
    Store,
    /// A bug in squeeze.
    Internal,
}

impl FaultKind {
    /// A fault of this kind. The message lists the causes of an `anyhow` error too.
    pub(crate) fn because(self, cause: impl Display) -> Fault {
        Fault { kind: self, message: format!("{cause:#}") }
    }
}

impl From<Error> for Fault {
    fn from(error: Error) -> Self {
        let kind = match error {
            Error::UnknownId(_) => FaultKind::UnknownId,
            Error::BudgetTooSmall(_) | Error::BadSelection(_) => FaultKind::Value,
            Error::Read(_) | Error::Write(_) | Error::Stored(_) => FaultKind::Store,
        };
        kind.because(anyhow::Error::from(error))
    }
}

/// A panic that reached the host would end its process. Its message may quote unmasked text, so
/// the fault does not repeat it.
pub(crate) fn contain_panic<T>(work: impl FnOnce() -> Result<T, Fault>) -> Result<T, Fault> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|_| {
        Err(FaultKind::Internal.because("squeeze met a bug of its own; standard error says where"))
    })
}
