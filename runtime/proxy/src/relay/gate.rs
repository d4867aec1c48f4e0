//! Who a gateway's request is from, and whether they may send another yet.

use std::sync::{Mutex, PoisonError};
use std::time::Instant;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use hyper::StatusCode;
use hyper::header::AUTHORIZATION;
use hyper::http::request::Parts;
use rustc_hash::FxHashMap;
use squeeze_state::Tenant;
use squeeze_state::gateway::TOKEN_HEADER;

use super::credentials::without_bearer;
use super::reply::Refusal;
use super::tokens::{OPERATOR, Tokens};

/// A tenant may send so many seconds' worth of requests at once.
const BURST_SECONDS: f64 = 2.0;

/// Who sent a request.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Caller {
    Tenant(Tenant),
    /// Whoever watches the gateway.
    Operator,
}

/// The tokens and the limit of rate of a gateway.
pub struct Gate {
    tokens: Tokens,
    per_second: f64,
    /// Per tenant, how many requests it had left, and when.
    allowances: Mutex<FxHashMap<Tenant, (f64, Instant)>>,
}

impl Gate {
    /// Admits the owners of `tokens`, each tenant up to so many requests `per_second`.
    pub fn new(tokens: Tokens, per_second: u32) -> Self {
        Self { tokens, per_second: f64::from(per_second), allowances: Mutex::default() }
    }

    /// Takes the token out of `request`, so that it goes no further, and says whose it is.
    pub(super) fn admit(
        &self,
        request: &mut Parts,
        report: &dyn Fn(&str),
    ) -> Result<Caller, Refusal> {
        let owner = take_token(request).and_then(|token| self.tokens.owner(&token, report));
        let advice = format!(
            "this gateway needs a valid token, in the header {TOKEN_HEADER} or as /t/TOKEN after its port"
        );
        match owner.ok_or_else(|| Refusal::new(StatusCode::UNAUTHORIZED, advice))?.as_str() {
            OPERATOR => Ok(Caller::Operator),
            name => self.count(Tenant::named(name)).map(Caller::Tenant),
        }
    }

    fn count(&self, tenant: Tenant) -> Result<Tenant, Refusal> {
        let (most, now) = (self.per_second * BURST_SECONDS, Instant::now());
        let mut allowances = self.allowances.lock().unwrap_or_else(PoisonError::into_inner);
        let (left, since) = allowances.entry(tenant).or_insert((most, now));
        *left = most.min(*left + now.duration_since(*since).as_secs_f64() * self.per_second);
        *since = now;
        if *left < 1.0 {
            let message = format!(
                "this tenant is over the gateway's limit of {} requests a second",
                self.per_second
            );
            return Err(Refusal::new(StatusCode::TOO_MANY_REQUESTS, message));
        }
        *left -= 1.0;
        Ok(tenant)
    }
}

/// `Authorization` is the provider's, except on the gateway's own routes. There a browser sends the
/// token as a password.
fn take_token(request: &mut Parts) -> Option<String> {
    let in_header = request.headers.remove(TOKEN_HEADER);
    let target = request.uri.path_and_query()?.as_str().to_owned();
    if let Some(rest) = target.strip_prefix("/t/") {
        let (token, rest) = rest.split_once('/').unwrap_or((rest, ""));
        request.uri = format!("/{rest}").parse().ok()?;
        return Some(token.to_owned());
    } else if let Some(token) = in_header {
        return token.to_str().ok().map(str::to_owned);
    }
    let given = request
        .headers
        .get(AUTHORIZATION)
        .filter(|_| own_route(request).is_some())?
        .to_str()
        .ok()?;
    match given.strip_prefix("Basic ") {
        Some(login) => {
            let login = String::from_utf8(BASE64_STANDARD.decode(login).ok()?).ok()?;
            Some(login.split_once(':')?.1.to_owned())
        }
        None => Some(without_bearer(given).to_owned()),
    }
}

/// What follows `/squeeze/`, if the request is for one of the proxy's own routes.
pub(super) fn own_route(request: &Parts) -> Option<&str> {
    let path = request.uri.path();
    if path == "/squeeze" { Some("") } else { path.strip_prefix("/squeeze/") }
}
