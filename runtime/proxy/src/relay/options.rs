//! What the caller of a relay chooses.

use std::net::{IpAddr, Ipv4Addr};

use squeeze_settings::Settings;

use super::gate::Gate;
use super::route::Routes;
use super::tls::Tls;

/// Takes one line for the user: a refusal, a warning or what a request saved. It holds no key.
pub type Log = Box<dyn Fn(&str) + Send + Sync>;

/// How a relay is to run.
pub struct Options {
    /// The address to listen on. Any but loopback needs a `gate`.
    pub address: IpAddr,
    /// Makes it a gateway, which serves the tenants of these tokens and nobody else.
    pub gate: Option<Gate>,
    /// Makes it serve TLS.
    pub tls: Option<Tls>,
    /// The port; with 0 the system picks a free one.
    pub port: u16,
    /// Where requests may go.
    pub routes: Routes,
    /// Report what would be saved, and send new results whole, with their secrets masked.
    pub dry_run: bool,
    /// Sign a request for Bedrock again, if it came signed with this user's AWS credentials.
    pub signs: bool,
    /// Where its messages go.
    pub log: Log,
}

impl Options {
    /// The port and upstreams of the user's settings, and no log.
    pub fn new(settings: &Settings) -> Self {
        Self {
            address: Ipv4Addr::LOCALHOST.into(),
            gate: None,
            tls: None,
            port: settings.port.value.0,
            routes: Routes::new(&settings.upstreams.value, None),
            dry_run: false,
            signs: true,
            log: Box::new(|_| ()),
        }
    }
}
