//! `squeeze rules`.

use std::io::Write;
use std::path::PathBuf;

use anyhow::Result;
use bstr::ByteSlice;
use squeeze_compiler::{Automata, parse};
use squeeze_engine::{Engine, Masked, MemoryStore, decode};
use squeeze_evals::rule_tests::{evidence, run_tests};
use squeeze_ruleset::{RuleSet, SourceFile};

use super::Verdict;
use super::apply::AboutOutput;
use crate::input::Input;
use crate::load::{RuleOptions, Stack, own_folder, read_all};
use crate::say;

/// How many lines of a failed test's output are shown.
const SHOWN_LINES: usize = 40;

#[derive(clap::Subcommand)]
pub enum Rules {
    /// List the rules in force, and what their tests ran on
    List {
        #[command(flatten)]
        rules: RuleOptions,
    },
    /// Compile rule files, and report what is wrong with them
    Check {
        /// Files or folders [default: the rules in force]
        paths: Vec<PathBuf>,
    },
    /// Run the tests in rule files
    Test {
        /// Files or folders [default: the rules in force]
        paths: Vec<PathBuf>,
    },
    /// Show which rule and pattern decides each line of an output
    Explain {
        #[command(flatten)]
        input: Input,
        #[command(flatten)]
        about: AboutOutput,
        #[command(flatten)]
        rules: RuleOptions,
    },
}

impl Rules {
    pub fn run(self, out: &mut dyn Write) -> Result<Verdict> {
        match self {
            Self::List { rules } => list(&rules.load()?, out),
            Self::Check { paths } => check(&paths, out),
            Self::Test { paths } => test(&paths, out),
            Self::Explain { input, about, rules } => explain(&rules.load()?, &input, about, out),
        }
    }
}

fn list(rules: &RuleSet, out: &mut dyn Write) -> Result<Verdict> {
    let mut listed: Vec<_> = rules.rules().collect();
    listed.sort_by_key(|it| &it.rule.id);
    let width = listed.iter().map(|it| it.rule.id.len()).max().unwrap_or(0);
    writeln!(out, "{:width$}  SAMPLES  ABOUT", "RULE")?;
    for rule in listed {
        let file = parse(std::slice::from_ref(rule.source))?.remove(0);
        let samples = evidence(&file.tests.iter().map(|it| it.get_ref()).collect::<Vec<_>>());
        writeln!(out, "{:width$}  {samples:7}  {}", rule.rule.id, file.about)?;
    }
    Ok(Verdict::Passed)
}

/// The files that `check` and `test` are about, and the rules under them.
fn subject(paths: &[PathBuf]) -> Result<(Stack, Vec<SourceFile>)> {
    let own = own_folder().map(|it| squeeze_compiler::read_sources(&it)).transpose()?;
    let (mut stack, own) = (Stack::built_in(), own.unwrap_or_default());
    if paths.is_empty() {
        return Ok((stack, if own.is_empty() { squeeze_rules::library().sources } else { own }));
    }
    let sources = read_all(paths)?;
    // The files may use the user's own rules, but must be checkable while those are broken.
    let _ = stack.push(own);
    Ok((stack, sources))
}

fn check(paths: &[PathBuf], out: &mut dyn Write) -> Result<Verdict> {
    let (stack, sources) = subject(paths)?;
    match stack.check(sources).and_then(Automata::build) {
        Ok(automata) => {
            let (count, kib) = (automata.rule_count(), automata.size().div_ceil(1024));
            writeln!(out, "ok: {count} checked, {kib} KiB of DFAs")?;
            Ok(Verdict::Passed)
        }
        Err(errors) => {
            say(errors);
            Ok(Verdict::Failed)
        }
    }
}

fn test(paths: &[PathBuf], out: &mut dyn Write) -> Result<Verdict> {
    let (mut stack, sources) = subject(paths)?;
    if let Err(errors) = stack.push(sources.clone()) {
        say(errors);
        return Ok(Verdict::Failed);
    }
    let rules = stack.finish()?;
    let (mut passed, mut failed) = (0, 0);
    for source in &sources {
        for result in run_tests(&rules, source)? {
            if result.faults.is_empty() {
                passed += 1;
                continue;
            }
            failed += 1;
            for fault in &result.faults {
                writeln!(out, "{}: {fault}", result.place)?;
            }
            for line in result.shrunk.lines().take(SHOWN_LINES) {
                writeln!(out, "  | {}", line.as_bstr())?;
            }
        }
    }
    writeln!(out, "{passed} passed, {failed} failed")?;
    Ok(if failed == 0 { Verdict::Passed } else { Verdict::Failed })
}

fn explain(
    rules: &RuleSet,
    input: &Input,
    about: AboutOutput,
    out: &mut dyn Write,
) -> Result<Verdict> {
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
    Ok(Verdict::Passed)
}
