//! The gateway that this machine has joined: `gateway.toml` in the configuration folder.

use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result, anyhow, ensure};
use serde::{Deserialize, Serialize};
use squeeze_engine::folder::{Folder, unless_missing};
use squeeze_state::gateway::Gateway;

use crate::{Upstream, Value, home};

const FILE: &str = "gateway.toml";
const FORMAT: u32 = 1;

#[derive(Serialize, Deserialize)]
struct Saved {
    format: u32,
    url: String,
    token: String,
}

/// A gateway's address, and a token for it.
#[derive(Clone, PartialEq, Eq)]
pub struct Membership {
    /// Its base URL.
    pub url: Upstream,
    /// It is never shown.
    pub token: String,
}

fn path() -> Option<PathBuf> {
    home::config().map(|folder| folder.join(FILE))
}

impl Membership {
    /// Refuses an address over which keys and output would travel unencrypted.
    pub fn new(url: Upstream, token: &str) -> Result<Self> {
        let is_safe = url.url().scheme() == "https" || url.is_loopback();
        ensure!(is_safe, "{url} is not encrypted; give the gateway's https:// address");
        let token = token.trim();
        ensure!(
            !token.is_empty() && token.bytes().all(|byte| byte.is_ascii_graphic()),
            "the gateway's token is not valid"
        );
        Ok(Self { url, token: token.to_owned() })
    }

    /// The one that is saved, if any.
    pub fn read() -> Result<Option<Self>> {
        let Some(path) = path() else { return Ok(None) };
        let read = || {
            let Some(text) = unless_missing(fs::read_to_string(&path))? else { return Ok(None) };
            // The parser's message would quote the token.
            let saved = toml::from_str::<Saved>(&text).ok().filter(|saved| saved.format == FORMAT);
            let saved = saved.context("it is damaged; run `squeeze setup --gateway` again")?;
            let url = Upstream::from_text(&saved.url).map_err(|advice| anyhow!(advice))?;
            Self::new(url, &saved.token).map(Some)
        };
        read().with_context(|| format!("cannot read {}", path.display()))
    }

    /// Saves it where only the user can read it.
    pub fn save(&self) -> Result<()> {
        let folder =
            Folder::new(home::config().context("there is no home folder; set SQUEEZE_HOME")?);
        let saved = Saved { format: FORMAT, url: self.url.to_string(), token: self.token.clone() };
        fs::create_dir_all(folder.path())?;
        let draft = folder.draft(toml::to_string(&saved)?.as_bytes())?;
        draft.persist(folder.path().join(FILE)).map_err(|failure| failure.error)?;
        Ok(())
    }

    /// Removes the saved one, and says whether there was one.
    pub fn leave() -> Result<bool> {
        Ok(path()
            .map(|path| unless_missing(fs::remove_file(path)))
            .transpose()?
            .flatten()
            .is_some())
    }

    /// The tenant's state.
    pub fn backend(&self) -> Gateway {
        let folder = home::state().unwrap_or_else(squeeze_engine::private::temporary_folder);
        Gateway::new(self.url.url().clone(), &self.token, folder)
    }
}
