//! `squeeze mcp`, through the official client library.

use rmcp::model::{CallToolRequestParams, CallToolResult};
use rmcp::service::RunningService;
use rmcp::transport::TokioChildProcess;
use rmcp::{RoleClient, ServiceExt};
use serde_json::{Value, json};
use squeeze_engine::count_tokens;
use tokio::runtime::{Builder, Runtime};

use crate::sandbox::{MASKED_TOKEN, Sandbox, assert_has, id_in, passes, token};

pub struct Client {
    service: RunningService<RoleClient, ()>,
    runtime: Runtime,
}

impl Client {
    pub fn of(sandbox: &Sandbox) -> Self {
        let runtime = Builder::new_current_thread().enable_all().build().unwrap();
        let service = runtime.block_on(async {
            let server = tokio::process::Command::from(sandbox.command(&["mcp"]));
            ().serve(TokioChildProcess::new(server).unwrap()).await.unwrap()
        });
        Self { service, runtime }
    }

    /// The text of a result, as an error if it is one.
    pub fn call(&self, tool: &'static str, arguments: Value) -> Result<String, String> {
        let request =
            CallToolRequestParams::new(tool).with_arguments(arguments.as_object().unwrap().clone());
        let CallToolResult { content, is_error, .. } =
            self.runtime.block_on(self.service.call_tool(request)).unwrap();
        let text = content[0].as_text().unwrap().text.clone();
        if is_error == Some(true) { Err(text) } else { Ok(text) }
    }

    /// Everything that `expand` gives, by following the end of each page, and how many pages it took.
    pub fn expand_all(&self, first: Value) -> (String, usize) {
        let (mut calls, mut text, mut pages) = (vec![first.clone()], String::new(), 0);
        while let Some(arguments) = calls.pop() {
            let page = self.call("expand", arguments).unwrap();
            assert!(page.len() < 25_000);
            let tokens = count_tokens(page.as_bytes()) as u64;
            assert!(first["budget"].as_u64().is_none_or(|budget| tokens <= budget), "{page}");
            pages += 1;
            let Some((shown, next)) = page.split_once("[squeeze: the page ends here; next: ")
            else {
                text += &page;
                continue;
            };
            let is_cut = shown.lines().count() == 1;
            text += if is_cut { shown.trim_end_matches('\n') } else { shown };
            for call in next.trim_end_matches("]\n").rsplit(", then ") {
                let (name, range) = call.split_once(' ').unwrap();
                let mut arguments = first.clone();
                arguments[name] = range.into();
                calls.push(arguments);
            }
        }
        (text, pages)
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        self.runtime.block_on(self.service.close()).unwrap();
    }
}

fn stored(sandbox: &Sandbox, text: &str) -> String {
    id_in(&sandbox.apply(&["--budget", "200"], text)).to_owned()
}

#[test]
fn the_tool_list_is_short_and_read_only() {
    let sandbox = Sandbox::new();
    let client = Client::of(&sandbox);
    let tools = client.runtime.block_on(client.service.list_all_tools()).unwrap();
    assert_eq!(
        Vec::from_iter(tools.iter().map(|it| &*it.name)),
        ["expand", "compact", "context", "map", "graph"]
    );
    assert!(tools.iter().all(|it| it.annotations.as_ref().unwrap().read_only_hint == Some(true)));
    let tokens = count_tokens(&serde_json::to_vec(&tools).unwrap());
    assert!(tokens < 500, "{tokens}");
}

#[test]
fn pages_name_the_next_range_and_add_up_to_the_original() {
    let sandbox = Sandbox::new();
    let log = format!("{}{}\n{}", passes(2000), "ü語".repeat(12_000), passes(900));
    let (id, client) = (stored(&sandbox, &log), Client::of(&sandbox));
    let (text, pages) = client.expand_all(json!({"id": id}));
    assert!(text == log && pages > 5, "{pages} pages");

    let (text, pages) = client.expand_all(json!({"id": id, "lines": "3-1900", "grep": "case"}));
    let numbered = (3..=1900).map(|n| format!("{n}:test ledger::case_{n} ... ok\n"));
    assert!(text == String::from_iter(numbered) && pages > 1, "{pages} pages");
    let line = client.call("expand", json!({"id": id, "lines": "7", "grep": "", "bytes": null}));
    assert_eq!(line.unwrap(), "test ledger::case_7 ... ok\n");
}

#[test]
fn pages_of_several_ranges_or_with_context_hold_what_the_command_prints() {
    let sandbox = Sandbox::new();
    let (id, client) = (stored(&sandbox, &passes(5000)), Client::of(&sandbox));
    let of_original = |text: &str| {
        Vec::from_iter(text.lines().filter(|line| line.contains("case")).map(str::to_owned))
    };
    let lines = "5-9,20-1500,1700,2000-";
    for (arguments, options) in [
        (json!({"id": id[..6], "lines": lines}), &[][..]),
        (json!({"id": id, "lines": lines, "grep": "00 ", "context": 30}), &["--grep=00 ", "-C30"]),
    ] {
        let printed = sandbox.run(&[&["expand", &id, "--lines", lines], options].concat(), "");
        let (text, pages) = client.expand_all(arguments);
        assert!(of_original(&text) == of_original(&printed.text()) && pages > 2, "{pages} pages");
    }
    let answer = client.call("expand", json!({"id": id[..6], "query": "case_4321"})).unwrap();
    assert_has(&answer, &["case_4321 ", &format!("tool expand, id {id}")]);
}

