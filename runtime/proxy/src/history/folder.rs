//! The agent's working folder, as it tells its model. Only the statistics use it: rules and
//! settings never follow from what a request says.

use std::path::{Path, PathBuf};

use memchr::memmem;

use crate::format::{Request, Role};

/// What comes before the folder in the prompts of Claude Code, Codex, Gemini CLI and OpenCode.
const LABELS: [&str; 4] =
    ["Primary working directory: ", "<cwd>", "Workspace Directories:**", "Working directory: "];
/// The prompt and the notes on the environment are among this many first texts.
const SEARCHED: usize = 32;

/// The folder, if there is one of that name here, so that no other text can pass for it.
pub(super) fn working_folder(request: &Request, body: &[u8]) -> Option<PathBuf> {
    let texts = request.texts.iter().filter(|text| text.role != Role::ToolResult).take(SEARCHED);
    // Encoders differ in how they escape angle brackets.
    let finders = LABELS.map(|label| (label, memmem::Finder::new(label.trim_matches(['<', '>']))));
    let mut places = finders.iter().flat_map(|label| texts.clone().map(move |text| (label, text)));
    places.find_map(|((label, finder), text)| {
        finder.find(text.raw(body))?;
        let text = text.decode(body);
        let rest = text[memmem::find(text.as_bytes(), label.as_bytes())? + label.len()..]
            .trim_start_matches([' ', '\n', '-']);
        let folder = rest.split(['\n', '<']).next()?.trim_end();
        // On Windows, even looking at a network path makes a connection.
        let is_remote = folder.bytes().take(2).all(|byte| matches!(byte, b'/' | b'\\'));
        let folder = Path::new(folder);
        (!is_remote && folder.is_absolute() && folder.is_dir()).then(|| folder.to_owned())
    })
}
