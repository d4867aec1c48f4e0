//! Work that is ready to run, and what it gives.

use crate::fault::{Fault, contain_panic};

/// A host's thread may have little stack. With less left than a Rust thread has, the work gets as
/// much as the command's main thread.
const MIN_STACK: usize = 2 << 20;
const STACK: usize = 8 << 20;

type Work = dyn FnOnce(&[u8]) -> Result<Reply, Fault> + Send;

/// An operation that lacks only its content.
pub struct Job {
    work: Box<Work>,
    reads_original: bool,
}

impl Job {
    pub(crate) fn new(work: impl FnOnce(&[u8]) -> Result<Reply, Fault> + Send + 'static) -> Self {
        Self { work: Box::new(work), reads_original: false }
    }

    pub(crate) fn on_original(self) -> Self {
        Self { reads_original: true, ..self }
    }

    /// Whether it works on a stored original, so that its content says nothing of its size.
    pub fn reads_original(&self) -> bool {
        self.reads_original
    }

    /// Does the work. It never panics.
    pub fn run(self, content: &[u8]) -> Result<Reply, Fault> {
        stacker::maybe_grow(MIN_STACK, STACK, || contain_panic(|| (self.work)(content)))
    }
}

/// What an operation gives.
pub struct Reply {
    /// Its result.
    pub output: Output,
    /// The stored original, if `compress` left something out.
    pub id: Option<String>,
    /// What the user should hear of.
    pub warnings: Vec<String>,
}

/// A result, in the type that the caller gets.
pub enum Output {
    /// A string.
    Text(String),
    /// Bytes.
    Bytes(Vec<u8>),
}

impl Reply {
    pub(crate) fn of(output: Output) -> Self {
        Self { output, id: None, warnings: Vec::new() }
    }

    /// Bytes that are not UTF-8 become U+FFFD.
    pub(crate) fn text(text: impl Into<Vec<u8>>) -> Self {
        let text = String::from_utf8(text.into())
            .unwrap_or_else(|error| String::from_utf8_lossy(error.as_bytes()).into_owned());
        Self::of(Output::Text(text))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fault::FaultKind;

    #[test]
    fn a_panic_is_a_fault_that_does_not_quote_it() {
        let job = Job::new(|content| panic!("cannot slice {}", String::from_utf8_lossy(content)));
        let fault = job.run(b"hunter2").err().unwrap();
        assert_eq!(fault.kind, FaultKind::Internal);
        assert!(!fault.message.contains("hunter2"));
    }
}
