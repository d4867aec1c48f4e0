//! Keeping the result of `squeeze run` within what the calling agent will pass to its model.

use std::io::{self, Write};

use squeeze_stats::Agent;

/// A longer result, which is of a kind that has no default budget, streams.
const MAX_HELD: usize = 64 << 20;
/// Room for the agent's own words, such as `Exit code 1`, and for a notice on standard error.
const MARGIN: usize = 400;

/// The UTF-16 units of a command's output that an agent keeps.
#[derive(Clone, Copy)]
pub struct Cap(Agent);

impl Cap {
    /// The cap of the agent whose shell this runs in, if the default budget can exceed it.
    pub fn of_caller() -> Option<Self> {
        Agent::of_environment().filter(|it| *it == Agent::Claude).map(Self)
    }

    /// What is left for the result once `used` units have been printed.
    pub fn room(self, has_passed: bool, used: usize) -> usize {
        self.0.cap(!has_passed).saturating_sub(used + MARGIN)
    }
}

/// The length of `text` as an agent written in JavaScript counts it.
pub fn length(text: &[u8]) -> usize {
    String::from_utf8_lossy(text).encode_utf16().count()
}

/// A writer that holds a result back, so that it can still be replaced.
pub struct Held<'a> {
    out: &'a mut dyn Write,
    /// `None` once the result is going straight through.
    pub text: Option<Vec<u8>>,
}

impl<'a> Held<'a> {
    pub fn new(out: &'a mut dyn Write, holds: bool) -> Self {
        Self { out, text: holds.then(Vec::new) }
    }

    pub fn release(&mut self) -> io::Result<()> {
        self.out.write_all(&self.text.take().unwrap_or_default())?;
        self.out.flush()
    }
}

impl Write for Held<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        match &mut self.text {
            Some(text) if text.len() + bytes.len() <= MAX_HELD => text.write(bytes),
            Some(_) => self.release().and_then(|()| self.out.write(bytes)),
            None => self.out.write(bytes),
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        self.out.flush()
    }
}
