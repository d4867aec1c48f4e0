//! Sending a canary through each route from a client to squeeze: see `docs/agents.md`.
//!
//! These are the checks.
//!
//! - `settings`, `rules`, `project`: the files load, and the project is trusted.
//! - `store`, `PATH`: the canary is shrunk and expanded, also by the `squeeze` on the `PATH`.
//! - `guard`: the hook, run as it is registered, refuses a command that would overwrite a secret
//!   with its placeholder.
//! - `hook`: it shrinks and masks the canary. The agent has not turned hooks off, and Codex trusts
//!   the guard.
//! - `failure`: a shell that runs the hook's script shrinks and masks a long failure, and keeps its
//!   exit code.
//! - `start`: the binary of the `SessionStart` hook exists. Shown only if it does not.
//! - `proxy`: the proxy at the base URL runs, knows that upstream, and shrinks and masks a request.
//! - `NO_PROXY`: behind a network's proxy, the agent's list has loopback and the shell's hosts.
//! - `network`: the proxy and certificate variables can be used, and are those that setup saved.
//! - `policy`: a warning that the base URL switches off an organisation's settings.
//! - `MCP`: the server takes a handshake, and `expand` gives a line of the canary.
//! - `routes`: a client with nothing configured: a warning, or broken if the user named it.
//! - `gap`: a warning of what is neither shrunk nor masked.

mod basics;
mod canary;
mod client;
mod exam;
mod finding;
mod hooks;
mod mcp;
mod network;
mod program;
mod proxy;

use std::env;

use anyhow::Result;

use crate::agent::Agent;
use crate::context::Context;
use canary::Canary;
use exam::Exam;
pub use finding::{Finding, Status};

/// Checks squeeze itself, and then `named` or each installed client.
pub fn examine(named: Option<Agent>) -> Result<Vec<Finding>> {
    let context = Context { folder: env::current_dir().ok(), ..Context::of_user()? };
    let mut findings = Vec::new();
    let settings = basics::settings(&context, &mut findings);
    let exam = Exam { canary: Canary::new(&settings), context, settings };
    findings.push(exam.store());

    let is_chosen =
        |agent: &Agent| named.map_or(agent.is_installed(&exam.context), |one| one == *agent);
    let mut of_clients = Vec::new();
    for client in Agent::all().filter(is_chosen) {
        let found = exam.client(client, named.is_some());
        of_clients
            .extend(found.into_iter().map(|finding| Finding { subject: client.name(), ..finding }));
    }
    findings.push(exam.path(of_clients.iter().any(|finding| finding.check == "proxy")));
    if of_clients.is_empty() {
        findings.push(Finding::new(Status::Warning, "clients", "none is installed"));
    }
    findings.extend(of_clients);
    Ok(findings)
}
