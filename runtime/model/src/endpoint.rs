//! One question over HTTP.

use std::error::Error;
use std::io::Read;
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use reqwest::blocking::Client;
use reqwest::{Url, redirect};
use serde_json::Value;
use squeeze_settings::ModelApi;
use squeeze_state::http::client_for;

use crate::{Failure, api};

/// The most of a response that is read, in bytes.
const MAX_RESPONSE: u64 = 1 << 20;

/// A model, and where it is served.
pub(crate) struct Endpoint {
    pub api: ModelApi,
    pub model: String,
    pub url: Url,
}

impl Endpoint {
    /// The errors do not quote `base`, which may hold a password.
    pub fn new(api: ModelApi, model: &str, base: &str) -> Result<Self> {
        let base = Url::parse(base).ok().filter(|it| matches!(it.scheme(), "http" | "https"));
        let base = base.context("give an address that starts with http:// or https://")?;
        ensure!(
            base.username().is_empty() && base.password().is_none() && base.query().is_none(),
            "give an address with no user, password or query; `model_key_env` names the key"
        );
        Ok(Self { api, model: model.to_owned(), url: api::address(api, &base, model) })
    }

    /// A client that goes nowhere else: a redirect would take the key and the text along.
    pub fn client(&self) -> Result<Client, Failure> {
        let mut client = client_for(&self.url).redirect(redirect::Policy::none());
        if self.url.scheme() == "http" {
            // Loading the system's roots is slow, and fails where there are none.
            client = client.tls_certs_only([]);
        }
        client.build().map_err(|error| unreachable(&error))
    }

    /// What the model says to `question`.
    pub fn ask(&self, call: &Call<'_>, question: &str, schema: &Value) -> Result<String, Failure> {
        let [full, plain] =
            [Some(schema), None].map(|schema| api::body(self.api, &self.model, question, schema));
        match self.post(call, &full) {
            // Some servers know no schema, and a model under a name of its own may take no temperature.
            Err(Failure::Refused(400 | 422)) if plain != full => self.post(call, &plain),
            answer => answer,
        }
    }

    fn post(&self, call: &Call<'_>, body: &Value) -> Result<String, Failure> {
        let left = call.deadline.checked_duration_since(Instant::now()).ok_or(Failure::TimedOut)?;
        let failed = |error: &(dyn Error + 'static)| match Instant::now() < call.deadline {
            true => unreachable(error),
            false => Failure::TimedOut,
        };
        let request = call.client.post(self.url.clone()).timeout(left).body(body.to_string());
        let request = api::with_headers(self.api, request, call.key);
        let response = request.send().map_err(|error| failed(&error))?;
        if !response.status().is_success() {
            return Err(Failure::Refused(response.status().as_u16()));
        }
        let mut bytes = Vec::new();
        response.take(MAX_RESPONSE).read_to_end(&mut bytes).map_err(|error| failed(&error))?;
        let response = serde_json::from_slice(&bytes).map_err(|_| Failure::Nonsense)?;
        api::answer(self.api, &response).ok_or(Failure::Nonsense)
    }
}

/// What the questions about one output share.
pub(crate) struct Call<'a> {
    pub client: &'a Client,
    pub key: Option<&'a str>,
    pub deadline: Instant,
}

fn unreachable(error: &(dyn Error + 'static)) -> Failure {
    let cause = std::iter::successors(Some(error), |&it| it.source()).last().unwrap_or(error);
    Failure::Unreachable(cause.to_string())
}
