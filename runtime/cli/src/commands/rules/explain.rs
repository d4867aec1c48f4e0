//! `squeeze rules explain`.

use std::io::Write;

use anyhow::Result;
use bstr::ByteSlice;
use squeeze_engine::{Engine, Masked, MemoryStore, decode};

use crate::commands::apply::AboutOutput;
use crate::input::Input;
use crate::load::RuleOptions;

#[derive(clap::Args)]
pub struct Explain {
    #[command(flatten)]
    input: Input,
    #[command(flatten)]
    about: AboutOutput,
    #[command(flatten)]
    rules: RuleOptions,
}

impl Explain {
    pub fn run(self, out: &mut dyn Write) -> Result<()> {
        let (rules, input, about) = (&self.rules.load()?, self.input, self.about);
        let mut text = Vec::new();
        std::io::copy(&mut Masked::new(rules, decode(input.open()?)), &mut text)?;
        let store = MemoryStore::default();
        let explanation = Engine::new(rules, &store).explain(&text, &about.options())?;
        let selected: Vec<&str> =
            explanation.selected.iter().map(|&it| &*rules.rule(it).rule.id).collect();
        writeln!(out, "kind: {}", explanation.kind.name())?;
        if !selected.is_empty() {
            writeln!(out, "the command selects: {}", selected.join(", "))?;
        }
        for (number, line) in (1..).zip(&explanation.lines) {
            let decider = match line.pattern {
                Some((rule, declared_at)) => format!("{}:{declared_at}", rules.rule(rule).rule.id),
                None if line.signals.is_empty() => String::new(),
                None => format!("({})", line.signals.join(" ")),
            };
            let fate = if line.dropped.is_some() { "drop" } else { "keep" };
            let class = line.class.map_or("", |class| class.name());
            writeln!(out, "{number:5} {fate} {class:8} {decider:24} | {}", line.text.as_bstr())?;
        }
        Ok(())
    }
}
