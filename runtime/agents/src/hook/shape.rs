//! Where the text for the model stands in each agent's results.

use serde_json::Value;
use squeeze_shrinker::guard::{parse_json, read_text};

use crate::profile::{AfterCall, Exit};

/// The most bytes that are read of an output which the agent has saved to a file.
pub const MAX_SAVED: u64 = 64 << 20;
/// How much of the end of what an agent shows must stand in its file, in bytes.
const ENDING: usize = 200;
/// A member `data` with no more bytes than this may be a token, and not a file.
const MAX_PLAIN_DATA: usize = 256;

/// `response` as a value, if the agent gave it as a string of JSON.
pub fn decoded(after: &AfterCall, response: Value) -> Value {
    let text = response.as_str().filter(|_| after.is_json_text);
    text.and_then(parse_json).unwrap_or(response)
}

/// The JSON pointers of the texts in `response` that the model reads.
pub fn texts(after: &AfterCall, tool: &str, response: &Value) -> Vec<String> {
    let is_image = after.image_flag.as_ref().is_some_and(|flag| at(response, flag) == true);
    let plain: &[String] =
        if is_image { &[] } else { after.texts_of.get(tool).unwrap_or(&after.texts) };
    let mut pointers: Vec<_> = plain.to_vec();
    // An MCP tool and a subagent answer in blocks.
    for list in ["", "/content"] {
        let blocks = response.pointer(list).and_then(Value::as_array).map_or(0, Vec::len);
        for at in 0..blocks {
            pointers.extend(["text", "resource/text"].map(|name| format!("{list}/{at}/{name}")));
        }
    }
    pointers.retain(|pointer| {
        response.pointer(pointer).and_then(Value::as_str).is_some_and(|text| !text.is_empty())
    });
    pointers
}

/// Each string in `value` that could hold a secret: all but encoded images and other files.
pub fn each_plain_string(value: &mut Value, visit: &mut dyn FnMut(&mut String)) {
    let is_encoded = |name: &str, value: &Value| {
        let text = value.as_str().unwrap_or_default();
        let is_base64 =
            || text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"+/=\r\n".contains(&byte));
        ["base64", "blob", "data"].contains(&name) && text.len() > MAX_PLAIN_DATA && is_base64()
    };
    match value {
        Value::String(text) if !text.starts_with("data:image/") => visit(text),
        Value::Array(items) => items.iter_mut().for_each(|item| each_plain_string(item, visit)),
        Value::Object(members) => {
            let plain = members.iter_mut().filter(|(name, member)| !is_encoded(name, member));
            plain.for_each(|(_, member)| each_plain_string(member, visit));
        }
        _ => {}
    }
}

/// How a command exited, where the result says so.
pub fn exit_code(after: &AfterCall, response: &Value) -> Option<i32> {
    match after.exit.as_ref()? {
        Exit::At(code) => at(response, code).as_i64()?.try_into().ok(),
        Exit::Line(_) => None,
        Exit::Zero { if_false, if_absent } => {
            (at(response, if_false) == false && at(response, if_absent).is_null()).then_some(0)
        }
    }
}

/// Whether `response` tells the agent that its output is cut.
pub fn says_it_is_cut(after: &AfterCall, response: &Value) -> bool {
    after
        .saved
        .as_ref()
        .is_some_and(|saved| !saved.cut_members.is_empty() && !at(response, &saved.path).is_null())
}

/// All of a command's output, if the text at `pointer` is the part of it that the agent has kept.
///
/// Only the agent's own shell is believed: another tool could name any file.
pub fn saved_output(
    after: &AfterCall,
    tool: &str,
    response: &Value,
    pointer: &str,
) -> Option<String> {
    let saved = after
        .saved
        .as_ref()
        .filter(|saved| saved.text == pointer && saved.tools.iter().any(|shell| shell == tool))?;
    let naming = at(response, &saved.path).as_str()?;
    let file = match &saved.path_pattern {
        Some(pattern) => pattern.find(naming)?.1,
        None => naming,
    };
    let whole = read_text(file, MAX_SAVED)?;
    let part = response.pointer(pointer)?.as_str()?.trim_end().as_bytes();
    let ending = &part[part.len().saturating_sub(ENDING)..];
    (!saved.may_differ || whole.trim_end().as_bytes().ends_with(ending)).then_some(whole)
}

/// Takes out of `response` what says that its output is cut, now that it no longer is.
pub fn forget_saved_output(after: &AfterCall, response: &mut Value) {
    if let Some((members, saved)) = response.as_object_mut().zip(after.saved.as_ref()) {
        members.retain(|name, _| !saved.cut_members.contains(name));
    }
}

fn at<'a>(response: &'a Value, pointer: &str) -> &'a Value {
    response.pointer(pointer).unwrap_or(&Value::Null)
}
