//! Sending a request upstream, and handing back its response as it arrives.

use std::error::Error;
use std::sync::OnceLock;
use std::time::Duration;

use hyper::header::{CONNECTION, EXPECT, HOST, HeaderName};
use hyper::http::request::Parts;
use hyper::{HeaderMap, Response, StatusCode};
use reqwest::{Body, Client, redirect};
use squeeze_settings::Upstream;
use squeeze_state::http::client_builder;

use super::reply::Refusal;
use super::route::Route;

/// The only time limit: a model may think for as long as its client waits.
const CONNECT_TIMEOUT: Duration = Duration::from_secs(30);
/// Headers that describe one connection, not the message (RFC 9110, section 7.6.1).
const HOP_BY_HOP: [&str; 8] = [
    "connection",
    "keep-alive",
    "proxy-authenticate",
    "proxy-authorization",
    "proxy-connection",
    "te",
    "transfer-encoding",
    "upgrade",
];

/// Connection pools, each made on first use, since loading root certificates is slow.
#[derive(Default)]
pub(super) struct Forwarder {
    remote: OnceLock<Client>,
    loopback_tls: OnceLock<Client>,
    loopback_plain: OnceLock<Client>,
}

impl Forwarder {
    /// Dropping the future, or the response's body, cancels the request upstream.
    pub async fn send(
        &self,
        route: Route<'_>,
        head: Parts,
        body: Body,
    ) -> Result<Response<Body>, Refusal> {
        let mut request = reqwest::Request::new(head.method, route.url);
        *request.headers_mut() = head.headers;
        strip_hop_by_hop(request.headers_mut());
        request.headers_mut().remove(HOST);
        request.headers_mut().remove(EXPECT);
        *request.body_mut() = Some(body);
        let failed = |error| no_answer(&route.upstream, error);
        let client = self.client(&route.upstream).map_err(failed)?;
        let mut response = Response::from(client.execute(request).await.map_err(failed)?);
        strip_hop_by_hop(response.headers_mut());
        *response.version_mut() = head.version;
        Ok(response)
    }

    fn client(&self, upstream: &Upstream) -> reqwest::Result<&Client> {
        let pool = match (upstream.is_loopback(), upstream.url().scheme()) {
            (false, _) => &self.remote,
            (true, "https") => &self.loopback_tls,
            (true, _) => &self.loopback_plain,
        };
        if let Some(client) = pool.get() {
            return Ok(client);
        }
        // Redirects go back to the client: following one could take a key to another host.
        let builder = client_builder(upstream.url()).redirect(redirect::Policy::none());
        let builder = builder.no_gzip().no_zstd().no_brotli().no_deflate();
        let client = builder.connect_timeout(CONNECT_TIMEOUT).build()?;
        Ok(pool.get_or_init(|| client))
    }
}

fn strip_hop_by_hop(headers: &mut HeaderMap) {
    let listed = headers.get_all(CONNECTION).iter().filter_map(|it| it.to_str().ok());
    let listed = listed.flat_map(|it| it.split(',')).filter_map(|it| it.trim().parse().ok());
    let names: Vec<HeaderName> = listed.chain(HOP_BY_HOP.map(HeaderName::from_static)).collect();
    for name in names {
        headers.remove(name);
    }
}

fn no_answer(upstream: &Upstream, error: reqwest::Error) -> Refusal {
    // The URL may hold a key.
    let error = error.without_url();
    let mut cause: &dyn Error = &error;
    while let Some(deeper) = cause.source() {
        cause = deeper;
    }
    let hint = match (error.is_connect(), upstream.is_loopback()) {
        (false, _) => "",
        (true, true) => "; is it running?",
        (true, false) => "; `squeeze doctor` checks your proxy and certificate variables",
    };
    Refusal::new(StatusCode::BAD_GATEWAY, format!("no answer from {upstream}: {cause}{hint}"))
}
