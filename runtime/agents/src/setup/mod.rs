//! Making squeeze part of a client for good, and taking it out again: see `docs/agents.md`.

pub mod daemon;
pub(crate) mod edit;
mod extras;
mod file;
mod network;
mod plan;
mod proxying;
mod record;
mod routes;
pub mod saved_network;
mod service;
mod shell;
mod survey;
mod wants;

pub use extras::Extras;
pub use plan::Plan;
pub use record::Record;
pub(crate) use routes::why_hooks_are_off;
pub use routes::{Route, routes};
pub use survey::Wants;
