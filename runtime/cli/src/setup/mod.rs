//! Making squeeze part of a client for good, and taking it out again: see `docs/setup.md`.

mod client;
pub mod daemon;
mod edit;
mod file;
mod plan;
mod proxying;
mod record;
mod routes;
mod service;
mod shell;
mod wants;

use std::env;
use std::path::PathBuf;

pub use client::Client;
pub use plan::Plan;
pub use record::Record;
pub use routes::{Route, routes, why_hooks_are_off};
pub use wants::{Extras, Wants};

/// The folder that a variable names.
fn folder_in(variable: &str) -> Option<PathBuf> {
    env::var_os(variable).filter(|it| !it.is_empty()).map(PathBuf::from)
}

/// Where programs that follow XDG keep their settings.
fn config_folder() -> Option<PathBuf> {
    folder_in("XDG_CONFIG_HOME").or_else(|| Some(env::home_dir()?.join(".config")))
}
