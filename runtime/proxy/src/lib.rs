//! Shrinks tool results on their way from a coding agent to its model.

pub mod aws;
pub mod format;
pub mod history;
pub mod models;
pub mod relay;
mod reply;
mod tariff;
mod usage;

pub use tariff::{Costs, Tariff};
pub use usage::Usage;
