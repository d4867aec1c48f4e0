//! Claude Code. The `env` of its settings overrides the environment.

use std::path::Path;

use anyhow::{Context as _, Result, ensure};
use serde_json::{Value, json};

use super::claude_clouds::View;
use crate::agent::Agent;
use crate::context::{Context, parse_json, read_json};
use crate::endpoint::{Endpoint, Reach};

pub const BASE_URL: &str = "ANTHROPIC_BASE_URL";
/// Unless this is `true`, a custom base URL makes it load every tool definition up front.
pub const TOOL_SEARCH: &str = "ENABLE_TOOL_SEARCH";

/// The switches that send its requests where the proxy does not follow.
const CLOUDS: [(&str, &str); 5] = [
    ("CLAUDE_CODE_USE_MANTLE", "Amazon Bedrock's Mantle"),
    ("CLAUDE_CODE_USE_ANTHROPIC_AWS", "AWS"),
    ("CLAUDE_CODE_USE_ANTHROPIC_GOOGLE_CLOUD", "Google Cloud"),
    ("CLAUDE_CODE_USE_FOUNDRY", "Microsoft Foundry"),
    ("CLAUDE_CODE_USE_GATEWAY", "a gateway login"),
];

const MANAGED: &str = if cfg!(target_os = "macos") {
    "/Library/Application Support/ClaudeCode/managed-settings.json"
} else if cfg!(windows) {
    r"C:\Program Files\ClaudeCode\managed-settings.json"
} else {
    "/etc/claude-code/managed-settings.json"
};

const UNTRUSTED: &str = "its base URL is set by a project that it does not trust yet";

/// One source of settings.
pub struct Layer {
    pub settings: Value,
    /// Why a base URL from here must be left alone.
    objection: Option<&'static str>,
}

/// What `--settings` gives, as JSON or as a file.
pub fn flag_settings(context: &Context) -> Result<Value> {
    match context.option(&["--settings"]) {
        None => Ok(json!({})),
        Some(text) if text.trim_start().starts_with('{') => {
            parse_json(&text).context("cannot read --settings")
        }
        Some(file) => {
            ensure!(Path::new(&file).exists(), "cannot read {file}: there is no such file");
            read_json(file.as_ref())
        }
    }
}

/// Its settings, strongest first.
pub fn layers(agent: Agent, context: &Context) -> Result<Vec<Layer>> {
    let sources = context.option(&["--setting-sources"]);
    let loads = |name| {
        sources.as_ref().is_none_or(|list| list.split(',').any(|source| source.trim() == name))
    };
    let managed = Some("its base URL is set by managed settings");
    let mut layers = vec![
        Layer { settings: read_json(MANAGED.as_ref())?, objection: managed },
        Layer { settings: flag_settings(context)?, objection: None },
    ];
    if let Some(folder) = context.folder.as_deref().filter(|folder| *folder != context.home) {
        let objection = (!is_trusted(agent, context)).then_some(UNTRUSTED);
        let root = context.git_root().filter(|root| *root != folder);
        let local =
            root.into_iter().chain([folder]).map(|place| ("local", place, "settings.local.json"));
        for (source, folder, file) in local.chain([("project", folder, "settings.json")]) {
            if loads(source) {
                let settings = read_json(&folder.join(".claude").join(file))?;
                layers.push(Layer { settings, objection });
            }
        }
    }
    if loads("user") {
        let settings = read_json(&agent.settings_file(context))?;
        layers.push(Layer { settings, objection: None });
    }
    Ok(layers)
}

/// [`layers`] without those of a project that it does not trust yet.
pub fn accepted_layers(agent: Agent, context: &Context) -> Result<Vec<Layer>> {
    let mut layers = layers(agent, context)?;
    layers.retain(|layer| layer.objection != Some(UNTRUSTED));
    Ok(layers)
}

fn is_trusted(agent: Agent, context: &Context) -> bool {
    let state = read_json(&agent.mcp_file(context)).unwrap_or_default();
    context.folder.as_deref().into_iter().chain(context.git_root()).any(|folder| {
        let key = folder.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/");
        state["projects"][key]["hasTrustDialogAccepted"] == true
    })
}

/// The value that it will see for a variable.
pub fn variable(context: &Context, layers: &[Layer], name: &str) -> Option<String> {
    let set = layers.iter().find_map(|layer| layer.settings["env"].get(name));
    let text = set.map(|value| value.as_str().map_or_else(|| value.to_string(), str::to_owned));
    text.or_else(|| context.variable(name))
}

pub(super) fn reach(agent: Agent, context: &Context) -> Result<Reach> {
    let layers = layers(agent, context)?;
    let view = View {
        context,
        variable: &|name| variable(context, &layers, name),
        exports_credentials: layers
            .iter()
            .any(|layer| layer.settings["awsCredentialExport"].is_string()),
    };
    if let Some((_, cloud)) = CLOUDS.iter().find(|(name, _)| view.is_on(name)) {
        return Ok(Reach::Unserved(format!("it uses {cloud}")));
    }
    let endpoint = if view.is_on("CLAUDE_CODE_USE_BEDROCK") {
        match view.bedrock() {
            Ok(endpoint) => endpoint,
            Err(why) => return Ok(Reach::Unserved(why.to_owned())),
        }
    } else if view.is_on("CLAUDE_CODE_USE_VERTEX") {
        view.vertex()
    } else {
        Endpoint::new(BASE_URL, "anthropic", "").with(variable(context, &layers, BASE_URL))
    };
    let source = layers.iter().find(|layer| layer.settings["env"].get(&endpoint.key).is_some());
    if let Some(objection) = source.and_then(|layer| layer.objection) {
        return Ok(Reach::Unserved(objection.to_owned()));
    }
    Ok(Reach::Through(vec![endpoint]))
}
