//! What goes upstream, and what is stored, for requests in every format.

use std::fs;
use std::path::Path;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use memchr::memmem;
use proptest::strategy::{Strategy, ValueTree};
use proptest::test_runner::TestRunner;
use serde_json::{Value, json};
use squeeze_proxy::format::Format;
use squeeze_proxy::history::{Context, Rewriter};
use squeeze_settings::{Config, MinSize, Settings, Stack, ToolNames};
use tempfile::TempDir;

use crate::support::*;

const MASK: &str = "[REDACTED:github-token]";

fn rewriter(state: &Path, change: fn(&mut Settings)) -> Rewriter {
    let mut config = Config::default();
    change(&mut config.settings);
    Rewriter::with_loader(state, move |_| Ok((config.clone(), Stack::built_in().finish()?)))
}

fn sent(
    rewriter: &Rewriter,
    format: Option<Format>,
    body: String,
    context: &Context<'_>,
) -> String {
    let rewritten = rewriter.rewrite(format, body.as_bytes(), context).body;
    rewritten.map_or(body, |bytes| String::from_utf8(bytes).unwrap())
}

fn sent_by_default(format: Format, body: &Value) -> String {
    let state = TempDir::new().unwrap();
    sent(&rewriter(state.path(), |_| {}), Some(format), body.to_string(), &Context::default())
}

/// A run of `cargo test` in which `middle` stands between passing tests.
fn test_run(passes: usize, middle: &str) -> String {
    let passes = |half| {
        (0..passes / 2).map(|n| format!("test {half}::case_{n} ... ok\n")).collect::<String>()
    };
    format!("running tests\n{}{middle}\n{}", passes("a"), passes("b"))
}

/// The bytes of every file under `folder`, and of each zstd frame in one.
fn stored(folder: &Path) -> Vec<u8> {
    let mut all = Vec::new();
    for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        let bytes = if path.is_dir() { stored(&path) } else { fs::read(&path).unwrap() };
        for frame in memmem::find_iter(&bytes, b"\x28\xb5\x2f\xfd").filter(|_| path.is_file()) {
            let mut decoder = zstd::Decoder::new(&bytes[frame..]).unwrap().single_frame();
            std::io::copy(&mut decoder, &mut all).unwrap();
        }
        all.extend(bytes);
    }
    all
}

/// A conversation with `line` in old and new results, nested in one, and in attachments.
fn request_with(format: Format, line: &str, typed: &str) -> Value {
    let in_json = json!({"chunk_id": "a1", "exit_code": 0, "output": line}).to_string();
    let mut body = conversation(format, &[line, &in_json, "NESTED", &test_run(120, line)]);
    let nested = json!({"rows": [{ "cell": line }]}).to_string();
    body = serde_json::from_str(&body.to_string().replace("\"NESTED\"", &nested)).unwrap();

    let text = format!("{typed}\n<system-reminder>\n{line}\n</system-reminder>");
    let data = BASE64_STANDARD.encode(line);
    let file =
        json!({"type": "file", "file": {"file_data": format!("data:text/plain;base64,{data}")}});
    let content = json!([{"type": "text", "text": text}, file]);
    let (list, message) = match format {
        Format::Gemini => {
            let file = json!({"inlineData": {"mimeType": "text/plain", "data": data}});
            ("contents", json!({"role": "user", "parts": [{ "text": text }, file]}))
        }
        Format::Converse => {
            let file = json!({"document": {"format": "txt", "source": {"bytes": data}}});
            ("messages", json!({"role": "user", "content": [{ "text": text }, file]}))
        }
        Format::OpenAiResponses => ("input", json!({"role": "user", "content": content})),
        _ => ("messages", json!({"role": "user", "content": content})),
    };
    body[list].as_array_mut().unwrap().insert(0, message);
    body
}

