//! One fix, and the cases that are made of it.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use anyhow::{Result, ensure};
use serde_json::{Value, json};

use super::patch::Change;
use crate::issues::{Tree, is_plain_path};

/// Per file, the ranges of its lines that were changed, counting from 1.
pub(super) type Gold = BTreeMap<String, Vec<[usize; 2]>>;

/// A fix whose tree is exported.
pub(super) struct Fix {
    pub id: String,
    pub repo: String,
    pub query: String,
    pub tree: Tree,
    pub gold: Gold,
}

/// Which changed files become cases of their own.
#[derive(Clone, Copy)]
pub(super) enum Files {
    All,
    /// Those that a fix changed alone, and that have [`LONG`] lines.
    LongAndAlone,
}

/// In a shorter file, a tenth of the tokens holds little but markers.
const LONG: usize = 300;

/// The lines that `changes` touch in the tree at `folder`.
pub(super) fn gold_of(changes: &[Change<'_>], folder: &Path) -> Result<Gold> {
    let mut gold = Gold::new();
    for change in changes {
        let path = &change.path;
        let lines = change.gold(&text_of(folder, path)?)?;
        ensure!(!lines.is_empty(), "its `patch` changes no line of {path:?}");
        ensure!(gold.insert(path.clone(), lines).is_none(), "its `patch` has {path:?} twice");
    }
    Ok(gold)
}

fn text_of(folder: &Path, path: &str) -> Result<String> {
    ensure!(is_plain_path(path) && folder.join(path).is_file(), "the commit has no file {path:?}");
    Ok(String::from_utf8_lossy(&fs::read(folder.join(path))?).into_owned())
}

impl Fix {
    /// Its cases about one file each, and its case about the whole tree, which is in `corpora`.
    pub fn cases(&self, corpora: &Path, which: Files) -> Result<(Vec<Value>, Value)> {
        let Self { id, repo, query, tree, gold } = self;
        let (mut files, is_alone) = (Vec::new(), gold.len() == 1);
        for (path, lines) in gold {
            let text = text_of(&tree.path_in(corpora), path)?;
            let count = text.split('\n').count();
            ensure!(lines.iter().all(|range| range[1] <= count), "{path:?} has only {count} lines");
            if matches!(which, Files::All) || is_alone && text.lines().count() >= LONG {
                let id = if is_alone { id.clone() } else { format!("{id}:{path}") };
                let command = format!("cat {}", shlex::try_quote(path)?);
                files.push(json!({
                    "id": id, "group": repo, "command": command, "query": query, "text": text, "gold": lines,
                }));
            }
        }
        let commit = tree.hash();
        Ok((files, json!({"id": id, "repo": repo, "commit": commit, "query": query, "gold": gold})))
    }
}
