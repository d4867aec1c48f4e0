//! How much of a command's output each agent sends to its model when left to itself.

use std::env;

use serde::{Deserialize, Serialize};

use crate::size::{Size, scale};

/// An agent whose cap on a shell command's output is known.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Agent {
    /// Claude Code.
    Claude,
    /// Codex.
    Codex,
    /// Gemini CLI.
    Gemini,
    /// OpenCode.
    Opencode,
}

/// The variables that agents set for their commands. Where several agents' are set, one runs in
/// the other, and the first has the lowest cap.
const VARIABLES: [(&str, Agent); 5] = [
    ("CLAUDECODE", Agent::Claude),
    ("CODEX_THREAD_ID", Agent::Codex),
    ("CODEX_SANDBOX", Agent::Codex),
    ("GEMINI_CLI", Agent::Gemini),
    ("OPENCODE", Agent::Opencode),
];

impl Agent {
    /// The agent in whose shell this process runs.
    pub fn of_environment() -> Option<Self> {
        let is_set = |name| env::var_os(name).is_some_and(|it| !it.is_empty());
        VARIABLES.iter().find(|it| is_set(it.0)).map(|it| it.1)
    }

    /// How many bytes it sends for a command that printed so much.
    pub fn sends(self, Size { bytes, lines, .. }: Size, has_failed: bool) -> u64 {
        match self {
            Self::Claude if has_failed => bytes.min(10_000),
            // It saves the output to a file, and sends a preview.
            Self::Claude if bytes > 30_000 => 2_000,
            Self::Claude => bytes,
            Self::Codex | Self::Gemini => bytes.min(40_000),
            Self::Opencode => scale(bytes, 2_000, lines.max(2_000)).min(50 << 10),
        }
    }
}
