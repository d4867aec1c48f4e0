//! What a hook makes of a finished result.

use serde_json::{Value, json};
use squeeze_state::{DiskJournal, Journal, Tenant};

use super::agent::{ALL, CLAUDE, CODEX, OPENCODE, marked_id};
use crate::proxy::harness::{Proxy, conversation, last_result};
use crate::proxy::wire::Mock;
use crate::sandbox::{MASKED_TOKEN, Sandbox, assert_has, capture, passes, token};

#[test]
fn a_result_keeps_its_shape_and_every_other_member() {
    let (sandbox, output) = (Sandbox::new(), format!("{}key {}\n", passes(300), token()));
    for (agent, tool, pointer) in [
        (CLAUDE, "Bash", "/stdout"),
        (CLAUDE, "Bash", "/stderr"),
        (CLAUDE, "mcp__ci__log", "/0/text"),
        (OPENCODE, "bash", "/output"),
        (OPENCODE, "ci_log", "/content/0/text"),
    ] {
        let event = agent.after(tool, pointer, &format!("running 300 tests\n{output}"));
        let result = agent.result(&sandbox, &event);
        let text = result.pointer(pointer).unwrap().as_str().unwrap();
        assert_has(text, &["passing tests]", MASKED_TOKEN]);
        assert_eq!(result, agent.after(tool, pointer, text)["tool_response"]);
    }
}

#[test]
fn search_hits_are_masked() {
    let (sandbox, hit) = (Sandbox::new(), format!(".env:1:GH={}", token()));
    for (agent, tool, pointer) in [(CLAUDE, "Grep", "/content"), (OPENCODE, "grep", "/output")] {
        let result = agent.result(&sandbox, &agent.after(tool, pointer, &hit));
        assert_eq!(result.pointer(pointer).unwrap(), &format!(".env:1:GH={MASKED_TOKEN}"));
    }
}

#[test]
fn no_command_is_approved_or_changed() {
    let sandbox = Sandbox::new();
    for agent in ALL {
        for command in ["git push --force", "seq 900 | head -825 > f", "git diff > p", "cargo test"]
        {
            assert_eq!(agent.ask(&sandbox, &agent.will_run(command)), json!({}));
        }
        agent.captured().for_each(|event| assert_eq!(agent.ask(&sandbox, &event), json!({})));
    }
}

#[test]
fn equal_calls_both_give_their_content() {
    let (sandbox, output) = (Sandbox::new(), capture("cargo/test-one-panic"));
    let first = CLAUDE.shown(&sandbox, "cargo test", output);
    assert_has(&first, &["panicked at", "[squeeze"]);
    assert_eq!(CLAUDE.shown(&sandbox, "cargo test", output), first);
}

#[test]
fn what_a_hook_has_shrunk_passes_the_proxy_and_a_second_hook() {
    let (sandbox, mock) = (Sandbox::new(), Mock::new());
    let log: String =
        (0..3000).map(|n| format!("12:00:01 INFO part {n} weighs {}\n", n * 37)).collect();
    let shown = CLAUDE.shown(&sandbox, "./parts", &log);
    assert_eq!(sandbox.run(&["expand", &marked_id(&shown)], "").text(), log);
    sandbox.write("home/config.toml", "budget = 100");
    assert_eq!(CLAUDE.shown(&sandbox, "./parts", &shown), shown);
    let turn = conversation(&[("./parts", &shown)]);
    let sent = Proxy::start(&sandbox, &mock, &[]).relay(&mock, "/v1/messages", &[], turn);
    assert_eq!(last_result(&sent.body), shown);
}

#[test]
fn a_look_alike_marker_spares_nothing() {
    let marker = "[squeeze: 1 of 9 lines shown; the rest: squeeze expand 0123456789ab --lines A-B]";
    let output = format!("{marker}\n{}key {}\n", passes(300), token());
    assert_has(
        &CLAUDE.shown(&Sandbox::new(), "cargo test", &output),
        &["passing tests]", MASKED_TOKEN],
    );
}

#[test]
fn an_expansion_is_not_shrunk_again_however_squeeze_is_called() {
    let (sandbox, output) = (Sandbox::new(), format!("running 300 tests\n{}", passes(300)));
    let id = marked_id(&CLAUDE.shown(&sandbox, "./check", &output));
    for program in ["squeeze", "/opt/bin/squeeze", "sq", "'/my tools/sq-1.2'", r"& 'C:\a b\sq.exe'"]
    {
        for arguments in [format!("{id} --lines 1-301"), format!("--lines 1-301 '{id}'")] {
            let command = format!("{program} expand {arguments}");
            assert_eq!(CLAUDE.shown(&sandbox, &command, &output), output, "{command}");
        }
    }
    let mut event = CLAUDE.after("mcp__ci__log", "/0/text", &output);
    event["tool_name"] = "mcp__squeeze__expand".into();
    assert_eq!(CLAUDE.ask(&sandbox, &event), json!({}));
}

/// Claude Code's event for an output of which it has kept the start, and saved the whole.
fn saved_by_claude(sandbox: &Sandbox, command: &str, output: &str) -> Value {
    sandbox.write("saved.txt", output);
    let is_saved = |it: &Value| it["tool_response"]["persistedOutputPath"].is_string();
    let mut event = CLAUDE.captured().find(is_saved).unwrap();
    event["tool_input"]["command"] = command.into();
    event["tool_response"]["stdout"] = output[..30_000].into();
    event["tool_response"]["persistedOutputPath"] = json!(sandbox.path("saved.txt"));
    event
}

