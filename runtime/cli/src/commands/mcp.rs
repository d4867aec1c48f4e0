//! `squeeze mcp`.

use std::path::PathBuf;

use anyhow::{Context, Result};

use crate::mcp::Server;

#[derive(clap::Args)]
#[command(after_help = "Example:\n  claude mcp add squeeze -- squeeze mcp")]
pub struct Mcp {
    /// The project whose files the tools read, and whose settings and rules apply
    #[arg(long, value_name = "DIR", default_value = ".")]
    root: PathBuf,
}

impl Mcp {
    pub fn run(self) -> Result<()> {
        let root = self.root.canonicalize();
        Server { root: root.with_context(|| format!("cannot open {}", self.root.display()))? }
            .serve_stdio()
    }
}
