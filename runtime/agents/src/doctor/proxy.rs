//! Having the proxy rewrite a request, which it then sends nowhere.

use anyhow::{Context, Error, Result, bail, ensure};
use serde_json::{Value, json};
use squeeze_proxy::relay::CHATGPT_SUFFIX;
use squeeze_settings::{Upstream, Value as _};

use super::canary::COMMAND;
use super::exam::Exam;
use super::finding::{Finding, Status};
use crate::agent::Agent;
use crate::endpoint::Endpoint;
use crate::profile::{SampleRequest, Wire};
use crate::setup::daemon::{Daemon, State};

impl Exam {
    /// `url` is the base URL that `client` has under `key`.
    pub(super) fn proxy(&self, client: Agent, key: &str, url: &str) -> Result<Finding> {
        let base = Upstream::from_text(url).map_err(Error::msg)?;
        let port = base.url().port().context("the URL has no port")?;
        let daemon = Daemon::new(port)?;
        let broken = |detail: String| Finding::new(Status::Broken, "proxy", detail);
        if let Some(why) = daemon.why_out_of_reach().filter(|_| daemon.is_claimed()) {
            let detail = format!("it runs, but was not tried: {why}");
            return Ok(Finding::new(Status::Warning, "proxy", detail).fix("run doctor outside it"));
        }
        let health = match daemon.state() {
            State::Running(health) => health,
            State::Stopped => {
                let detail = format!("{key} names port {port}, where no proxy runs");
                return Ok(broken(detail).fix(format!("run `squeeze proxy start --port {port}`")));
            }
            State::Taken => {
                let detail = format!("{key} names port {port}, where your proxy does not answer");
                return Ok(broken(detail).fix(daemon.taken()));
            }
        };
        ensure!(!health.dry_run, "the proxy on port {port} is a dry run, which changes nothing");

        let proxied = Endpoint::new(key, "", "").with(Some(url.to_owned())).proxied();
        if proxied.is_some_and(|proxied| proxied.lacks_chatgpt_suffix()) {
            let detail = format!(
                "{key} does not end in {CHATGPT_SUFFIX}, so some features of a ChatGPT login are off"
            );
            let fix = format!("run `squeeze setup {}`", client.name());
            return Ok(Finding::new(Status::Warning, "proxy", detail).fix(fix));
        }

        let sample = &client.proxy.as_ref().context("it has no base URL")?.request;
        let (ending, request) = request(sample, &self.canary.output());
        let path = format!("/squeeze/canary{}{ending}", base.url().path().trim_end_matches('/'));
        let answer = daemon.post(&path, &request.to_string())?;
        let Some((sent, upstream)) = answer["body"].as_str().zip(answer["upstream"].as_str())
        else {
            let cause = answer["error"]["message"].as_str().unwrap_or_default();
            let cause = cause.trim_start_matches("squeeze: ");
            bail!("the proxy, version {}, refuses {key}: {cause}", health.version);
        };
        let route = format!("{key}, by port {port} to {upstream},");
        self.judge("proxy", &route, &sample.tool, sent).map_err(|error| {
            match answer["problems"][0].as_str() {
                Some(problem) => Error::msg(format!("{error}: {problem}")),
                None => error,
            }
        })
    }
}

/// The end of the path, and a request with this result.
fn request(sample: &SampleRequest, output: &str) -> (&'static str, Value) {
    let (id, name, input) = ("squeeze-doctor", &sample.tool, json!({ &sample.argument: COMMAND }));
    match sample.wire {
        Wire::Anthropic => {
            let call = json!({ "type": "tool_use", "id": id, "name": name, "input": input });
            let result = json!({ "type": "tool_result", "tool_use_id": id, "content": output });
            let messages = [
                json!({ "role": "assistant", "content": [call] }),
                json!({ "role": "user", "content": [result] }),
            ];
            ("/messages", json!({ "tools": [{ "name": name }], "messages": messages }))
        }
        Wire::Responses => {
            let input = input.to_string();
            let items = [
                json!({ "type": "function_call", "call_id": id, "name": name, "arguments": input }),
                json!({ "type": "function_call_output", "call_id": id, "output": output }),
            ];
            let tools = [json!({ "type": "function", "name": name })];
            ("/responses", json!({ "tools": tools, "input": items }))
        }
        Wire::Gemini => {
            let result = json!({ "name": name, "response": { "output": output } });
            let call = json!({ "name": name, "args": input });
            let contents = [
                json!({ "role": "model", "parts": [{ "functionCall": call }] }),
                json!({ "role": "user", "parts": [{ "functionResponse": result }] }),
            ];
            let tools = [json!({ "functionDeclarations": [{ "name": name }] })];
            ("/canary:generateContent", json!({ "tools": tools, "contents": contents }))
        }
        Wire::Chat => {
            let function = json!({ "name": name, "arguments": input.to_string() });
            let messages = [
                json!({ "role": "assistant", "tool_calls": [{ "id": id, "function": function }] }),
                json!({ "role": "tool", "tool_call_id": id, "content": output }),
            ];
            let tools = [json!({ "type": "function", "function": { "name": name } })];
            ("/chat/completions", json!({ "tools": tools, "messages": messages }))
        }
    }
}
