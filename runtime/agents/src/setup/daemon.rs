//! The proxy in the background: finding, starting and stopping it.
//!
//! A proxy locks a file once it has its port. An answer on that port is believed only while the
//! file is locked, so no stale process id is kept, and no other program is taken for the proxy.

use std::fs::{self, File, TryLockError};
use std::io::{self, Read};
use std::net::{Ipv4Addr, TcpStream};
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};
use std::{env, thread};

use anyhow::{Context, Result, bail, ensure};
use reqwest::blocking::RequestBuilder;
use reqwest::redirect::Policy;
use reqwest::{Method, Url};
use serde::Deserialize;
use squeeze_engine::private;
use squeeze_proxy::relay::token_file;
use squeeze_state::http::client_for;

use super::service::Service;
use crate::agent::Agent;
use crate::folders::state_folder;

/// How long a proxy may take to answer, to start, or to finish its responses and end.
const PATIENCE: Duration = Duration::from_secs(10);
/// How long a service manager gets before the proxy is started without it.
const SERVICE_PATIENCE: Duration = Duration::from_secs(2);
const POLL: Duration = Duration::from_millis(10);
/// The most bytes that are read of an answer.
const MAX_ANSWER: u64 = 1 << 20;
/// The log starts afresh at this size.
const MAX_LOG: u64 = 1 << 20;

/// What `/squeeze/health` answers.
#[derive(Deserialize)]
pub struct Health {
    /// The proxy's process.
    pub pid: u32,
    /// Its version of squeeze.
    pub version: String,
    /// Whether it only measures.
    pub dry_run: bool,
}

/// What is on a port.
pub enum State {
    /// This user's proxy.
    Running(Health),
    /// Nothing.
    Stopped,
    /// The port is held by another program, or by another user's proxy.
    Taken,
}

/// This user's proxy on one port.
#[derive(Clone)]
pub struct Daemon {
    /// The port, on loopback.
    pub port: u16,
    token: PathBuf,
}

impl Daemon {
    /// The proxy on `port`, whether or not it runs.
    pub fn new(port: u16) -> Result<Self> {
        ensure!(port != 0, "a proxy in the background needs a fixed port, not 0");
        Ok(Self { port, token: token_file(&state_folder()?) })
    }

    /// Where it writes its messages.
    pub fn log_file(&self) -> PathBuf {
        self.token.with_file_name(format!("{}.log", self.port))
    }

    fn lock_file(&self) -> PathBuf {
        self.log_file().with_extension("lock")
    }

    /// The files that a proxy makes just by running.
    pub fn files(&self) -> [PathBuf; 3] {
        [self.log_file(), self.lock_file(), self.token.clone()]
    }

    fn open(&self, path: PathBuf) -> io::Result<File> {
        private::create(self.token.parent().ok_or(io::ErrorKind::InvalidInput)?)?;
        private::options().read(true).append(true).create(true).open(path)
    }

    /// Marks this process as the proxy while the file is open. The lock is shared, since the proxy
    /// before it may still be finishing its responses.
    pub fn claim(&self) -> io::Result<File> {
        let file = self.open(self.lock_file())?;
        file.lock_shared()?;
        Ok(file)
    }

    /// Whether a proxy holds the lock.
    pub fn is_claimed(&self) -> bool {
        File::open(self.lock_file())
            .is_ok_and(|lock| matches!(lock.try_lock(), Err(TryLockError::WouldBlock)))
    }

    /// Keeps the log within its bound.
    pub fn trim_log(&self) {
        if self.log_file().metadata().is_ok_and(|log| log.len() > MAX_LOG) {
            let _ = File::create(self.log_file());
        }
    }

    /// Asks the port.
    pub fn state(&self) -> State {
        // Windows takes seconds to refuse a connection.
        let wait = Duration::from_millis(250);
        if TcpStream::connect_timeout(&(Ipv4Addr::LOCALHOST, self.port).into(), wait).is_err() {
            return State::Stopped;
        }
        // A proxy that is starting has its port a moment before its lock.
        let is_ours = within(wait, || self.is_claimed());
        is_ours.then(|| self.health()).flatten().map_or(State::Taken, State::Running)
    }

    /// Why the port says nothing of the proxy, if this process is in a sandbox with no network.
    /// [`Self::is_claimed`] still tells whether one runs.
    pub fn why_out_of_reach(&self) -> Option<String> {
        let is_offline = |agent: &Agent| {
            let variable = agent.shell.as_ref().and_then(|shell| shell.offline_variable.as_ref());
            variable.is_some_and(|name| env::var_os(name).is_some())
        };
        let agent =
            Agent::all().find(is_offline).filter(|_| matches!(self.state(), State::Stopped))?;
        Some(format!(
            "{}'s sandbox has no network, so the proxy cannot be reached from it",
            agent.name()
        ))
    }

    fn is_running(&self) -> bool {
        self.is_claimed() && matches!(self.state(), State::Running(_))
    }

    /// The JSON that answers a POST to `path`. It sends the token, so the proxy must be
    /// [`State::Running`].
    pub fn post(&self, path: &str, body: &str) -> Result<serde_json::Value> {
        let token = fs::read_to_string(&self.token).context("cannot read the proxy's token")?;
        answer_to(self.request(Method::POST, path)?.bearer_auth(token.trim()).body(body.to_owned()))
    }

