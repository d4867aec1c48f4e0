//! Laying the sources of settings and rules over each other.

use std::path::Path;

use anyhow::Result;
use squeeze_compiler::read_sources;
use squeeze_ruleset::{RuleSet, SourceFile};

use crate::file::{self, Author};
use crate::{Contents, Origin, Project, Settings, Stack, home, trust};

/// The settings and rules for work in `folder`, or with `None`, the user's alone.
pub fn load(folder: Option<&Path>) -> Result<(Config, RuleSet)> {
    let config = Config::read(folder)?;
    let rules = config.stack()?.finish()?;
    Ok((config, rules))
}

/// Whether a project's files count.
#[derive(Clone, Debug)]
pub enum Standing {
    /// They are as the user admitted them.
    Trusted(Contents),
    /// The user has not admitted them, and they were not read.
    Untrusted,
    /// They differ from what the user admitted.
    Changed,
    /// They, or the trust file, cannot be read, for this reason.
    Unreadable(String),
}

impl Standing {
    fn of(project: &Project) -> Self {
        let judge = || -> Result<Self> {
            let Some(hash) = trust::admitted_hash(project)? else { return Ok(Self::Untrusted) };
            let contents = project.read()?;
            Ok(if contents.hash() == hash { Self::Trusted(contents) } else { Self::Changed })
        };
        judge().unwrap_or_else(|error| Self::Unreadable(format!("{error:#}")))
    }
}

/// The settings in force, and the project that they are for.
#[derive(Clone, Debug, Default)]
pub struct Config {
    /// The values, over which a caller may lay its flags.
    pub settings: Settings,
    /// The nearest project, trusted or not.
    pub project: Option<(Project, Standing)>,
}

impl Config {
    /// Reads the user's file, then that of a trusted project around `folder`, then the variables.
    pub fn read(folder: Option<&Path>) -> Result<Self> {
        let mut settings = Settings::default();
        if let Some(path) = home::settings_file()
            && let Some(text) = file::read(&path)?
        {
            file::apply(&mut settings, &path, &text, Author::User)?;
        }
        let project = folder.and_then(Project::find).map(|it| (it.clone(), Standing::of(&it)));
        if let Some((_, Standing::Trusted(contents))) = &project {
            contents.apply_to(&mut settings)?;
        }
        settings.read_environment()?;
        Ok(Self { settings, project })
    }

    /// One line for standard error, if a project's files are being ignored.
    pub fn notice(&self) -> Option<String> {
        let (project, standing) = self.project.as_ref()?;
        let reason = match standing {
            Standing::Trusted(_) => return None,
            Standing::Untrusted => {
                "they are not trusted; `squeeze rules trust --dry-run` shows them"
            }
            Standing::Changed => "they have changed; `squeeze rules trust --dry-run` shows them",
            Standing::Unreadable(cause) => cause,
        };
        let line =
            format!("ignoring the rules and settings of {}: {reason}", project.root().display());
        Some(line.replace(char::is_control, "\u{fffd}"))
    }

    /// The rule files over the built-in ones, lowest layer first.
    pub fn layers(&self) -> Result<Vec<Vec<SourceFile>>> {
        let project = match &self.project {
            Some((_, Standing::Trusted(contents))) => &contents.rules[..],
            _ => &[],
        };
        self.layers_with(project)
    }

    /// The layers as they would be if the project's rules were `project`.
    pub fn layers_with(&self, project: &[SourceFile]) -> Result<Vec<Vec<SourceFile>>> {
        let (own, named) = (home::rules(), &self.settings.rules);
        let folders = own.iter().chain(&named.value);
        let mut layers = folders.map(|it| read_sources(it)).collect::<Result<Vec<_>, _>>()?;
        // As with any setting, a project comes after the user's file and before variables and flags.
        let place = match named.origin {
            Origin::File(..) => layers.len(),
            _ => own.iter().len(),
        };
        layers.insert(place, project.to_vec());
        layers.retain(|layer| !layer.is_empty());
        Ok(layers)
    }

    /// The built-in rules with every layer over them.
    pub fn stack(&self) -> Result<Stack> {
        let mut stack = Stack::built_in();
        self.layers()?.into_iter().try_for_each(|layer| stack.push(layer))?;
        Ok(stack)
    }
}
