//! The three protocols: where a question goes, how it is wrapped, and where the answer is.

use reqwest::Url;
use reqwest::blocking::RequestBuilder;
use reqwest::header::HeaderValue;
use serde_json::{Value, json};
use squeeze_settings::ModelApi;

use crate::prompt::INSTRUCTIONS;
use crate::sampling::reasons;

/// Room for the numbers, and for a little reasoning before them.
const MAX_ANSWER_TOKENS: u32 = 1024;
/// The same for a model that reasons at length, where the protocol demands a limit.
const MAX_REASONED_TOKENS: u32 = 8192;

/// The address of the call. `base` may end in the protocol's version or not.
pub(crate) fn address(api: ModelApi, base: &Url, model: &str) -> Url {
    let mut url = base.clone();
    let last = base.path().trim_end_matches('/').rsplit('/').next().unwrap_or_default();
    let has_version = last.strip_prefix('v').is_some_and(|it| it.starts_with(char::is_numeric));
    let method = format!("{}:generateContent", model.trim_start_matches("models/"));
    let (version, rest) = match api {
        // Compatible servers put the version anywhere, so any path is taken to hold it.
        ModelApi::OpenAi => (last.is_empty().then_some("v1"), vec!["chat", "completions"]),
        ModelApi::Anthropic => ((!has_version).then_some("v1"), vec!["messages"]),
        ModelApi::Gemini => ((!has_version).then_some("v1beta"), vec!["models", &method]),
    };
    if let Ok(mut path) = url.path_segments_mut() {
        path.pop_if_empty().extend(version).extend(rest);
    }
    url
}

/// The messages that ask `question` in OpenAI's protocol, which is also the form of chat templates.
pub(crate) fn chat(question: &str) -> [Value; 2] {
    [message("system", INSTRUCTIONS), message("user", question)]
}

pub(crate) fn message(role: &str, content: &str) -> Value {
    json!({ "role": role, "content": content })
}

/// The request. Without a `schema` it has only the fields that every server and model accepts.
pub(crate) fn body(api: ModelApi, model: &str, question: &str, schema: Option<&Value>) -> Value {
    let reasons = reasons(model);
    let mut body = match api {
        ModelApi::OpenAi => json!({
            "model": model,
            "messages": chat(question),
        }),
        ModelApi::Anthropic => json!({
            "model": model,
            "max_tokens": if reasons { MAX_REASONED_TOKENS } else { MAX_ANSWER_TOKENS },
            "system": INSTRUCTIONS,
            "messages": [message("user", question)],
        }),
        ModelApi::Gemini => json!({
            "systemInstruction": { "parts": [{ "text": INSTRUCTIONS }] },
            "contents": [{ "role": "user", "parts": [{ "text": question }] }],
        }),
    };
    let Some(schema) = schema else { return body };
    match api {
        ModelApi::OpenAi => {
            if !reasons {
                body["temperature"] = 0.into();
                body["max_tokens"] = MAX_ANSWER_TOKENS.into();
            }
            body["response_format"] = json!({
                "type": "json_schema",
                "json_schema": { "name": "lines", "strict": true, "schema": schema },
            });
        }
        ModelApi::Anthropic if reasons => {}
        ModelApi::Anthropic => body["temperature"] = 0.into(),
        ModelApi::Gemini => {
            body["generationConfig"] = json!({ "responseMimeType": "application/json" });
            if !reasons {
                body["generationConfig"]["temperature"] = 0.into();
            }
        }
    }
    body
}

/// Adds the protocol's headers. `key` is visible ASCII.
pub(crate) fn with_headers(
    api: ModelApi,
    call: RequestBuilder,
    key: Option<&str>,
) -> RequestBuilder {
    let call = call.header("content-type", "application/json");
    let (call, name, scheme) = match api {
        ModelApi::OpenAi => (call, "authorization", "Bearer "),
        ModelApi::Anthropic => (call.header("anthropic-version", "2023-06-01"), "x-api-key", ""),
        ModelApi::Gemini => (call, "x-goog-api-key", ""),
    };
    match key.and_then(|key| HeaderValue::from_str(&format!("{scheme}{key}")).ok()) {
        Some(mut value) => {
            value.set_sensitive(true);
            call.header(name, value)
        }
        None => call,
    }
}

/// What the model said, without its thinking.
pub(crate) fn answer(api: ModelApi, response: &Value) -> Option<String> {
    let parts = match api {
        ModelApi::OpenAi => &response["choices"][0]["message"]["content"],
        ModelApi::Anthropic => &response["content"],
        ModelApi::Gemini => &response["candidates"][0]["content"]["parts"],
    };
    if let Some(text) = parts.as_str() {
        return Some(text.to_owned());
    }
    let said = parts.as_array()?.iter().filter(|part| part["thought"] != true);
    Some(said.filter_map(|part| part["text"].as_str()).collect())
}
