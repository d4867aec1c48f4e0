//! An agent that no Rust knows of gets hooks, setup, undo and doctor from one profile.
//!
//! There is no harness, since this program is also the `squeeze` whose hook setup registers.

use std::collections::BTreeSet;
use std::process::Command;
use std::{env, fs, io};

use serde_json::{Value, json};
use squeeze_agents::doctor::{Status, examine};
use squeeze_agents::setup::{Extras, Plan, Record, Wants};
use squeeze_agents::{Agent, Context, hook};

const PROFILE: &str = r#"
order = 100
folder = ["$NEWCOMER_HOME", "~/.newcomer"]
settings = ["config.json"]
instructions.file = ["RULES.md"]
allow.entry = { kind = "item", at = ["allowed"], value = "squeeze expand" }
shell.tool = "bash"

[hooks]
witness = "call"
handler = { command = "{command}", seconds = 5 }
members = { hook_event_name = "on", tool_name = "tool", tool_response = "outcome" }
before = { event = "willRun", answer = { stop = true, why = "{reason}" } }

[hooks.after]
event = "didRun"
answer = { instead = "{response}" }
sample = { printed = "{output}", status = 0 }
texts = ["/printed"]
exit.at = "/status"
"#;

fn main() -> anyhow::Result<()> {
    let agent = Agent::add("newcomer", PROFILE)?;
    match env::args().skip(1).collect::<Vec<_>>().join(" ").as_str() {
        "hook newcomer" => println!("{}", hook::answer(agent, io::stdin())?.unwrap_or(json!({}))),
        "in-a-new-home" => set_up_examine_and_undo(agent)?,
        _ if cfg!(unix) => {
            let home = tempfile::tempdir()?;
            let mut test = Command::new(env::current_exe()?);
            test.arg("in-a-new-home").current_dir(&home).env_clear();
            assert!(test.env("HOME", home.path()).env("PATH", home.path()).status()?.success());
            println!("test a_profile_alone_adds_an_agent ... ok");
        }
        _ => {}
    }
    Ok(())
}

fn set_up_examine_and_undo(agent: Agent) -> anyhow::Result<()> {
    let context = Context::of_user()?;
    let folder = context.home.join(".newcomer");
    let (file, own) = (folder.join("config.json"), "{\n  \"theme\": \"dark\"\n}\n");
    assert!(!agent.is_installed(&context));
    fs::create_dir(&folder)?;
    fs::write(&file, own)?;
    assert!(agent.is_installed(&context));

    let (mut agents, record) = (BTreeSet::from([agent]), Record::read()?);
    let wants = Wants::of(
        &mut agents,
        &record,
        Extras { allow_rule: true, instructions: true, despite_policy: false },
    )?;
    Plan::new(&record, &agents, &wants)?.apply()?;
    let settings: Value = serde_json::from_slice(&fs::read(&file)?)?;
    for event in ["willRun", "didRun"] {
        let handler = &settings["hooks"][event][0]["hooks"][0];
        assert!(handler["command"].as_str().is_some_and(|line| line.ends_with(" hook newcomer")));
        assert_eq!(handler["seconds"], 5);
    }
    assert_eq!(settings["allowed"], json!(["squeeze expand"]));
    assert!(fs::read_to_string(folder.join("RULES.md"))?.contains("squeeze run"));

    let log: String = (0..900).map(|number| format!("test case_{number} ... ok\n")).collect();
    let event = json!({
        "on": "didRun", "tool": "bash", "tool_input": { "command": "cargo test" },
        "outcome": { "printed": log, "status": 0 },
    });
    let answer = hook::answer(agent, event.to_string().as_bytes())?.unwrap_or_default();
    let sent = answer["instead"]["printed"].as_str().unwrap_or_default();
    assert!(sent.contains("[squeeze") && sent.len() < log.len() / 4, "{answer}");

    let findings = examine(Some(agent))?;
    let its_own = findings.iter().filter(|finding| finding.subject == "newcomer");
    let checks: Vec<_> = its_own.map(|found| (found.check, found.status == Status::Ok)).collect();
    assert_eq!(checks, [("hook", true), ("guard", true)], "{}", json!(findings));

    let record = Record::read()?;
    Plan::new(&record, &record.clients(), &Wants::default())?.apply()?;
    assert_eq!(fs::read_to_string(&file)?, own);
    assert!(!folder.join("RULES.md").exists());
    Ok(())
}
