//! Setup damages nothing.

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};

use serde_json::json;

use super::home::{Home, succeed};
use crate::sandbox::{assert_has, token};

const CLAUDE: &str = ".claude/settings.json";
const SETTINGS: &str = r#"{
    // Mine.
    "permissions": { "allow": ["Bash(ls:*)"], "deny": ["Bash(git push:*)"] },
    "hooks": {
        "PreToolUse": [
            { "hooks": [{ "type": "command", "command": "audit" }] }
        ]
    }
}"#;

#[test]
fn an_empty_home_is_empty_again_after_every_client_is_undone() {
    let home = Home::new();
    for program in ["claude", "codex", "gemini", "opencode", "aider", "code", "cursor"] {
        home.install(program, "");
    }
    let before = home.snapshot();
    let shown = home.setup(&["--dry-run", "--instructions"]);
    assert_has(
        &shown,
        &["settings.json (new)", "config.toml", "squeeze.js", ".aider.conf.yml", "mcp.json"],
    );
    home.run(&["setup"]).stderr.find("name a client, or add --yes").unwrap();
    assert_eq!(home.snapshot(), before);

    home.setup(&["--yes", "--instructions"]);
    let set_up = home.snapshot();
    let again = home.setup(&[]);
    assert_has(
        &again,
        &[
            "nothing to change",
            "PostToolUse",
            "openai_base_url",
            "plugin",
            "MCP server",
            "allow rule",
            "instructions",
        ],
    );
    assert_eq!(home.snapshot(), set_up);
    home.setup(&["--undo", "--dry-run"]);
    assert_eq!(home.snapshot(), set_up);

    home.setup(&["--undo"]);
    assert_eq!((home.snapshot(), home.proxy_pid()), (before, None));
    assert_has(&home.setup(&["--undo"]), &["nothing to undo"]);
}

#[test]
fn links_modes_encodings_and_line_endings_are_kept() {
    let home = Home::new();
    home.write("dotfiles/claude.json", format!("\u{feff}{}", SETTINGS.replace('\n', "\r\n")));
    fs::set_permissions(home.path("dotfiles/claude.json"), fs::Permissions::from_mode(0o640))
        .unwrap();
    let wide = "\u{feff}# Règles\r\nBe brief.".encode_utf16().flat_map(u16::to_le_bytes);
    home.write(".claude/CLAUDE.md", wide.collect::<Vec<_>>());
    symlink("../dotfiles/claude.json", home.path(CLAUDE)).unwrap();
    home.write(".zshrc", b"# caf\xe9\nalias l=ls");
    let before = home.snapshot();

    home.setup(&["claude", "--instructions"]);
    home.setup(&["claude"]);
    let text = home.read("dotfiles/claude.json");
    assert_has(&text, &["\u{feff}{\r\n    // Mine.\r\n", "audit"]);
    assert_eq!(
        (text.matches("hook claude").count(), text.matches('\n').count()),
        (3, text.matches("\r\n").count())
    );
    assert_eq!(home.snapshot()[&home.path(CLAUDE)], before[&home.path(CLAUDE)]);
    assert_eq!(home.path(CLAUDE).metadata().unwrap().permissions().mode() & 0o777, 0o640);

    home.setup(&["claude", "--undo"]);
    assert_eq!(home.snapshot(), before);
}

#[test]
fn permissions_gain_one_rule_and_only_with_consent() {
    let home = Home::new();
    home.write(CLAUDE, SETTINGS);
    let mut permissions = home.json(CLAUDE)["permissions"].clone();
    assert_has(&home.setup(&["claude"]), &["--yes adds a rule"]);
    assert_eq!(home.json(CLAUDE)["permissions"], permissions);
    home.setup(&["claude", "--yes"]);
    permissions["allow"] = json!(["Bash(ls:*)", "Bash(squeeze expand:*)"]);
    assert_eq!(home.json(CLAUDE)["permissions"], permissions);
}

#[test]
fn undo_leaves_what_the_user_wrote_before_and_since() {
    let home = Home::new();
    let own = SETTINGS.replace("ls:*", "squeeze expand:*");
    home.write(CLAUDE, &own);
    home.setup(&["claude", "--yes"]);
    let edit = |text: &str| text.replace("// Mine.", "\"model\": \"opus\", // Mine.");
    home.write(CLAUDE, edit(&home.read(CLAUDE)));
    home.write(".zshrc", home.read(".zshrc") + "alias l=ls\n");
    home.setup(&["--undo"]);
    assert_eq!((home.read(CLAUDE), home.read(".zshrc")), (edit(&own), "alias l=ls\n".to_owned()));
}

