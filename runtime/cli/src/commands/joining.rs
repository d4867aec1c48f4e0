//! Joining a team's gateway, and leaving it, as part of `squeeze setup`.

use std::env;
use std::io::{self, IsTerminal, Write};

use anyhow::{Context, Result};
use squeeze_agents::setup::daemon::Daemon;
use squeeze_agents::terminal::say;
use squeeze_settings::{Membership, Settings, Upstream};
use squeeze_state::Backend;

const TOKEN_VARIABLE: &str = "SQUEEZE_GATEWAY_TOKEN";

/// The membership of the gateway at `url`, once that has taken the user's token. The token is no
/// argument, since other users of the machine can read those.
pub fn check(url: Upstream) -> Result<Membership> {
    let mut token = env::var(TOKEN_VARIABLE).unwrap_or_default();
    if token.is_empty() {
        if io::stdin().is_terminal() {
            write!(io::stderr(), "The token for {url}: ")?;
        }
        io::stdin().read_line(&mut token)?;
    }
    let advice = || {
        format!("cannot join; the token is read from {TOKEN_VARIABLE}, or else from standard input")
    };
    let membership = Membership::new(url, &token).with_context(advice)?;
    membership.backend().check().context("cannot join")?;
    Ok(membership)
}

pub fn join(membership: &Membership) -> Result<()> {
    membership.save()?;
    say(format_args!(
        "Joined {}. Requests, originals and statistics now go there.",
        membership.url
    ));
    restart_proxy()
}

pub fn leave() -> Result<()> {
    if Membership::leave()? {
        say("Left the gateway. State is on this machine again.");
        restart_proxy()?;
    }
    Ok(())
}

/// A running proxy knows only the gateway that it started with.
fn restart_proxy() -> Result<()> {
    let Ok(daemon) = Daemon::new(Settings::for_reading().port.value.0) else { return Ok(()) };
    if daemon.stop()? { daemon.start(true) } else { Ok(()) }
}
