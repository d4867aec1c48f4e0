//! Lines for the start-up file of the user's shell.

use std::env;
use std::path::{Path, PathBuf};

use super::edit::Addition;
use super::file;
use crate::folders::{config_folder, folder_in};

/// A login bash reads the first of these that exists.
const BASH_PROFILES: [&str; 3] = [".bash_profile", ".bash_login", ".profile"];

#[derive(Clone, Copy)]
enum Dialect {
    Posix,
    Fish,
    PowerShell,
}

pub struct Shell {
    dialect: Dialect,
    pub file: PathBuf,
}

impl Shell {
    /// The login shell, if setup knows its language and may write its start-up file.
    pub fn detect() -> Option<Self> {
        let home = env::home_dir()?;
        let first_present =
            |names: &[&str]| names.iter().map(|name| home.join(name)).find(|file| file.exists());
        let program = env::var_os("SHELL").map(PathBuf::from).unwrap_or_default();
        let (dialect, file) = match program.file_stem().and_then(|stem| stem.to_str()) {
            // Its terminals start login shells.
            Some("bash") if cfg!(target_os = "macos") => {
                let present = first_present(&BASH_PROFILES);
                (Dialect::Posix, present.unwrap_or(home.join(".bash_profile")))
            }
            Some("bash") => (Dialect::Posix, home.join(".bashrc")),
            Some("zsh") => (Dialect::Posix, folder_in("ZDOTDIR").unwrap_or(home).join(".zshrc")),
            Some("fish") => (Dialect::Fish, config_folder()?.join("fish/config.fish")),
            // Where scripts are forbidden, a new profile would make every shell print an error.
            None if cfg!(windows) => (
                Dialect::PowerShell,
                first_present(&[
                    r"Documents\PowerShell\Microsoft.PowerShell_profile.ps1",
                    r"Documents\WindowsPowerShell\Microsoft.PowerShell_profile.ps1",
                ])?,
            ),
            Some("sh" | "dash" | "ash" | "ksh") | None => (Dialect::Posix, home.join(".profile")),
            Some(_) => return None,
        };
        (!file::is_read_only(&file)).then_some(Self { dialect, file })
    }

    /// What bash reads as a login shell, after a system profile that may reset the `PATH`, as
    /// Debian's does.
    pub fn login_bash() -> Option<Self> {
        let is_bash = Path::new(&env::var_os("SHELL")?).ends_with("bash");
        let home = env::home_dir().filter(|_| is_bash && cfg!(target_os = "linux"))?;
        let present = BASH_PROFILES.iter().map(|name| home.join(name)).find(|file| file.exists());
        let file = present.unwrap_or(home.join(".profile"));
        (!file::is_read_only(&file)).then_some(Self { dialect: Dialect::Posix, file })
    }

    fn quote(&self, text: &str) -> String {
        let escaped = match self.dialect {
            Dialect::Posix => text.replace('\'', r"'\''"),
            Dialect::Fish => text.replace('\\', r"\\").replace('\'', r"\'"),
            Dialect::PowerShell => text.replace('\'', "''"),
        };
        format!("'{escaped}'")
    }

    /// Runs squeeze with `arguments`. A binary that is gone, or that fails, does not stop the shell.
    pub fn running(&self, squeeze: &str, arguments: &str) -> Addition {
        let it = self.quote(squeeze);
        let line = match self.dialect {
            Dialect::Posix => format!("[ ! -x {it} ] || {it} {arguments} || true"),
            Dialect::Fish => format!("if test -x {it}; {it} {arguments}; end"),
            Dialect::PowerShell => {
                format!("if (Test-Path -LiteralPath {it}) {{ & {it} {arguments} }}")
            }
        };
        Addition::block("proxy", &line)
    }

    pub fn extending_path(&self, folder: &Path) -> Addition {
        let it = self.quote(&folder.to_string_lossy());
        let line = match self.dialect {
            Dialect::Posix => {
                format!("command -v squeeze >/dev/null || export PATH=\"$PATH\":{it}")
            }
            Dialect::Fish => format!("set -gx PATH $PATH {it}"),
            Dialect::PowerShell => format!("$env:PATH += ';' + {it}"),
        };
        Addition::block("PATH", &line)
    }

    /// Adds `member` to the comma-separated list in `name`, which starts as `fallback` if it is empty.
    pub fn listing(&self, name: &str, fallback: &str, member: &str) -> Addition {
        let lines = match self.dialect {
            Dialect::Posix => format!(
                "export {name}=\"${{{name}:-${{{fallback}-}}}}\"\n\
                 case \",${name},\" in *,{member},* | ',*,') ;; *) {name}=\"${{{name}:+${name},}}{member}\" ;; esac"
            ),
            Dialect::Fish => format!(
                "test -n \"${name}\"; or set -gx {name} \"${fallback}\"\n\
                 string match -qr '^\\*$|(^|,){member}(,|$)' -- \"${name}\"; \
                 or set -gx {name} (string trim -l -c , -- \"${name},{member}\")"
            ),
            Dialect::PowerShell => format!(
                "if (\"$env:{name}\" -notmatch '^\\*$|(^|,){member}(,|$)') \
                 {{ $env:{name} = \"$env:{name},{member}\".TrimStart(',') }}"
            ),
        };
        Addition::block(name, &lines)
    }

    pub fn exporting(&self, name: &str, value: &str) -> Addition {
        let it = self.quote(value);
        let line = match self.dialect {
            Dialect::Posix => format!("export {name}={it}"),
            Dialect::Fish => format!("set -gx {name} {it}"),
            Dialect::PowerShell => format!("$env:{name} = {it}"),
        };
        Addition::block(name, &line)
    }
}
