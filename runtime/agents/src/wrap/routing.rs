//! The private proxy, and the base URLs that lead through it to where requests went before.

use std::net::{Ipv4Addr, TcpStream};
use std::time::Duration;

use anyhow::Result;
use squeeze_proxy::relay::{Options, Relay, Routes, base_url};
use squeeze_settings::{Project, Settings};

use crate::context::Context;
use crate::endpoint::Endpoint;

/// Windows takes seconds to refuse a connection; a listener on loopback accepts at once.
const PATIENCE: Duration = Duration::from_millis(300);

#[derive(Default)]
pub struct Routed {
    pub relay: Option<Relay>,
    /// The new value of each endpoint's key.
    pub urls: Vec<(String, String)>,
    /// Why other endpoints were left as they are.
    pub refusals: Vec<String>,
}

impl Routed {
    pub fn refused(why: String) -> Self {
        Self { refusals: vec![why], ..Self::default() }
    }
}

/// Starts a proxy, if one of `endpoints` needs it.
pub fn start(endpoints: Vec<Endpoint>, context: &Context, settings: &Settings) -> Result<Routed> {
    let mut upstreams = settings.upstreams.value.clone();
    let known = Routes::new(&upstreams, None);
    let (mut routed, mut targets) = (Routed::default(), Vec::new());
    for endpoint in endpoints {
        let (name, suffix) = match (endpoint.proxied(), endpoint.chained()) {
            // Only that proxy knows what the name means to it.
            (Some(proxied), _) if is_listening(proxied.port) => continue,
            (Some(proxied), _) if known.named(&proxied.upstream).is_ok() => {
                (proxied.upstream, proxied.suffix)
            }
            (_, Some(Ok((upstream, suffix)))) => {
                let name = endpoint.own_upstream(format!("wrapped-{}", targets.len()));
                upstreams.0.insert(name.clone(), upstream);
                (name, suffix.to_owned())
            }
            (_, Some(Err(why))) => {
                routed.refusals.push(why);
                continue;
            }
            (_, None) => (endpoint.upstream.to_owned(), endpoint.suffix.clone()),
        };
        targets.push((endpoint.key, name, suffix));
    }
    if targets.is_empty() {
        return Ok(routed);
    }
    let routes = Routes::new(&upstreams, None);
    let relay = Relay::start(settings, Options { port: 0, routes, ..Options::new(settings) })?;
    let project = context.folder.as_deref().and_then(Project::find);
    for (key, name, suffix) in targets {
        let url = base_url(relay.port(), project.as_ref().map(Project::root), Some(&name));
        routed.urls.push((key, url + &suffix));
    }
    Ok(Routed { relay: Some(relay), ..routed })
}

fn is_listening(port: u16) -> bool {
    TcpStream::connect_timeout(&(Ipv4Addr::LOCALHOST, port).into(), PATIENCE).is_ok()
}
