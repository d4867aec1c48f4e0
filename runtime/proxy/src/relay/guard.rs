//! Keeping web pages out, and turning down what the proxy does not relay.

use hyper::header::{HOST, ORIGIN, UPGRADE};
use hyper::http::request::Parts;
use hyper::http::uri::Authority;
use hyper::{Method, StatusCode};

use super::reply::Refusal;

const OWN_HOSTS: [&str; 3] = ["127.0.0.1", "localhost", "[::1]"];

/// Admits a request that a program addressed to the proxy. A gateway may have any name, since a
/// page that rebinds its own has no token.
pub(super) fn admit(request: &Parts, is_gateway: bool) -> Result<(), Refusal> {
    let forbidden = |message| Err(Refusal::new(StatusCode::FORBIDDEN, message));
    let values = |name| request.headers.get_all(name).iter().map(|it| it.to_str().unwrap_or(""));
    if request.method == Method::CONNECT || request.uri.authority().is_some() {
        return Err(Refusal::bad_request(
            "this is not an HTTP_PROXY; give its address to the agent as a base URL",
        ));
    }
    // A page can rebind its own name to this address, but it still sends that name.
    let host = match values(HOST).collect::<Vec<_>>()[..] {
        [host] if is_gateway || is_own(host) => host,
        _ => return forbidden("the Host header must be 127.0.0.1 or localhost"),
    };
    let is_cross_site = values("sec-fetch-site".parse().expect("it is a header name"))
        .any(|site| !matches!(site, "none" | "same-origin"));
    if is_cross_site
        || values(ORIGIN).any(|it| it.split_once("://").map(|(_, own)| own) != Some(host))
    {
        return forbidden("requests from another Origin, such as a web page, are refused");
    }
    if values(UPGRADE).any(|it| it.to_ascii_lowercase().contains("websocket")) {
        let message = "WebSockets are not relayed; use HTTP";
        return Err(Refusal::new(StatusCode::UPGRADE_REQUIRED, message));
    }
    Ok(())
}

/// Any port will do, since a tunnel may lead here from another.
fn is_own(host: &str) -> bool {
    let authority = host.parse::<Authority>().ok().filter(|_| !host.contains('@'));
    authority.is_some_and(|it| OWN_HOSTS.iter().any(|own| it.host().eq_ignore_ascii_case(own)))
}
