//! Results, their calls, and what else a conversation tells.

use serde_json::json;
use squeeze_proxy::format::{Format, Request, Role, parse, splice};

use crate::support::*;

#[test]
fn a_path_tells_the_format() {
    for (path, format) in [
        ("/v1/messages?beta=true", Some(Format::Anthropic)),
        ("/u/work/v1/messages/count_tokens", Some(Format::Anthropic)),
        ("/v1/chat/completions/", Some(Format::OpenAiChat)),
        ("/backend-api/codex/responses", Some(Format::OpenAiResponses)),
        ("/v1beta/models/g:streamGenerateContent?alt=sse", Some(Format::Gemini)),
        ("/api/chat", Some(Format::Ollama)),
        ("/model/m%3A0/converse-stream", Some(Format::Converse)),
        ("/openai/deployments/d/chat/completions?api-version=1", Some(Format::OpenAiChat)),
        ("/v1/messages/batches", None),
        ("/v1/models?next=/messages", None),
    ] {
        assert_eq!(Format::of_path(path), format, "{path}");
    }
}

#[test]
fn every_format_pairs_results_with_calls() {
    for format in Format::ALL {
        let body = conversation(format, &["one", "two"]);
        assert_eq!(summary(format, &body), ["bash: one", "bash*: two"], "{format:?}");
        let (request, _) = read(format, &body);
        assert_eq!(results(&request)[1].call.as_ref().unwrap().input["command"], "make 1");
        assert!(can_expand(&request));
        assert_eq!(request.server_may_drop_history, format == Format::Ollama);
        assert!(!request.has_signed_thinking);
    }
}

#[test]
fn converse_tells_of_errors_thinking_and_the_cache() {
    let mut body = conversation(Format::Converse, &["one"]);
    let thought =
        json!({"reasoningContent": {"reasoningText": {"text": "Hm.", "signature": "c2ln"}}});
    body["messages"][0]["content"].as_array_mut().unwrap().insert(0, thought);
    body["messages"][1]["content"][0]["toolResult"]["status"] = json!("error");
    let breakpoint = json!({"cachePoint": {"type": "default", "ttl": "1h"}});
    body["messages"][1]["content"].as_array_mut().unwrap().push(breakpoint);
    assert_eq!(summary(Format::Converse, &body), ["bash!*: one"]);
    let (request, _) = read(Format::Converse, &body);
    assert_eq!((request.has_signed_thinking, request.cache_minutes), (true, Some(60)));
}

