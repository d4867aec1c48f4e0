//! The login service that runs the proxy: a systemd user unit, a launchd agent or a scheduled task.

use std::env;
use std::io::{Read, Seek};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use squeeze_settings::home;

use super::file::Encoding;
use crate::folders::config_folder;

const UNIT: &str = "squeeze-proxy.service";
const LABEL: &str = "squeeze.proxy";
/// A service does not see the shell's variables. These say where squeeze's files and upstreams are.
const VARIABLES: [&str; 4] =
    ["SQUEEZE_HOME", "SQUEEZE_UPSTREAMS", "XDG_CONFIG_HOME", "XDG_STATE_HOME"];

#[derive(Clone, Copy)]
enum Manager {
    Systemd,
    Launchd,
    TaskScheduler,
}

pub struct Service {
    manager: Manager,
    program: PathBuf,
    /// Its definition.
    pub file: PathBuf,
}

impl Service {
    /// The service for the manager whose program is on the PATH.
    pub fn detect() -> Option<Self> {
        let managers = [
            ("systemctl", Manager::Systemd),
            ("launchctl", Manager::Launchd),
            ("schtasks", Manager::TaskScheduler),
        ];
        let mut found =
            managers.into_iter().filter_map(|(name, it)| Some((which::which(name).ok()?, it)));
        let (program, manager) = found.next()?;
        let file = match manager {
            Manager::Systemd => config_folder()?.join("systemd/user").join(UNIT),
            Manager::Launchd => {
                env::home_dir()?.join(format!("Library/LaunchAgents/{LABEL}.plist"))
            }
            Manager::TaskScheduler => home::state()?.join("proxy-task.xml"),
        };
        Some(Self { manager, program, file })
    }

    /// The service, if setup has installed one for `port`.
    pub fn installed(port: u16) -> Option<Self> {
        let record =
            super::record::Record::read().ok().filter(|record| record.port == Some(port))?;
        Self::detect()
            .filter(|service| record.files.iter().any(|touched| touched.path == service.file))
    }

    /// A container, or WSL2, may have systemd's programs and not systemd.
    pub fn is_usable(&self) -> bool {
        !matches!(self.manager, Manager::Systemd)
            || self.run(&["--user", "show-environment"]).is_ok()
    }

    /// The encoding of a new file. Task Scheduler reads UTF-16.
    pub fn encoding(path: &Path) -> Encoding {
        if path.extension().is_some_and(|extension| extension == "xml") {
            Encoding::Utf16Little
        } else {
            Encoding::Plain
        }
    }

    pub fn definition(&self, squeeze: &str, port: u16, log: &Path) -> String {
        // A service starts in another folder, where a relative path would mean something else.
        let value = |name: &str| match env::var(name).ok()? {
            home if name == "SQUEEZE_HOME" => {
                std::path::absolute(home).ok()?.to_str().map(str::to_owned)
            }
            other => Some(other),
        };
        let variables = VARIABLES.iter().filter_map(|name| Some((name, value(name)?)));
        match self.manager {
            Manager::Systemd => {
                let variables: String = variables
                    .map(|(name, value)| {
                        format!("Environment={}\n", unit_word(&format!("{name}={value}")))
                    })
                    .collect();
                let squeeze = unit_word(squeeze);
                format!(
                    include_str!("templates/unit.service"),
                    squeeze = squeeze,
                    port = port,
                    variables = variables
                )
            }
            Manager::Launchd => {
                let variables: String = variables
                    .map(|(name, value)| {
                        format!("<key>{name}</key><string>{}</string>", xml(&value))
                    })
                    .collect();
                let (squeeze, log) = (xml(squeeze), xml(&log.to_string_lossy()));
                format!(
                    include_str!("templates/agent.plist"),
                    label = LABEL,
                    squeeze = squeeze,
                    port = port,
                    variables = variables,
                    log = log
                )
            }
            Manager::TaskScheduler => {
                let [domain, name] =
                    ["USERDOMAIN", "USERNAME"].map(|name| xml(&env::var(name).unwrap_or_default()));
                format!(
                    include_str!("templates/task.xml"),
                    domain = domain,
                    name = name,
                    squeeze = xml(squeeze),
                    port = port
                )
            }
        }
    }

