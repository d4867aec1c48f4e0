//! When the key of an agent's request may pay for a question.

use reqwest::Url;
use squeeze_settings::ModelApi;

use crate::endpoint::Endpoint;

/// How the tokens of a login begin: Anthropic's, Google's, GitHub's and any JWT, as ChatGPT's is.
const LOGIN_PREFIXES: &[&str] = &["sk-ant-oat", "sk-ant-ort", "sk-ant-sid", "ya29.", "gh", "eyJ"];

/// The API key of a request that the proxy relays. It has no `Debug`, so that no log shows it.
#[derive(Clone)]
pub struct RequestKey {
    api: ModelApi,
    upstream: Url,
    key: String,
}

impl RequestKey {
    /// The key of a request in `api` to the base URL `upstream`; `header` looks up its headers.
    ///
    /// `None` unless it is surely an API key. Logins travel as bearer tokens, so only OpenAI's
    /// protocol, which has no other header, is asked for one, and it must look like a key.
    pub fn of<'h>(
        api: ModelApi,
        upstream: &str,
        header: impl Fn(&str) -> Option<&'h str>,
    ) -> Option<Self> {
        let key = match api {
            ModelApi::Anthropic => header("x-api-key")?,
            ModelApi::Gemini => header("x-goog-api-key")?,
            ModelApi::OpenAi => header("authorization")?
                .strip_prefix("Bearer ")
                .filter(|it| it.starts_with("sk-"))?,
        };
        let is_key = is_printable(key) && !LOGIN_PREFIXES.iter().any(|it| key.starts_with(it));
        let upstream = Url::parse(upstream).ok()?;
        is_key.then(|| Self { api, upstream, key: key.to_owned() })
    }

    /// The key, if `endpoint` is where the request itself takes it. The path counts too, since a
    /// gateway serves several companies from one host.
    pub(crate) fn towards(&self, endpoint: &Endpoint) -> Option<&str> {
        let base = format!("{}/", self.upstream.path().trim_end_matches('/'));
        let is_same = self.api == endpoint.api
            && self.upstream.origin() == endpoint.url.origin()
            && endpoint.url.path().starts_with(&base);
        is_same.then_some(&self.key)
    }
}

/// Whether a header can hold `key`.
pub(crate) fn is_printable(key: &str) -> bool {
    !key.is_empty() && key.bytes().all(|byte| byte.is_ascii_graphic())
}