#[test]
fn a_budget_makes_pages_and_answers_smaller() {
    let sandbox = Sandbox::new();
    let log = format!("{}{}\n{}", passes(200), "ü語".repeat(900), passes(90));
    let (id, client) = (stored(&sandbox, &log), Client::of(&sandbox));
    let (text, pages) = client.expand_all(json!({"id": id, "budget": 300}));
    assert!(text == log && pages > 10, "{pages} pages");

    let answer = |budget: Option<usize>| {
        let answer = client.call("expand", json!({"id": id, "query": "case", "budget": budget}));
        count_tokens(answer.unwrap().as_bytes())
    };
    assert!(answer(None) > 70 && answer(Some(70)) <= 70);
    assert_has(&client.call("expand", json!({"id": id, "budget": 0})).unwrap_err(), &["no page"]);
}

#[test]
fn a_large_json_value_comes_in_pages() {
    let sandbox = Sandbox::new();
    let items = json!(Vec::from_iter(0..12_000));
    let id = stored(&sandbox, &json!({"items": items}).to_string());
    let (text, pages) = Client::of(&sandbox).expand_all(json!({"id": id, "pointer": "/items"}));
    assert!(text == format!("{items}\n") && pages == 3, "{pages} pages");
}

#[test]
fn compact_masks_shrinks_and_names_the_expand_tool() {
    let sandbox = Sandbox::new();
    let client = Client::of(&sandbox);
    let log = format!("running 301 tests\n{}key {}\ntest last ... FAILED\n", passes(300), token());
    let text = client.call("compact", json!({"text": log})).unwrap();
    assert_has(&text, &["[squeeze 2-301: passing tests]", MASKED_TOKEN, "tool expand, id "]);

    let id = &text.split_once(", id ").unwrap().1[..12];
    let line = client.call("expand", json!({"id": id, "lines": "2-2"}));
    assert_eq!(line.unwrap(), "test ledger::case_1 ... ok\n");
    let answer = client.call("compact", json!({"id": id, "query": "what failed", "budget": 100}));
    assert_has(&answer.unwrap(), &["test last ... FAILED"]);
}

#[test]
fn a_bad_call_is_answered_with_its_cause() {
    let sandbox = Sandbox::new();
    let client = Client::of(&sandbox);
    for (tool, arguments, cause) in [
        ("expand", json!({"id": "0123456789ab"}), "0123456789ab"),
        ("expand", json!({"id": "0123456789ab", "lines": "9-2"}), "lower number first"),
        ("expand", json!({"id": "0123456789ab", "line": "2"}), "unknown field `line`"),
        ("compact", json!({}), "give either"),
        ("compact", json!({"text": "a", "budget": 3}), "64"),
    ] {
        assert_has(&client.call(tool, arguments).unwrap_err(), &[cause]);
    }
}

#[test]
fn the_server_ends_when_its_input_closes() {
    let sandbox = Sandbox::new();
    assert_eq!(sandbox.run(&["mcp"], "").text(), "");
    let hello = json!({"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": {
        "protocolVersion": "2025-06-18", "capabilities": {},
        "clientInfo": {"name": "test", "version": "1"},
    }});
    assert_has(&sandbox.run(&["mcp"], format!("{hello}\n")).text(), &["\"squeeze\""]);
}

#[test]
fn a_call_that_json_parsers_refuse_is_answered_under_its_id() {
    use std::io::{BufRead, BufReader, Write};

    let sandbox = Sandbox::new();
    let mut server = sandbox.command(&["mcp"]).spawn().unwrap();
    let mut answers = BufReader::new(server.stdout.take().unwrap()).lines();
    let mut ask = |id: usize, method: &str, params: &[u8]| {
        let head = format!(r#"{{"jsonrpc": "2.0", "id": {id}, "method": "{method}", "params": "#);
        let request = [head.as_bytes(), params, b"}\n"].concat();
        server.stdin.as_mut().unwrap().write_all(&request).unwrap();
        let answer = answers.next().unwrap().unwrap();
        assert_eq!(serde_json::from_str::<Value>(&answer).unwrap()["id"], id, "{answer}");
        answer
    };
    let hello = json!({
        "protocolVersion": "2025-06-18", "capabilities": {},
        "clientInfo": {"name": "test", "version": "1"},
    });
    ask(0, "initialize", hello.to_string().as_bytes());
    let deep = "[".repeat(200) + &"]".repeat(200);
    let texts: [(&[u8], &str); 6] = [
        (br#""party \ud83c""#, "party \u{fffd}"),
        (br#""\udf89 and \ud83c\udf89""#, "\u{fffd} and \u{1f389}"),
        (b"\"caf\xe9\"", "caf\u{fffd}"),
        (b"1e999", "number out of range"),
        (deep.as_bytes(), "recursion limit"),
        (b"\"unclosed", "cannot read the request"),
    ];
    for (id, (text, expected)) in (1..).zip(texts) {
        let params = [br#"{"name": "compact", "arguments": {"text": "#, text, b"}}"].concat();
        assert_has(&ask(id, "tools/call", &params), &[expected]);
    }
    drop(server.stdin.take());
    assert!(server.wait().unwrap().success());
}
