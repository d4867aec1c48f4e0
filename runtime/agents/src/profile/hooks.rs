//! The `[hooks]` of a profile. A place in an event, a response or settings is a JSON pointer.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::Value;

use super::detour::Detour;
use super::pattern::Pattern;
use super::place::Place;
use super::template::Template;

/// How an agent calls `squeeze hook`. It has a `handler` or a `plugin`.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Hooks {
    /// The file that holds the hooks or is the plugin, if not that of the settings.
    pub file: Option<Place>,
    /// What is added as `{"hooks": [HANDLER]}` to the list `hooks.EVENT`, around `"{command}"`.
    pub handler: Option<Template>,
    /// Whether that list holds the handler itself, with nothing around it.
    #[serde(default)]
    pub is_flat: bool,
    /// The members without which the agent would not read that file.
    #[serde(default)]
    pub required: BTreeMap<String, Value>,
    /// A script that carries events to the command, with `"{program}"` in the place of its path.
    /// A built-in profile names a file in `profiles/`, whose text the build puts here.
    pub plugin: Option<String>,
    /// What follows `squeeze hook NAME` in a handler's command.
    #[serde(default)]
    pub command_ending: String,
    /// The shell that runs a command on Windows.
    #[serde(default)]
    pub windows_shell: WindowsShell,
    /// The event at the start of a session, on which setup has the proxy started.
    pub start_event: Option<String>,
    /// The agent's own names for an event's `hook_event_name`, `session_id`, `tool_use_id`, `cwd`,
    /// `tool_name`, `tool_input` and `tool_response`, where they differ. A nested one is a pointer.
    #[serde(default)]
    pub members: BTreeMap<String, String>,
    /// Where an event names the working folder, if its `cwd` is missing or empty.
    pub workspace: Option<String>,
    /// What the proxy knows a guarded call by.
    pub witness: WitnessedBy,
    /// The settings that turn the hooks off.
    #[serde(default)]
    pub switches: Vec<Switch>,
    /// Given if the agent skips a hook unless its settings have the hook's hash, as Codex does.
    pub trust: Option<Trust>,
    /// The hook before a call.
    pub before: BeforeCall,
    /// The hook after a call, if it may replace the result.
    pub after: Option<AfterCall>,
    /// The way to a failed command's output, if the agent cuts that before any hook.
    pub failures: Option<Failures>,
}

/// How the shell of a failed command can shrink its output before the agent reads it.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Failures {
    /// The event on which a hook may add to the script that the shell runs before each command.
    pub event: String,
    /// The variable that tells the hook the file of that script.
    pub script_variable: String,
    /// A variable that has one value, for hooks and commands alike, in each run of the agent.
    pub process_variable: String,
    /// The files to which the agent sends a command's output. No other is ever replaced.
    pub output: OutputFiles,
    /// In the text that the shell is given, the command is the word after the last of these.
    pub command_after: String,
    /// How to tell a command whose file the model reads for itself.
    pub background: Background,
    /// The programs whose status 1, if they come last, the agent does not take for a failure.
    pub succeed_with_1: Vec<String>,
}

/// How an agent names the files of its commands' output.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct OutputFiles {
    /// The name of their folder.
    pub folder: String,
    /// Their extension.
    pub extension: String,
}

/// How events tell that a command runs in the background.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Background {
    /// What is `true` in a call's input if the model asks for that.
    pub asked: String,
    /// Where a response names the output's file, also of a command that was moved there later.
    pub output: String,
}

/// A shell on Windows.
#[derive(Clone, Copy, Default, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum WindowsShell {
    /// Git's bash.
    Bash,
    /// PowerShell.
    #[default]
    PowerShell,
}

/// What both a hook's event and the next request hold.
#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum WitnessedBy {
    /// The call's id.
    Call,
    /// The session's id.
    Session,
    /// The working folder.
    Folder,
}

/// A setting that turns the hooks off.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Switch {
    /// Where it is in the settings.
    pub at: String,
    /// The value that does so, or in a list the members that do.
    pub off: Value,
    /// How `doctor` says it.
    pub why: String,
}

/// How an agent comes to trust a hook.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Trust {
    /// The agent follows the links in the folder that this names, and none in its default folder.
    pub resolved_variable: String,
    /// How the user can give the trust.
    pub review: String,
}

/// The hook that guards writes.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct BeforeCall {
    /// The event's name.
    pub event: String,
    /// The answer that stops the call, around `"{reason}"`.
    pub answer: Template,
}

/// The hook that shrinks and masks a result.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct AfterCall {
    /// The event's name.
    pub event: String,
    /// The answer that replaces the tool's response, around `"{response}"`.
    pub answer: Template,
    /// The response to a command that succeeded, around `"{output}"`, which `doctor` sends.
    pub sample: Template,
    /// How the names of the tools start whose responses may be replaced, if not all may.
    #[serde(default)]
    pub only_tools: String,
    /// Whether the event holds the response as a string of JSON.
    #[serde(default)]
    pub is_json_text: bool,
    /// The results for which there is no event, in the plural.
    pub misses: Option<String>,
    /// Where a response has text for the model, besides in MCP's blocks.
    pub texts: Vec<String>,
    /// The same for the tools that differ.
    #[serde(default)]
    pub texts_of: BTreeMap<String, Vec<String>>,
    /// What is `true` if those texts are an encoded image.
    pub image_flag: Option<String>,
    /// How a response tells the exit code.
    pub exit: Option<Exit>,
    /// Whether the response to an edit must be left alone.
    #[serde(default)]
    pub skips_edits: bool,
    /// Above this many bytes, the agent sends a preview of any result but a read, after the hook.
    pub previews_over: Option<usize>,
    /// Whether it applies the shell's cap to an MCP tool's result, after the hook.
    #[serde(default)]
    pub caps_other_tools: bool,
    /// Where it has the whole of an output that it cut before the hook.
    pub saved: Option<SavedOutput>,
    /// Given if the answer names a file with the result, and cannot hold the result itself.
    pub detour: Option<Detour>,
}

/// How a response tells the exit code.
#[derive(Deserialize)]
#[serde(rename_all = "lowercase", deny_unknown_fields)]
pub enum Exit {
    /// It is at this place.
    At(String),
    /// It is the group of a line that the agent adds at the start or end of a text. That line stays.
    Line(Pattern),
    /// It is 0 if both of these hold, and else unknown.
    Zero {
        /// A place that must be `false`.
        if_false: String,
        /// A place that must be null or missing.
        if_absent: String,
    },
}

/// The file in which an agent saves a long output.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SavedOutput {
    /// The agent's own shells. No other tool is believed, since it could name any file.
    pub tools: Vec<String>,
    /// The text that is a part of the file.
    pub text: String,
    /// Where the response names the file.
    pub path: String,
    /// What picks the file's name out of that, if it is a longer text.
    pub path_pattern: Option<Pattern>,
    /// Whether the file counts only if it ends as the text does.
    #[serde(default)]
    pub may_differ: bool,
    /// The members that tell the agent that the output is cut.
    #[serde(default)]
    pub cut_members: Vec<String>,
}
