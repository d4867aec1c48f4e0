//! Codex. A project's own `config.toml` cannot choose its provider, so none is read.

use std::path::PathBuf;
use std::process::{Command, Stdio};

use anyhow::{Context as _, Result};
use serde_json::{Value, json};
use squeeze_proxy::relay::CHATGPT_SUFFIX;

use crate::agent::Agent;
use crate::context::{Context, read_json, read_text};
use crate::endpoint::{Endpoint, Reach};

/// The option that overrides one key of the settings.
pub const OVERRIDE: [&str; 2] = ["-c", "--config"];
/// The key in the MCP entry that, set to `approve`, lets the expand tool run unasked.
pub const ALLOW_EXPAND: &str = "tools.expand.approval_mode";

/// The file whose variables override its environment.
pub fn env_file(agent: Agent, context: &Context) -> PathBuf {
    agent.folder(context).join(".env")
}

/// What each `-c` gives, strongest first.
pub fn overrides(context: &Context) -> Vec<Value> {
    let parse = |text: &str| {
        let (key, value) = text.split_once('=')?;
        let parsed = toml::from_str::<Value>(&format!("it = {value}"));
        let value = parsed
            .map_or(value.trim().trim_matches(['"', '\'']).into(), |table| table["it"].clone());
        Some(key.trim().rsplit('.').fold(value, |inner, name| json!({ name: inner })))
    };
    context.given(&OVERRIDE).iter().rev().filter_map(|given| parse(&given.value)).collect()
}

/// Its settings, strongest first.
pub fn layers(agent: Agent, context: &Context) -> Result<Vec<Value>> {
    let folder = agent.folder(context);
    let profile = context.option(&["-p", "--profile"]).map(|name| format!("{name}.config.toml"));
    let user = (!context.has_flag(&["--ignore-user-config"])).then(|| "config.toml".to_owned());
    let system = cfg!(unix).then(|| PathBuf::from("/etc/codex/config.toml"));
    let mut layers = overrides(context);
    for file in profile.into_iter().chain(user).map(|name| folder.join(name)).chain(system) {
        let parsed = toml::from_str(&read_text(&file)?);
        // The whole error would quote a line, which may hold a key.
        let parsed = parsed.map_err(|error| anyhow::anyhow!("{}", error.message()));
        layers.push(parsed.with_context(|| format!("cannot read {}", file.display()))?);
    }
    Ok(layers)
}

pub(super) fn reach(agent: Agent, context: &Context) -> Result<Reach> {
    let layers = layers(agent, context)?;
    let get = |key: &str| {
        let pointer = format!("/{}", key.replace('.', "/"));
        layers.iter().find_map(|layer| layer.pointer(&pointer)?.as_str()).map(str::to_owned)
    };
    let provider = get("model_provider").unwrap_or_else(|| "openai".to_owned());
    let key = match provider.as_str() {
        _ if context.has_flag(&["--oss"]) => return Ok(Reach::Unserved("it uses --oss".into())),
        "openai" => "openai_base_url".to_owned(),
        name => format!("model_providers.{name}.base_url"),
    };
    let current = get(&key).filter(|url| !url.is_empty());
    if provider.contains("bedrock") || (provider != "openai" && current.is_none()) {
        return Ok(Reach::Unserved(format!("it uses the provider {provider}")));
    }
    let endpoint =
        match current.as_ref().map_or_else(|| uses_chatgpt(agent, context), |_| Some(false)) {
            Some(true) => Endpoint::new(&key, "chatgpt", CHATGPT_SUFFIX),
            Some(false) => Endpoint::new(&key, "openai", "/v1"),
            None => return Ok(Reach::Unserved("it is not logged in yet".into())),
        };
    Ok(Reach::Through(vec![endpoint.with(current)]))
}

/// Whether it has a ChatGPT login and not an API key, for the two go to different servers.
fn uses_chatgpt(agent: Agent, context: &Context) -> Option<bool> {
    let has_key = context.variable("CODEX_API_KEY").is_some();
    if has_key && context.has_flag(&["exec", "e", "review"]) {
        return Some(false);
    }
    let saved = read_json(&agent.folder(context).join("auth.json")).unwrap_or_default();
    match saved["auth_mode"].as_str() {
        Some(mode) => Some(!mode.eq_ignore_ascii_case("apikey")),
        None if saved["OPENAI_API_KEY"].is_string() => Some(false),
        None if saved["tokens"].is_object() => Some(true),
        None => ask_login(agent, context).or(has_key.then_some(false)),
    }
}

/// Only Codex can tell of a login in the system's keyring.
fn ask_login(agent: Agent, context: &Context) -> Option<bool> {
    // It would make its folder, and without one there is no login.
    agent.folder(context).exists().then_some(())?;
    let program = context.program.clone().or_else(|| which::which(agent.program()).ok())?;
    let told =
        Command::new(program).args(["login", "status"]).stdin(Stdio::null()).output().ok()?;
    let text = String::from_utf8_lossy(&[told.stdout, told.stderr].concat()).into_owned();
    text.split_once("Logged in using").map(|(_, how)| !how.contains("API key"))
}
