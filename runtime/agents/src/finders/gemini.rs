//! Gemini CLI. The environment overrides the one `.env` file that it loads.

use std::path::{Path, PathBuf};

use anyhow::Result;
use serde_json::Value;

use crate::agent::Agent;
use crate::context::{Context, dotenv, read_json, read_text};
use crate::endpoint::{Endpoint, Reach};

pub const BASE_URL: &str = "GOOGLE_GEMINI_BASE_URL";
/// The value of `security.auth.selectedType` for an API key. While none is selected, a base URL
/// makes it choose a gateway login, which it then refuses.
pub const KEY_LOGIN: &str = "gemini-api-key";

const SYSTEM: &str = if cfg!(target_os = "macos") {
    "/Library/Application Support/GeminiCli/settings.json"
} else if cfg!(windows) {
    r"C:\ProgramData\gemini-cli\settings.json"
} else {
    "/etc/gemini-cli/settings.json"
};

/// The setting at a JSON pointer, from the strongest file that has it.
pub fn setting(agent: Agent, context: &Context, pointer: &str) -> Result<Option<Value>> {
    let system = context.path("GEMINI_CLI_SYSTEM_SETTINGS_PATH").unwrap_or(SYSTEM.into());
    let defaults = context.path("GEMINI_CLI_SYSTEM_DEFAULTS_PATH");
    let defaults = defaults.unwrap_or(system.with_file_name("system-defaults.json"));
    let project = context.folder.as_ref().filter(|_| is_trusted(agent, context));
    let project = project.map(|folder| folder.join(".gemini/settings.json"));
    let user = agent.settings_file(context);
    for file in [Some(system), project, Some(user), Some(defaults)].into_iter().flatten() {
        if let Some(value) = read_json(&file)?.pointer(pointer) {
            return Ok(Some(value.clone()));
        }
    }
    Ok(None)
}

/// How the user chose to log in.
pub fn selected_login(agent: Agent, context: &Context) -> Result<Option<String>> {
    let saved = setting(agent, context, "/security/auth/selectedType")?;
    let saved = saved.and_then(|login| login.as_str().map(str::to_owned));
    Ok(context.variable("GEMINI_CLI_AUTH_OVERRIDE").or(saved))
}

fn is_trusted(agent: Agent, context: &Context) -> bool {
    if let Some(said) = context.variable("GEMINI_CLI_TRUST_WORKSPACE") {
        return said == "true";
    }
    let file = context.path("GEMINI_CLI_TRUSTED_FOLDERS_PATH");
    let file = file.unwrap_or(agent.folder(context).join("trustedFolders.json"));
    let rules = read_json(&file).unwrap_or_default();
    let verdict = |folder: &Path| {
        let covering = rules.as_object()?.iter().filter(|(path, level)| match level.as_str() {
            Some("TRUST_PARENT") => Path::new(path).parent() == Some(folder),
            _ => Path::new(path) == folder,
        });
        covering.map(|(_, level)| level != "DO_NOT_TRUST").min()
    };
    context.ancestors().find_map(verdict).unwrap_or(false)
}

/// The `.env` file that it loads in a trusted folder, and whether that is the user's own.
fn env_file(agent: Agent, context: &Context) -> Option<(PathBuf, bool)> {
    let folder = agent.folder(context);
    let home = folder.parent()?;
    context.ancestors().chain([home]).find_map(|at| {
        let file =
            [".gemini/.env", ".env"].iter().map(|name| at.join(name)).find(|file| file.exists())?;
        Some((file, at == home))
    })
}

/// The `.env` file that it reads outside projects. A new one would hide `~/.env`.
pub fn own_env_file(agent: Agent, context: &Context) -> PathBuf {
    let own = agent.folder(context).join(".env");
    let shared = own.ancestors().nth(2).map(|home| home.join(".env"));
    shared.filter(|file| file.is_file() && !own.exists()).unwrap_or(own)
}

/// The text of the `.env` file that it loads, unless that is an untrusted project's.
pub fn loaded_env_text(agent: Agent, context: &Context) -> Result<String> {
    let file = env_file(agent, context).filter(|(_, is_own)| *is_own || is_trusted(agent, context));
    read_text(&file.unwrap_or_default().0)
}

pub(super) fn reach(agent: Agent, context: &Context) -> Result<Reach> {
    let unserved = |why: &str| Ok(Reach::Unserved(why.to_owned()));
    let (file, is_own) = env_file(agent, context).unwrap_or_default();
    let text = read_text(&file)?;
    let variable = |name| context.variable(name).or_else(|| dotenv(&text, name));
    let is_on = |name| variable(name).is_some_and(|value| value == "true");
    match selected_login(agent, context)?.as_deref() {
        Some(KEY_LOGIN | "gateway") => {}
        Some("vertex-ai") => return unserved("it uses Vertex AI"),
        None if is_on("GOOGLE_GENAI_USE_VERTEXAI") => return unserved("it uses Vertex AI"),
        None if !is_on("GOOGLE_GENAI_USE_GCA") && variable("GEMINI_API_KEY").is_some() => {}
        None if !is_on("GOOGLE_GENAI_USE_GCA") => return unserved("it has no API key"),
        _ => return unserved("it uses a Google login"),
    }
    let sandbox = setting(agent, context, "/tools/sandbox")?;
    let sandbox = sandbox.map(|sandbox| sandbox.get("enabled").unwrap_or(&sandbox).to_string());
    let sandbox = variable("GEMINI_SANDBOX").or(sandbox).unwrap_or_default();
    if context.has_flag(&["-s", "--sandbox"]) || !["", "0", "false"].contains(&sandbox.as_str()) {
        return unserved("its sandbox has a network of its own");
    }
    let current = variable(BASE_URL);
    let is_from_project = current.is_some() && context.variable(BASE_URL).is_none() && !is_own;
    if is_from_project && !is_trusted(agent, context) {
        return unserved("its base URL is set by a project that it does not trust yet");
    }
    Ok(Reach::Through(vec![Endpoint::new(BASE_URL, "gemini", "").with(current)]))
}
