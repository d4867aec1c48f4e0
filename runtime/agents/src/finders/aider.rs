//! Aider. Its options override its `.env` files, which override the environment.

use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result};
use serde_json::Value;

use crate::context::{Context, dotenv, read_text};
use crate::endpoint::{Endpoint, Reach};

const SETTINGS: &str = ".aider.conf.yml";
/// The variable that `--openai-api-base` overrides.
pub const OPENAI_BASE: &str = "OPENAI_API_BASE";

/// For each provider: how its models' names start, its variables from the strongest on, its
/// upstream and the suffix.
const PROVIDERS: [(&str, &[&str], &str, &str); 5] = [
    ("openai", &["OPENAI_BASE_URL", OPENAI_BASE], "openai", "/v1"),
    ("anthropic", &["ANTHROPIC_API_BASE", "ANTHROPIC_BASE_URL"], "anthropic", ""),
    ("gemini", &["GEMINI_API_BASE"], "gemini", "/v1beta"),
    ("openrouter", &["OPENROUTER_API_BASE"], "openrouter", "/v1"),
    ("ollama", &["OLLAMA_API_BASE"], "local", ""),
];

/// Its settings and the text of its `.env` files, strongest first.
pub struct Sources<'a> {
    context: &'a Context,
    settings: Vec<Value>,
    env_files: Vec<String>,
}

impl<'a> Sources<'a> {
    pub fn read(context: &'a Context) -> Result<Self> {
        let folders = [context.folder.as_deref(), context.git_root(), Some(&context.home)];
        let files = |named: Option<String>, name: &'static str| {
            let usual = folders.into_iter().flatten().map(move |folder: &Path| folder.join(name));
            named.map(PathBuf::from).into_iter().chain(usual)
        };
        let settings = files(context.option(&["-c", "--config"]), SETTINGS).map(|file| {
            let parsed = serde_norway::from_str(&read_text(&file)?);
            parsed.with_context(|| format!("cannot read {}", file.display()))
        });
        let settings = settings.collect::<Result<_>>()?;
        let mut sources = Self { context, settings, env_files: Vec::new() };
        let env_files =
            files(sources.option("env-file").pop(), ".env").map(|file| read_text(&file));
        sources.env_files = env_files.collect::<Result<_>>()?;
        Ok(sources)
    }

    fn variable(&self, name: &str) -> Option<String> {
        let in_file = self.env_files.iter().find_map(|text| dotenv(text, name));
        in_file.or_else(|| self.context.variable(name))
    }

    /// The values of a long option, from the strongest source that has it.
    pub fn option(&self, name: &str) -> Vec<String> {
        let given = self.context.given(&[&format!("--{name}")]);
        if !given.is_empty() {
            return given.into_iter().map(|given| given.value).collect();
        }
        let variable = self.variable(&format!("AIDER_{}", name.to_uppercase().replace('-', "_")));
        let saved = || self.settings.iter().find_map(|settings| settings.get(name)).map(texts);
        variable.map(listed).or_else(saved).unwrap_or_default()
    }

    /// The value that its requests will go by.
    pub fn in_force(&self, name: &str) -> Option<String> {
        let by_option = (name == OPENAI_BASE).then(|| self.option("openai-api-base").pop());
        let set = by_option.flatten().or_else(|| dotenv(&self.option("set-env").join("\n"), name));
        set.or_else(|| self.variable(name)).filter(|value| !value.is_empty())
    }
}

/// The text of a scalar, or of each member of a list.
fn texts(value: &Value) -> Vec<String> {
    match value {
        Value::Null => Vec::new(),
        Value::Array(members) => members.iter().flat_map(texts).collect(),
        Value::String(text) => vec![text.clone()],
        other => vec![other.to_string()],
    }
}

/// A variable's values: those of `[a, b]`, or else itself.
fn listed(text: String) -> Vec<String> {
    let list = serde_norway::from_str(&text).ok().filter(Value::is_array);
    texts(&list.unwrap_or(Value::String(text)))
}

pub(super) fn reach(context: &Context) -> Result<Reach> {
    let sources = Sources::read(context)?;
    let model = sources.option("model").pop().unwrap_or_default();
    if let Some((provider, _)) = model.split_once('/')
        && !PROVIDERS.iter().any(|(start, ..)| provider.starts_with(start))
    {
        return Ok(Reach::Unserved(format!("it uses the provider {provider}")));
    }
    let endpoint = |(_, names, upstream, suffix): (_, &[&str], _, _)| {
        let set = names.iter().find_map(|name| Some((*name, sources.in_force(name)?)));
        let (name, current) = set.unzip();
        let usual = names.iter().copied().find(|name| name.ends_with("_API_BASE"));
        Endpoint::new(name.or(usual).unwrap_or(names[0]), upstream, suffix).with(current)
    };
    Ok(Reach::Through(PROVIDERS.map(endpoint).into()))
}
