//! `squeeze setup`.

use std::collections::BTreeSet;
use std::io::{self, IsTerminal, Write};

use anyhow::{Result, ensure};
use squeeze_agents::setup::{Extras, Plan, Record, Route, Wants, routes};
use squeeze_agents::terminal::{printable, say};
use squeeze_agents::{Agent, Context};
use squeeze_settings::{Upstream, Value};

use super::{Verdict, joining};
use crate::options::agent_name;

const EXAMPLES: &str = "\
Examples:
  squeeze setup
  squeeze setup claude --instructions
  squeeze setup --gateway https://squeeze.example.com
  squeeze setup --dry-run
  squeeze setup --undo";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Setup {
    /// The agent or editor [default: all that are installed]
    #[arg(value_parser = agent_name())]
    client: Option<Agent>,
    /// Take out what setup added, and put back what it replaced
    #[arg(long, conflicts_with = "instructions")]
    undo: bool,
    /// Show the changes, and make none
    #[arg(long)]
    dry_run: bool,
    /// Also teach the model `squeeze run`, in the client's file of instructions
    #[arg(long)]
    instructions: bool,
    /// Work through a team's gateway; its token is read from SQUEEZE_GATEWAY_TOKEN or standard input
    #[arg(long, value_name = "URL", value_parser = Upstream::from_text, conflicts_with = "undo")]
    gateway: Option<Upstream>,
    /// Use the proxy even where its base URL switches off an organisation's managed settings
    #[arg(long, conflicts_with = "undo")]
    despite_policy: bool,
    /// Answer yes: make the changes, and let the read-only `squeeze expand` run unasked
    #[arg(long, short)]
    yes: bool,
}

impl Setup {
    pub fn run(self, out: &mut dyn Write) -> Result<Verdict> {
        let record = Record::read()?;
        let membership = self.gateway.clone().map(joining::check).transpose()?;
        let verdict =
            if self.undo { self.take_out(&record, out) } else { self.put_in(&record, out) }?;
        match membership {
            _ if self.dry_run || !matches!(verdict, Verdict::Passed) => {}
            Some(membership) => joining::join(&membership)?,
            None if self.undo && self.client.is_none() => joining::leave()?,
            None => {}
        }
        Ok(verdict)
    }

    fn take_out(&self, record: &Record, out: &mut dyn Write) -> Result<Verdict> {
        let clients = self.client.map_or_else(|| record.clients(), |it| [it].into());
        let plan = Plan::new(record, &clients, &Wants::default())?;
        plan.show(out)?;
        if self.dry_run || !(plan.is_empty() || self.confirms()?) {
            return Ok(self.declined());
        }
        plan.apply()?;
        match plan.is_empty() {
            true => say("There is nothing to undo."),
            false => say("Undone. Restart the agents that are running."),
        }
        let context = Context::of_user()?;
        for client in self.client.map_or(Agent::all().collect(), |named| vec![named]) {
            for route in routes(client, &context).unwrap_or_default() {
                let (name, route) = (client.name(), printable(&route.to_string()));
                say(format_args!("Note: {name} still has this, which setup did not add: {route}"));
            }
        }
        Ok(Verdict::Passed)
    }

    fn put_in(&self, record: &Record, out: &mut dyn Write) -> Result<Verdict> {
        let context = Context::of_user()?;
        let is_meant = |it: &Agent| {
            self.client.map_or_else(|| it.is_installed(&context), |named| named == *it)
        };
        let mut clients: BTreeSet<_> = Agent::all().filter(is_meant).collect();
        let all = names(&Agent::all().collect::<Vec<_>>());
        ensure!(!clients.is_empty(), "found no agent; install one, or name one of {all}");

        let mut extras = Extras {
            allow_rule: self.yes,
            instructions: self.instructions,
            despite_policy: self.despite_policy,
        };
        let mut wants = Wants::of(&mut clients, record, extras)?;
        let mut plan = Plan::new(record, &clients, &wants)?;
        if self.asks() && !wants.unallowed.is_empty() {
            let who = names(&wants.unallowed);
            extras.allow_rule = ask(&format!(
                "`squeeze expand` prints what squeeze left out, and the project's files. Let {who} run it unasked?"
            ))?;
            wants = Wants::of(&mut clients, record, extras)?;
            plan = Plan::new(record, &clients, &wants)?;
        }
        plan.show(out)?;
        wants.notes.iter().for_each(|it| say(format_args!("Note: {}", printable(it))));
        if !wants.unallowed.is_empty() {
            let who = names(&wants.unallowed);
            say(format_args!(
                "Note: {who} will ask before each `squeeze expand`; --yes adds a rule that allows it."
            ));
        }
        if !plan.is_empty() && !self.dry_run {
            let is_wanted = self.client.is_some() || self.yes || self.asks();
            ensure!(
                is_wanted,
                "nothing was changed, since there is no terminal to ask on; name a client, or add --yes"
            );
        }
        if self.dry_run || !(plan.is_empty() || self.confirms()?) {
            return Ok(self.declined());
        }
        plan.apply()?;
        if !plan.is_empty() {
            say("Done. Restart the agents that are running. `squeeze doctor` checks the result.");
            return Ok(Verdict::Passed);
        }
        say("There is nothing to change.");
        for client in clients {
            writeln!(out, "{}", client.name())?;
            let show = |route: &Route| writeln!(out, "  {}", printable(&route.to_string()));
            routes(client, &context)?.iter().try_for_each(show)?;
        }
        Ok(Verdict::Passed)
    }

    fn asks(&self) -> bool {
        !self.yes && !self.dry_run && io::stdin().is_terminal()
    }

    fn confirms(&self) -> Result<bool> {
        Ok(!self.asks() || ask("Make these changes?")?)
    }

    fn declined(&self) -> Verdict {
        say("Nothing was changed.");
        if self.dry_run { Verdict::Passed } else { Verdict::Failed }
    }
}

fn names(clients: &[Agent]) -> String {
    clients.iter().map(|it| it.name()).collect::<Vec<_>>().join(", ")
}

fn ask(question: &str) -> Result<bool> {
    write!(io::stderr(), "{question} [y/N] ")?;
    let mut answer = String::new();
    io::stdin().read_line(&mut answer)?;
    Ok(["y", "yes"].contains(&answer.trim().to_lowercase().as_str()))
}
