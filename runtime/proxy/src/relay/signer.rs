//! Which requests are signed again with the user's AWS credentials.
//!
//! Only a caller that has those credentials gets a signature, and only for Bedrock. Any other
//! request with an AWS signature goes on as it came, or not at all.

use std::time::SystemTime;

use hyper::http::request::Parts;
use hyper::{Response, StatusCode};
use reqwest::Body;
use tokio::task::block_in_place;

use super::clouds::is_aws_region;
use super::inspect::{explain, unreadable};
use super::options::Options;
use super::reply::Refusal;
use super::route::Route;
use crate::aws::{Claim, Keyring, Warrant};

/// The name of Bedrock in a signature's scope.
const SERVICE: &str = "bedrock";

#[derive(Default)]
pub(super) struct Signer {
    keyring: Keyring,
}

/// Whether one request may be signed.
pub(super) enum Signing {
    /// It is not signed for Bedrock, or does not go there.
    Inapplicable,
    Allowed(Warrant),
    /// The text says why, for the user.
    Denied(String),
}

impl Signer {
    /// Decides on a request as it came. If one for Bedrock cannot be signed, the log says why.
    pub async fn admit(
        &self,
        options: &Options,
        route: &Route<'_>,
        head: &Parts,
        body: &[u8],
    ) -> Signing {
        let claim = Claim::of(&head.headers).filter(|claim| {
            route.is_bedrock && claim.service == SERVICE && is_aws_region(&claim.region)
        });
        let Some(claim) = claim else { return Signing::Inapplicable };
        let warrant = match options.signs {
            true => self.verify(claim, head, body).await,
            false => Err("signing is turned off"),
        };
        warrant.map(Signing::Allowed).unwrap_or_else(|cause| {
            let why = format!("a request for Bedrock is not shrunk or signed again: {cause}");
            (options.log)(&why);
            Signing::Denied(why)
        })
    }

    async fn verify(
        &self,
        claim: Claim,
        head: &Parts,
        body: &[u8],
    ) -> Result<Warrant, &'static str> {
        let keys = self.keyring.find(&claim.key_id, &claim.region).await.ok_or(
            "the proxy does not have its AWS credentials; put them in ~/.aws/credentials or in \
             the proxy's environment, or use a Bedrock API key",
        )?;
        block_in_place(|| claim.verify(keys, head, body, SystemTime::now()))
    }
}

impl Signing {
    pub fn is_allowed(&self) -> bool {
        matches!(self, Self::Allowed(_))
    }

    /// Signs the request as it goes upstream, if that is allowed.
    pub fn apply(&self, route: &Route<'_>, head: &mut Parts, body: &[u8]) -> Result<(), Refusal> {
        let Self::Allowed(warrant) = self else { return Ok(()) };
        block_in_place(|| warrant.sign(head, route.url.as_str(), body, SystemTime::now()))
            .ok_or_else(|| {
                let message = "signing the request for AWS failed, so it was not sent";
                Refusal::new(StatusCode::INTERNAL_SERVER_ERROR, message)
            })
    }

    /// AWS rejects a signature that was made for the proxy's address. This adds the cause to that.
    pub async fn explain(&self, response: Response<Body>) -> Result<Response<Body>, Refusal> {
        match self {
            Self::Denied(why) if response.status() == StatusCode::FORBIDDEN => {
                let (head, body) = response.into_parts();
                explain(head, body, &format!("(squeeze: {why})")).await.map_err(unreadable)
            }
            _ => Ok(response),
        }
    }
}
