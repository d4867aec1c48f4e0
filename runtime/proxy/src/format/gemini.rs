//! Gemini's `generateContent`, whose members may be spelt in camel case or with underscores.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::json::Json;
use super::{Request, Transcript, offered};

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct Body<'a> {
    #[serde(alias = "systemInstruction")]
    system_instruction: Json<'a>,
    contents: Option<Vec<Content<'a>>>,
    tools: Json<'a>,
    /// `countTokens` and Code Assist wrap the request.
    #[serde(alias = "generateContentRequest", alias = "generate_content_request")]
    request: Option<Box<Body<'a>>>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct Content<'a> {
    role: Json<'a>,
    parts: Vec<Part<'a>>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct Part<'a> {
    text: Json<'a>,
    thought: Json<'a>,
    #[serde(alias = "thoughtSignature")]
    thought_signature: Json<'a>,
    #[serde(alias = "functionCall")]
    function_call: Option<Function<'a>>,
    #[serde(alias = "functionResponse")]
    function_response: Option<Function<'a>>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct Function<'a> {
    id: Json<'a>,
    name: Json<'a>,
    args: Json<'a>,
    /// Its members are the agent's choice: `output`, `error`, `content`, `result`.
    response: Option<BTreeMap<String, Json<'a>>>,
}

pub fn read<'a>(json: &'a str, mut transcript: Transcript<'a>) -> Option<Request> {
    let mut body: Body<'a> = serde_json::from_str(json).ok()?;
    if let Some(wrapped) = body.request {
        body = *wrapped;
    }
    for part in body.system_instruction.read::<Content<'a>>().unwrap_or_default().parts {
        transcript.message("system", part.text);
    }
    for content in body.contents? {
        let role = content.role.text();
        for part in content.parts {
            transcript.signature(part.thought_signature);
            if let Some(call) = part.function_call {
                transcript.call(call.id, &call.name.text(), call.args);
            } else if let Some(result) = part.function_response {
                read_result(result, &mut transcript);
            } else if part.thought.is_true() || !part.thought_signature.is_null() {
                transcript.model_acted();
            } else {
                transcript.message(&role, part.text);
            }
        }
    }
    Some(Request { tools: offered::names(body.tools), ..transcript.finish() })
}

fn read_result<'a>(result: Function<'a>, transcript: &mut Transcript<'a>) {
    let call = transcript.answered_call(result.id, result.name);
    let mut members = result.response.unwrap_or_default();
    members.remove("name");
    let is_error = members.get("error").is_some_and(|error| !error.is_null());
    let mut strings: Vec<&str> = members.into_values().flat_map(Json::strings).collect();
    strings.sort_by_key(|string| string.as_ptr());
    transcript.result(call, strings, is_error);
}