#[test]
fn a_file_that_two_clients_share_is_undone_with_the_last() {
    let home = Home::new();
    home.write(".claude/CLAUDE.md", "Be brief.\n");
    fs::create_dir(home.path(".codex")).unwrap();
    symlink("../.claude/CLAUDE.md", home.path(".codex/AGENTS.md")).unwrap();
    let before = home.snapshot();
    home.setup(&["claude", "--instructions"]);
    home.setup(&["codex", "--instructions"]);
    home.setup(&["claude", "--undo"]);
    assert_eq!(home.read(".codex/AGENTS.md").matches("squeeze run --").count(), 1);
    assert!(home.proxy_pid().is_some());
    home.setup(&["codex", "--undo"]);
    assert_eq!(home.snapshot(), before);
}

#[test]
fn a_file_that_cannot_be_edited_stops_everything() {
    let cases = [
        (CLAUDE, "{ \"a\": ", "settings.json"),
        (CLAUDE, "{ \"hooks\": [] }", "`hooks` is not an object"),
        (".codex/config.toml", "model = ", "config.toml"),
        (".aider.conf.yml", "model: [", ".aider.conf.yml"),
        (".cursor/mcp.json", "[]", "no keys and values"),
        (".zshrc", "# >>> squeeze proxy >>>\nmine\n", "has no"),
        (".local/state/squeeze/setup.json", "{\"format\": 3}", "reads formats up to 2"),
    ];
    for (file, text, message) in cases {
        let home = Home::new();
        home.install("gemini", "");
        home.write(file, text);
        let before = home.snapshot();
        home.run(&["setup", "--yes"]).assert_fails(2, message);
        assert_eq!(home.snapshot(), before);
    }
}

#[test]
fn a_record_of_the_first_format_is_undone() {
    const RECORD: &str = ".local/state/squeeze/setup.json";
    let home = Home::new();
    home.setup(&["vscode"]);
    let mut record = home.json(RECORD);
    let file = record["files"][0]["path"].as_str().unwrap().to_owned();
    record["format"] = 1.into();
    home.write(RECORD, record.to_string());
    assert!(fs::exists(&file).unwrap());
    home.setup(&["--undo"]);
    assert!(!fs::exists(&file).unwrap());
}

#[test]
fn a_proxy_that_cannot_start_takes_the_changes_back() {
    let home = Home::new();
    home.write(".config/squeeze/config.toml", format!("upstreams.loop = '{}'\n", home.url("")));
    let before = home.snapshot();
    let run = home.run(&["setup", "claude"]);
    assert_has(&run.stderr, &["nothing was changed", "the proxy itself"]);
    assert_eq!((run.code, home.snapshot()), (Some(2), before));
}

#[test]
fn keys_in_a_file_are_neither_shown_nor_recorded() {
    let home = Home::new();
    home.write(CLAUDE, json!({ "env": { "GITHUB_TOKEN": token() } }).to_string());
    let told = home.setup(&["claude"]) + &home.read(".local/state/squeeze/setup.json");
    assert!(!told.contains(&token()));
}

#[test]
fn a_binary_in_an_awkward_folder_off_the_path_still_runs() {
    let home = Home::new();
    let moved = home.sandbox.path("Program Files/it's $HOME/squeeze");
    fs::create_dir_all(moved.parent().unwrap()).unwrap();
    let built = env!("CARGO_BIN_EXE_squeeze");
    fs::hard_link(built, &moved).or_else(|_| fs::copy(built, &moved).map(drop)).unwrap();
    home.setup(&["claude"]);
    fs::remove_file(home.sandbox.path("bin/squeeze")).unwrap();

    let told = home.shell("\"$HOME\"/../Program*/*/squeeze setup claude 2>&1");
    assert_has(&told, &["not on the PATH"]);
    assert_eq!(
        home.shell(". ~/.zshrc; command -v squeeze").trim_end(),
        moved.canonicalize().unwrap().to_str().unwrap()
    );
    let hooks = &home.json(CLAUDE)["hooks"]["SessionStart"];
    assert_eq!(hooks.as_array().unwrap().len(), 2);
    home.kill_proxy();
    assert_eq!(home.shell(hooks[1]["hooks"][0]["command"].as_str().unwrap()), "");
    succeed(&mut home.command(&["proxy", "status"]));
}
