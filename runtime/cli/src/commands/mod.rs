//! One module per subcommand.

mod apply;
mod ci;
mod config;
mod context;
mod corpora;
mod discover;
mod doctor;
mod eval;
mod expand;
mod gain;
mod graph;
mod hook;
mod joining;
mod manual;
mod map;
mod mcp;
mod proxy;
mod redact;
mod rules;
mod run;
mod setup;
mod templates;
mod train;
mod verdict;
mod wrap;

use std::io::Write;

use anyhow::Result;
use clap::CommandFactory;

pub use verdict::Verdict;

/// Shrinks tool output for coding agents: keeps what the next step needs, marks what it leaves
/// out, and gives it back on request.
#[derive(clap::Parser)]
#[command(name = "squeeze", version, after_help = EXAMPLES)]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Command,
}

const EXAMPLES: &str = "\
Examples:
  squeeze run -- cargo test
  cargo test 2>&1 | squeeze apply
  squeeze apply ci.log --budget 1000
  squeeze expand 3f2a91c4d07e --lines 2-40";

// Only the options of the command that runs are built. They come after its summary, so a doc comment
// on a struct of options would replace that.
#[derive(clap::Subcommand)]
#[command(defer = true)]
pub enum Command {
    /// Shrink a tool's output
    Apply(apply::Apply),
    /// Run a program, shrink its output, and exit as it does
    Run(run::Run),
    /// Explain why a CI job failed: by cause, in its summary and at the lines of code
    Ci(ci::Ci),
    /// Start an agent with squeeze in place, for this run only
    Wrap(wrap::Wrap),
    /// Print what was left out
    Expand(expand::Expand),
    /// Show the excerpts of a repository that a question or an issue is about
    Context(context::ShowContext),
    /// List a repository's main definitions, outline a file, or find names
    Map(map::ShowMap),
    /// Show a repository's subsystems, and what depends on what
    Graph(graph::ShowGraph),
    /// Shrink every tool result between an agent and its model
    Proxy(proxy::Proxy),
    /// Show what squeeze has saved
    Gain(gain::ShowGain),
    /// Show what the rules cover and miss, and what past sessions would have saved
    Discover(discover::Discover),
    /// Make your agents use squeeze from now on, or undo that
    Setup(setup::Setup),
    /// Try each route from your agents to squeeze, and say how to mend what is broken
    Doctor(doctor::Doctor),
    /// Answer an agent's hook: shrink a result, or guard a write
    Hook(hook::Hook),
    /// Serve expand, compact and the repository tools to an MCP client
    Mcp(mcp::Mcp),
    /// Mask secrets, and change nothing else
    Redact(redact::Redact),
    /// List a log's templates, with counts and a sample
    Templates(templates::Templates),
    /// List, check and test rules
    #[command(subcommand)]
    Rules(rules::Rules),
    /// Show the settings in force, and where each comes from
    Config(config::ShowConfig),
    /// Score what the rules keep and lose, on labelled output
    Eval(eval::Eval),
    /// Fit the ranking weights, or fine-tune a model, on labelled output
    Train(train::Train),
    /// List and fetch public labelled output
    #[command(subcommand)]
    Corpora(corpora::Corpora),
    /// Print a shell's completion script
    Completions(manual::Completions),
    /// Print the manual page
    Man(manual::Man),
}

impl Command {
    /// Whether its only work is to print, so that it is done once nobody reads.
    pub fn is_filter(&self) -> bool {
        matches!(
            self,
            Self::Apply(_) | Self::Run(_) | Self::Expand(_) | Self::Redact(_) | Self::Mcp(_)
        )
    }

    pub fn run(self, out: &mut dyn Write) -> Result<Verdict> {
        match self {
            Self::Apply(apply) => apply.run(out)?,
            Self::Run(run) => run.run(out)?,
            Self::Ci(ci) => ci.run(out)?,
            Self::Wrap(wrap) => wrap.run()?,
            Self::Expand(expand) => expand.run(out)?,
            Self::Context(context) => context.run(out)?,
            Self::Map(map) => map.run(out)?,
            Self::Graph(graph) => graph.run(out)?,
            Self::Gain(gain) => gain.run(out)?,
            Self::Discover(discover) => discover.run(out)?,
            Self::Proxy(proxy) => return proxy.run(out),
            Self::Setup(setup) => return setup.run(out),
            Self::Doctor(doctor) => return doctor.run(out),
            Self::Hook(hook) => return hook.run(out),
            Self::Mcp(mcp) => mcp.run()?,
            Self::Redact(redact) => redact.run(out)?,
            Self::Config(config) => config.run(out)?,
            Self::Templates(templates) => templates.run(out)?,
            Self::Train(train) => train.run(out)?,
            Self::Rules(rules) => return rules.run(out),
            Self::Eval(eval) => return eval.run(out),
            Self::Corpora(corpora) => return corpora.run(out),
            Self::Completions(completions) => completions.run(Arguments::command(), out)?,
            Self::Man(man) => man.run(Arguments::command(), out)?,
        }
        Ok(Verdict::Passed)
    }
}
