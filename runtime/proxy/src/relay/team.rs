//! What being part of a team changes in where a request goes.

use anyhow::Result;
use hyper::StatusCode;
use hyper::header::HeaderValue;
use hyper::http::request::Parts;
use squeeze_settings::{Membership, Settings, Upstream};
use squeeze_state::gateway::TOKEN_HEADER;

use super::body::is_signed;
use super::options::Options;
use super::reply::Refusal;
use super::route::{LOCAL, Route, Routes};

pub(super) enum Team {
    None,
    /// It is a gateway. Tenants must not reach a server on its machine unless the operator names it.
    Gateway {
        closed: Option<Upstream>,
    },
    /// It hands requests to a gateway, but for those to the user's `own` upstreams.
    Member {
        url: Upstream,
        token: HeaderValue,
        own: Vec<Upstream>,
    },
}

impl Team {
    pub fn new(options: &Options, settings: &Settings) -> Result<Self> {
        let own = &settings.upstreams.value;
        if options.gate.is_some() {
            let built_in = Routes::new(own, None).named(LOCAL).ok().flatten().cloned();
            let is_chosen = own.0.values().any(|named| Some(named) == built_in.as_ref())
                || options.routes.has_only_one();
            return Ok(Self::Gateway { closed: built_in.filter(|_| !is_chosen) });
        }
        let is_alone =
            settings.state.value.is_shared() || options.routes.has_only_one() || options.dry_run;
        let Some(Membership { url, token }) = Membership::read()?.filter(|_| !is_alone) else {
            return Ok(Self::None);
        };
        let mut token = HeaderValue::from_str(&token)?;
        token.set_sensitive(true);
        Ok(Self::Member { url, token, own: own.0.values().cloned().collect() })
    }

    /// The route to the gateway, if the request goes there as it is. `request` then gets the token.
    pub fn onward(
        &self,
        route: &Route<'_>,
        request: &mut Parts,
        has_own_secrets: impl FnOnce() -> bool,
    ) -> Result<Option<Route<'_>>, Refusal> {
        match self {
            Self::Gateway { closed } if closed.as_ref() == Some(&*route.upstream) => {
                Err(Refusal::new(
                    StatusCode::FORBIDDEN,
                    "this request has no provider's key, and the gateway has no upstream `local`",
                ))
            }
            // Only this machine has the credentials to sign again, and the user's rules for secrets.
            Self::Member { url, token, own }
                if !route.upstream.is_loopback()
                    && !own.contains(&route.upstream)
                    && !is_signed(request)
                    && !has_own_secrets() =>
            {
                request.headers.insert(TOKEN_HEADER, token.clone());
                Route::through(url, &request.uri).map(Some)
            }
            _ => Ok(None),
        }
    }
}
