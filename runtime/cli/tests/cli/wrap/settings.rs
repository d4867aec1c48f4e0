//! What `wrap` gives an agent comes on top of the user's own settings and flags.

use std::fs;

use serde_json::{Value, json};

use super::{Running, wrap};
use crate::sandbox::{Sandbox, assert_has};

#[test]
fn claude_keeps_the_users_flags_and_gains_one_allow_rule() {
    let sandbox = Sandbox::new();
    let hook = json!({"hooks": [{"type": "command", "command": "lint"}]});
    let own = json!({"permissions": {"allow": ["Read"]}, "hooks": {"PostToolUse": [hook]}});
    let words = ["claude", "--settings", &own.to_string(), "-p", "--", "--settings=a b"];
    let agent = Running::start(&sandbox, &mut wrap(&sandbox, &words));
    assert_eq!(agent.arguments[2..], words[3..]);
    let file = agent.arguments[1].strip_prefix("--settings=").unwrap();
    let settings: Value = serde_json::from_slice(&fs::read(file).unwrap()).unwrap();
    assert_eq!(settings["permissions"], json!({"allow": ["Read", "Bash(squeeze expand:*)"]}));
    assert_eq!(settings["hooks"]["PostToolUse"][0], hook);
    assert_has(&settings["hooks"]["PostToolUse"][1].to_string(), &["hook claude"]);
    assert_eq!(
        settings["env"]["ANTHROPIC_BASE_URL"].as_str(),
        agent.variable("ANTHROPIC_BASE_URL")
    );
    assert_eq!(agent.variable("ENABLE_TOOL_SEARCH"), Some("true"));
    assert_eq!(agent.json_file("--mcp-config=")["mcpServers"]["squeeze"]["args"], json!(["mcp"]));
    agent.finish();
}

#[test]
fn a_hook_that_is_installed_is_not_given_again() {
    let sandbox = Sandbox::new();
    let hook = json!({"hooks": [{"type": "command", "command": "/opt/squeeze hook claude"}]});
    let saved = json!({"hooks": {"PostToolUse": [hook]}});
    sandbox.write("user/.claude/settings.json", saved.to_string());
    let agent = Running::start(&sandbox, &mut wrap(&sandbox, &["claude"]));
    let hooks = &agent.json_file("--settings=")["hooks"];
    assert!(hooks["PostToolUse"].is_null() && hooks["PreToolUse"].is_array());
    agent.finish();
}

#[test]
fn codex_gets_its_overrides_after_the_users() {
    let sandbox = Sandbox::new();
    let own = "hooks.PreToolUse=[{hooks=[{type='command',command='lint'}]}]";
    let mut command = wrap(&sandbox, &["codex", "exec", "-c", own, "Fix it"]);
    let agent = Running::start(&sandbox, command.env("CODEX_API_KEY", "k"));
    assert_eq!(agent.arguments[..3], ["exec", "-c", own]);
    assert_eq!(agent.arguments.last().unwrap(), "Fix it");
    assert_has(agent.argument("hooks.PreToolUse="), &["lint", "hook codex"]);
    assert_has(agent.argument("hooks.state="), &["pre_tool_use:1:0", "sha256:"]);
    assert_has(agent.argument("mcp_servers.squeeze="), &["SQUEEZE_HOME"]);
    agent.finish();
}

#[test]
fn gemini_keeps_the_users_policies() {
    let sandbox = Sandbox::new();
    sandbox.write("user/.gemini/policies/deny.toml", "");
    let agent = Running::start(&sandbox, wrap(&sandbox, &["gemini"]).env("GEMINI_API_KEY", "k"));
    assert_eq!(agent.argument("--policy="), sandbox.path("user/.gemini/policies").as_os_str());
    assert_eq!(agent.variable("GEMINI_CLI_AUTH_OVERRIDE"), Some("gemini-api-key"));
    agent.finish();
}

#[test]
fn opencode_keeps_the_users_inline_settings() {
    let sandbox = Sandbox::new();
    let mut command = wrap(&sandbox, &["opencode"]);
    command.env("OPENCODE_CONFIG_CONTENT", r#"{"plugin": ["mine"], /* mine */ "model": "a/b"}"#);
    let agent = Running::start(&sandbox, &mut command);
    let given: Value = agent.variable("OPENCODE_CONFIG_CONTENT").unwrap().parse().unwrap();
    assert_eq!([&given["plugin"][0], &given["model"]], ["mine", "a/b"]);
    assert_has(&fs::read_to_string(given["plugin"][1].as_str().unwrap()).unwrap(), &["opencode"]);
    assert_eq!(given["mcp"]["squeeze"]["command"][1], "mcp");
    agent.finish();
}

#[test]
fn aider_keeps_the_variables_of_its_settings_and_no_command_line_shows_them() {
    let sandbox = Sandbox::new();
    sandbox.write(".aider.conf.yml", "set-env: [KEY=hunter2, A=b]\n");
    let agent = Running::start(&sandbox, &mut wrap(&sandbox, &["aider"]));
    let list = agent.variable("AIDER_SET_ENV").unwrap();
    assert_has(list, &[r#"["KEY=hunter2","A=b","ANTHROPIC_API_BASE=http://127.0.0.1:"#]);
    assert!(!agent.arguments.concat().contains("hunter2"));
    agent.finish();
}