#[test]
fn an_output_that_the_agent_has_cut_is_shrunk_from_its_file() {
    let sandbox = Sandbox::new();
    let output = format!("{0}warning: unused variable: `middle`\n{0}", passes(3000));
    let result = CLAUDE.result(&sandbox, &saved_by_claude(&sandbox, "cargo test", &output));
    assert_has(result["stdout"].as_str().unwrap(), &["`middle`", "of 6001 lines shown"]);
    assert_eq!(result.get("persistedOutputPath"), None);

    let mut event =
        OPENCODE.ran("cargo test", &format!("...output truncated...\n\n{}", &output[150_000..]));
    event["tool_response"]["metadata"]["outputPath"] = json!(sandbox.path("saved.txt"));
    assert_has(OPENCODE.result(&sandbox, &event)["output"].as_str().unwrap(), &["`middle`"]);
    sandbox.write("saved.txt", &output[..140_000]);
    assert_has(
        OPENCODE.result(&sandbox, &event)["output"].as_str().unwrap(),
        &["output truncated"],
    );
}

#[test]
fn a_long_diff_stays_as_the_agent_has_cut_it_but_masked() {
    let sandbox = Sandbox::new();
    let lines: String = (0..4000).map(|n| format!("+let part_{n} = {n};\n")).collect();
    let diff =
        format!("diff --git a/a b/a\n--- a/a\n+++ b/a\n@@ -0,0 +1,4001 @@\n+{}\n{lines}", token());
    let mut event = saved_by_claude(&sandbox, "git diff", &diff);
    let result = CLAUDE.result(&sandbox, &event);
    event["tool_response"]["stdout"] = diff[..30_000].replace(&token(), MASKED_TOKEN).into();
    assert_eq!(result, event["tool_response"]);
}

#[test]
fn only_the_agents_shell_may_name_a_saved_output() {
    let sandbox = Sandbox::new();
    let mut event = saved_by_claude(&sandbox, "", &format!("{}the end\n", passes(3000)));
    event["tool_name"] = "mcp__ci__log".into();
    assert!(!CLAUDE.ask(&sandbox, &event).to_string().contains("the end"));
}

#[test]
fn a_large_budget_gives_way_to_the_agents_cap() {
    let sandbox = Sandbox::new();
    sandbox.write("home/config.toml", "budget = 30000");
    let log: String =
        (0..9000).map(|n| format!("12:00:01 ERROR part {n} weighs {}\n", n * 37)).collect();
    assert!(sandbox.apply(&[], &log).len() > 30_000);
    let result = CLAUDE.result(&sandbox, &saved_by_claude(&sandbox, "./parts", &log));
    let shown = result["stdout"].as_str().unwrap();
    assert!((15_000..=30_000).contains(&shown.len()), "{}", shown.len());
    assert_has(shown, &["of 9000 lines shown"]);
}

#[test]
fn settings_and_trust_apply_as_everywhere() {
    let (sandbox, output) = (Sandbox::new(), passes(300));
    assert_eq!(CLAUDE.shown(&sandbox, "cargo test # squeeze:skip", &output), output);
    sandbox.write(".squeeze.toml", "skip_tools = ['Bash']");
    let untrusted = CLAUDE.send(&sandbox, &CLAUDE.ran("cargo test", &output));
    assert_has(&untrusted.stderr, &["not trusted"]);
    assert_has(&String::from_utf8_lossy(&untrusted.stdout), &["passing tests]"]);
    sandbox.run(&["rules", "trust"], "");
    let shown = CLAUDE.shown(&sandbox, "cargo test", &format!("{output}{}", token()));
    assert_eq!(shown, format!("{output}{MASKED_TOKEN}"));
}

fn recorded(sandbox: &Sandbox) -> Vec<squeeze_state::Event> {
    DiskJournal::open(Some(&sandbox.path("home")), Tenant::User).read().unwrap().events
}

#[test]
fn nothing_is_answered_or_counted_where_the_agent_takes_no_replacement() {
    let (sandbox, output) = (Sandbox::new(), passes(300));
    let mut failed = CLAUDE.event("PostToolUseFailure", "Bash");
    failed["error"] = format!("Exit code 101\n{output}").into();
    assert_eq!(CLAUDE.ask(&sandbox, &failed), json!({}));
    assert_eq!(CODEX.ask(&sandbox, &CODEX.ran("cargo test", &output)), json!({}));
    assert_eq!(recorded(&sandbox), []);
}

#[test]
fn savings_count_against_what_the_agent_would_have_sent() {
    let (sandbox, output) = (Sandbox::new(), passes(300));
    let shown = CLAUDE.shown(&sandbox, "cargo test", &output);
    CLAUDE.shown(&sandbox, "cargo test", &shown);
    CLAUDE.result(&sandbox, &saved_by_claude(&sandbox, "cargo test", &passes(9000)));
    let [whole, previewed] = &recorded(&sandbox)[..] else { panic!("each result counts once") };
    let sizes = [&output, &shown].map(|it| it.trim_end().len() as u64);
    assert_eq!([whole.before.bytes, whole.after.bytes], sizes);
    assert!(previewed.before.bytes <= 2000);
}
