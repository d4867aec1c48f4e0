//! Calling the engine.

use std::io::{self, Read};

use proptest::test_runner::{Config, RngSeed};
use squeeze_engine::{Budget, Engine, Id, MemoryStore, Options, Report, Selection, Store, expand};

/// The same `cases` inputs on every run.
pub fn seeded(cases: u32) -> Config {
    let rng_seed = RngSeed::Fixed(1);
    Config {
        cases,
        rng_seed,
        failure_persistence: None,
        max_shrink_iters: 400,
        ..Config::default()
    }
}

pub fn with_budget(budget: Budget) -> Options {
    Options { budget, ..Options::default() }
}

pub fn apply_in(
    store: &dyn Store,
    input: impl Read + Send,
    options: &Options,
) -> (Vec<u8>, Report) {
    let mut text = Vec::new();
    let report = Engine::new(squeeze_rules::built_in(), store).apply(input, &mut text, options);
    (text, report.unwrap())
}

pub fn apply(input: &[u8], options: &Options) -> Vec<u8> {
    apply_in(&MemoryStore::default(), input, options).0
}

pub fn original(store: &dyn Store, id: &Id) -> Vec<u8> {
    let mut text = Vec::new();
    expand(store, id, &Selection::default(), &mut text).unwrap();
    text
}

/// A cargo run of `count` passing tests.
pub fn passes(count: usize) -> String {
    (0..count).map(|n| format!("test ledger::accounts::case_{n} ... ok\n")).collect()
}

/// A reader that gives at most so many bytes at a time.
pub struct Chunked<'a>(pub &'a [u8], pub usize);

impl Read for Chunked<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let len = buffer.len().min(self.1);
        self.0.read(&mut buffer[..len])
    }
}
