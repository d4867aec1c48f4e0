//! Asks Cargo where it has put the grammars' crates.
//!
//! `cargo metadata` on the workspace would want every member's dependencies, which `cargo install`
//! does not download. So it runs on a probe: a package that depends only on the list of sources.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use serde_json::Value;
use squeeze_grammar_sources::FOLDER;

/// What `cargo metadata` says of the probe.
pub struct Packages(Value);

impl Packages {
    /// Writes the probe in the folder `probe`, and resolves it.
    pub fn locate(probe: &Path) -> Result<Self> {
        println!("cargo::rerun-if-changed={}", Path::new(FOLDER).join("Cargo.toml").display());
        write_probe(probe).with_context(|| format!("cannot write in {}", probe.display()))?;
        // The build that runs this has downloaded the crates. Cargo does not promise that for
        // crates which it will not compile, so it may fetch those that are missing.
        metadata(probe, &["--offline"])
            .or_else(|_| metadata(probe, &[]))
            .context("cannot find the grammars' crates; `cargo fetch` downloads them")
            .map(Self)
    }

    /// The folder that holds the sources of the crate `name`.
    pub fn folder(&self, name: &str) -> Result<&Path> {
        let mut packages = self.0["packages"].as_array().into_iter().flatten();
        packages
            .find(|package| package["name"] == name)
            .and_then(|package| Path::new(package["manifest_path"].as_str()?).parent())
            .with_context(|| format!("{name} is not listed in {FOLDER}/Cargo.toml"))
    }
}

fn write_probe(probe: &Path) -> std::io::Result<()> {
    // A JSON string is a TOML string too.
    let path = Value::from(FOLDER);
    let manifest = format!(
        "[workspace]\n\
         [package]\nname = 'probe'\nedition = '2024'\n\
         [lib]\npath = 'lib.rs'\n\
         [dependencies]\nsqueeze-grammar-sources.path = {path}\n"
    );
    fs::create_dir_all(probe)?;
    fs::write(probe.join("Cargo.toml"), manifest)?;
    fs::write(probe.join("lib.rs"), "")?;
    // With the workspace's lock file, the probe gets the same versions and checksums, even of
    // crates that have been yanked since.
    let mut locks = Path::new(FOLDER).ancestors().map(|folder| folder.join("Cargo.lock"));
    match locks.find(|lock| lock.exists()) {
        Some(lock) => fs::write(probe.join("Cargo.lock"), fs::read(lock)?),
        None => Ok(()),
    }
}

/// Runs in this package's folder, so that the workspace's `.cargo/config.toml` applies.
fn metadata(probe: &Path, options: &[&str]) -> Result<Value> {
    let output = Command::new(std::env::var_os("CARGO").context("CARGO is not set")?)
        .args(["metadata", "--format-version", "1", "--manifest-path"])
        .arg(probe.join("Cargo.toml"))
        .args(options)
        .output()
        .context("cannot run cargo")?;
    ensure!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    Ok(serde_json::from_slice(&output.stdout)?)
}
