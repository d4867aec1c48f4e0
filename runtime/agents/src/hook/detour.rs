//! Replacing a result by having the agent read a file, which is removed once it has been read.

use std::fs;
use std::io::Write;
use std::path::Path;

use anyhow::Result;
use serde_json::{Value, json};

use super::call::HookedCall;
use crate::context::Context;
use crate::finders::gemini::setting;
use crate::profile::{AfterCall, Detour};

const PREFIX: &str = "squeeze-result-";

impl HookedCall {
    /// The path of a file with `response` shrunk and masked; `None` leaves the result alone.
    pub(super) fn detour(
        &self,
        after: &AfterCall,
        detour: &Detour,
        response: &Value,
    ) -> Result<Option<String>> {
        let transcript = self.event.transcript_path.as_deref().filter(|path| path.is_absolute());
        let Some(folder) = transcript.and_then(|path| path.ancestors().nth(detour.levels_up))
        else {
            return Ok(None);
        };
        let read = self.event.tool_input.pointer(&detour.path).and_then(Value::as_str);
        if let Some(file) = read.map(Path::new).filter(|file| is_own(file, folder)) {
            fs::remove_file(file)?;
            return Ok(None);
        }
        let has_failed = response.pointer(&detour.error).is_some_and(|error| !error.is_null());
        let text = response.pointer(&detour.text).and_then(Value::as_str);
        let Some(text) = text.filter(|_| !has_failed && self.can_read(detour)) else {
            return Ok(None);
        };
        let Some(parts) = self.shrink(after, unwrap(detour, text)) else { return Ok(None) };
        let text =
            ["head", "output", "foot"].map(|part| parts[part].as_str().unwrap_or("")).concat();
        let is_too_long = |line: &str| line.encode_utf16().count() > detour.max_line_length;
        if text.split('\n').count() > detour.max_lines || text.lines().any(is_too_long) {
            return Ok(None);
        }
        let mut file =
            tempfile::Builder::new().prefix(PREFIX).suffix(".txt").tempfile_in(folder)?;
        file.write_all(text.as_bytes())?;
        Ok(Some(file.keep()?.1.display().to_string()))
    }

    fn can_read(&self, detour: &Detour) -> bool {
        Context::of_user().is_ok_and(|context| {
            let context = Context { folder: self.folder.clone(), ..context };
            detour
                .unless_set
                .iter()
                .all(|key| matches!(setting(self.agent, &context, key), Ok(None)))
        })
    }
}

fn is_own(file: &Path, folder: &Path) -> bool {
    let name = file.file_name().unwrap_or_default().to_string_lossy();
    name.starts_with(PREFIX) && file.parent() == Some(folder)
}

/// A command's output, apart from what the agent says around it. Any other text is all output.
fn unwrap(detour: &Detour, text: &str) -> Value {
    let inside = text.strip_prefix(&detour.head).and_then(|rest| rest.strip_suffix(&detour.foot));
    let Some(mut output) = inside else { return json!({ "output": text }) };
    let mut exit = Some(0);
    for field in detour.fields.iter().rev() {
        if let Some((before, line)) = output.rsplit_once('\n')
            && let Some(value) = line.strip_prefix(field)
        {
            output = before;
            if *field == detour.exit_field {
                exit = value.parse::<i32>().ok();
            }
        }
    }
    let foot = &text[detour.head.len() + output.len()..];
    json!({ "head": detour.head, "output": output, "foot": foot, "exit": exit })
}
