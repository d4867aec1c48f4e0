//! Fetching a model from the Hugging Face hub, once.
//!
//! The files go into a draft folder, which gets the model's name only after they have loaded.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{env, str::FromStr};

use anyhow::{Context, Result, bail, ensure};
use reqwest::blocking::Client;
use reqwest::{StatusCode, Url};
use squeeze_engine::folder::Folder;
use squeeze_settings::home;

use crate::{CONFIG, Encoder, MAX_FILE, TOKENIZER, WEIGHTS, config};

const HUB: &str = "https://huggingface.co";
/// The layout of the cache.
const FORMAT: &str = "v1";
/// A draft of this age was left by a process that was stopped.
const ABANDONED: Duration = Duration::from_secs(24 * 60 * 60);
/// How long the hub may be silent.
const PATIENCE: Duration = Duration::from_secs(60);

/// The model from the cache, or else from the hub, and its folder in the cache.
pub(crate) fn open(owner: &str, name: &str, announce: &dyn Fn(&str)) -> Result<(Encoder, PathBuf)> {
    let cache = home::encoders().context("there is no home folder to keep an encoder in")?;
    let cache = Folder::new(cache.join(FORMAT));
    let folder = cache.path().join(owner).join(name);
    if folder.exists() {
        let encoder = Encoder::load(&folder).with_context(|| {
            format!("cannot load the encoder in {}; remove it to fetch it again", folder.display())
        })?;
        return Ok((encoder, folder));
    }
    let hub = endpoint()?;
    let origin = hub.origin().ascii_serialization();
    announce(&format!("fetching {owner}/{name} from {origin} into {}", folder.display()));
    let encoder = fetch(&hub, [owner, name], &cache, &folder)
        .with_context(|| format!("cannot fetch the encoder {owner}/{name}"))?;
    Ok((encoder, folder))
}

fn endpoint() -> Result<Url> {
    let given = env::var("HF_ENDPOINT").ok().filter(|address| !address.is_empty());
    let url = Url::from_str(given.as_deref().unwrap_or(HUB)).ok();
    url.filter(|url| matches!(url.scheme(), "http" | "https"))
        .context("HF_ENDPOINT must be an address that starts with http:// or https://")
}

fn fetch(hub: &Url, model: [&str; 2], cache: &Folder, folder: &Path) -> Result<Encoder> {
    let unwritable = || format!("cannot write in {}", cache.path().display());
    let draft = cache.draft_folder().with_context(unwritable)?;
    cache.sweep(|listed| listed.is_draft() && listed.age() > ABANDONED);
    let client = client(hub)?;
    let get = |file: &str| {
        let (base, model) = (hub.as_str().trim_end_matches('/'), model.join("/"));
        let (url, path) = (format!("{base}/{model}/resolve/main/{file}"), draft.path().join(file));
        download(&client, &url, &path).context(file.to_owned()).map(|()| path)
    };
    // A model that cannot run is refused before its weights are fetched.
    config::read(&fs::read(get(CONFIG)?)?).context(CONFIG)?;
    get(TOKENIZER)?;
    get(WEIGHTS)?;
    let encoder = Encoder::load(draft.path())?;
    cache.child(model[0]).create().with_context(unwritable)?;
    match fs::rename(draft.path(), folder) {
        // If it exists, another process was faster.
        Err(error) if !folder.exists() => Err(error).with_context(unwritable),
        _ => Ok(encoder),
    }
}

fn client(hub: &Url) -> Result<Client> {
    let client = || squeeze_state::http::client_for(hub).timeout(PATIENCE);
    // A system with no root certificates can still reach a mirror over plain HTTP.
    Ok(client().build().or_else(|error| match hub.scheme() {
        "http" => client().tls_certs_only([]).build(),
        _ => Err(error),
    })?)
}

fn download(client: &Client, url: &str, path: &Path) -> Result<()> {
    let response = client.get(url).send().map_err(reqwest::Error::without_url)?;
    match response.status() {
        StatusCode::OK => {}
        // The hub answers 401 for a model that does not exist.
        status @ (StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN | StatusCode::NOT_FOUND) => {
            bail!("the hub has no such public model or file ({status})")
        }
        status => bail!("the hub answered {status}"),
    }
    let fits = |len: u64| {
        ensure!(len <= MAX_FILE, "it is over {} GiB", MAX_FILE >> 30);
        Ok(())
    };
    fits(response.content_length().unwrap_or(0))?;
    let mut file = File::create(path)?;
    fits(io::copy(&mut response.take(MAX_FILE + 1), &mut file).context("the download broke off")?)?;
    Ok(file.sync_all()?)
}
