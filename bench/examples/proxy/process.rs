//! The proxy under measurement, with its state in a temporary folder.

use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Child, Command, Stdio};

use anyhow::{Context, Result};
use tempfile::TempDir;

use crate::http::Client;

pub struct Proxy {
    port: u16,
    token: String,
    child: Child,
    _home: TempDir,
}

impl Proxy {
    /// With the URL of a `state`, it is a gateway with one tenant.
    pub fn start(binary: &Path, upstream_port: u16, state: Option<&str>) -> Result<Self> {
        let home = TempDir::new()?;
        let upstream = format!("http://127.0.0.1:{upstream_port}");
        let mut command = Command::new(binary);
        command.args(["proxy", "--port", "0", "--upstream", &upstream]);
        let (tokens, mut token) = (home.path().join("tokens"), String::new());
        if let Some(state) = state {
            let made = Command::new(binary)
                .args(["proxy", "token", "bench", "--tokens"])
                .arg(&tokens)
                .output()?;
            token = String::from_utf8(made.stdout)?.trim().to_owned();
            command.args(["--state", state, "--rate", "100000", "--tokens"]).arg(&tokens);
        }
        command.env_clear().env("SQUEEZE_HOME", home.path());
        let child = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn();
        let mut child = child.with_context(|| format!("cannot run {}", binary.display()))?;
        let mut url = String::new();
        BufReader::new(child.stdout.take().context("no output")?).read_line(&mut url)?;
        let port = url.trim_end().rsplit_once(':').context("the proxy did not start")?.1.parse()?;
        Ok(Self { port, token, child, _home: home })
    }

    pub fn connect(&self) -> Result<Client> {
        Client::connect(self.port, &self.token)
    }

    pub fn resident_mb(&self) -> Result<f64> {
        let ps =
            Command::new("ps").args(["-o", "rss=", "-p", &self.child.id().to_string()]).output();
        let kib = String::from_utf8(ps.context("cannot run ps")?.stdout)?.trim().parse::<f64>();
        Ok(kib.context("the proxy has gone")? * 1024.0 / 1e6)
    }
}

impl Drop for Proxy {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
