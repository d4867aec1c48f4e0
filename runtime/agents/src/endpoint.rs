//! The base URLs of an agent, and how each is written so that it leads through the proxy.

use std::path::Path;

use squeeze_proxy::relay::{BEDROCK, CHATGPT_SUFFIX, base_url};
use squeeze_settings::{Upstream, Value};

/// Whether the proxy can stand between an agent and its model.
pub enum Reach {
    /// It can, if each of these names it.
    Through(Vec<Endpoint>),
    /// It cannot. The text says why, as in "it uses Vertex AI".
    Unserved(String),
}

impl Reach {
    /// Whether a base URL names a squeeze proxy already.
    pub fn is_proxied(&self) -> bool {
        matches!(self, Self::Through(endpoints) if endpoints.iter().any(|endpoint| endpoint.proxied().is_some()))
    }
}

/// One setting that holds a base URL.
#[derive(Clone, Debug)]
pub struct Endpoint {
    /// A variable or, for Codex, a dotted key of `config.toml`.
    pub key: String,
    /// The upstream that stands for the agent's default server.
    pub upstream: &'static str,
    /// What follows that upstream in the base URL, such as `/v1`.
    pub suffix: String,
    /// The URL that the user already has.
    pub current: Option<String>,
}

/// A base URL that names an upstream of a squeeze proxy.
pub struct Proxied {
    pub port: u16,
    pub upstream: String,
    pub suffix: String,
}

impl Proxied {
    /// Whether it is for a ChatGPT login, and lacks the ending by which Codex knows that server.
    pub fn lacks_chatgpt_suffix(&self) -> bool {
        self.upstream == "chatgpt" && self.suffix.is_empty()
    }
}

impl Endpoint {
    pub fn new(key: &str, upstream: &'static str, suffix: &str) -> Self {
        Self { key: key.to_owned(), upstream, suffix: suffix.to_owned(), current: None }
    }

    pub fn with(self, current: Option<String>) -> Self {
        Self { current: current.filter(|url| !url.is_empty()), ..self }
    }

    /// The URL that leads through the proxy to the agent's default server.
    pub fn default_url(&self, port: u16, project: Option<&Path>) -> String {
        base_url(port, project, Some(self.upstream)) + &self.suffix
    }

    /// `name` for the upstream that stands for the user's URL. The proxy knows Bedrock by its name.
    pub fn own_upstream(&self, name: String) -> String {
        if self.upstream == BEDROCK { format!("{BEDROCK}-{name}") } else { name }
    }

    /// The user's URL as an upstream, and what must follow its name in the proxy's base URL.
    ///
    /// The version stays in the base URL, where agents look for it. The error never quotes the
    /// URL, which may hold a key.
    pub fn chained(&self) -> Option<Result<(Upstream, &'static str), String>> {
        let url = self.current.as_deref()?.trim_end_matches('/');
        let mut versions = ["/v1", "/v1beta", CHATGPT_SUFFIX].into_iter();
        let split = versions.find_map(|version| Some((url.strip_suffix(version)?, version)));
        let (root, suffix) = split.unwrap_or((url, ""));
        let upstream = Upstream::from_text(root).ok().filter(|_| !url.contains('$'));
        Some(upstream.map(|upstream| (upstream, suffix)).ok_or_else(|| {
            format!(
                "{} is not a plain http(s) URL, free of logins, queries and variables",
                self.key
            )
        }))
    }

    /// The parts of the user's URL, if it has the form that [`base_url`] gives.
    pub fn proxied(&self) -> Option<Proxied> {
        let url =
            Upstream::from_text(self.current.as_deref()?).ok().filter(Upstream::is_loopback)?;
        let path = url.url().path().trim_end_matches('/');
        let after_project =
            path.strip_prefix("/p/").and_then(|rest| Some(&rest[rest.find('/')?..]));
        let rest = after_project.unwrap_or(path).strip_prefix("/u/")?;
        let (upstream, suffix) = rest.split_at(rest.find('/').unwrap_or(rest.len()));
        Some(Proxied { port: url.url().port()?, upstream: upstream.into(), suffix: suffix.into() })
    }
}
