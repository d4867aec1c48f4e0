//! The hooks that agents call around each tool: `docs/hooks.md` says what each agent allows.

mod register;

pub use register::{Entry, PLUGIN_FILE, plugin};

/// An agent that has hooks or plugins.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Client {
    /// Claude Code: guards writes, and shrinks all but failed calls
    Claude,
    /// Codex: guards writes
    Codex,
    /// Gemini CLI: guards writes
    Gemini,
    /// OpenCode, through a plugin: guards writes, and shrinks results
    #[value(name = "opencode")]
    OpenCode,
}

impl Client {
    /// Its name on the command line.
    pub fn name(self) -> &'static str {
        match self {
            Self::Claude => "claude",
            Self::Codex => "codex",
            Self::Gemini => "gemini",
            Self::OpenCode => "opencode",
        }
    }

    /// Whether some results reach the model unshrunk unless the proxy is used too. Claude Code
    /// lets no hook replace a failure, and Codex and Gemini CLI no result at all.
    pub fn needs_proxy(self) -> bool {
        self != Self::OpenCode
    }
}