    /// Makes it start at each login.
    pub fn register(&self) -> Result<()> {
        let file = self.file.to_string_lossy();
        match self.manager {
            Manager::Systemd => self
                .run(&["--user", "daemon-reload"])
                .and_then(|()| self.run(&["--user", "enable", UNIT])),
            Manager::Launchd => {
                // launchd does not make the folder of the log.
                let token = squeeze_proxy::relay::token_file(&home::state().unwrap_or_default());
                token.parent().map_or(Ok(()), squeeze_engine::private::create)?;
                self.run(&["bootstrap", &domain(), &file])
            }
            Manager::TaskScheduler => self.run(&["/Create", "/F", "/TN", &task(), "/XML", &file]),
        }
        .context("the proxy will not start at login")
    }

    pub fn unregister(&self) -> Result<()> {
        match self.manager {
            Manager::Systemd => self.run(&["--user", "disable", "--now", UNIT]),
            Manager::Launchd => self.run(&["bootout", &format!("{}/{LABEL}", domain())]),
            Manager::TaskScheduler => self.run(&["/Delete", "/F", "/TN", &task()]),
        }
    }

    pub fn start(&self) -> Result<()> {
        match self.manager {
            Manager::Systemd => self.run(&["--user", "start", UNIT]),
            Manager::Launchd => self.run(&["kickstart", &format!("{}/{LABEL}", domain())]),
            Manager::TaskScheduler => self.run(&["/Run", "/TN", &task()]),
        }
    }

    /// The folder that registering makes, if it is missing.
    pub fn links_folder(&self) -> Option<PathBuf> {
        matches!(self.manager, Manager::Systemd)
            .then(|| self.file.with_file_name("default.target.wants"))
    }

    fn run(&self, arguments: &[&str]) -> Result<()> {
        let command = format!("`{} {}`", self.program.display(), arguments.join(" "));
        // A pipe would stay open for as long as a process that it leaves behind.
        let mut errors = tempfile::tempfile().ok();
        let stderr = errors
            .as_ref()
            .and_then(|file| file.try_clone().ok())
            .map_or_else(Stdio::null, Stdio::from);
        let mut manager = Command::new(&self.program);
        manager.args(arguments).stdin(Stdio::null()).stdout(Stdio::null()).stderr(stderr);
        let status = manager.status().with_context(|| format!("cannot run {command}"))?;
        let mut said = Vec::new();
        if let Some(errors) = &mut errors {
            errors.rewind()?;
            errors.read_to_end(&mut said)?;
        }
        ensure!(status.success(), "{command} failed: {}", String::from_utf8_lossy(&said).trim());
        Ok(())
    }
}

/// The launchd domain of this user's login.
fn domain() -> String {
    #[cfg(unix)]
    return format!("gui/{}", rustix::process::getuid().as_raw());
    #[cfg(not(unix))]
    "gui".to_owned()
}

/// All users of a machine share one folder of tasks.
fn task() -> String {
    format!("squeeze-proxy-{}", env::var("USERNAME").unwrap_or_default())
}

/// One word of a unit file. Neither a variable's value nor a program's path has `$` expanded.
fn unit_word(text: &str) -> String {
    let escaped = text.replace('\\', r"\\").replace('"', "\\\"").replace('\n', r"\n");
    format!("\"{}\"", escaped.replace('%', "%%"))
}

fn xml(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_value_stays_one_word_of_a_unit() {
        assert_eq!(super::unit_word("A=a\"b 100%"), r#""A=a\"b 100%%""#);
    }
}
