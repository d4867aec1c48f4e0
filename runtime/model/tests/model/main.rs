//! The model fallback, against mock endpoints on loopback.

mod answers;
mod failures;
mod keys;
mod mock;
