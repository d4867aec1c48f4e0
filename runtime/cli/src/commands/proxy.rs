//! `squeeze proxy`.

use std::env;
use std::io::Write;

use anyhow::{Error, Result, ensure};
use squeeze_proxy::relay::{Options, Relay, Routes, base_url};
use squeeze_settings::{Config, Port, Project, Settings, Upstream, Value};

use crate::{printable, say};

#[derive(clap::Args)]
#[command(args_conflicts_with_subcommands = true)]
pub struct Proxy {
    #[command(subcommand)]
    action: Option<Action>,
    /// Listen on this port of 127.0.0.1; 0 picks a free one [default: 7733]
    #[arg(long, value_name = "N", value_parser = Port::from_text, global = true)]
    port: Option<Port>,
    /// Send every provider's traffic to this URL
    #[arg(long, value_name = "URL", value_parser = Upstream::from_text)]
    upstream: Option<Upstream>,
    /// Report what would be saved, and send new results whole and unmasked
    #[arg(long)]
    dry_run: bool,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Print the base URL that applies this project's rules and settings
    Url {
        /// The upstream to bind it to; without one, the key decides
        name: Option<String>,
    },
}

impl Proxy {
    pub fn run(self, out: &mut dyn Write) -> Result<()> {
        let mut settings = Config::read(None)?.settings;
        settings.port.set_by_flag("--port", self.port);
        match &self.action {
            Some(Action::Url { name }) => print_url(&settings, name.as_deref(), out),
            None => self.serve(&settings, out),
        }
    }

    fn serve(self, settings: &Settings, out: &mut dyn Write) -> Result<()> {
        let relay = Relay::start(
            settings,
            Options {
                routes: Routes::new(&settings.upstreams.value, self.upstream.clone()),
                dry_run: self.dry_run,
                log: Box::new(|line| say(format_args!("squeeze: {}", printable(line)))),
                ..Options::new(settings)
            },
        )?;
        let url = base_url(relay.port(), None, None);
        relay.serve_until_signal(|| {
            writeln!(out, "{url}")?;
            out.flush()?;
            self.greet(&url);
            Ok(())
        })
    }

    fn greet(&self, url: &str) {
        let target = self.upstream.as_ref().map(|it| format!(", forwarding to {it}"));
        let mode = if self.dry_run { " (dry run: new results go whole and unmasked)" } else { "" };
        say(format_args!("squeeze: listening on {url}{}{mode}", target.unwrap_or_default()));
        let bound = |name| match self.upstream {
            Some(_) => url.to_owned(),
            None => format!("{url}/u/{name}"),
        };
        say(format_args!(
            "Give an agent one of these as its base URL. Ctrl-C stops the proxy.\n  \
             Anthropic  {}\n  OpenAI     {}/v1\n  Gemini     {}\n  Ollama     {}",
            bound("anthropic"),
            bound("openai"),
            bound("gemini"),
            bound("local"),
        ));
    }
}

fn print_url(settings: &Settings, name: Option<&str>, out: &mut dyn Write) -> Result<()> {
    let Port(port) = settings.port.value;
    ensure!(port != 0, "give the port that the proxy listens on, with --port");
    if let Some(name) = name {
        Routes::new(&settings.upstreams.value, None).named(name).map_err(Error::msg)?;
    }
    let project = Project::find(&env::current_dir()?);
    Ok(writeln!(out, "{}", base_url(port, project.as_ref().map(Project::root), name))?)
}
