//! Users' rules, and `squeeze rules`.

use serde_json::{Value, json};

use crate::sandbox::{MASKED_TOKEN, Sandbox, assert_has, passes, token};

const RULE: &str = r#"id = "deploy"
about = "Drops uploads."

[[line]]
match = "uploaded part {int}"
class = "noise"
label = "uploads"
detect = true

[[test]]
input = "deployed"
keeps = ["deployed"]
"#;

fn log() -> String {
    (0..50).map(|n| format!("uploaded part {n}\n")).collect::<String>() + "deployed\n"
}

fn with_rule(path: &str, text: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write(path, text);
    sandbox
}

#[test]
fn a_folder_of_rules_applies_only_when_it_is_named() {
    let sandbox = with_rule("mine/deploy.toml", RULE);
    assert_eq!(sandbox.apply(&[], log()), log());
    assert_has(&sandbox.apply(&["--rules", "mine"], log()), &["[squeeze 1-50: uploads]"]);
}

#[test]
fn the_users_own_rules_apply_beside_the_built_in_ones() {
    let text = with_rule("home/rules/deploy.toml", RULE).apply(&[], log() + &passes(50));
    assert_has(&text, &[": uploads]", ": passing tests]"]);
}

#[test]
fn a_rule_cannot_turn_masking_off() {
    let sandbox =
        with_rule("home/rules/a.toml", &RULE.replacen("deploy", "secrets-development", 1));
    assert_eq!(sandbox.apply(&[], token()), MASKED_TOKEN);
}

#[test]
fn broken_or_missing_rules_stop_apply() {
    let sandbox = with_rule("mine/deploy.toml", &RULE.replace("label", "lable"));
    sandbox.run(&["apply", "--rules", "mine"], log()).assert_fails(2, "deploy.toml:7");
    sandbox.run(&["apply", "--rules", "gone"], log()).assert_fails(2, "cannot read rules from");
}

#[test]
fn check_takes_files_and_folders() {
    let sandbox = with_rule("mine/deploy.toml", RULE);
    for path in ["mine", "mine/deploy.toml"] {
        assert_has(&sandbox.run(&["rules", "check", path], "").text(), &["ok: 1 checked"]);
    }
    sandbox.write("empty/notes.txt", "");
    sandbox.run(&["rules", "check", "empty"], "").assert_fails(2, "no *.toml rule file");
}

#[test]
fn check_and_test_point_at_a_mistake_and_exit_with_one() {
    let sandbox = with_rule("home/rules/deploy.toml", &RULE.replace("label", "lable"));
    for command in ["check", "test"] {
        sandbox.run(&["rules", command], "").assert_fails(1, "deploy.toml:7");
    }
}

#[test]
fn check_places_errors_for_an_editor() {
    let rule = "\u{feff}id = 'a'\r\nabout = 'A.'\r\ndetect = ['😀 b', '{nmu} c']\r\n";
    let sandbox = with_rule("bad.toml", rule);
    let run = sandbox.run(&["rules", "check", "--json", "bad.toml"], "");
    assert_eq!((run.code, &*run.stderr), (Some(1), ""));
    let error = json!({
        "code": "unknown-hole", "message": "unknown hole `nmu`", "help": "did you mean `num`?",
        "path": "bad.toml", "start": {"line": 3, "column": 21}, "end": {"line": 3, "column": 24},
        "related": null,
    });
    let report: Value = serde_json::from_slice(&run.stdout).unwrap();
    assert_eq!(report, json!({"format": 1, "total": 1, "errors": [error]}));

    sandbox.write("good.toml", RULE);
    assert_has(
        &sandbox.run(&["rules", "check", "--json", "good.toml"], "").text(),
        &["\"errors\":[]"],
    );
}

#[test]
fn test_reports_what_did_not_hold() {
    let sandbox = with_rule("good.toml", RULE);
    assert_eq!(sandbox.run(&["rules", "test", "good.toml"], "").text(), "1 passed, 0 failed\n");
    sandbox.write("bad.toml", RULE.replace("[\"deployed\"]", "[\"absent\"]"));
    let run = sandbox.run(&["rules", "test", "bad.toml"], "");
    assert_eq!(run.code, Some(1));
    let report = String::from_utf8(run.stdout).unwrap();
    assert_has(&report, &["bad.toml:10: does not keep \"absent\"", "0 passed, 1 failed"]);
}

#[test]
fn a_failed_test_exits_with_one_though_nobody_reads_the_report() {
    // The longer report is more than any buffer holds.
    for faults in [1, 5_000] {
        let absent: Vec<_> = (0..faults).map(|n| format!("absent {n}")).collect();
        let sandbox =
            with_rule("bad.toml", &RULE.replace("[\"deployed\"]", &format!("{absent:?}")));
        let closed = std::io::pipe().unwrap().1;
        let output =
            sandbox.command(&["rules", "test", "bad.toml"]).stdout(closed).output().unwrap();
        assert_eq!((output.status.code(), output.stderr.len()), (Some(1), 0));
    }
}

#[test]
fn the_built_in_rules_pass_their_tests() {
    assert_has(&Sandbox::new().run(&["rules", "test"], "").text(), &[" passed, 0 failed"]);
}

#[test]
fn list_names_each_rule_and_its_samples() {
    let sandbox = with_rule("mine/deploy.toml", RULE);
    let list = sandbox.run(&["rules", "list", "--rules", "mine"], "").text();
    let words = list.split_whitespace().collect::<Vec<_>>().join(" ");
    assert_has(&words, &["cargo-test real", "travis docs", "deploy inline Drops uploads."]);
}

#[test]
fn explain_names_the_pattern_behind_each_line_and_masks_secrets() {
    let sandbox = with_rule("home/rules/deploy.toml", RULE);
    let text = sandbox.run(&["rules", "explain"], log() + &token()).text();
    assert_has(&text, &["kind: log\n", " 1 drop noise    deploy:5 ", "51 keep", MASKED_TOKEN]);
}

#[test]
fn explain_can_be_brief_and_quotes_the_patterns() {
    let sandbox = with_rule("home/rules/deploy.toml", RULE);
    let short = sandbox.run(&["rules", "explain", "--short"], log()).text();
    assert_has(
        &short,
        &["and 49 more", "50 deploy:5  match = \"uploaded", "50 to drop, 1 to keep"],
    );
    let unmatched = sandbox.run(&["rules", "explain", "--unmatched"], log()).text();
    assert!(unmatched.contains("| deployed") && !unmatched.contains("| uploaded"), "{unmatched}");
}

#[test]
fn a_label_may_have_accents_however_they_are_composed() {
    for label in ["envoy\u{e9}s", "envoye\u{301}s"] {
        let sandbox =
            with_rule("home/rules/a.toml", &RULE.replace("\"uploads\"", &format!("'{label}'")));
        assert_has(&sandbox.apply(&[], log()), &[&format!("[squeeze 1-50: {label}]")]);
    }
}
