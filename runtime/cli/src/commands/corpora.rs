//! `squeeze corpora`.

use std::io::Write;
use std::path::PathBuf;

use anyhow::{Context, Result};
use squeeze_agents::terminal::say;
use squeeze_evals::import::Import;
use squeeze_evals::upstream::{Corpus, corpora, corpus};
use squeeze_settings::home;

use super::Verdict;

#[derive(clap::Subcommand)]
#[command(after_help = "Examples:
  squeeze corpora list
  squeeze corpora fetch loghub
  squeeze corpora import swe-bench lite.jsonl")]
pub enum Corpora {
    /// List the public corpora, with their licences and credits
    List,
    /// Download and convert public corpora, for `squeeze eval`
    Fetch {
        /// Corpora to fetch [default: all that are not fetched yet]
        #[arg(value_name = "CORPUS")]
        names: Vec<String>,
        /// Download URL/SOURCE.tar.gz, not GitHub's archives
        #[arg(long, value_name = "URL", env = "SQUEEZE_MIRROR")]
        mirror: Option<String>,
    },
    /// Make suites for queries on source, from issues or a repository's history, with git
    Import(Importing),
}

#[derive(clap::Args)]
#[command(after_help = "Examples:
  squeeze corpora import swe-bench lite.jsonl
  squeeze corpora import swe-bench lite.jsonl --repos clones --out cases
  squeeze corpora import history ~/src/shop --out cases")]
pub struct Importing {
    /// The format of FILE
    format: Format,
    /// A file of JSON Lines or, for `history`, the folder of a repository
    file: PathBuf,
    /// A folder or an address that holds the repositories as OWNER/NAME
    #[arg(long, value_name = "DIR|URL", default_value = "https://github.com")]
    repos: String,
    /// The folder for the cases and their trees [default: that of fetched corpora]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// For `history`, how many commits to take
    #[arg(long, value_name = "N", default_value_t = 50)]
    commits: usize,
    /// Replace the cases of an earlier import
    #[arg(long)]
    force: bool,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    /// Records with instance_id, repo, base_commit, problem_statement and patch
    SweBench,
    /// Records with id, repo, commit or base_commit, query and gold
    Issues,
    /// Small commits, each with its message as the query
    History,
}

impl Corpora {
    pub fn run(self, out: &mut dyn Write) -> Result<Verdict> {
        match self {
            Self::List => list(out)?,
            Self::Fetch { names, mirror } => fetch(&names, mirror.as_deref(), out)?,
            Self::Import(importing) => return importing.run(out),
        }
        Ok(Verdict::Passed)
    }
}

impl Importing {
    fn run(self, out: &mut dyn Write) -> Result<Verdict> {
        let folder =
            self.out.or_else(home::corpora).context("there is no home folder: give --out")?;
        let import = Import { repositories: &self.repos, out: &folder, replace: self.force };
        let mut verdict = Verdict::Passed;
        let skipped = |error| {
            say(format_args!("squeeze: skipped {error:#}"));
            verdict = Verdict::Failed;
        };
        let suites = match self.format {
            Format::SweBench => import.swe_bench(&self.file, skipped)?,
            Format::Issues => import.issues(&self.file, skipped)?,
            Format::History => import.history(&self.file, self.commits, skipped)?,
        };
        for suite in suites {
            writeln!(out, "{}: {} in {}", suite.name, suite.cases, suite.path.display())?;
        }
        Ok(verdict)
    }
}

fn list(out: &mut dyn Write) -> Result<()> {
    for corpus in corpora() {
        writeln!(out, "{}: {}", corpus.name, corpus.about)?;
        match home::corpora().map(|it| corpus.path_in(&it)).filter(|it| it.exists()) {
            Some(path) => writeln!(out, "  fetched:  {}", path.display())?,
            None => writeln!(out, "  fetched:  no")?,
        }
        writeln!(out, "  fitted:   {} groups", corpus.fitted_groups.len())?;
        for source in &corpus.sources {
            writeln!(out, "  source:   {} at {}", source.address, source.commit)?;
            writeln!(out, "  licence:  {}", source.licence)?;
            writeln!(out, "  credit:   {}", source.credit)?;
        }
        writeln!(out)?;
    }
    Ok(())
}

fn fetch(names: &[String], mirror: Option<&str>, out: &mut dyn Write) -> Result<()> {
    let folder = home::corpora().context("there is no home folder: set SQUEEZE_HOME")?;
    let wanted: Vec<&Corpus> = match names {
        [] => corpora().iter().filter(|it| !it.path_in(&folder).exists()).collect(),
        _ => names.iter().map(|name| corpus(name)).collect::<Result<_>>()?,
    };
    if wanted.is_empty() {
        say("squeeze: every corpus is fetched; name one to fetch it again");
    }
    for corpus in wanted {
        for source in &corpus.sources {
            say(format_args!("Fetching {}. Licence: {}.", source.credit, source.licence));
        }
        let records = corpus.fetch(&folder, mirror)?;
        writeln!(out, "{}: {records} in {}", corpus.name, corpus.path_in(&folder).display())?;
        out.flush()?;
    }
    Ok(())
}
