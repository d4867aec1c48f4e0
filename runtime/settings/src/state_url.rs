//! The address of shared state.

use std::fmt;

use url::Url;

use crate::Value;

/// The URL of a Valkey server, or none for the local disk. Its password is never shown.
#[derive(Clone, Default, PartialEq, Eq)]
pub struct StateUrl(pub(crate) Option<Url>);

impl StateUrl {
    /// Whether it names a server.
    pub fn is_shared(&self) -> bool {
        self.0.is_some()
    }
}

impl fmt::Debug for StateUrl {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.to_toml())
    }
}

impl Value for StateUrl {
    fn from_text(text: &str) -> Result<Self, String> {
        if text == "none" {
            return Ok(Self(None));
        }
        let is_known = |url: &Url| {
            matches!(url.scheme(), "redis" | "rediss" | "valkey" | "valkeys")
                && url.has_host()
                && url.query().is_none()
                && url.fragment().is_none()
        };
        let url = Url::parse(text).ok().filter(is_known);
        url.map(|url| Self(Some(url))).ok_or_else(|| {
            "give redis://HOST:PORT, rediss://HOST:PORT for TLS, or `none`".to_owned()
        })
    }

    fn to_toml(&self) -> toml::Value {
        let Some(mut url) = self.0.clone() else { return "none".into() };
        if url.password().is_some() {
            let _ = url.set_password(Some("***"));
        }
        url.as_str().into()
    }
}
