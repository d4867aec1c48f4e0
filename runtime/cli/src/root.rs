//! The `--root` option, and the folder that the repository tools read.

use std::env;
use std::mem::ManuallyDrop;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use squeeze_agents::terminal::tell_of_ignored;
use squeeze_agents::terminal::{printable, say};
use squeeze_engine::private;
use squeeze_repo::{Repository, Tree, is_checkout};
use squeeze_ruleset::RuleSet;
use squeeze_settings::{Project, home};

// The `--root` option.
#[derive(clap::Args, Default)]
pub struct Root {
    /// The repository; by default the project around the working folder
    #[arg(long, value_name = "DIR")]
    root: Option<PathBuf>,
}

impl Root {
    /// The folder given, or else the nearest checkout, squeeze project or the working folder.
    pub fn folder(&self) -> Result<PathBuf> {
        if let Some(root) = &self.root {
            return Ok(root.clone());
        }
        let here = env::current_dir().context("cannot open the working folder")?;
        let checkout = here.ancestors().find(|it| is_checkout(it)).map(Path::to_owned);
        let project = || Project::find(&here).map(|it| it.root().to_owned());
        Ok(checkout.or_else(project).unwrap_or(here))
    }

    /// The rules in force there. Says so if the project's files are ignored.
    pub fn rules(&self) -> Result<RuleSet> {
        let (config, rules) = squeeze_settings::load(Some(&self.folder()?))?;
        tell_of_ignored(&config);
        Ok(rules)
    }

    /// For a command that then ends, so that freeing the index would only take time.
    pub fn open<'r>(&self, rules: &'r RuleSet) -> Result<ManuallyDrop<Repository<'r>>> {
        open(&self.folder()?, rules).map(ManuallyDrop::new)
    }
}

/// The repository at `root`, with its index in the user's state. Says on standard error what it skips.
pub fn open<'r>(root: &Path, rules: &'r RuleSet) -> Result<Repository<'r>> {
    let repository = Repository::of(tree(root)?, rules)?;
    if !repository.skipped().is_empty() {
        say(format_args!("squeeze: {}", printable(&repository.skipped().to_string())));
    }
    Ok(repository)
}

/// The files under `root`. Agents read them unasked, so a root that is no project is refused.
pub fn tree(root: &Path) -> Result<Tree> {
    let fallback = private::temporary_folder();
    let tree = Tree::new(root, &Vec::from_iter(home::state().into_iter().chain([fallback])))?;
    let home = env::home_dir().and_then(|it| it.canonicalize().ok());
    ensure!(
        tree.root().parent().is_some() && !home.is_some_and(|it| it.starts_with(tree.root())),
        "the root would be {}, which is or holds the home folder; work in a project's folder",
        tree.root().display()
    );
    tree.under_users_rules()
}
