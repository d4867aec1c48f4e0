//! What an agent's settings must hold for it to call `squeeze hook`.

use std::path::Path;

use ring::digest::{SHA256, digest};
use serde_json::{Value, json};

use crate::agent::Agent;
use crate::profile::WindowsShell;

/// Where a plugin's text takes the program.
const PROGRAM: &str = r#""{program}""#;
/// Where it takes the name of the one run that it is for.
const RUN: &str = r#""{run}""#;

/// One member of the list `hooks.EVENT` in an agent's settings.
pub struct Registration {
    pub event: &'static str,
    /// `{"hooks": [{"type": "command", ...}]}`, or the handler alone. It applies to every tool.
    pub group: Value,
}

impl Agent {
    /// What makes this agent call `program` around its tools. One with a plugin has none.
    pub(crate) fn registrations(self, program: &Path) -> Vec<Registration> {
        let Some(hooks) = &self.profile().hooks else { return Vec::new() };
        let events =
            [&hooks.before.event].into_iter().chain(hooks.after.as_ref().map(|after| &after.event));
        let events = events.chain(self.failures().map(|failures| &failures.event));
        let arguments = format!("hook {}", self.name());
        events.filter_map(|event| self.registration(event, program, &arguments)).collect()
    }

    /// What makes this agent run `program` with `arguments` on `event`.
    pub(crate) fn registration(
        self,
        event: &'static str,
        program: &Path,
        arguments: &str,
    ) -> Option<Registration> {
        let hooks = self.profile().hooks.as_ref()?;
        let program =
            quote(&program.to_string_lossy(), cfg!(windows).then_some(hooks.windows_shell));
        let handler =
            hooks.handler.as_ref()?.fill(format!("{program} {arguments}{}", hooks.command_ending));
        let group = if hooks.is_flat { handler } else { json!({ "hooks": [handler] }) };
        Some(Registration { event, group })
    }

    /// The text of the plugin that makes this agent call `program`, if it takes one.
    pub(crate) fn plugin(self, program: &Path) -> Option<String> {
        self.plugin_for_run(program, "")
    }

    /// The same, but unless `run` is empty, it acts only where `SQUEEZE_WRAP_RUN` has that value.
    pub(crate) fn plugin_for_run(self, program: &Path, run: &str) -> Option<String> {
        let program = Value::from(program.to_string_lossy()).to_string();
        let text = self.hooks.as_ref()?.plugin.as_ref()?;
        Some(text.replacen(RUN, &Value::from(run).to_string(), 1).replacen(PROGRAM, &program, 1))
    }

    /// The inverse of [`Self::plugin`]. It goes by the word before the program.
    pub(crate) fn plugin_program(self, text: &str) -> Option<String> {
        let before = self.profile().hooks.as_ref()?.plugin.as_ref()?.split_once(PROGRAM)?.0;
        let call = text.split_once(before.split_whitespace().next_back()?)?.1;
        serde_json::Deserializer::from_str(call).into_iter().next()?.ok()
    }

    /// Whether a member of `hooks.EVENT` is one of [`Self::registrations`], for a binary at any path.
    pub(crate) fn owns(self, group: &Value) -> bool {
        let Some(hooks) = &self.hooks else { return false };
        let Some([handler]) = group["hooks"].as_array().map(Vec::as_slice) else { return false };
        let ending = format!(" hook {}{}", self.name(), hooks.command_ending);
        let Some(program) = handler["command"].as_str().and_then(|line| line.strip_suffix(&ending))
        else {
            return false;
        };
        let file = program.rsplit(['/', '\\']).next().unwrap_or(program).trim_matches(['\'', '"']);
        let own = std::env::current_exe().ok();
        file.contains("squeeze") || own.is_some_and(|own| own.ends_with(file))
    }
}

/// `program` as the first word of a command, for a POSIX shell or for this one on Windows.
///
/// `shlex` would quote other characters and in other ways, and Codex's trust is in these bytes.
pub(super) fn quote(program: &str, on_windows: Option<WindowsShell>) -> String {
    let program = match on_windows {
        Some(_) => program.trim_start_matches(r"\\?\").replace('\\', "/"),
        None => program.to_owned(),
    };
    if program.chars().all(|letter| letter.is_ascii_alphanumeric() || "/._-:".contains(letter)) {
        return program;
    }
    match on_windows {
        // There a quoted word alone is only a string.
        Some(WindowsShell::PowerShell) => format!("& '{}'", program.replace('\'', "''")),
        _ => format!("'{}'", program.replace('\'', r"'\''")),
    }
}

impl Registration {
    /// The key under `hooks.state` in Codex's `config.toml`, and the `trusted_hash` to give it.
    /// Without them Codex skips the hook until the user has reviewed it under `/hooks`.
    ///
    /// `file` holds the entry, or is `None` for a `-c` flag; `index` is its place in the list.
    pub fn trust(&self, file: Option<&Path>, index: usize) -> (String, String) {
        let flags = if cfg!(windows) { r"C:\<session-flags>\" } else { "/<session-flags>/" };
        let file =
            file.map_or_else(|| format!("{flags}config.toml"), |file| file.display().to_string());
        let event = if self.event == "SessionStart" { "session_start" } else { "pre_tool_use" };
        let handler = &self.group["hooks"][0];
        let (command, timeout) = (&handler["command"], &handler["timeout"]);
        // Codex hashes the handler with its defaults filled in and its keys in order.
        let identity = json!({
            "event_name": event,
            "hooks": [{ "async": false, "command": command, "timeout": timeout, "type": "command" }],
        });
        let hash = digest(&SHA256, identity.to_string().as_bytes());
        let digits: String = hash.as_ref().iter().map(|byte| format!("{byte:02x}")).collect();
        (format!("{file}:{event}:{index}:0"), format!("sha256:{digits}"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn agent(name: &str) -> Agent {
        Agent::named(name).unwrap()
    }

    fn on_windows(name: &str, program: &str) -> String {
        quote(program, Some(agent(name).hooks.as_ref().unwrap().windows_shell))
    }

    #[cfg(unix)]
    #[test]
    fn a_command_starts_a_binary_in_any_folder() {
        let folder = tempfile::tempdir().unwrap();
        let program = folder.path().join("Ann's $HOME `files`/squeeze");
        std::fs::create_dir(program.parent().unwrap()).unwrap();
        std::os::unix::fs::symlink("/bin/echo", &program).unwrap();
        for client in ["claude", "codex", "gemini"].map(agent) {
            let group = &client.registrations(&program)[0].group;
            let command = group["hooks"][0]["command"].as_str().unwrap();
            let output = std::process::Command::new("sh").args(["-c", command]).output().unwrap();
            assert_eq!(output.stdout, format!("hook {}\n", client.name()).as_bytes());
            assert!(client.owns(group));
        }
    }

    #[test]
    fn a_windows_path_is_quoted_for_each_agents_shell() {
        let program = r"\\?\C:\Program Files\Ann's\squeeze.exe";
        assert_eq!(on_windows("claude", program), r"'C:/Program Files/Ann'\''s/squeeze.exe'");
        assert_eq!(on_windows("gemini", program), "& 'C:/Program Files/Ann''s/squeeze.exe'");
        assert_eq!(on_windows("codex", r"C:\bin\squeeze.exe"), "C:/bin/squeeze.exe");
    }

    #[test]
    fn another_programs_hook_is_not_ours() {
        let group = json!({ "hooks": [{ "command": "/opt/squeeze/lint hook claude" }] });
        assert!(!agent("claude").owns(&group));
    }
}
