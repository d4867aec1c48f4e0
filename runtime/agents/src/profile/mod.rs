//! The keys of a file in `profiles/`. Profiles are part of the binary: no project can set one.

mod billing;
mod detour;
mod hooks;
mod pattern;
mod place;
mod policy;
mod template;

use std::collections::BTreeMap;

use serde::Deserialize;
use squeeze_state::ShellCap;

pub use billing::{Billing, Listing, Loadable};
pub use detour::Detour;
pub use hooks::{
    AfterCall, Background, BeforeCall, Exit, Failures, Hooks, OutputFiles, SavedOutput, Switch,
    Trust, WindowsShell, WitnessedBy,
};
pub use pattern::Pattern;
pub use place::Place;
pub use policy::{Policy, PolicySign};
pub use template::Template;

use crate::setup::edit::Addition;

/// What squeeze knows of one agent or editor.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Profile {
    /// Its place in lists. Where one agent runs in another, the cap of the first is taken.
    pub order: u32,
    /// Its program, if that is not named as the profile is.
    pub program: Option<String>,
    /// Whether it is an editor, whose own program `wrap` does not start.
    #[serde(default)]
    pub is_editor: bool,
    /// The folder of the user's settings.
    pub folder: Place,
    /// The file of the user's settings.
    pub settings: Place,
    /// Its tool for commands.
    pub shell: Option<ShellTool>,
    /// Its hooks.
    pub hooks: Option<Hooks>,
    /// How it takes an MCP server.
    pub mcp: Option<Mcp>,
    /// The rule that lets `squeeze expand` run unasked.
    pub(crate) allow: Option<AllowRule>,
    /// The file that its model reads in every project.
    pub instructions: Option<Instructions>,
    /// How it goes through the proxy.
    pub proxy: Option<Proxying>,
    /// How it is given squeeze for one run.
    pub wrap: Option<Wrapping>,
    /// Its saved sessions.
    pub transcripts: Option<Transcripts>,
}

/// An agent's tool for commands.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ShellTool {
    /// Its name in a hook's event.
    pub tool: String,
    /// The variables that the agent sets for its commands.
    #[serde(default)]
    pub variables: Vec<String>,
    /// How much of an output the agent sends.
    pub cap: Option<ShellCap>,
    /// Whether that cap is exactly so many UTF-16 units, so that `squeeze run` can keep to it.
    #[serde(default)]
    pub counts_utf16: bool,
    /// Whether each command runs in a login shell, whose profile may reset the `PATH`.
    #[serde(default)]
    pub is_login: bool,
    /// The variable that it sets for commands in a sandbox with no network.
    pub offline_variable: Option<String>,
}

/// How an agent takes an MCP server.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Mcp {
    /// The file of the servers, if not that of the settings.
    pub file: Option<Place>,
    /// The key of their table.
    pub table: String,
    /// The member of that table, around `"{program}"`.
    pub server: Template,
    /// Whether `setup` adds it, and not only `wrap`.
    #[serde(default)]
    pub is_set_up: bool,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct AllowRule {
    /// Its file, if not that of the settings.
    pub file: Option<Place>,
    pub entry: Addition,
    /// Whether the agent asks only if the table of this key is there already.
    #[serde(default)]
    pub only_among_others: bool,
}

/// Where `setup --instructions` writes.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Instructions {
    /// The file.
    pub file: Place,
    /// If given, the file is squeeze's alone, and starts with this.
    pub heading: Option<String>,
}

/// How an agent goes through the proxy.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Proxying {
    /// The code that finds and sets its base URLs.
    pub finder: Finder,
    /// The request that `doctor` makes in its place.
    #[serde(default)]
    pub request: SampleRequest,
    /// What `setup` tells the user when it sets a base URL.
    pub note: String,
    /// What a base URL would switch off.
    pub policy: Option<Policy>,
}

/// A way to find a login and base URLs.
#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Finder {
    /// In the `env` of layered settings.
    ClaudeSettings,
    /// By the chosen provider, and the kind of login.
    CodexProviders,
    /// In the environment or one `.env` file, if the login is a key.
    GeminiEnvironment,
    /// In options, `.env` files and the environment, for each provider.
    AiderOptions,
}

/// How an agent's request holds a command.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SampleRequest {
    /// The format.
    pub wire: Wire,
    /// The name of the shell tool.
    pub tool: String,
    /// The name of the argument that holds the command.
    pub argument: String,
}

impl Default for SampleRequest {
    fn default() -> Self {
        Self { wire: Wire::Chat, tool: "bash".into(), argument: "command".into() }
    }
}

/// A provider's format.
#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Wire {
    /// Anthropic's Messages.
    Anthropic,
    /// OpenAI's Responses.
    Responses,
    /// Gemini's `generateContent`.
    Gemini,
    /// OpenAI's Chat Completions.
    Chat,
}

/// How an agent is given squeeze for one run.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Wrapping {
    /// What carries the settings.
    pub by: Carrier,
    /// For an editor, the program of its agent for the terminal.
    pub program: Option<String>,
    /// The flags with which a session outlives the program.
    #[serde(default)]
    pub detaching_flags: Vec<String>,
    /// What is left if the proxy cannot serve it, where that is more than `squeeze run`.
    pub without_proxy: Option<String>,
}

/// What carries settings to an agent without a change to its files.
#[derive(Deserialize)]
#[serde(rename_all = "kebab-case", deny_unknown_fields)]
pub enum Carrier {
    /// `--settings` and `--mcp-config`.
    SettingsFlag,
    /// `-c KEY=VALUE`.
    OverrideFlags,
    /// `--policy`, and variables for the base URLs.
    PolicyFlag {
        /// The policy that allows `squeeze expand`.
        policy: String,
        /// The subcommands that get nothing.
        subcommands: Vec<String>,
    },
    /// A variable with JSON that names the plugin.
    SettingsVariable {
        /// That variable.
        variable: String,
        /// The variable that turns plugins off, as `--pure` does.
        pure_variable: String,
    },
    /// Options that set variables.
    VariableOptions,
    /// A flag that loads a plugin.
    PluginFlag(PluginFlag),
    /// A plugin in the agent's own folder, which acts in this run alone and goes with it.
    PluginFile {
        /// What else the run needs.
        #[serde(default)]
        variables: BTreeMap<String, String>,
    },
}

/// A flag that loads a plugin for one run.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct PluginFlag {
    /// The flag. It names the script, or else a folder with the manifest and the hooks.
    pub flag: String,
    /// The path of the manifest in that folder.
    pub manifest: Option<String>,
    /// The subcommands that get nothing.
    pub subcommands: Vec<String>,
}

/// An agent's saved sessions, which are JSON Lines.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Transcripts {
    /// Their folder, within the agent's.
    pub folder: String,
    /// The values of `type` of the lines that count.
    pub lines: Vec<String>,
    /// Where such a line has calls and results.
    pub items: TranscriptItems,
    /// Where they say what was billed.
    pub billing: Option<Billing>,
}

/// Where a line of a transcript has calls and results.
#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum TranscriptItems {
    /// In `message`, as blocks of Anthropic's Messages.
    MessageBlocks,
    /// In `payload`, as an item of OpenAI's Responses.
    Payload,
}
