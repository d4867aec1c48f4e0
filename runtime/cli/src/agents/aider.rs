//! Aider. Its options override its `.env` files, which override the environment.

use std::path::{Path, PathBuf};

use anyhow::Result;

use super::context::unquoted;
use super::{Context, Endpoint, Reach, dotenv, read_text};

pub(super) const SETTINGS: &str = ".aider.conf.yml";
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

/// The text of its settings and `.env` files, strongest first.
pub struct Sources<'a> {
    context: &'a Context,
    settings: Vec<String>,
    env_files: Vec<String>,
}

impl<'a> Sources<'a> {
    pub fn read(context: &'a Context) -> Result<Self> {
        let folders = [context.folder.as_deref(), context.git_root(), Some(&context.home)];
        let read = |named: Option<String>, name: &str| -> Result<Vec<String>> {
            let usual = folders.iter().flatten().map(|it: &&Path| it.join(name));
            named.map(PathBuf::from).into_iter().chain(usual).map(|it| read_text(&it)).collect()
        };
        let settings = read(context.option(&["-c", "--config"]), SETTINGS)?;
        let mut sources = Self { context, settings, env_files: Vec::new() };
        sources.env_files = read(sources.option("env-file").pop(), ".env")?;
        Ok(sources)
    }

    fn variable(&self, name: &str) -> Option<String> {
        let in_file = self.env_files.iter().find_map(|it| dotenv(it, name));
        in_file.or_else(|| self.context.variable(name))
    }

    /// The values of a long option, from the strongest source that has it.
    pub fn option(&self, name: &str) -> Vec<String> {
        let given = self.context.given(&[&format!("--{name}")]);
        if !given.is_empty() {
            return given.into_iter().map(|it| it.value).collect();
        }
        let variable = self.variable(&format!("AIDER_{}", name.to_uppercase().replace('-', "_")));
        let saved = || self.settings.iter().find_map(|it| yaml_values(it, name));
        variable.map(|it| values(&it)).or_else(saved).unwrap_or_default()
    }

    /// The value that its requests will go by.
    fn in_force(&self, name: &str) -> Option<String> {
        let by_option = (name == OPENAI_BASE).then(|| self.option("openai-api-base").pop());
        let set = by_option.flatten().or_else(|| dotenv(&self.option("set-env").join("\n"), name));
        set.or_else(|| self.variable(name)).filter(|it| !it.is_empty())
    }
}

/// The scalar or the list of scalars under a top-level key.
fn yaml_values(text: &str, key: &str) -> Option<Vec<String>> {
    let mut lines = text.lines().map(str::trim).filter(|it| !it.is_empty() && !it.starts_with('#'));
    let after_key = |line: &'_ str| {
        let (name, rest) = line.split_once(':')?;
        (unquoted(name) == key).then(|| rest.to_owned())
    };
    let rest = lines.find_map(after_key)?;
    let below =
        lines.take_while(|it| it.starts_with('-') || !it.contains(": ") && !it.ends_with(':'));
    let below: Vec<&str> = below.collect();
    Some(match below.first() {
        Some(first) if first.starts_with("- ") => {
            below.iter().filter_map(|it| it.strip_prefix("- ")).map(unquoted).collect()
        }
        _ => values(&format!("{rest} {}", below.join(" "))),
    })
}

/// `[a, b]` as two values, and anything else as one.
fn values(text: &str) -> Vec<String> {
    let list = text.trim().strip_prefix('[').and_then(|it| it.rsplit_once(']'));
    let all = list.map_or(vec![unquoted(text)], |(it, _)| it.split(',').map(unquoted).collect());
    all.into_iter().filter(|it| !it.is_empty()).collect()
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
        let usual = names.iter().copied().find(|it| it.ends_with("_API_BASE"));
        Endpoint::new(name.or(usual).unwrap_or(names[0]), upstream, suffix).with(current)
    };
    Ok(Reach::Through(PROVIDERS.map(endpoint).into()))
}
