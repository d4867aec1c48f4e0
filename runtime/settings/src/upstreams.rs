//! The servers that the proxy may forward to.

use std::collections::BTreeMap;
use std::fmt;
use std::path::Path;

use url::{Host, Url};

use crate::Value;

/// The base URL of a provider, a gateway or a local server. It holds no credentials.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Upstream(Url);

impl Upstream {
    /// The URL, which has a host and no query.
    pub fn url(&self) -> &Url {
        &self.0
    }

    /// Whether it is on this machine.
    pub fn is_loopback(&self) -> bool {
        match self.0.host() {
            Some(Host::Ipv4(address)) => address.is_loopback(),
            Some(Host::Ipv6(address)) => address.is_loopback(),
            host => host == Some(Host::Domain("localhost")),
        }
    }
}

impl fmt::Display for Upstream {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.0.as_str().trim_end_matches('/'))
    }
}

impl Value for Upstream {
    fn from_text(text: &str) -> Result<Self, String> {
        let url = Url::parse(text).ok().filter(|it| matches!(it.scheme(), "http" | "https"));
        let url = url.ok_or("give a URL that starts with http:// or https://")?;
        let has_login = !url.username().is_empty() || url.password().is_some();
        if has_login || url.query().is_some() || url.fragment().is_some() {
            return Err("give a URL with no user, password, query or fragment".to_owned());
        }
        Ok(Self(url))
    }

    fn to_toml(&self) -> toml::Value {
        self.to_string().into()
    }
}

/// Upstreams by name. A variable gives them as `NAME=URL,NAME=URL`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Upstreams(pub BTreeMap<String, Upstream>);

impl Upstreams {
    /// Whether `name` can stand in a URL and a settings file as it is.
    pub fn is_name(name: &str) -> bool {
        let is_allowed = |byte: u8| byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'_');
        !name.is_empty() && name.bytes().all(is_allowed)
    }

    fn entry(name: &str, url: &str) -> Result<(String, Upstream), String> {
        if !Self::is_name(name) {
            return Err("give names of letters, digits, `-` and `_`".to_owned());
        }
        let upstream = Upstream::from_text(url).map_err(|it| format!("for `{name}`, {it}"))?;
        Ok((name.to_owned(), upstream))
    }
}

impl Value for Upstreams {
    fn from_text(text: &str) -> Result<Self, String> {
        let entries = text.split(',').map(|pair| {
            let (name, url) = pair.split_once('=').ok_or("give NAME=URL, joined by commas")?;
            Self::entry(name.trim(), url.trim())
        });
        entries.collect::<Result<_, _>>().map(Self)
    }

    fn from_toml(value: &toml::Value, _folder: &Path) -> Result<Self, String> {
        let table = value.as_table().ok_or(r#"give a table, such as { work = "https://HOST" }"#)?;
        let entries = table.iter().map(|(name, url)| Self::entry(name, url.as_str().unwrap_or("")));
        entries.collect::<Result<_, _>>().map(Self)
    }

    fn to_toml(&self) -> toml::Value {
        toml::Value::Table(self.0.iter().map(|(name, it)| (name.clone(), it.to_toml())).collect())
    }
}

/// A TCP port. With 0 the system picks a free one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Port(pub u16);

impl Value for Port {
    fn from_text(text: &str) -> Result<Self, String> {
        text.parse().map(Self).map_err(|_| "give a port up to 65535, or 0 for any free one".into())
    }

    fn to_toml(&self) -> toml::Value {
        i64::from(self.0).into()
    }
}
