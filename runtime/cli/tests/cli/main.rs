//! The real binary, with its state in temporary folders.

mod against;
mod bad_input;
#[cfg(unix)]
mod child;
mod ci;
mod context;
mod denials;
mod discover;
mod drafts;
mod encoder;
mod expand;
#[cfg(unix)]
mod faults;
mod gain;
mod gateway;
mod graph;
mod help;
mod hook;
mod import;
mod mcp;
mod model;
mod options;
mod paths;
mod proxy;
mod ranking;
mod rules;
mod run;
mod sandbox;
mod settings;
#[cfg(unix)]
mod setup;
mod shrinking;
mod store;
mod templates;
mod trust;
mod wrap;
