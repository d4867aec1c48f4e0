//! Which requests are signed again with the user's AWS credentials.
//!
//! Only a caller that has those credentials gets a signature, and only for Bedrock. Any other
//! request with an AWS signature goes on as it came, or not at all.

use std::time::SystemTime;

use hyper::StatusCode;
use hyper::http::request::Parts;
use tokio::task::block_in_place;

use super::clouds::is_aws_region;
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
#[derive(Default)]
pub(super) struct Signing(Option<Warrant>);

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
        let Some(claim) = claim else { return Signing::default() };
        let warrant = match options.signs {
            true => self.verify(claim, head, body).await,
            false => Err("signing is turned off"),
        };
        let tell = |why: &&str| {
            (options.log)(&format!("a request for Bedrock is not shrunk or signed again: {why}"));
        };
        Signing(warrant.inspect_err(tell).ok())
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
        self.0.is_some()
    }

    /// Signs the request as it goes upstream, if that is allowed.
    pub fn apply(&self, route: &Route<'_>, head: &mut Parts, body: &[u8]) -> Result<(), Refusal> {
        let Some(warrant) = &self.0 else { return Ok(()) };
        block_in_place(|| warrant.sign(head, route.url.as_str(), body, SystemTime::now()))
            .ok_or_else(|| {
                let message = "signing the request for AWS failed, so it was not sent";
                Refusal::new(StatusCode::INTERNAL_SERVER_ERROR, message)
            })
    }
}
