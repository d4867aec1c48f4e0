//! Where the HTTP clients of the proxy, the model, a gateway's member and every download start.

mod network;

use std::net::IpAddr;

use reqwest::{Client, ClientBuilder, Url, blocking};

pub use network::Network;

/// The start of a client for `url`, with the proxy and the authorities of the [`Network`] in force.
///
/// The system's authorities are trusted too, and its proxy is taken if no variable names one. A
/// `url` on this machine is reached directly.
pub fn client_builder(url: &Url) -> ClientBuilder {
    // Ring builds without CMake. An error only means that a provider is installed already.
    #[allow(deprecated)]
    let _ = rustls::crypto::ring::default_provider().install_default();
    let is_local = url.host_str().is_some_and(is_loopback);
    if is_local && url.scheme() == "http" {
        // Loading the system's authorities is slow, and fails where there are none.
        return Client::builder().no_proxy().tls_certs_only([]);
    }
    let network = Network::in_force();
    let builder = Client::builder().tls_certs_merge(network.authorities());
    if is_local {
        builder.no_proxy()
    } else {
        network.proxies().fold(builder, ClientBuilder::proxy)
    }
}

/// [`client_builder`] for squeeze's own requests, which block and say whose they are.
pub fn client_for(url: &Url) -> blocking::ClientBuilder {
    client_builder(url).user_agent(concat!("squeeze/", env!("CARGO_PKG_VERSION"))).into()
}

fn is_loopback(host: &str) -> bool {
    let address = host.trim_matches(['[', ']']).parse::<IpAddr>();
    host == "localhost" || address.is_ok_and(|address| address.is_loopback())
}
