//! `squeeze corpora`.

use std::io::Write;

use anyhow::{Context, Result};
use squeeze_evals::upstream::{Corpus, corpora, corpus};

use crate::{home, say};

#[derive(clap::Subcommand)]
#[command(after_help = "Examples:
  squeeze corpora list
  squeeze corpora fetch loghub")]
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
}

impl Corpora {
    pub fn run(self, out: &mut dyn Write) -> Result<()> {
        match self {
            Self::List => list(out),
            Self::Fetch { names, mirror } => fetch(&names, mirror.as_deref(), out),
        }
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
