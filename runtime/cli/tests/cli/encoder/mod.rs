//! `--encoder`, with tiny models that the tests write, and a mock hub on loopback.

mod answers;
mod hub;
mod loading;
mod tiny;
mod training;
