//! The HTTP server between an agent and its provider. `docs/proxy.md` describes it.
//!
//! ```no_run
//! use squeeze_proxy::relay::{Options, Relay, base_url};
//!
//! let settings = squeeze_settings::Config::read(None)?.settings;
//! let relay = Relay::start(&settings, Options { port: 0, ..Options::new(&settings) })?;
//! println!("{}", base_url(relay.port(), None, Some("anthropic")));
//! drop(relay);
//! # Ok::<(), anyhow::Error>(())
//! ```
//!
//! # Guarded replies
//!
//! Where a conversation holds a placeholder or marker and is not known to have the hook, the proxy
//! applies the write guard to the model's reply. It does so too where part of the history is at the
//! provider. Other replies are not read.
//!
//! An error takes the place of the event that would complete a refused call, in this form.
//!
//! - Not streamed: status 400, in the provider's own shape.
//! - Anthropic Messages, Chat Completions: an error event of the type `invalid_request_error`.
//! - Responses: `response.failed`, with the code `invalid_prompt`.
//! - Gemini: an event with an `error`, the same words as text, and the finish reason `OTHER`.
//! - Ollama: a line with an `error`.
//! - Bedrock's event stream: a `validationException`.
//!
//! In a conversation without tools, such as Aider's, a fenced block counts as a call. A block is
//! relayed only once it has closed, because Aider saves even the part that came before an error.
//!
//! The proxy asks for a guarded reply without compression. If a stream comes in gzip, deflate or
//! zstd all the same, it goes on decompressed. Another encoding, or a reply over 128 MiB, is an
//! error.

mod body;
mod canary;
mod clouds;
mod credentials;
mod editing;
mod endpoints;
mod forward;
mod gate;
mod guard;
mod handler;
mod inflate;
mod inspect;
mod metered;
mod metrics;
mod options;
mod recorder;
mod reply;
mod route;
mod server;
mod signer;
mod stats;
mod team;
mod tenancy;
mod tls;
mod token;
mod tokens;

use std::convert::Infallible;
use std::io::ErrorKind;
use std::net::SocketAddr;
use std::sync::Arc;

use anyhow::{Context, Result, anyhow, bail, ensure};
use squeeze_model::Model;
use squeeze_settings::{Settings, home};
use tokio::runtime::{self, Runtime};
use tokio::sync::oneshot;
use tokio::task::JoinHandle;

pub use body::MAX_BODY;
pub use clouds::{BEDROCK, VERTEX, is_aws_region};
pub use gate::Gate;
pub use options::{Log, Options};
pub use route::{CHATGPT_SUFFIX, Routes, base_url};
pub use tls::Tls;
pub use token::{page_key, token_file};
pub use tokens::Tokens;

use handler::Handler;
use server::StopSignals;

/// A relay that serves on threads of its own. Dropping it ends every connection at once.
pub struct Relay {
    port: u16,
    /// `None` only while it is dropped.
    runtime: Option<Runtime>,
    stop: Option<oneshot::Sender<Infallible>>,
    serving: JoinHandle<()>,
}

impl Relay {
    /// Starts a relay, which takes connections as soon as this returns. Not for async callers.
    ///
    /// `settings` are the user's, for the model fallback, the statistics and context editing.
    /// Those that decide how a result is shrunk
    /// are read for each project.
    pub fn start(settings: &Settings, options: Options) -> Result<Self> {
        let state = home::state().context("there is no home folder; set SQUEEZE_HOME")?;
        let model = Model::new(settings, Some(&state))?;
        let is_gateway = options.gate.is_some();
        ensure!(
            is_gateway || options.address.is_loopback(),
            "listening beyond this machine needs --tokens FILE; `squeeze proxy token` makes one"
        );
        // For one user, one thread moves all bytes. Rewriting runs beside it, on the blocking pool.
        let threads = if is_gateway { handler::cores() } else { 1 };
        let runtime =
            runtime::Builder::new_multi_thread().worker_threads(threads).enable_all().build();
        let runtime = runtime.context("cannot start the proxy's threads")?;
        let wanted = options.port;
        let address = SocketAddr::new(options.address, wanted);
        let listener = runtime.block_on(async { server::listen(address) });
        let listener = listener.map_err(|error| match error.kind() {
            ErrorKind::AddrInUse => anyhow!(
                "port {wanted} is in use, perhaps by another `squeeze proxy`; \
                 stop that program, or choose another port with --port"
            ),
            _ => anyhow!("cannot listen on {address}: {error}"),
        })?;
        let port = listener.local_addr()?.port();
        if let Some(own) = options.routes.leading_to(port) {
            bail!("the upstream {own} would be the proxy itself; choose another port with --port");
        }
        let tls = options.tls.clone();
        let handler = Arc::new(Handler::new(options, model, &state, settings)?);
        let (stop, stopped) = oneshot::channel();
        let serving = runtime.spawn(server::serve(listener, tls, handler, stopped));
        Ok(Self { port, runtime: Some(runtime), stop: Some(stop), serving })
    }

    /// The port that it listens on.
    pub fn port(&self) -> u16 {
        self.port
    }

    /// Serves until the process is interrupted or terminated. Responses in flight then get a few
    /// seconds, or until a second signal. `ready` is called once the signals are caught.
    pub fn serve_until_signal(mut self, ready: impl FnOnce() -> Result<()>) -> Result<()> {
        let Some(runtime) = &self.runtime else { return Ok(()) };
        runtime.block_on(async {
            let mut signals = StopSignals::catch().context("cannot catch signals")?;
            ready()?;
            signals.next().await;
            self.stop = None;
            tokio::select! {
                _ = &mut self.serving => {}
                () = signals.next() => {}
            }
            Ok(())
        })
    }
}

impl Drop for Relay {
    fn drop(&mut self) {
        // A rewrite that waits for a model is not waited for; the ledger survives that.
        if let Some(runtime) = self.runtime.take() {
            runtime.shutdown_background();
        }
    }
}
