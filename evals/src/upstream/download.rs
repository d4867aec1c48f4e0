//! Reading from an HTTP server, with a count of bytes if standard error is a terminal.

use std::io::Read;
use std::net::IpAddr;
use std::time::Duration;

use anyhow::{Result, ensure};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use reqwest::Url;
use reqwest::blocking::Client;
use reqwest::header::ACCEPT;

/// How long the server may be silent. It takes a while to pack a large repository.
const PATIENCE: Duration = Duration::from_secs(120);

/// The body at `url`.
pub fn open(url: &str) -> Result<impl Read + use<>> {
    open_as(url, "*/*")
}

/// The body at `url`, asked for as this media type.
pub fn open_as(url: &str, media_type: &str) -> Result<impl Read + use<>> {
    // Ring is deprecated for its lack of post-quantum key exchange. These files are public, and
    // it builds without CMake. An error only means that a provider is installed already.
    #[allow(deprecated)]
    let _ = rustls::crypto::ring::default_provider().install_default();
    let url = Url::parse(url)?;
    let mut client = Client::builder()
        .user_agent(concat!("squeeze/", env!("CARGO_PKG_VERSION")))
        .timeout(PATIENCE);
    if url.host_str().is_some_and(is_loopback) {
        client = client.no_proxy();
    }
    let request = client.build()?.get(url).header(ACCEPT, media_type);
    let response = request.send().map_err(reqwest::Error::without_url)?;
    ensure!(response.status().is_success(), "the server answered {}", response.status());
    let progress = ProgressBar::no_length()
        .with_style(ProgressStyle::with_template("{spinner} {bytes} at {bytes_per_sec}")?)
        .with_finish(ProgressFinish::AndClear);
    Ok(progress.wrap_read(response))
}

fn is_loopback(host: &str) -> bool {
    let address = host.trim_matches(['[', ']']).parse::<IpAddr>();
    host == "localhost" || address.is_ok_and(|it| it.is_loopback())
}
