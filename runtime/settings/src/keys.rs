//! Every setting, declared once. To add one, add a row to `keys!` and to `docs/settings.md`.

use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{env, fmt};

use anyhow::{Context, Result, anyhow};
use bytesize::ByteSize;
use squeeze_engine::{Budget, Fidelity, Limits};

use crate::encoder::EncoderName;
use crate::history::{ContextWindow, History, ToolNames};
use crate::model::{ModelApi, Named, Within};
use crate::state_url::StateUrl;
use crate::upstreams::{Port, Upstreams};
use crate::value::{MinSize, Value};

/// Declares [`Settings`] from rows of `name: Type = default, who may set it;`.
macro_rules! keys {
    ($(#[doc = $about:literal] $name:ident: $type:ty = $default:expr, $scope:ident;)*) => {
        /// The value of every key, and where it came from.
        #[derive(Clone, Debug)]
        pub struct Settings {
            $(#[doc = $about] pub $name: Setting<$type>,)*
        }

        impl Default for Settings {
            fn default() -> Self {
                Self { $($name: Setting { value: $default, origin: Origin::Default },)* }
            }
        }

        impl Key {
            /// Every key.
            pub const ALL: &[Key] = &[$(Key {
                name: stringify!($name),
                about: $about.trim_ascii(),
                is_user_only: matches!(Scope::$scope, Scope::UserOnly),
                read: |settings, given, origin| settings.$name.read(given, origin),
                show: |settings| (settings.$name.value.to_toml(), &settings.$name.origin),
            },)*];
        }
    };
}

keys! {
    /// The most tokens in a result: a number, "none", or "auto" for 4000 in logs and JSON.
    budget: Budget = Budget::ByKind, Anyone;
    /// How much may go without a budget forcing it: "lossless", "balanced" or "aggressive".
    fidelity: Fidelity = Fidelity::Balanced, Anyone;
    /// Turns shrinking off. Secrets are still masked.
    disabled: bool = false, Anyone;
    /// Smaller output is not shrunk, whatever the budget. Secrets are still masked.
    min_size: MinSize = MinSize(0), Anyone;
    /// Results of the agent's tools with these names are not shrunk. Secrets are still masked.
    skip_tools: ToolNames = ToolNames::default(), Anyone;
    /// If not empty, only results of the tools with these names are shrunk.
    only_tools: ToolNames = ToolNames::default(), Anyone;
    /// The model's context in tokens, or "auto". The proxy tightens budgets as it fills.
    context_window: ContextWindow = ContextWindow(None), Anyone;
    /// What the proxy does to old results: "age" leaves them out where that pays, "keep" never.
    history: History = History::Age, Anyone;
    /// How many of the latest results never age.
    keep_recent: usize = 3, Anyone;
    /// Whether old messages age too.
    age_messages: bool = false, UserOnly;
    /// Whether the system prompt ages too.
    age_system: bool = false, UserOnly;
    /// Asks Anthropic to clear old results for the models whose history the proxy may not edit.
    context_editing: bool = false, UserOnly;
    /// Masks secrets before anything is shown or stored.
    redact: bool = true, UserOnly;
    /// More folders of rule files.
    rules: Vec<PathBuf> = Vec::new(), UserOnly;
    /// The local model that reranks the answers to a query: OWNER/NAME on the hub, or a folder.
    encoder: EncoderName = EncoderName::None, UserOnly;
    /// The model that picks lines for a query, or where no rule understands an output.
    model: Named = Named(None), UserOnly;
    /// The base URL of that model's endpoint.
    model_url: Named = Named(None), UserOnly;
    /// The endpoint's protocol: "openai", "anthropic" or "gemini".
    model_api: ModelApi = ModelApi::OpenAi, UserOnly;
    /// The name of the variable that holds the endpoint's API key.
    model_key_env: Named = Named(None), UserOnly;
    /// Lets the proxy use a request's API key for the model, if both go to the same provider.
    model_reuse_key: bool = false, UserOnly;
    /// How long the model may take over one output, or one request to the proxy.
    model_timeout: Duration = Duration::from_secs(30), UserOnly;
    /// About how many tokens of output go in one question to the model.
    model_window: Within<256, 200_000> = Within(2000), UserOnly;
    /// The most questions to the model about one output.
    model_windows: Within<1, 64> = Within(8), UserOnly;
    /// The port of the proxy, on 127.0.0.1.
    port: Port = Port(7733), UserOnly;
    /// More servers that the proxy may forward to, by name.
    upstreams: Upstreams = Upstreams::default(), UserOnly;
    /// The Valkey that holds the store, ledger, notes and statistics, or "none" for the local disk.
    state: StateUrl = StateUrl::default(), UserOnly;
    /// How much the store of originals holds, compressed.
    store_size: ByteSize = ByteSize(Limits::default().size), UserOnly;
    /// How long the store keeps an original.
    store_age: Duration = Limits::default().age, UserOnly;
    /// Records the sizes of results, for `squeeze gain` and `squeeze discover`.
    stats: bool = true, UserOnly;
}

/// Who may set a key.
enum Scope {
    Anyone,
    /// Not a project, even a trusted one: the key guards secrets or reaches outside the project.
    UserOnly,
}

/// Where a value came from.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Origin {
    /// Nobody set it.
    Default,
    /// A settings file, and the line there.
    File(PathBuf, usize),
    /// An environment variable.
    Variable(String),
    /// A flag of the command line.
    Flag(&'static str),
}

impl fmt::Display for Origin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Default => f.write_str("default"),
            Self::File(path, line) => write!(f, "{}:{line}", path.display()),
            Self::Variable(name) => f.write_str(name),
            Self::Flag(name) => f.write_str(name),
        }
    }
}