#[test]
fn no_token_in_a_result_or_attachment_is_sent_or_stored_under_any_setting() {
    type Change = fn(&mut Settings);
    let plain = Context::default;
    let settings: [(Change, Context<'_>, &str); 8] = [
        (|_| {}, plain(), ""),
        (|settings| settings.disabled.value = true, plain(), ""),
        (|settings| settings.min_size.value = MinSize(1 << 20), plain(), ""),
        (|settings| settings.skip_tools.value = ToolNames(vec!["*".into()]), plain(), ""),
        (|settings| settings.only_tools.value = ToolNames(vec!["other".into()]), plain(), ""),
        (|_| {}, plain(), " # squeeze:skip"),
        (|_| {}, Context { dry_run: true, ..plain() }, ""),
        (|_| {}, Context { masks_only: true, ..plain() }, ""),
    ];
    let mut runner = TestRunner::deterministic();
    let mut draw = |pattern: &'static str| pattern.new_tree(&mut runner).unwrap().current();
    for (index, (change, context, comment)) in settings.into_iter().enumerate() {
        let state = TempDir::new().unwrap();
        let rewriter = rewriter(state.path(), change);
        let mut tokens = Vec::new();
        for (format, route) in
            Format::ALL.into_iter().flat_map(|format| (0..5).map(move |route| (format, route)))
        {
            let [token, typed] = [(); 2].map(|()| format!("ghp_{}", draw("[A-Za-z0-9]{36}")));
            let line = format!(
                "{}{token}{}",
                draw("(|A=|using |é\n|\t|\"|\\\\ )"),
                draw("(|\n|\r\n|\"| done)")
            );
            let body = request_with(format, &line, &typed).to_string();
            let body = body.replace("make ", &format!("cargo test{comment} "));
            let (by_path, body) = match route {
                0 => (Some(format), body),
                1 => (None, body),
                2 => (None, body.replacen('{', r#"{"anthropic_version":"vertex-2023-10-16","#, 1)),
                3 => (None, format!(r#"{{"requests":[{{"params":{body}}}]}}"#)),
                _ => (None, format!("--b\r\n\r\n{{\"body\":{body}}}\n\r\n--b--\r\n")),
            };
            // The second time, the results are replayed.
            for _ in 0..2 {
                let sent = sent(&rewriter, by_path, body.clone(), &context);
                assert!(!sent.contains(&token), "{index} {format:?} {route}: {sent}");
                assert!(
                    sent.contains(&BASE64_STANDARD.encode(line.replace(&token, MASK))),
                    "{sent}"
                );
                assert!(route == 2 || sent.contains(&typed), "{sent}");
            }
            tokens.push(token);
        }
        let stored = String::from_utf8_lossy(&stored(state.path())).into_owned();
        assert!(!tokens.iter().any(|token| stored.contains(token)), "{index}");
        // Where results are shrunk, this shows that the originals were read.
        assert!(index > 0 || stored.contains("test a::case_30 ... ok"));
    }
}

#[test]
fn a_password_in_an_object_is_known_by_its_name() {
    let password = ["x7Kq2", "mW9zR4t"].concat();
    let response =
        json!({"password": password, "env": [{"name": "DB_PASSWORD", "value": password}]});
    let body = json!({"contents": [{"parts": [{"functionResponse": {"response": response}}]}]});
    let sent = sent_by_default(Format::Gemini, &body);
    assert!(!sent.contains(&password) && serde_json::from_str::<Value>(&sent).is_ok(), "{sent}");
}

#[test]
fn each_output_of_a_script_is_treated_as_its_own_command_s() {
    let (file, tests) = (test_run(200, "from a file"), test_run(1200, "test parses ... FAILED"));
    let ran = |output| json!({"chunk_id": "a1", "exit_code": 0, "output": output});
    let script = "const [file, tests] = await Promise.all([
        tools.exec_command({cmd : `sed -n 1,400p fixture.txt`}),
        tools.exec_command({cmd: 'cargo test'})]); text({file, tests})";
    let printed = json!({"file": ran(&file), "tests": ran(&tests)}).to_string();
    let body = json!({"tools": [{"name": "exec"}], "input": [
        {"type": "custom_tool_call", "call_id": "a", "name": "exec", "input": script},
        {"type": "custom_tool_call_output", "call_id": "a", "output": printed}]});
    let sent: Value =
        serde_json::from_str(&sent_by_default(Format::OpenAiResponses, &body)).unwrap();
    let printed: Value =
        serde_json::from_str(sent["input"][1]["output"].as_str().unwrap()).unwrap();
    let shown = printed["tests"]["output"].as_str().unwrap();
    assert!(shown.contains("test parses ... FAILED") && shown.len() < 1000, "{shown}");
    assert_eq!(printed["file"]["output"], file);
}

#[test]
fn a_file_that_the_shell_tool_reads_is_verbatim() {
    let log = test_run(400, "test parses ... FAILED");
    let output = json!({"stdout": log, "stderr": ""});
    let body = json!({"tools": [{"type": "shell"}], "input": [
        {"type": "shell_call", "call_id": "a", "action": {"commands": ["head -400 a.txt", "cargo test"]}},
        {"type": "shell_call_output", "call_id": "a", "output": [output, output]}]});
    let sent: Value =
        serde_json::from_str(&sent_by_default(Format::OpenAiResponses, &body)).unwrap();
    let [read, run] = [0, 1].map(|at| sent["input"][1]["output"][at]["stdout"].as_str().unwrap());
    assert!(read == log && run.len() < 1000, "{read}{run}");
}
