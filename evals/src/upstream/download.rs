//! Reading from an HTTP server, with a count of bytes if standard error is a terminal.

use std::io::Read;
use std::time::Duration;

use anyhow::{Result, ensure};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use reqwest::Url;
use reqwest::header::ACCEPT;
use squeeze_state::http::client_for;

/// How long the server may be silent. It takes a while to pack a large repository.
const PATIENCE: Duration = Duration::from_secs(120);

/// The body at `url`.
pub fn open(url: &str) -> Result<impl Read + use<>> {
    open_as(url, "*/*")
}

/// The body at `url`, asked for as this media type.
pub fn open_as(url: &str, media_type: &str) -> Result<impl Read + use<>> {
    let url = Url::parse(url)?;
    let request = client_for(&url).timeout(PATIENCE).build()?.get(url).header(ACCEPT, media_type);
    let response = request.send().map_err(reqwest::Error::without_url)?;
    ensure!(response.status().is_success(), "the server answered {}", response.status());
    let progress = ProgressBar::no_length()
        .with_style(ProgressStyle::with_template("{spinner} {bytes} at {bytes_per_sec}")?)
        .with_finish(ProgressFinish::AndClear);
    Ok(progress.wrap_read(response))
}
