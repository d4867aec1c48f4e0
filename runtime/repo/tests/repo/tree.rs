//! A repository and its state folder, made for one test.

use std::fs;
use std::path::PathBuf;

use squeeze_repo::Repository;
use squeeze_ruleset::RuleSet;
use tempfile::TempDir;

pub fn rules() -> &'static RuleSet {
    squeeze_rules::built_in()
}

pub struct Tree(TempDir);

impl Tree {
    /// A tree of these paths and texts.
    pub fn new(files: &[(&str, &str)]) -> Self {
        let tree = Self(tempfile::tempdir().unwrap());
        fs::create_dir(tree.root()).unwrap();
        files.iter().for_each(|(path, text)| tree.write(path, text));
        tree
    }

    pub fn root(&self) -> PathBuf {
        self.0.path().join("root")
    }

    pub fn state(&self) -> PathBuf {
        self.0.path().join("state")
    }

    pub fn write(&self, path: &str, content: impl AsRef<[u8]>) {
        let path = self.root().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }

    pub fn open(&self) -> Repository<'static> {
        Repository::open(&self.root(), rules(), Some(&self.state())).unwrap()
    }
}
