//! `squeeze rules`: one module per subcommand.

mod check;
mod explain;
mod list;
mod new;
mod subject;
mod test;
mod trust;

use std::io::Write;

use anyhow::Result;

use super::Verdict;

#[derive(clap::Subcommand)]
#[command(after_help = "Examples:
  squeeze rules list
  squeeze rules explain build.log
  squeeze rules test my-rules/")]
pub enum Rules {
    /// List the rules in force, and what their tests ran on
    List(list::List),
    /// Compile rule files, and report what is wrong with them
    Check(check::Check),
    /// Run the tests in rule files
    Test(subject::Subject),
    /// Show which rule and pattern decides each line of an output
    Explain(explain::Explain),
    /// Draft a rule and its test from a sample of a tool's output
    New(new::New),
    /// Admit this project's .squeeze/rules and .squeeze.toml, until they change
    Trust(trust::Trust),
    /// Print the JSON Schema of a rule file, for editors
    Schema,
}

impl Rules {
    pub fn run(self, out: &mut dyn Write) -> Result<Verdict> {
        match self {
            Self::Check(check) => return check.run(out),
            Self::Test(subject) => return test::run(&subject, out),
            Self::List(list) => list.run(out)?,
            Self::Explain(explain) => explain.run(out)?,
            Self::New(new) => new.run(out)?,
            Self::Trust(trust) => trust.run(out)?,
            Self::Schema => writeln!(out, "{:#}", squeeze_compiler::schema().as_value())?,
        }
        Ok(Verdict::Passed)
    }
}
