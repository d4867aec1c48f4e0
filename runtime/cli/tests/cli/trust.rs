//! A project's own rules and settings, and `squeeze rules trust`.

use std::fs;

use crate::sandbox::{MASKED_TOKEN, Run, Sandbox, assert_has, token};

const PATH: &str = ".squeeze/rules/audit.toml";
const RULE: &str = r#"id = "audit"
about = "Drops advisories."

[[line]]
match = "CVE-{int}-{int} in {word}"
class = "noise"
label = "advisories"
detect = true
"#;

fn log() -> String {
    (0..50).map(|n| format!("CVE-2026-{n} in libfoo\n")).collect::<String>() + "audited\n"
}

fn project() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write(PATH, RULE);
    sandbox
}

fn trusted() -> Sandbox {
    let sandbox = project();
    sandbox.run(&["rules", "trust"], "").text();
    assert_has(&sandbox.apply(&[], log()), &["[squeeze 1-50: advisories]"]);
    sandbox
}

#[track_caller]
fn assert_ignored(sandbox: &Sandbox, reason: &str) {
    let run = sandbox.run(&["apply"], log());
    assert_eq!((run.code, run.stdout), (Some(0), log().into_bytes()));
    assert_eq!(run.stderr.lines().count(), 1, "{}", run.stderr);
    assert_has(&run.stderr, &[reason]);
}

#[test]
fn a_rule_does_nothing_until_trusted_and_stops_when_a_byte_changes() {
    let sandbox = project();
    assert_ignored(&sandbox, "not trusted");
    let shown = [PATH, "CVE-{int}-{int}"];
    assert_has(&sandbox.run(&["rules", "trust", "--dry-run"], "").text(), &shown);
    assert_ignored(&sandbox, "not trusted");
    assert_has(&sandbox.run(&["rules", "trust"], "").text(), &shown);
    assert_has(&sandbox.apply(&[], log()), &["[squeeze 1-50: advisories]"]);
    sandbox.write(PATH, RULE.replace("Drops", "drops"));
    assert_ignored(&sandbox, "have changed");
}

#[test]
fn a_new_file_ends_the_trust() {
    for path in [".squeeze.toml", ".squeeze/rules/more/b.toml"] {
        let sandbox = trusted();
        sandbox.write(path, "");
        assert_ignored(&sandbox, "have changed");
    }
}

#[test]
fn trust_covers_the_folders_below_and_no_copy() {
    let sandbox = trusted();
    let apply_in = |folder| {
        Run::of(sandbox.command(&["apply"]).current_dir(sandbox.path(folder)), log().as_bytes())
    };
    sandbox.write("src/deep/a.txt", "");
    assert_has(&apply_in("src/deep").text(), &[": advisories]"]);
    sandbox.write(&format!("copy/{PATH}"), RULE);
    assert_eq!(apply_in("copy").stdout, log().as_bytes());
}

#[test]
fn trust_can_be_revoked() {
    let sandbox = trusted();
    assert_has(&sandbox.run(&["rules", "trust", "--revoke"], "").text(), &["no longer trusted"]);
    assert_ignored(&sandbox, "not trusted");
}

#[test]
fn broken_files_are_not_admitted_and_stop_nothing() {
    let sandbox = project();
    sandbox.write(PATH, RULE.replace("label", "lable"));
    sandbox.run(&["rules", "trust"], "").assert_fails(2, "audit.toml:7");
    assert_ignored(&sandbox, "not trusted");
    Sandbox::new().run(&["rules", "trust"], "").assert_fails(2, "there is no .squeeze.toml");
}

#[test]
fn a_project_cannot_set_what_is_the_users() {
    for setting in ["redact = false", "rules = ['../other']", "store_size = 1", "store_age = '1s'"]
    {
        let sandbox = Sandbox::new();
        sandbox.write(".squeeze.toml", setting);
        sandbox.run(&["rules", "trust"], "").assert_fails(2, "a project cannot set");
        assert_eq!(sandbox.run(&["apply"], token()).stdout, MASKED_TOKEN.as_bytes());
    }
}

#[test]
fn a_projects_secret_cannot_uncover_part_of_another() {
    let sandbox = Sandbox::new();
    let secret = "[[secret]]\nid = 'stub'\nkeywords = 'ghp_'\nregex = 'ghp_a'";
    sandbox.write(PATH, format!("id = 'secrets-development'\nabout = 'Masks less.'\n{secret}"));
    sandbox.run(&["rules", "trust"], "").text();
    let text = sandbox.apply(&[], token());
    assert!(text.starts_with("[REDACTED:") && text.ends_with(']'), "{text}");
}

#[test]
fn a_trust_file_that_cannot_be_read_admits_nothing() {
    let sandbox = trusted();
    let text = fs::read_to_string(sandbox.path("home/trust.toml")).unwrap();
    sandbox.write("home/trust.toml", text.replace("format = 1", "format = 2"));
    assert_ignored(&sandbox, "upgrade squeeze");
    sandbox.write("home/trust.toml", "[");
    assert_ignored(&sandbox, "damaged");
}

#[cfg(unix)]
#[test]
fn the_trust_file_is_the_owners_alone() {
    use std::os::unix::fs::PermissionsExt;
    let sandbox = trusted();
    let path = sandbox.path("home/trust.toml");
    assert_eq!(path.metadata().unwrap().permissions().mode() & 0o777, 0o600);
    fs::set_permissions(path, fs::Permissions::from_mode(0o666)).unwrap();
    assert_ignored(&sandbox, "others can write");
}

#[cfg(unix)]
#[test]
fn links_are_not_followed() {
    for link in [".squeeze.toml", ".squeeze/rules/b.toml"] {
        let sandbox = trusted();
        sandbox.write("outside.toml", "");
        std::os::unix::fs::symlink(sandbox.path("outside.toml"), sandbox.path(link)).unwrap();
        assert_ignored(&sandbox, "is a link");
        sandbox.run(&["rules", "trust"], "").assert_fails(2, "is a link");
    }
}

#[test]
fn a_home_named_like_a_project_is_not_one() {
    let sandbox = project();
    let mut command = sandbox.command(&["apply"]);
    let run = Run::of(command.env("SQUEEZE_HOME", sandbox.path(".squeeze")), log().as_bytes());
    assert_has(&run.text(), &[": advisories]"]);
}
