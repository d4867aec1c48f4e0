//! What an agent is started with, and what must live while it runs.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use anyhow::{Context as _, Result};
use serde_json::Value;
use squeeze_proxy::relay::Relay;
use tempfile::TempDir;

use super::guest::GuestFile;
use crate::context::Context;
use crate::finders::network::{NO_PROXY, Variables, with_loopback};

/// Dropping it stops the proxy and removes the files.
pub struct Launch {
    /// This binary.
    pub(super) squeeze: PathBuf,
    pub(super) arguments: Vec<OsString>,
    /// What the user should know before the agent takes the screen.
    pub notices: Vec<String>,
    /// The lists of hosts that were set, for an agent whose files would override the environment.
    pub(super) exemptions: Vec<(String, String)>,
    variables: Vec<(String, OsString)>,
    folder: Option<TempDir>,
    pub(super) guest: Option<GuestFile>,
    relay: Option<Relay>,
}

impl Launch {
    pub(super) fn new(context: &Context) -> Result<Self> {
        Ok(Self {
            squeeze: env::current_exe().context("cannot tell where squeeze is")?,
            arguments: context.arguments.clone(),
            notices: Vec::new(),
            exemptions: Vec::new(),
            variables: Vec::new(),
            folder: None,
            guest: None,
            relay: None,
        })
    }

    /// The command that starts the agent.
    pub fn command(&self, program: &Path) -> Command {
        let mut command = Command::new(program);
        command.args(&self.arguments).envs(self.variables.iter().cloned());
        command
    }

    pub(super) fn notify(&mut self, notice: impl Into<String>) {
        self.notices.push(notice.into());
    }

    pub(super) fn set(&mut self, variable: &str, value: impl Into<OsString>) {
        self.variables.push((variable.to_owned(), value.into()));
    }

    /// Puts `words` before the argument at `index`.
    pub(super) fn insert(&mut self, index: usize, words: impl IntoIterator<Item = String>) {
        self.arguments.splice(index..index, words.into_iter().map(OsString::from));
    }

    /// Writes a file that only this user can reach, and gives its path.
    pub(super) fn write(&mut self, name: &str, text: &str) -> Result<String> {
        let file = self.folder()?.join(name);
        let made = file.parent().map_or(Ok(()), fs::create_dir_all);
        let written = made.and_then(|()| fs::write(&file, text));
        written.with_context(|| format!("cannot write {}", file.display()))?;
        Ok(file.display().to_string())
    }

    fn folder(&mut self) -> Result<&Path> {
        let folder = self.folder.take().map_or_else(private_folder, Ok)?;
        Ok(self.folder.insert(folder).path())
    }

    /// Lets the agent's shell find `squeeze`, and hides no other program.
    pub(super) fn put_squeeze_on_path(&mut self) -> Result<()> {
        // With no `PATH`, a shell has defaults of its own, which one entry would replace.
        let Some(path) = env::var_os("PATH").filter(|_| which::which("squeeze").is_err()) else {
            return Ok(());
        };
        let folder = self.program_folder()?;
        self.set("PATH", env::join_paths(env::split_paths(&path).chain([folder]))?);
        Ok(())
    }

    /// Does the same for commands that run in a login shell, whose profile may reset the `PATH`.
    /// Bash reads `BASH_ENV` after the profile.
    pub(super) fn put_squeeze_on_login_path(&mut self) -> Result<()> {
        if cfg!(unix) && env::var_os("BASH_ENV").is_none() {
            let folder = self.program_folder()?.display().to_string();
            let folder = shlex::try_quote(&folder)?;
            let script = format!("command -v squeeze >/dev/null || PATH=$PATH:{folder}\n");
            let file = self.write("path.sh", &script)?;
            self.set("BASH_ENV", file);
        }
        Ok(())
    }

    /// A folder that holds this binary, as `squeeze`.
    #[cfg(unix)]
    fn program_folder(&mut self) -> Result<PathBuf> {
        let folder = self.folder()?.join("bin");
        if !folder.exists() {
            fs::create_dir(&folder)?;
            std::os::unix::fs::symlink(&self.squeeze, folder.join("squeeze"))?;
        }
        Ok(folder)
    }

    #[cfg(not(unix))]
    fn program_folder(&mut self) -> Result<PathBuf> {
        Ok(self.squeeze.with_file_name(""))
    }

    /// Holds the proxy.
    pub(super) fn keep(&mut self, relay: Option<Relay>) {
        self.relay = relay;
    }

    /// Keeps requests for squeeze's proxy away from any proxy of the user's network.
    pub(super) fn exempt_loopback(&mut self, variables: &Variables<'_>) {
        for name in NO_PROXY.into_iter().filter(|_| variables.diverts_loopback()) {
            let list = with_loopback(&[&variables.exempt_hosts(name)]);
            self.set(name, &list);
            self.exemptions.push((name.to_owned(), list));
        }
    }
}

fn private_folder() -> Result<TempDir> {
    let mut builder = tempfile::Builder::new();
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
    builder.prefix("squeeze-wrap-").tempdir().context("cannot make a temporary folder")
}

/// The member at `path` of an object, made along with the objects that lead to it.
pub(super) fn member<'a>(value: &'a mut Value, path: &[&str]) -> Result<&'a mut Value> {
    path.iter().try_fold(value, |value, name| {
        let can_hold = value.is_object() || value.is_null();
        let member = can_hold.then(|| &mut value[name]);
        member.with_context(|| format!("the given settings have no object around `{name}`"))
    })
}

/// Adds `item` to the end of the list at `path`, and gives its index.
pub(super) fn append(value: &mut Value, path: &[&str], item: Value) -> Result<usize> {
    let list = member(value, path)?;
    if list.is_null() {
        *list = Value::Array(Vec::new());
    }
    let not_a_list = || format!("`{}` in the given settings is not a list", path.join("."));
    let list = list.as_array_mut().with_context(not_a_list)?;
    list.push(item);
    Ok(list.len() - 1)
}
