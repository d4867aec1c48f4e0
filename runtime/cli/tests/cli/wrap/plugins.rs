//! The agents that get a plugin for the run.

use std::fs;
use std::path::Path;

use super::{Running, wrap};
use crate::sandbox::{Sandbox, assert_has};

fn value_of<'a>(agent: &'a Running, flag: &str) -> Option<&'a Path> {
    agent.arguments.iter().skip_while(|word| *word != flag).nth(1).map(Path::new)
}

#[test]
fn a_flag_names_a_plugin_that_goes_with_the_run() {
    for (program, manifest, call) in [
        ("copilot", "plugin.json", "hook copilot"),
        ("cursor-agent", ".cursor-plugin/plugin.json", "hook cursor"),
    ] {
        let sandbox = Sandbox::new();
        let agent = Running::start(&sandbox, &mut wrap(&sandbox, &[program, "-p", "hello"]));
        let folder = value_of(&agent, "--plugin-dir").unwrap().to_owned();
        assert_has(&fs::read_to_string(folder.join(manifest)).unwrap(), &["hooks/hooks.json"]);
        let hooks = fs::read_to_string(folder.join("hooks/hooks.json")).unwrap();
        assert_has(&hooks, &[call, r#""version":1"#]);
        assert!(agent.arguments.ends_with(&["-p".into(), "hello".into()]));
        assert_eq!(agent.notices(), "");
        assert!(!folder.exists());
    }
}

#[test]
fn no_flag_is_added_to_a_subcommand_or_after_setup() {
    let sandbox = Sandbox::new();
    let is_given = |words: &[&str]| {
        let agent = Running::start(&sandbox, &mut wrap(&sandbox, words));
        let is_given = value_of(&agent, "--extension").is_some_and(Path::is_file);
        agent.finish();
        is_given
    };
    assert!(is_given(&["pi"]) && !is_given(&["pi", "list"]));
    sandbox.write("user/.pi/agent/extensions/squeeze.js", "");
    assert!(!is_given(&["pi"]));
}

#[test]
fn a_plugin_in_the_agents_folder_is_for_one_run_and_leaves_nothing() {
    for (program, folder) in [("cline", "user/.cline/plugins"), ("amp", "user/.config/amp/plugins")]
    {
        let sandbox = Sandbox::new();
        let agent = Running::start(&sandbox, &mut wrap(&sandbox, &[program]));
        let run = agent.variable("SQUEEZE_WRAP_RUN").unwrap();
        let plugin = fs::read_to_string(sandbox.path(folder).join(run)).unwrap();
        assert_has(&plugin, &[&format!("onlyRun = \"{run}\""), &format!("ask(\"{program}\"")]);
        assert_eq!(agent.notices(), "");
        assert_eq!(fs::read_dir(sandbox.path("user")).unwrap().count(), 0);
    }
}
