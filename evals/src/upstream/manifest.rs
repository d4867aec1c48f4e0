//! `corpora/manifest.toml`: where each public corpus comes from.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use anyhow::{Context, Result};
use serde::Deserialize;

use crate::corpus::is_held_out;

/// A public corpus.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Corpus {
    /// Its name as a suite.
    pub name: String,
    /// What it holds.
    pub about: String,
    /// The groups that the weights were fitted on and the rules written from.
    #[serde(default)]
    pub fitted_groups: BTreeSet<String>,
    /// What it is made of.
    #[serde(rename = "source")]
    pub sources: Vec<Source>,
}

/// A repository of labelled logs.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Source {
    /// How its files are laid out.
    #[serde(rename = "name")]
    pub layout: Layout,
    /// Its address on GitHub.
    pub address: String,
    /// The commit that is fetched.
    pub commit: String,
    /// The terms of its use.
    pub licence: String,
    /// Who made and labelled it.
    pub credit: String,
    /// The group of each folder that is not named after its repository.
    #[serde(default)]
    pub group_of: BTreeMap<String, String>,
}

/// The sources that have a converter.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Layout {
    /// LogChunks.
    Logchunks,
    /// CiDiff.
    Cidiff,
    /// LogDx.
    Logdx,
    /// Loghub.
    Loghub,
    /// SWE-bench-docker.
    SweTests,
}

impl Source {
    pub(super) fn archive_url(&self, mirror: Option<&str>) -> String {
        let name = match self.layout {
            Layout::Logchunks => "logchunks",
            Layout::Cidiff => "cidiff",
            Layout::Logdx => "logdx",
            Layout::Loghub => "loghub",
            Layout::SweTests => "swe-tests",
        };
        match mirror {
            Some(mirror) => format!("{}/{name}.tar.gz", mirror.trim_end_matches('/')),
            None => format!("{}/archive/{}.tar.gz", self.address, self.commit),
        }
    }
}

/// Every public corpus.
pub fn corpora() -> &'static [Corpus] {
    #[derive(Deserialize)]
    struct Manifest {
        corpus: Vec<Corpus>,
    }
    static MANIFEST: LazyLock<Manifest> =
        LazyLock::new(|| toml::from_str(squeeze_corpora::MANIFEST).expect("a valid manifest"));
    &MANIFEST.corpus
}

/// The public corpus of this name.
pub fn corpus(name: &str) -> Result<&'static Corpus> {
    corpora().iter().find(|it| it.name == name).with_context(|| {
        let known: Vec<&str> = corpora().iter().map(|it| it.name.as_str()).collect();
        format!("no corpus `{name}`; there is {}", known.join(", "))
    })
}

/// Whether a group of a suite is reported as held out: in a public corpus, any that was not
/// fitted on; elsewhere, those of [`is_held_out`].
pub fn is_unseen(suite: &str, group: &str) -> bool {
    // The pairs are cases of that corpus, each with a passing run.
    let suite = if suite == crate::corpus::PAIRS { "ci-actions" } else { suite };
    match corpora().iter().find(|it| it.name == suite) {
        Some(corpus) => !corpus.fitted_groups.contains(group),
        None => is_held_out(group),
    }
}