#[test]
fn only_the_result_changes() {
    let body = r#"{ "temperature" : 1.0, "big": 123456789012345678901234567890, "system": "caf\u00e9 \/",
      "messages": [
        {"role":"assistant","content":[{"type":"thinking","thinking":"hm","signature":"c2ln"},
          {"type":"tool_use","id":"a","name":"mcp__db__query","input":{"limit":1e3}}]},
        {"content":[{"is_error":true,"content":[7,
            {"type":"image","source":{"type":"base64","media_type":"image/png","data":"AAAA"}},
            {"text":"OLD \u00e9","type":"text","cache_control":{"type":"ephemeral"}}],
          "tool_use_id":"a","type":"tool_result"}],"role":"user"}] }"#;
    for body in [body.to_owned(), format!("\u{feff}{}", body.replace('\n', "\r\n"))] {
        let request = parse(Some(Format::Anthropic), body.as_bytes());
        let [system, result] = &request.texts[..] else { panic!("{:?}", request.texts) };
        assert_eq!((system.role, &*system.decode(body.as_bytes())), (Role::System, "café /"));
        assert!(result.is_error && result.is_new && request.has_signed_thinking);
        assert_eq!(result.call.as_ref().unwrap().tool, "mcp__db__query");
        let spliced = splice(body.as_bytes(), &[(result, "\"new\"\n".to_owned())]);
        assert_eq!(spliced, body.replace(r"OLD \u00e9", r#"\"new\"\n"#).as_bytes());
    }
}

#[test]
fn what_is_not_a_request_is_not_understood() {
    let deep = format!(r#"{{"messages":{}"#, "[".repeat(100_000));
    for format in Format::ALL {
        for body in [&b""[..], b"{}", b"null", b"\xff", br#"{"messages":3}"#, deep.as_bytes()] {
            assert!(!parse(Some(format), body).is_conversation);
        }
    }
}

#[test]
fn half_a_surrogate_pair_is_read() {
    let body = br#"{"messages":[{"role":"tool","content":"\ud83d\ude00 cut \ud83d\n"}]}"#;
    let request = parse(Some(Format::OpenAiChat), body);
    assert_eq!(request.texts[0].decode(body), "\u{1f600} cut \u{fffd}\n");
}

#[test]
fn calls_without_ids_pair_by_name_then_order() {
    let call = |name, n| json!({"function_call": {"name": name, "args": {"n": n}}});
    let result = |name, it| json!({"function_response": {"name": name, "response": it}});
    let body = json!({"generateContentRequest": {"contents": [
        {"role": "model", "parts": [call("a", 1), call("b", 2), call("a", 3), call("a", 4)]},
        {"role": "user", "parts": [
            result("b", json!({"error": "no"})),
            result("a", json!({"name": "a", "content": [{"type": "text", "text": "x"}]})),
            result("a", json!({"output": "y"}))]},
        {"role": "model", "parts": [{"text": "hm", "thoughtSignature": "c2ln"}, call("a", 5)]},
        {"role": "user", "parts": [result("a", json!({"output": "z"}))]}]}});
    assert_eq!(summary(Format::Gemini, &body), ["b!: no", "a: x", "a: y", "a*: z"]);
    let (request, _) = read(Format::Gemini, &body);
    let numbers = request.texts.iter().map(|it| it.call.as_ref().unwrap().input["n"].clone());
    assert_eq!(numbers.collect::<Vec<_>>(), [2, 1, 3, 5]);
    assert!(request.has_signed_thinking);
}

#[test]
fn responses_has_several_kinds_of_call() {
    let body = json!({"input": [
        {"type": "additional_tools", "tools": [
            {"type": "namespace", "name": "functions", "tools": [{"name": "exec"}]}]},
        {"type": "function_call_output", "call_id": "kept by the server", "output": "orphan"},
        {"type": "reasoning", "encrypted_content": "c2ln"},
        {"type": "mcp_call", "id": "m", "name": "far", "output": "the server's own"},
        {"type": "custom_tool_call", "call_id": "a", "name": "exec", "input": "text(1)"},
        {"type": "function_call", "call_id": "b", "namespace": "mcp__db", "name": "q"},
        {"type": "shell_call", "call_id": "c", "action": {"commands": ["ls"]}},
        {"type": "shell_call_output", "call_id": "c", "output": [{"stdout": "o", "stderr": "e"}]},
        {"type": "function_call_output", "call_id": "b", "output": "rows"},
        {"type": "custom_tool_call_output", "call_id": "a", "output": [
            {"type": "input_image", "image_url": "data:"}, {"type": "input_text", "text": "1"}]}]});
    let expected = ["?: orphan", "shell*: o", "shell*: e", "mcp__db__q*: rows", "exec*: 1"];
    assert_eq!(summary(Format::OpenAiResponses, &body), expected);
    let (request, _) = read(Format::OpenAiResponses, &body);
    assert_eq!(results(&request)[4].call.as_ref().unwrap().input, "text(1)");
    assert!(can_expand(&request));
    assert!(request.has_signed_thinking);
}

fn can_expand(request: &Request) -> bool {
    let rules = squeeze_settings::Stack::built_in().finish().unwrap();
    squeeze_shrinker::route(&rules, &request.tools).is_some()
}

#[test]
fn the_offered_tools_tell_the_way_to_expand() {
    for (tools, expands) in [
        (json!([{"name": "Read"}, {"name": "expand"}]), false),
        (json!([{"type": "shell", "environment": {"type": "container_auto"}}]), false),
        (json!([{"name": "mcp__cloud", "tools": [{"name": "exec_command"}]}]), false),
        (json!([{"name": "mcp__squeeze__expand"}]), true),
        (json!([{"name": "mcp__squeeze", "tools": [{"name": "expand"}]}]), true),
        (json!([{"name": "squeeze_expand"}, {"type": "local_shell"}]), true),
    ] {
        let (request, _) = read(Format::OpenAiResponses, &json!({"input": "hi", "tools": tools}));
        assert_eq!(can_expand(&request), expands, "{tools}");
    }
}

#[test]
fn only_some_settings_let_the_server_drop_results() {
    let edits = |kind| json!({"edits": [{"type": "clear_thinking_20251015"}, {"type": kind}]});
    for (format, key, value, may_drop) in [
        (Format::Anthropic, "context_management", edits("clear_thinking_20251015"), false),
        (Format::Anthropic, "context_management", edits("clear_tool_uses_20250919"), true),
        (Format::Anthropic, "context_management", json!({"unheard_of": 1}), true),
        (Format::OpenAiResponses, "context_management", json!([{"type": "compaction"}]), true),
        (Format::OpenAiResponses, "truncation", json!("auto"), true),
        (Format::OpenAiResponses, "truncation", json!("disabled"), false),
    ] {
        let mut body = conversation(format, &["x"]);
        body[key] = value;
        assert_eq!(read(format, &body).0.server_may_drop_history, may_drop, "{body}");
    }
}

#[test]
fn aider_s_output_is_a_new_result_until_the_model_answers() {
    let chat = |texts: &[&str]| {
        let roles = ["user", "assistant"].into_iter().cycle();
        let messages = roles.zip(texts).map(|(role, text)| json!({"role": role, "content": text}));
        json!({"messages": messages.collect::<Vec<_>>()})
    };
    let of = |texts: &[&str]| summary(Format::OpenAiChat, &chat(texts));
    let ran = "I ran this command:\n\nmake \"a\"\n\nAnd got this output:\n\nbuilt\n";
    assert_eq!(of(&[ran, "Ok.", "Why?"]), ["shell*: built\n"]);
    assert_eq!(of(&[ran, "Ok.", "Why?", "Ok.", "So?"]), ["shell: built\n"]);
    assert_eq!(of(&[&format!("{ran}\n\n# File editing rules:\nBe exact.")]), ["shell*: built\n"]);
    let suggested = "Output from ls\na\nOutput from pwd\n/b\n";
    assert_eq!(of(&[suggested, "Ok", "Next"]), ["shell*: a\nOutput from pwd\n/b\n"]);
    assert!(of(&[suggested, "That is a listing.", suggested]).is_empty());

    let (request, _) = read(Format::OpenAiChat, &chat(&[ran, "Ok.", suggested, "Ok"]));
    let commands = results(&request).into_iter().map(|it| it.call.clone().unwrap().input);
    let expected = [json!({"command": "make \"a\""}), json!({"command": "ls; pwd"})];
    assert_eq!(commands.collect::<Vec<_>>(), expected);
}

#[test]
fn a_result_that_code_reads_stays_whole() {
    for (caller, stays_whole) in [("code_execution_20260120", true), ("direct", false)] {
        let mut body = conversation(Format::Anthropic, &["rows", "more rows"]);
        body["messages"][0]["content"][0]["caller"] = json!({"type": caller, "tool_id": "srv"});
        let (request, _) = read(Format::Anthropic, &body);
        let found: Vec<_> = request.texts.iter().map(|text| text.stays_whole).collect();
        assert_eq!(found, [stays_whole, false]);
    }
}

#[test]
fn a_result_whose_call_is_on_the_server_stays_whole() {
    for (key, value) in [
        ("previous_response_id", json!("t1")),
        ("conversation", json!("t1")),
        ("conversation", json!({"id": "t1"})),
    ] {
        let mut body = conversation(Format::OpenAiResponses, &["one", "two"]);
        body["input"].as_array_mut().unwrap().remove(0);
        body[key] = value;
        let (request, _) = read(Format::OpenAiResponses, &body);
        let found: Vec<_> = request.texts.iter().map(|text| text.stays_whole).collect();
        assert_eq!((&found[..], request.thread.as_deref()), (&[true, false][..], Some("t1")));
    }
}

#[test]
fn each_command_of_the_shell_tool_has_its_own_streams() {
    let output = |text, code| json!({"stdout": text, "stderr": "", "outcome": {"exit_code": code}});
    let body = json!({"input": [
        {"type": "shell_call", "call_id": "c", "action": {"commands": ["head a.txt", "make"]}},
        {"type": "shell_call_output", "call_id": "c", "output": [output("a", 0), output("b", 2)]},
        {"type": "function_call_output", "call_id": "d", "output": "other"}]});
    let (request, _) = read(Format::OpenAiResponses, &body);
    let [read, _, make, errors, other] = &request.texts[..] else { panic!("{request:?}") };
    assert_eq!(read.call.as_ref().unwrap().input, json!({"command": "head a.txt"}));
    assert_eq!(errors.call.as_ref().unwrap().input, json!({"command": "make"}));
    assert_eq!(make.whole_call().unwrap().input, body["input"][0]["action"]);
    assert_eq!((read.exit_code, make.exit_code), (Some(0), Some(2)));
    assert!(read.result == errors.result && read.result != other.result);
}
