//! A text inside a request's body, and its replacement.

use std::ops::Range;
use std::sync::Arc;

use super::spelling::Spelling;

/// Whose words a text is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// The output of a tool.
    ToolResult,
    /// What the user or the assistant said.
    Message,
    /// The system prompt, or a developer's message.
    System,
    /// Text that is masked and never shrunk: a file or output that an agent attaches, a prompt, or
    /// a string in a place that is not known.
    Attachment,
}

/// The tool call that a result answers.
#[derive(Clone, Debug, PartialEq)]
pub struct Call {
    /// The call's id. It is empty where the format gives none.
    pub id: String,
    /// The tool's name, as the agent spells it.
    pub tool: String,
    /// The arguments: an object, or a string for a tool that takes free text.
    pub input: serde_json::Value,
}

/// A text that may be replaced. A result with several blocks gives one for each.
#[derive(Clone, Debug, PartialEq)]
pub struct Text {
    /// Whose words it is.
    pub role: Role,
    /// For a result, its call, if the request holds it. Of a call that runs several commands, it
    /// has only the one that printed this text, where that can be told.
    pub call: Option<Call>,
    /// The same number for all blocks and streams of one tool result, and for no other result.
    pub result: usize,
    /// Whether nothing may be left out of it: code reads it, or its call is on the server.
    pub stays_whole: bool,
    /// Whether the request flags the result as an error.
    pub is_error: bool,
    /// The command's exit code, where the agent's wrapper states it.
    pub exit_code: Option<i32>,
    /// Whether it comes after the assistant's last message.
    pub is_new: bool,
    /// How many times the model had answered results before it.
    pub turn: u32,
    /// Its bytes in the body, still escaped, without quotes or the agent's wrapper.
    pub span: Range<usize>,
    /// The parts of the body that hold the fields of its wrapper.
    pub(super) wrapper: Vec<Range<usize>>,
    /// The call as the request has it, where `call` is only a part of that.
    pub(super) whole_call: Option<Arc<Call>>,
    pub(super) spelling: Spelling,
}

impl Text {
    pub(super) fn new(role: Role, span: Range<usize>, spelling: Spelling) -> Self {
        let (call, result, stays_whole, is_error, exit_code, is_new, whole_call) =
            Default::default();
        Self {
            role,
            call,
            result,
            stays_whole,
            is_error,
            exit_code,
            is_new,
            turn: 0,
            span,
            wrapper: Vec::new(),
            whole_call,
            spelling,
        }
    }

    /// The call with all its commands, as the request has it.
    pub fn whole_call(&self) -> Option<&Call> {
        self.whole_call.as_deref().or(self.call.as_ref())
    }

    /// The text as the body spells it. Attachments that are spelt alike may still read otherwise.
    pub fn raw<'a>(&self, body: &'a [u8]) -> &'a [u8] {
        &body[self.span.clone()]
    }

    /// The parts of its wrapper that come before it, as the body spells them.
    pub fn wrapper<'a>(&self, body: &'a [u8]) -> impl Iterator<Item = &'a str> {
        self.wrapper.iter().filter_map(|part| str::from_utf8(&body[part.clone()]).ok())
    }

    /// Where `field`, which is a piece of [`Text::wrapper`], stands in the body.
    pub fn place_of_field(&self, body: &[u8], field: &str) -> Option<Range<usize>> {
        self.wrapper.iter().find_map(|part| {
            // A wrapper is too short to repay a searcher.
            let (wrapper, field) = (&body[part.clone()], field.as_bytes());
            let mut starts = memchr::memchr_iter(*field.first()?, wrapper);
            let start = part.start + starts.find(|&at| wrapper[at..].starts_with(field))?;
            Some(start..start + field.len())
        })
    }

    /// The text as the model reads it. Half a surrogate pair becomes U+FFFD.
    ///
    /// An attachment that is a short value of an object reads as `"name": "value"`, since only its
    /// name may show that it is a secret. [`splice`] takes the name off again.
    pub fn decode(&self, body: &[u8]) -> String {
        self.spelling.read(self.raw(body))
    }
}

/// Copies `body` with each text replaced. The texts come from parsing `body`, in any order,
/// and none is given twice.
pub fn splice(body: &[u8], replacements: &[(&Text, String)]) -> Vec<u8> {
    splice_and_drop(body, replacements, &[])
}

/// The same, without the bytes of wrappers in `dropped`. A range within a replaced text stays.
pub fn splice_and_drop(
    body: &[u8],
    replacements: &[(&Text, impl AsRef<str>)],
    dropped: &[Range<usize>],
) -> Vec<u8> {
    let replaced = replacements.iter().map(|replacement| (&replacement.0.span, Some(replacement)));
    let mut in_order: Vec<_> = replaced.chain(dropped.iter().map(|span| (span, None))).collect();
    in_order.sort_by_key(|(span, _)| span.start);
    let mut spliced = Vec::with_capacity(body.len());
    let mut copied = 0;
    for (span, replacement) in in_order {
        if replacement.is_none() && span.start < copied {
            continue;
        }
        spliced.extend_from_slice(&body[copied..span.start]);
        if let Some((text, replacement)) = replacement {
            spliced.extend(text.spelling.write(replacement.as_ref(), text.raw(body)));
        }
        copied = span.end;
    }
    spliced.extend_from_slice(&body[copied..]);
    spliced
}
