//! A company's network: the proxy that leads out of it, and the authorities that it trusts.

use std::collections::BTreeMap;
use std::path::{self, Path, PathBuf};
use std::sync::{LazyLock, OnceLock};
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use reqwest::{Certificate, NoProxy, Proxy, Url};
use rustls::RootCertStore;
use rustls::pki_types::CertificateDer;
use rustls::pki_types::pem::PemObject;
use serde::{Deserialize, Serialize};

const PROXY_SCHEMES: [&str; 6] = ["http", "https", "socks4", "socks4a", "socks5", "socks5h"];
/// The largest file of certificates, in bytes. A system's whole bundle is under 1 MiB.
const MAX_BUNDLE: u64 = 16 << 20;

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case", deny_unknown_fields)]
struct Variables {
    certificate_files: Vec<String>,
    certificate_folders: Vec<String>,
    https_proxy: Vec<String>,
    http_proxy: Vec<String>,
    no_proxy: Vec<String>,
}

static VARIABLES: LazyLock<Variables> =
    LazyLock::new(|| toml::from_str(include_str!("network.toml")).expect("network.toml is sound"));
static ADOPTED: OnceLock<Network> = OnceLock::new();

/// What a program's variables say of its network. A proxy's URL may hold a password.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Network {
    https_proxy: Option<String>,
    http_proxy: Option<String>,
    no_proxy: Option<String>,
    /// Each file or folder of certificates, and a variable that names it.
    certificates: BTreeMap<PathBuf, String>,
}

impl Network {
    /// The network of a program for which `variable` gives the values.
    pub fn of(variable: impl Fn(&str) -> Option<String>) -> Self {
        let value = |name: &String| variable(name).filter(|value| !value.trim().is_empty());
        let first = |names: &[String]| Some(names.iter().find_map(value)?.trim().to_owned());
        let files = VARIABLES.certificate_files.iter();
        let files = files.filter_map(|name| Some((PathBuf::from(value(name)?), name)));
        let folders = VARIABLES.certificate_folders.iter().flat_map(|name| {
            let list = value(name).unwrap_or_default();
            env::split_paths(&list).map(|folder| (folder, name)).collect::<Vec<_>>()
        });
        let certificates = files.chain(folders);
        let https_proxy = first(&VARIABLES.https_proxy);
        Self {
            no_proxy: https_proxy.as_ref().and_then(|_| first(&VARIABLES.no_proxy)),
            https_proxy,
            http_proxy: first(&VARIABLES.http_proxy),
            certificates: certificates
                .filter_map(|(place, name)| Some((path::absolute(place).ok()?, name.clone())))
                .collect(),
        }
    }

    /// The network of this process's environment.
    pub fn of_environment() -> Self {
        Self::of(|name| env::var(name).ok())
    }

    /// Makes this the network of every client that the process builds from now on, in place of its
    /// environment's. Only the first call counts.
    pub fn adopt(self) {
        let _ = ADOPTED.set(self);
    }

    pub(crate) fn in_force() -> Self {
        ADOPTED.get().cloned().unwrap_or_else(Self::of_environment)
    }

    /// The authorities of both, and the proxy of `other` if this has none.
    pub fn or(mut self, mut other: Self) -> Self {
        other.certificates.append(&mut self.certificates);
        let certificates = std::mem::take(&mut other.certificates);
        Self { certificates, ..if self.has_proxy() { self } else { other } }
    }

    /// Whether a variable names a proxy.
    pub fn has_proxy(&self) -> bool {
        self.https_proxy.is_some()
    }

    /// Whether both lead out by the same proxies and trust the same files.
    pub fn agrees_with(&self, other: &Self) -> bool {
        (&self.https_proxy, &self.http_proxy) == (&other.https_proxy, &other.http_proxy)
            && self.certificates.keys().eq(other.certificates.keys())
    }

    /// What it is, in words that hold no password, or the first thing that cannot be used.
    pub fn check(&self) -> Result<String> {
        self.http_proxy.as_deref().map(proxy_url).transpose()?;
        let way = match self.https_proxy.as_deref().map(proxy_url).transpose()? {
            Some(url) => {
                let port = url.port().map(|port| format!(":{port}")).unwrap_or_default();
                format!("through {}://{}{port}", url.scheme(), url.host_str().unwrap_or_default())
            }
            None => "direct".to_owned(),
        };
        let mut count = 0;
        for (place, variable) in &self.certificates {
            let failure = || format!("cannot use {}, which {variable} names", place.display());
            count += authorities_in(place).with_context(failure)?.len();
        }
        Ok(format!("requests go {way}, and trust {count} named certificates"))
    }

    /// The proxies that can be used.
    pub(crate) fn proxies(&self) -> impl Iterator<Item = Proxy> {
        let url = |text: &Option<String>| proxy_url(text.as_deref()?).ok();
        let proxies =
            [url(&self.https_proxy).map(Proxy::https), url(&self.http_proxy).map(Proxy::http)];
        let exempt = self.no_proxy.as_deref().and_then(NoProxy::from_string);
        proxies.into_iter().flatten().flatten().map(move |proxy| proxy.no_proxy(exempt.clone()))
    }

    /// The authorities that can be used. As in Node.js, a bad file does not spoil the others.
    pub(crate) fn authorities(&self) -> Vec<Certificate> {
        let mut found: Vec<_> =
            self.certificates.keys().flat_map(|place| authorities_in(place)).flatten().collect();
        found.sort_by(|one, other| one[..].cmp(&other[..]));
        found.dedup();
        found.iter().flat_map(|certificate| Certificate::from_der(certificate)).collect()
    }
}

/// The error does not quote `text`, which may hold a password.
fn proxy_url(text: &str) -> Result<Url> {
    let scheme = if text.contains("://") { "" } else { "http://" };
    let url = Url::parse(&format!("{scheme}{text}")).ok();
    url.filter(|url| url.has_host() && PROXY_SCHEMES.contains(&url.scheme())).with_context(|| {
        format!(
            "a proxy variable holds no URL with one of the schemes {}",
            PROXY_SCHEMES.join(", ")
        )
    })
}

fn authorities_in(place: &Path) -> Result<Vec<CertificateDer<'static>>> {
    if !place.is_dir() {
        return authorities_in_file(place);
    }
    let files = fs::read_dir(place)?.flatten();
    Ok(files.flat_map(|file| authorities_in_file(&file.path())).flatten().collect())
}

fn authorities_in_file(file: &Path) -> Result<Vec<CertificateDer<'static>>> {
    let metadata = file.metadata()?;
    ensure!(metadata.is_file(), "it is not a file");
    ensure!(metadata.len() <= MAX_BUNDLE, "it is over {} MiB", MAX_BUNDLE >> 20);
    let text = std::io::read_to_string(squeeze_engine::decode(fs::File::open(file)?));
    let text = text.context("it is not PEM text")?;
    let found = CertificateDer::pem_slice_iter(text.trim_start_matches('\u{feff}').as_bytes());
    // One certificate that cannot be parsed would fail the building of a client.
    let is_sound = |found: &CertificateDer<'_>| RootCertStore::empty().add(found.clone()).is_ok();
    let sound: Vec<_> = found.flatten().filter(is_sound).collect();
    ensure!(!sound.is_empty(), "it holds no PEM certificate");
    Ok(sound)
}
