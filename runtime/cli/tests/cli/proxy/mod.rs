//! `squeeze proxy`, between a client and a mock on loopback that each test plays by hand.

mod access;
mod ageing;
mod aws;
mod bodies;
mod clouds;
mod editing;
mod guard;
pub mod harness;
mod history;
mod lifecycle;
mod money;
mod savings;
mod signing;
mod transparency;
pub mod wire;
