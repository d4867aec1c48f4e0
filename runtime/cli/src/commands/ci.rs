//! `squeeze ci`.

use std::ffi::OsString;
use std::io::{self, Write};
use std::path::PathBuf;
use std::time::SystemTime;

use anyhow::{Context, Result, bail, ensure};
use squeeze_engine::{Budget, Kind};
use squeeze_settings::Value;
use squeeze_shrinker::Call;

use crate::against::Against;
use crate::child::{Child, exit_as, exit_unstarted};
use crate::ci::{
    Explainer, Explanation, GitHub, KnownSecrets, Log, OutFolder, Outcome, Reports,
    print_explanation, tell_of_problem,
};
use crate::input::Input;
use crate::load::RuleOptions;

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Ci {
    #[command(flatten)]
    against: Against,
    /// A JUnit report, a folder of them or a pattern, read when the program ends; may be repeated
    #[arg(long, value_name = "FILE")]
    junit: Vec<PathBuf>,
    /// The most o200k_base tokens of the short log, or `none` [default: 4000]
    #[arg(long, value_name = "N|none", value_parser = Budget::from_text)]
    budget: Option<Budget>,
    /// Write full.log, short.log, summary.md and report.json to this folder, all masked
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// The command that printed the log
    #[arg(long, value_name = "CMD", allow_hyphen_values = true)]
    command: Option<String>,
    /// How the job that printed FILE exited
    #[arg(long, value_name = "N", allow_negative_numbers = true, conflicts_with = "words")]
    exit_code: Option<i32>,
    #[command(flatten)]
    rules: RuleOptions,
    /// The job's log, or `-` for standard input
    #[arg(conflicts_with = "words")]
    file: Option<PathBuf>,
    /// The program to run and its arguments. No shell reads them
    #[arg(last = true, value_name = "PROGRAM")]
    words: Vec<OsString>,
}

const EXAMPLES: &str = "\
Examples:
  squeeze ci -- cargo test
  squeeze ci --junit report.xml --out ci-report -- pytest --junitxml=report.xml
  squeeze ci --junit '**/surefire-reports/TEST-*.xml' -- mvn test
  squeeze ci --against last-green.log build.log";

/// A job that is ready to be run or read.
struct Job<'a> {
    explainer: Explainer,
    junit: &'a [PathBuf],
    github: Option<GitHub>,
    folder: Option<OutFolder>,
}

impl Ci {
    /// With a program, this returns only if something is refused before that starts.
    pub fn run(self, out: &mut dyn Write) -> Result<()> {
        ensure!(
            self.file.is_some() || !self.words.is_empty(),
            "there is no log: give its FILE, `-` for standard input, or `--` and a program to run"
        );
        let input = self.file.clone().map(|file| Input { file: Some(file) }.open()).transpose()?;
        let mut job = Job {
            explainer: self.explainer()?,
            junit: &self.junit,
            github: GitHub::of_environment(),
            folder: self.out.clone().map(OutFolder::new).transpose()?,
        };
        let Some(input) = input else { job.run(&self.words, out) };

        let Explainer { rules, known, .. } = &mut job.explainer;
        let log =
            Log::capture(input, rules, known, &mut io::sink()).context("cannot read the log")?;
        job.stop_commands(out)?;
        job.report(log, self.exit_code.map_or(Outcome::Unknown, Outcome::Exited), None, out)
    }

    fn explainer(&self) -> Result<Explainer> {
        let mut config = self.rules.config()?;
        config.settings.budget.set_by_flag("--budget", self.budget);
        let (rules, settings) = (config.stack()?.finish()?, config.settings);
        let words = Vec::from_iter(self.words.iter().map(|word| word.to_string_lossy()));
        let joined = shlex::try_join(words.iter().map(AsRef::as_ref)).ok();
        let command = self.command.clone().or(joined.filter(|command| !command.is_empty()));
        let mut call = Call { kind: Some(Kind::Log), ..Call::direct(&rules, command.as_deref()) };
        call.against = self.against.read(&settings, &rules, &call)?;
        Ok(Explainer { known: KnownSecrets::of_environment(&rules), settings, rules, call })
    }
}

impl Job<'_> {
    /// Runs the program, reports on it and exits as it did, whatever else goes wrong.
    fn run(&mut self, words: &[OsString], out: &mut dyn Write) -> ! {
        let started = SystemTime::now();
        let mut child = Child::spawn(&words[0], &words[1..])
            .unwrap_or_else(|error| exit_unstarted(&words[0], &error));
        let _ = self.stop_commands(out);
        let Explainer { rules, known, .. } = &mut self.explainer;
        let log = Log::capture(&mut child, rules, known, out);
        let status = child.wait().unwrap_or_else(|error| exit_unstarted(&words[0], &error));
        let reported = match log {
            Ok(log) => self.report(log, Outcome::of(status), Some(started), out),
            Err(error) => {
                self.resume_commands(out).and(Err(error)).context("cannot read the output")
            }
        };
        let known = &self.explainer.known;
        let declared = self.github.iter().try_for_each(|github| github.declare(known, out));
        if let Err(error) = reported.and(declared.and(out.flush()).context("cannot print")) {
            tell_of_problem(&self.explainer.mask(&format!("{error:#}")));
        }
        exit_as(status)
    }

    /// Explains the job wherever that is wanted. Workflow commands are stopped until it has printed.
    ///
    /// A report that cannot be read keeps nothing else from being shown. It is an error at the end,
    /// unless the job was `started` here and so has an exit code of its own.
    fn report(
        &self,
        mut log: Log,
        outcome: Outcome,
        started: Option<SystemTime>,
        out: &mut dyn Write,
    ) -> Result<()> {
        let Explainer { rules, known, .. } = &self.explainer;
        let reports = Reports::read(self.junit, started, rules, known);
        let explanation = self.explainer.explain(&mut log, &reports, outcome);
        let printed = (explanation.iter())
            .try_for_each(|explanation| print_explanation(explanation, started.is_some(), out));
        let resumed = self.resume_commands(out);
        let explanation = explanation?;
        let published = self.publish(&explanation, &mut log, out);
        explanation.problems.iter().for_each(|problem| tell_of_problem(problem));
        printed.and(resumed).context("cannot print").and(published)?;
        if started.is_none() && !reports.errors.is_empty() {
            bail!("not every report was read");
        }
        Ok(())
    }

    /// Writes the annotations, the summary and the files. Each is tried, whichever fails.
    fn publish(&self, explanation: &Explanation, log: &mut Log, out: &mut dyn Write) -> Result<()> {
        let annotated = self.github.iter().try_for_each(|github| github.annotate(explanation, out));
        let printed = annotated.and(out.flush()).context("cannot print");
        let summarised =
            self.github.iter().try_for_each(|github| github.append_summary(explanation));
        let written = self.folder.iter().try_for_each(|folder| folder.write(log, explanation));
        printed.and(summarised).and(written)
    }

    fn stop_commands(&self, out: &mut dyn Write) -> io::Result<()> {
        self.github.iter().try_for_each(|github| github.stop_commands(out))
    }

    fn resume_commands(&self, out: &mut dyn Write) -> io::Result<()> {
        self.github.iter().try_for_each(|github| github.resume_commands(out))
    }
}
