//! The `[hooks.after.detour]` of a profile.

use serde::Deserialize;

/// How a hook that cannot give a result has the agent read one from a file, in the result's place.
///
/// The answer's hole takes the file's path. `texts` and `exit` see a response with two members,
/// `output` and `exit`.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Detour {
    /// Where the response has its text.
    pub text: String,
    /// Where it has an error, which a file that is read well would hide.
    pub error: String,
    /// Where the event of the read has the file's path, in the call's input.
    pub path: String,
    /// How many levels above the session's transcript is a folder that the agent may read unasked.
    pub levels_up: usize,
    /// The most lines that a read gives.
    pub max_lines: usize,
    /// The most UTF-16 units that a read gives of a line.
    pub max_line_length: usize,
    /// The settings with which the agent may lack the tool that reads.
    pub unless_set: Vec<String>,
    /// What the agent puts before a command's output.
    pub head: String,
    /// What it puts after it, at the very end.
    pub foot: String,
    /// The starts of the lines that it may put between the output and the foot, in order.
    pub fields: Vec<String>,
    /// The one of them that has an exit code other than 0.
    pub exit_field: String,
}
