//! Help, completions and the manual.

use crate::sandbox::{Run, Sandbox, assert_has};

/// Each command's name and summary.
fn commands(sandbox: &Sandbox) -> Vec<(String, String)> {
    let help = sandbox.run(&["--help"], "").text();
    let list = help.split_once("Commands:\n").unwrap().1.split_once("\n\n").unwrap().0;
    let rows = list.lines().filter_map(|line| line.trim().split_once(' '));
    rows.filter(|it| it.0 != "help").map(|it| (it.0.to_owned(), it.1.trim().to_owned())).collect()
}

#[test]
fn every_command_has_an_example_a_completion_and_a_manual_page() {
    let sandbox = Sandbox::new();
    let completions = sandbox.run(&["completions", "fish"], "").text();
    assert_eq!(sandbox.run(&["man", "--out", "pages"], "").text(), "");
    let commands = commands(&sandbox);
    assert!(commands.len() > 10);
    for (name, summary) in commands {
        let help = sandbox.run(&[&name, "--help"], "").text();
        assert!(help.starts_with(&summary) && help.contains("Example"), "{help}");
        assert_has(&completions, &[&format!("-a \"{name}\"")]);
        assert!(sandbox.path(&format!("pages/squeeze-{name}.1")).exists(), "{name}");
    }
    assert_has(&sandbox.run(&["man"], "").text(), &[".TH squeeze 1"]);
}

#[test]
fn no_color_turns_colour_off() {
    let sandbox = Sandbox::new();
    let mut help = sandbox.command(&["--help"]);
    assert!(Run::of(help.env("CLICOLOR_FORCE", "1"), b"").text().contains('\x1b'));
    assert!(!Run::of(help.env("NO_COLOR", "1"), b"").text().contains('\x1b'));
}