    fn health(&self) -> Option<Health> {
        serde_json::from_value(answer_to(self.request(Method::GET, "/squeeze/health").ok()?).ok()?)
            .ok()
    }

    /// It goes to this port alone: through no HTTP proxy, and after no redirect.
    fn request(&self, method: Method, path: &str) -> Result<RequestBuilder> {
        let url = Url::parse(&format!("http://127.0.0.1:{}{path}", self.port))?;
        let client = client_for(&url).redirect(Policy::none()).timeout(PATIENCE);
        Ok(client.build()?.request(method, url))
    }

    /// What to tell the user in [`State::Taken`].
    pub fn taken(&self) -> String {
        format!(
            "port {} is held by a program that does not answer as your squeeze proxy; end that \
             program, or choose another `port` in squeeze's config.toml and run `squeeze setup` again",
            self.port
        )
    }

    /// Returns once a proxy answers. Of several callers at once, the one that gets the port wins.
    pub fn start(&self, by_service: bool) -> Result<()> {
        match self.state() {
            State::Running(_) => return Ok(()),
            State::Taken => bail!(self.taken()),
            State::Stopped => {}
        }
        if let Some(why) = self.why_out_of_reach() {
            ensure!(self.is_claimed(), "{why}; start it outside");
            return Ok(());
        }
        let is_asked = by_service
            && Service::installed(self.port).is_some_and(|service| service.start().is_ok());
        if is_asked && within(SERVICE_PATIENCE, || self.is_running()) {
            return Ok(());
        }
        let mut child = self.spawn().context("cannot start the proxy")?;
        within(PATIENCE, || self.is_running() || !matches!(child.try_wait(), Ok(None)));
        if matches!(self.state(), State::Running(_)) {
            return Ok(());
        }
        let log = fs::read_to_string(self.log_file()).unwrap_or_default();
        let cause = log.lines().last().unwrap_or_default().trim_start_matches("squeeze: ");
        bail!("the proxy did not start: {cause} (from {})", self.log_file().display())
    }

    fn spawn(&self) -> Result<Child> {
        let log = self.open(self.log_file())?;
        let mut command = Command::new(env::current_exe()?);
        command.args(["proxy", "--background", "--port", &self.port.to_string()]);
        // It outlives the caller's folder, and an agent waits for whoever holds its hook's pipes.
        if let Some(moved) = env::var_os("SQUEEZE_HOME").filter(|folder| !folder.is_empty()) {
            command.env("SQUEEZE_HOME", std::path::absolute(moved)?);
        }
        command.current_dir(std::path::MAIN_SEPARATOR_STR);
        command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(log);
        #[cfg(windows)]
        {
            const DETACHED_PROCESS: u32 = 0x8;
            const CREATE_NEW_PROCESS_GROUP: u32 = 0x200;
            let flags = DETACHED_PROCESS | CREATE_NEW_PROCESS_GROUP;
            std::os::windows::process::CommandExt::creation_flags(&mut command, flags);
        }
        Ok(command.spawn()?)
    }

    /// Returns once the proxy has ended, and says whether there was one.
    pub fn stop(&self) -> Result<bool> {
        if let Some(why) = self.why_out_of_reach().filter(|_| self.is_claimed()) {
            bail!("{why}; stop it outside");
        }
        let State::Running(Health { pid, .. }) = self.state() else { return Ok(false) };
        // In a container that shares this home and network, the id is some other process's.
        #[cfg(target_os = "linux")]
        {
            let lock = self.lock_file().canonicalize()?;
            let mut open = fs::read_dir(format!("/proc/{pid}/fd")).into_iter().flatten().flatten();
            let holds_lock = open
                .any(|descriptor| descriptor.path().read_link().is_ok_and(|target| target == lock));
            ensure!(
                holds_lock,
                "process {pid} is not the proxy here; stop it where it was started"
            );
        }
        terminate(pid).with_context(|| format!("cannot stop the proxy, process {pid}"))?;
        let is_successor = || matches!(self.state(), State::Running(it) if it.pid != pid);
        ensure!(
            within(PATIENCE, || !self.is_claimed() || is_successor()),
            "the proxy, process {pid}, did not end"
        );
        Ok(true)
    }
}

/// The JSON that answers `request`, whatever the status.
fn answer_to(request: RequestBuilder) -> Result<serde_json::Value> {
    Ok(serde_json::from_str(&io::read_to_string(request.send()?.take(MAX_ANSWER))?)?)
}

fn within(limit: Duration, mut holds: impl FnMut() -> bool) -> bool {
    let start = Instant::now();
    while !holds() {
        if start.elapsed() > limit {
            return false;
        }
        thread::sleep(POLL);
    }
    true
}

#[cfg(unix)]
fn terminate(pid: u32) -> Result<()> {
    use rustix::process::{Pid, Signal, kill_process};
    let pid = Pid::from_raw(pid.try_into()?).context("no such process")?;
    Ok(kill_process(pid, Signal::TERM)?)
}

/// A process without a console takes no signal.
#[cfg(windows)]
fn terminate(pid: u32) -> Result<()> {
    let ended = Command::new("taskkill").args(["/F", "/PID", &pid.to_string()]).output()?;
    ensure!(ended.status.success(), "{}", String::from_utf8_lossy(&ended.stderr).trim());
    Ok(())
}
