//! A long conversation in Anthropic's format, made of captured tool output.

use std::sync::atomic::{AtomicUsize, Ordering};

use anyhow::{Context, Result};
use serde_json::json;

use crate::http::Client;

const OPENING: &str = concat!(
    r#"{"model":"claude-sonnet-4-5","max_tokens":1024,"tools":[{"name":"Bash","input_schema":"#,
    r#"{"type":"object","properties":{"command":{"type":"string"}}}}],"#,
    r#""messages":[{"role":"user","content":"Fix the build."}"#,
);
/// The capture that each new turn brings, with a line added that no other turn has.
const NEWEST: &str = "cargo/test-several-failures";

/// How many turns a short conversation has.
const SHORT: usize = 5;

pub struct Conversation {
    /// The body up to the end of its last message.
    history: String,
    newest: String,
    turns: AtomicUsize,
}

impl Conversation {
    /// Grows it to `size` bytes, sending each turn as an agent would.
    pub fn build(size: usize, proxy: &mut Client) -> Result<Self> {
        let mut history = OPENING.to_owned();
        let captures: Vec<_> = squeeze_corpora::captures().collect();
        for (turn, capture) in captures.iter().cycle().enumerate() {
            if history.len() >= size {
                break;
            }
            let output = String::from_utf8_lossy(capture.output);
            history += &exchange(&format!("old_{turn}"), &capture.command, &output);
            proxy.post(&format!("{history}]}}"))?;
        }
        let newest = squeeze_corpora::capture(NEWEST).context("a capture is missing")?.output;
        Ok(Self { history, newest: String::from_utf8_lossy(newest).into(), turns: 0.into() })
    }

    /// The history, and one result that the proxy has never seen.
    pub fn next_turn(&self) -> String {
        let turn = self.turns.fetch_add(1, Ordering::Relaxed);
        let output = format!("{}run {turn}\n", self.newest);
        format!("{}{}]}}", self.history, exchange(&format!("new_{turn}"), "cargo test", &output))
    }

    /// The turn of this number, among short conversations that follow each other.
    pub fn short_turn(&self, number: usize) -> String {
        let turn = |turn: usize| {
            exchange(
                &format!("short_{turn}"),
                "cargo test",
                &format!("{}run {turn}\n", self.newest),
            )
        };
        format!("{OPENING}{}]}}", String::from_iter((number - number % SHORT..=number).map(turn)))
    }
}

fn exchange(id: &str, command: &str, output: &str) -> String {
    let call = json!({"type": "tool_use", "id": id, "name": "Bash", "input": {"command": command}});
    let result = json!({"type": "tool_result", "tool_use_id": id, "content": output});
    format!(r#",{{"role":"assistant","content":[{call}]}},{{"role":"user","content":[{result}]}}"#)
}
