//! Setting up the agents that get hooks and no proxy.

use serde_json::json;

use super::home::Home;
use crate::sandbox::assert_has;

const CURSORS_HOOKS: &str = ".cursor/hooks.json";

#[test]
fn each_is_set_up_found_sound_and_undone() {
    for (agent, file) in [
        ("copilot", ".copilot/hooks/squeeze.json"),
        ("cursor", CURSORS_HOOKS),
        ("cline", ".cline/plugins/squeeze.js"),
        ("amp", ".config/amp/plugins/squeeze.ts"),
        ("pi", ".pi/agent/extensions/squeeze.js"),
    ] {
        let home = Home::new();
        let before = home.snapshot();
        home.setup(&[agent, "--instructions"]);
        assert_has(&home.read(file), &[&home.sandbox.path("bin/squeeze").display().to_string()]);
        assert_has(&home.setup(&[agent]), &["nothing to change"]);
        assert_eq!(home.proxy_pid(), None);
        home.setup(&["--undo"]);
        assert_eq!(home.snapshot(), before, "{agent}");

        home.setup(&[agent]);
        let found = home.run(&["doctor", agent]).text();
        assert_has(&found, &["refuses to overwrite a secret", "shrinks and masks"]);
    }
}

#[test]
fn cursors_own_hooks_and_version_stay() {
    let home = Home::new();
    let own = r#"{"version": 2, "hooks": {"preToolUse": [{"command": "audit"}]}}"#;
    home.write(CURSORS_HOOKS, own);
    home.setup(&["cursor"]);
    let mut hooks = home.json(CURSORS_HOOKS);
    assert_eq!(hooks["version"], 2);
    assert_eq!(hooks["hooks"]["preToolUse"][0], json!({ "command": "audit" }));
    assert_has(&hooks["hooks"]["preToolUse"][1]["command"].take().to_string(), &["hook cursor"]);
    home.write(CURSORS_HOOKS, home.read(CURSORS_HOOKS).replace("60", "5"));
    home.setup(&["--undo"]);
    assert_eq!(home.read(CURSORS_HOOKS), own);
}

#[test]
fn hooks_that_the_user_adds_later_keep_the_version_that_they_need() {
    let home = Home::new();
    home.setup(&["cursor"]);
    let mut hooks = home.json(CURSORS_HOOKS);
    hooks["hooks"]["stop"] = json!([{ "command": "notify" }]);
    home.write(CURSORS_HOOKS, hooks.to_string());
    home.setup(&["--undo"]);
    let left = json!({ "version": 1, "hooks": { "stop": [{ "command": "notify" }] } });
    assert_eq!(home.json(CURSORS_HOOKS), left);
}

#[test]
fn copilot_goes_on_when_the_binary_is_gone() {
    let home = Home::new();
    home.setup(&["copilot"]);
    let hooks = home.json(".copilot/hooks/squeeze.json");
    let command = hooks["hooks"]["PreToolUse"][0]["command"].as_str().unwrap();
    std::fs::remove_file(home.sandbox.path("bin/squeeze")).unwrap();
    assert_eq!(home.shell(&format!("set +e; exec 2>/dev/null; {command}")), "");
    assert_eq!(home.run(&["doctor", "copilot"]).code, Some(1));
}
