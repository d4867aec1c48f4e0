//! `squeeze discover`, on transcripts that the real agents wrote.

use serde_json::Value;

use crate::sandbox::{Run, Sandbox, assert_has};

const CLAUDE: &str = include_str!("../fixtures/transcripts/claude.jsonl");
const CODEX: &str = include_str!("../fixtures/transcripts/codex.jsonl");
const CODE_MODE: &str = include_str!("../fixtures/transcripts/codex-code-mode.jsonl");

fn discover(sandbox: &Sandbox, arguments: &[&str]) -> Run {
    let mut command = sandbox.command(&[&["discover"], arguments].concat());
    let folders = [("CLAUDE_CONFIG_DIR", "claude"), ("CODEX_HOME", "codex")];
    std::fs::create_dir_all(sandbox.path("tmp")).unwrap();
    Run::of(command.envs(folders.map(|(name, folder)| (name, sandbox.path(folder)))), b"")
}

fn replay(transcript: impl AsRef<[u8]>) -> Value {
    let sandbox = Sandbox::new();
    sandbox.write("session", transcript);
    let json = discover(&sandbox, &["session", "--json"]).text();
    serde_json::from_str::<Value>(&json).unwrap()["transcripts"].take()
}

/// Written output of a program that no rule knows.
fn uploads() -> String {
    (1..200).map(|n| format!("[{n}/200] uploading shard-{n}.bin ({} kB)\n", n * 37)).collect()
}

#[test]
fn each_agents_transcript_shows_a_saving_and_an_unknown_command() {
    for transcript in [CLAUDE, CODEX, CODE_MODE] {
        let replay = replay(transcript);
        assert_eq!(replay["total"]["results"], 3, "{replay}");
        assert_eq!(replay["damaged_lines"], 0);
        assert_eq!(replay["by_rule"][0]["name"], "cargo-test");
        assert!(replay["by_rule"][0]["tokens_saved"].as_i64().unwrap() > 400, "{replay}");
        assert_eq!(replay["unknown_commands"][0]["name"], "shipit");
        assert_eq!(replay["by_day"][0]["results"], 3);
    }
}

#[test]
fn damage_repeats_and_line_endings_change_no_sum() {
    let torn = &CLAUDE[..50];
    let messy = format!("\u{feff}{torn}\n\0\n{}{CLAUDE}{torn}", CLAUDE.replace('\n', "\r\n"));
    let messy = replay(messy);
    assert_eq!((&messy["total"], &messy["damaged_lines"]), (&replay(CLAUDE)["total"], &3.into()));
}

#[test]
fn a_result_that_was_shrunk_is_not_claimed_again() {
    let replay = replay(CLAUDE.replace("running 61 tests", "[squeeze 1-9: progress]"));
    assert_eq!(
        (&replay["already_shrunk"], &replay["total"]["tokens_saved"]),
        (&1.into(), &0.into())
    );
}

#[test]
fn it_finds_the_agents_folders_stores_nothing_and_leads_to_a_new_rule() {
    let sandbox = Sandbox::new();
    assert_has(&discover(&sandbox, &[]).text(), &["Recorded: nothing yet", "no tool results"]);
    sandbox.write("claude/projects/app/one.jsonl", CLAUDE);
    let compressed = zstd::encode_all(CODEX.as_bytes(), 0).unwrap();
    sandbox.write("codex/sessions/2026/12/31/two.jsonl.zst", compressed);
    let report = discover(&sandbox, &[]).text();
    assert_has(&report, &["Transcripts (2 read)", "in 6 results", "is an estimate"]);
    assert!(!sandbox.path("home").exists());
    assert_eq!(sandbox.path("tmp").read_dir().unwrap().count(), 0);

    let suggested = shlex::split(report.lines().last().unwrap()).unwrap();
    sandbox.write("sample.log", uploads());
    let drafted = sandbox.run(&Vec::from_iter(suggested[1..].iter().map(String::as_str)), "");
    assert_has(&drafted.stderr, &["Wrote", "shipit.toml"]);
}

#[test]
fn it_shows_what_was_recorded_and_refuses_a_missing_path() {
    let sandbox = Sandbox::new();
    sandbox.apply(&["--command", "shipit"], uploads());
    let report = discover(&sandbox, &["--no-transcripts"]).text();
    assert_has(&report, &["Recorded: squeeze saved", "the fallback", "rules new shipit"]);
    discover(&sandbox, &["absent"]).assert_fails(2, "cannot read absent");
}