/// A value that remembers where it came from.
#[derive(Clone, Debug)]
pub struct Setting<T> {
    /// The value in force.
    pub value: T,
    /// Who set it.
    pub origin: Origin,
}

impl<T: Value> Setting<T> {
    /// Takes the value of a flag, if the flag was given.
    pub fn set_by_flag(&mut self, flag: &'static str, value: Option<T>) {
        if let Some(value) = value {
            *self = Self { value, origin: Origin::Flag(flag) };
        }
    }

    fn read(&mut self, given: Given<'_>, origin: Origin) -> Result<(), String> {
        let value = match given {
            Given::Text(text) => T::from_text(text)?,
            Given::Toml { value, folder } => T::from_toml(value, folder)?,
        };
        *self = Self { value, origin };
        Ok(())
    }
}

/// A value as it was written.
pub(crate) enum Given<'a> {
    Text(&'a str),
    Toml { value: &'a toml::Value, folder: &'a Path },
}

/// The name and nature of one setting.
pub struct Key {
    /// Its name in a settings file.
    pub name: &'static str,
    /// What it does, in a sentence.
    pub about: &'static str,
    /// Whether a project's file may not set it.
    pub is_user_only: bool,
    read: fn(&mut Settings, Given<'_>, Origin) -> Result<(), String>,
    show: fn(&Settings) -> (toml::Value, &Origin),
}

impl Key {
    /// The environment variable that sets it.
    pub fn variable(&self) -> String {
        format!("SQUEEZE_{}", self.name.to_ascii_uppercase())
    }

    pub(crate) fn set(&self, all: &mut Settings, given: Given<'_>, origin: Origin) -> Result<()> {
        (self.read)(all, given, origin.clone())
            .map_err(|advice| anyhow!("{origin}: bad value for `{}`: {advice}", self.name))
    }
}

/// One setting, for display.
pub struct Shown<'a> {
    /// Which one.
    pub key: &'static Key,
    /// Its value, as a settings file would give it.
    pub value: toml::Value,
    /// Who set it.
    pub origin: &'a Origin,
}

impl Settings {
    /// Every setting, in order of declaration.
    pub fn shown(&self) -> impl Iterator<Item = Shown<'_>> {
        Key::ALL.iter().map(|key| {
            let (value, origin) = (key.show)(self);
            Shown { key, value, origin }
        })
    }

    /// Takes the `SQUEEZE_*` variables. An empty one counts as unset.
    pub(crate) fn read_environment(&mut self) -> Result<()> {
        for key in Key::ALL {
            let name = key.variable();
            if let Some(text) = env::var_os(&name).filter(|it| !it.is_empty()) {
                let text = text.to_str().with_context(|| format!("{name} is not UTF-8"))?;
                key.set(self, Given::Text(text), Origin::Variable(name))?;
            }
        }
        Ok(())
    }
}
