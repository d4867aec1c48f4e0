//! Whose keys a request carries. Keys are looked at and never kept.

use hyper::HeaderMap;

use crate::aws::Claim;

/// The headers in which providers take a key.
const KEY_HEADERS: [&str; 4] = ["authorization", "x-api-key", "x-goog-api-key", "api-key"];
/// The query parameters in which they do.
const KEY_PARAMETERS: [&str; 3] = ["key", "api_key", "access_token"];
/// What the guides of local servers give as a key, besides anything that starts with `dummy`.
const DUMMIES: [&str; 10] = [
    "",
    "empty",
    "lm-studio",
    "local",
    "no-key",
    "none",
    "not-needed",
    "ollama",
    "sk-dummy",
    "sk-no-key-required",
];

/// A company whose keys cannot be taken for another's.
#[derive(Debug, PartialEq, Eq)]
pub(super) struct Provider {
    /// The name of its upstream.
    pub name: &'static str,
    pub url: &'static str,
    /// The domains that it owns.
    domains: &'static [&'static str],
    key_prefixes: &'static [&'static str],
}

pub(super) const PROVIDERS: &[Provider] = &[
    Provider {
        name: "anthropic",
        url: "https://api.anthropic.com",
        domains: &["anthropic.com"],
        key_prefixes: &["sk-ant-"],
    },
    Provider {
        name: "gemini",
        url: "https://generativelanguage.googleapis.com",
        domains: &["googleapis.com"],
        key_prefixes: &["AIza"],
    },
    Provider {
        name: "openai",
        url: "https://api.openai.com",
        domains: &["openai.com", "chatgpt.com"],
        // Not a bare `sk-`, which many vendors use.
        key_prefixes: &["sk-proj-", "sk-svcacct-", "sk-admin-"],
    },
    Provider {
        name: "openrouter",
        url: "https://openrouter.ai/api",
        domains: &["openrouter.ai"],
        key_prefixes: &["sk-or-v1-"],
    },
];

impl Provider {
    /// The provider that owns `host`.
    pub fn at(host: &str) -> Option<&'static Self> {
        let is_under = |domain: &&str| {
            let rest = host.trim_end_matches('.').strip_suffix(domain);
            rest.is_some_and(|it| it.is_empty() || it.ends_with('.'))
        };
        PROVIDERS.iter().find(|it| it.domains.iter().any(is_under))
    }

    fn issuing(key: &str) -> Option<&'static Self> {
        PROVIDERS.iter().find(|it| it.key_prefixes.iter().any(|prefix| key.starts_with(prefix)))
    }
}

/// What the keys of one request say about it.
#[derive(Debug, Default)]
pub(super) struct Credentials {
    /// The issuer of each key that is not a dummy; `None` where it cannot be told.
    pub issuers: Vec<Option<&'static Provider>>,
    /// The region that an AWS signature is for.
    pub aws_region: Option<String>,
}

impl Credentials {
    pub fn of(headers: &HeaderMap, query: Option<&str>) -> Self {
        let in_headers = KEY_HEADERS.iter().flat_map(|name| headers.get_all(*name));
        let in_headers = in_headers.map(|it| String::from_utf8_lossy(it.as_bytes()));
        let in_query = url::form_urlencoded::parse(query.unwrap_or("").as_bytes())
            .filter_map(|(name, value)| KEY_PARAMETERS.contains(&&*name).then_some(value));
        let aws_region = Claim::of(headers).map(|claim| claim.region);
        let mut found = Self { aws_region, ..Self::default() };
        for value in in_headers.chain(in_query) {
            let key = without_bearer(&value);
            if !is_dummy(key) {
                found.issuers.push(Provider::issuing(key));
            }
        }
        found
    }
}

/// The token of `Bearer TOKEN`, or else the whole value.
pub(super) fn without_bearer(value: &str) -> &str {
    let (scheme, token) = value.split_once(' ').unwrap_or((value, ""));
    if scheme.eq_ignore_ascii_case("bearer") { token.trim() } else { value }
}

fn is_dummy(key: &str) -> bool {
    let key = key.to_ascii_lowercase();
    key.starts_with("dummy") || DUMMIES.contains(&&*key)
}
