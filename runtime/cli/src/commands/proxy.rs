//! `squeeze proxy`.

use std::env;
use std::io::Write;
use std::net::{IpAddr, SocketAddr};
use std::path::PathBuf;

use anyhow::{Error, Result, ensure};
use squeeze_agents::setup::daemon::{Daemon, State};
use squeeze_agents::setup::saved_network;
use squeeze_agents::terminal::{printable, say};
use squeeze_proxy::relay::{Gate, Options, Relay, Routes, Tls, Tokens, base_url};
use squeeze_settings::{Config, Port, Project, Settings, StateUrl, Upstream, Value};

use super::Verdict;

const EXAMPLES: &str = "\
Examples:
  squeeze proxy
  squeeze proxy --port 8080 --upstream http://127.0.0.1:11434
  squeeze proxy --state redis://valkey --listen 0.0.0.0:7733 --tokens tokens.txt
  squeeze proxy start
  squeeze proxy status";

#[derive(clap::Args)]
#[command(args_conflicts_with_subcommands = true, after_help = EXAMPLES)]
pub struct Proxy {
    #[command(subcommand)]
    action: Option<Action>,
    /// Listen on this port of 127.0.0.1; 0 picks a free one [default: 7733]
    #[arg(long, value_name = "N", value_parser = Port::from_text, global = true)]
    port: Option<Port>,
    /// Send every provider's traffic to this URL
    #[arg(long, value_name = "URL", value_parser = Upstream::from_text)]
    upstream: Option<Upstream>,
    /// Report what would be saved, and send new results whole, with their secrets masked
    #[arg(long)]
    dry_run: bool,
    /// Keep state in this Valkey, which replicas share: redis://HOST:PORT, or rediss:// for TLS
    #[arg(long, value_name = "URL")]
    state: Option<String>,
    #[command(flatten)]
    gateway: GatewayOptions,
    /// Leave the terminal's session, bound the log, and take the network that setup saved
    #[arg(long, hide = true)]
    background: bool,
}

#[derive(clap::Args)]
#[command(next_help_heading = "As a team's gateway")]
struct GatewayOptions {
    /// Listen on this address, with or without a port. Beyond loopback it needs --tokens
    #[arg(long, value_name = "ADDRESS", value_parser = listen_address)]
    listen: Option<(IpAddr, Option<Port>)>,
    /// Serve only the tenants whose tokens are hashed in this file
    #[arg(long, value_name = "FILE")]
    tokens: Option<PathBuf>,
    /// The most requests a second of one tenant
    #[arg(long, value_name = "N", default_value_t = 1000, requires = "tokens", value_parser = clap::value_parser!(u32).range(1..))]
    rate: u32,
    /// Sign requests for Bedrock again with this machine's AWS keys, if they were signed with those
    #[arg(long, requires = "tokens")]
    sign: bool,
    /// Serve TLS with this certificate, in PEM
    #[arg(long, value_name = "FILE", requires_all = ["tls_key", "tokens"])]
    tls_cert: Option<PathBuf>,
    /// The certificate's private key, in PEM
    #[arg(long, value_name = "FILE", requires = "tls_cert")]
    tls_key: Option<PathBuf>,
}

fn listen_address(text: &str) -> Result<(IpAddr, Option<Port>), String> {
    let with_port =
        text.parse::<SocketAddr>().map(|address| (address.ip(), Some(Port(address.port()))));
    let address = with_port.or_else(|_| text.parse().map(|address| (address, None)));
    address.map_err(|_| "give an IP address, as in 0.0.0.0:7733".to_owned())
}

#[derive(clap::Subcommand)]
enum Action {
    /// Start the proxy in the background unless it is running, and print its URL
    #[command(after_help = "Examples:\n  squeeze proxy start\n  squeeze proxy start --quiet")]
    Start {
        /// Print nothing but errors
        #[arg(long, short)]
        quiet: bool,
        /// Start it directly, even if there is a login service
        #[arg(long)]
        no_service: bool,
    },
    /// Stop the proxy, once its responses in flight have finished
    #[command(after_help = "Examples:\n  squeeze proxy stop\n  squeeze proxy stop --port 8080")]
    Stop,
    /// Say whether the proxy is running; exit with 1 if it is not
    #[command(after_help = "Examples:\n  squeeze proxy status")]
    Status,
    /// Make a token for a gateway's tenant, print it, and add its hash to the file of tokens
    #[command(after_help = "Examples:\n  squeeze proxy token payments --tokens tokens.txt")]
    Token {
        /// The tenant; a token for `metrics` opens only the gateway's metrics
        tenant: String,
        /// The file of tokens
        #[arg(long, value_name = "FILE")]
        tokens: PathBuf,
    },
    /// Print the base URL that applies this project's rules and settings
    Url {
        /// The upstream to bind it to; without one, the key decides
        name: Option<String>,
    },
}

