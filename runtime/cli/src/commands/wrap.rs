//! `squeeze wrap`.

use std::env;
use std::ffi::OsString;
use std::io::ErrorKind;
use std::path::Path;

use anyhow::Result;
use squeeze_agents::Context;
use squeeze_agents::terminal::tell_of_ignored;
use squeeze_agents::terminal::{printable, say};
use squeeze_agents::wrap;
use squeeze_settings::Config;

use crate::child::{exit_as, exit_unstarted, run_in_foreground};

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Wrap {
    /// Use the proxy even where its base URL switches off an organisation's managed settings
    #[arg(long)]
    despite_policy: bool,
    /// An agent, such as claude, codex or copilot, or another program, and its arguments
    #[arg(required = true, trailing_var_arg = true, value_name = "AGENT")]
    words: Vec<OsString>,
}

const EXAMPLES: &str = "\
Examples:
  squeeze wrap -- claude
  squeeze wrap -- codex exec 'Fix the failing test'
  ANTHROPIC_BASE_URL=https://llm.example.com squeeze wrap -- claude --continue";

impl Wrap {
    /// Returns only if something is refused before the agent starts.
    pub fn run(mut self) -> Result<()> {
        let name = self.words.remove(0);
        // On Windows this also finds the `.cmd` files that npm installs.
        let program = which::which(&name).unwrap_or_else(|_| {
            let is_there = Path::new(&name).components().count() > 1 && Path::new(&name).exists();
            let kind = if is_there { ErrorKind::PermissionDenied } else { ErrorKind::NotFound };
            exit_unstarted(&name, &kind.into())
        });
        let folder = env::current_dir()?;
        let project = Config::read(Some(&folder))?;
        let context = Context {
            folder: Some(folder),
            program: Some(program.clone()),
            arguments: self.words,
            ..Context::of_user()?
        };
        let launch = wrap::prepare(
            name.as_ref(),
            &context,
            &Config::read(None)?.settings,
            self.despite_policy,
        )?;
        tell_of_ignored(&project);
        for notice in &launch.notices {
            say(format_args!("squeeze: {}", printable(notice)));
        }
        let ended = run_in_foreground(&mut launch.command(&program));
        drop(launch);
        exit_as(ended.unwrap_or_else(|error| exit_unstarted(&name, &error)))
    }
}