impl Proxy {
    pub fn run(self, out: &mut dyn Write) -> Result<Verdict> {
        let settings = || -> Result<Settings> {
            let mut settings = Config::read(None)?.settings;
            settings.port.set_by_flag(
                "--port",
                self.gateway.listen.and_then(|(_, port)| port).or(self.port),
            );
            // clap's own error would repeat the URL, with its password.
            let state = self.state.as_deref().map(StateUrl::from_text).transpose();
            settings.state.set_by_flag(
                "--state",
                state.map_err(|advice| Error::msg(format!("--state: {advice}")))?,
            );
            Ok(settings)
        };
        // With a port given, a proxy can be found even while the settings are broken.
        let daemon = || match self.port {
            Some(Port(port)) => Daemon::new(port),
            None => Daemon::new(settings()?.port.value.0),
        };
        match &self.action {
            Some(Action::Start { quiet, no_service }) => {
                let daemon = daemon()?;
                daemon.start(!no_service)?;
                if !quiet {
                    writeln!(out, "{}", base_url(daemon.port, None, None))?;
                }
            }
            Some(Action::Stop) => match daemon()?.stop()? {
                true => say("squeeze: stopped the proxy"),
                false => say("squeeze: the proxy is not running"),
            },
            Some(Action::Status) => return print_status(&daemon()?, out),
            Some(Action::Token { tenant, tokens }) => {
                writeln!(out, "{}", Tokens::add(tokens, tenant)?)?
            }
            Some(Action::Url { name }) => print_url(&settings()?, name.as_deref(), out)?,
            None => self.serve(&settings()?, out)?,
        }
        Ok(Verdict::Passed)
    }

    fn serve(&self, settings: &Settings, out: &mut dyn Write) -> Result<()> {
        // It fails only for a process that a service manager has given a group of its own.
        #[cfg(unix)]
        let _ = self.background.then(rustix::process::setsid);
        if self.background {
            saved_network::adopt();
        }
        let logging = Daemon::new(settings.port.value.0).ok().filter(|_| self.background);
        let log = move |line: &str| {
            logging.iter().for_each(Daemon::trim_log);
            say(format_args!("squeeze: {}", printable(line)));
        };
        let GatewayOptions { listen, tokens, rate, sign, tls_cert, tls_key } = &self.gateway;
        let defaults = Options::new(settings);
        let address = listen.map_or(defaults.address, |(address, _)| address);
        let tls = tls_cert.as_ref().zip(tls_key.as_ref()).map(|(chain, key)| Tls::read(chain, key));
        if let Some(Err(cause)) = settings.shared_state().map(|state| state.check()) {
            say(format_args!(
                "squeeze: results go whole and masked until the state answers: {cause}"
            ));
        }
        let relay = Relay::start(
            settings,
            Options {
                address,
                gate: tokens
                    .as_deref()
                    .map(Tokens::open)
                    .transpose()?
                    .map(|tokens| Gate::new(tokens, *rate)),
                tls: tls.transpose()?,
                routes: Routes::new(&settings.upstreams.value, self.upstream.clone()),
                dry_run: self.dry_run,
                signs: tokens.is_none() || *sign,
                log: Box::new(log),
                ..defaults
            },
        )?;
        // With nowhere to write it still serves, though `stop` will not know it.
        let _claim = tokens.is_none().then(|| Daemon::new(relay.port()).map(|it| it.claim()));
        let scheme = if tls_cert.is_some() { "https" } else { "http" };
        let url = format!("{scheme}://{}", SocketAddr::new(address, relay.port()));
        relay.serve_until_signal(|| {
            writeln!(out, "{url}")?;
            out.flush()?;
            self.greet(&url);
            Ok(())
        })
    }

    fn greet(&self, url: &str) {
        let target = self.upstream.as_ref().map(|it| format!(", forwarding to {it}"));
        let mode = if self.dry_run { " (dry run: new results go whole, and masked)" } else { "" };
        say(format_args!("squeeze: listening on {url}{}{mode}", target.unwrap_or_default()));
        if self.gateway.tokens.is_some() {
            return say(
                "Each developer runs `squeeze setup --gateway URL`, and gives their token.",
            );
        }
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

fn print_status(daemon: &Daemon, out: &mut dyn Write) -> Result<Verdict> {
    let url = base_url(daemon.port, None, None);
    if let Some(why) = daemon.why_out_of_reach().filter(|_| daemon.is_claimed()) {
        writeln!(out, "running at {url}, but {why}")?;
        return Ok(Verdict::Passed);
    }
    match daemon.state() {
        State::Running(health) => {
            let mode = if health.dry_run { ", dry run" } else { "" };
            writeln!(
                out,
                "running at {url} (pid {}, version {}{mode})",
                health.pid, health.version
            )?;
            if health.version != env!("CARGO_PKG_VERSION") {
                say("squeeze: that is another version; stop it and start it to use this one");
            }
            return Ok(Verdict::Passed);
        }
        State::Stopped => writeln!(out, "not running; `squeeze proxy start` starts it at {url}")?,
        State::Taken => writeln!(out, "not running: {}", daemon.taken())?,
    }
    Ok(Verdict::Failed)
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
