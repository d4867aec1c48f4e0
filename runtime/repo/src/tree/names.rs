//! What a file's name says of it, by the patterns in `files.toml`.

use std::path::Path;
use std::sync::{LazyLock, OnceLock};

use ignore::gitignore::{Gitignore, GitignoreBuilder};
use serde::{Deserialize, Serialize};

/// How many of a file's lines may say that it is generated.
const HEADER_LINES: usize = 8;

/// What a file is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Role {
    /// The project's own code, and whatever has no other role.
    Source,
    /// Tests and their data.
    Test,
    /// Prose and examples.
    Docs,
    /// Other projects' code.
    Vendored,
    /// What a tool wrote.
    Generated,
    /// Configuration and build files.
    Settings,
}

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case", deny_unknown_fields)]
struct Declared {
    version_control: Vec<String>,
    secret: Patterns,
    generated_marks: Vec<String>,
    role: Vec<DeclaredRole>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct DeclaredRole {
    name: Role,
    patterns: Patterns,
}

/// Patterns that are compiled when first used.
#[derive(Deserialize)]
#[serde(transparent)]
struct Patterns {
    lines: Vec<String>,
    #[serde(skip)]
    compiled: OnceLock<Gitignore>,
}

impl Patterns {
    fn matcher(&self) -> &Gitignore {
        self.compiled.get_or_init(|| {
            let mut builder = GitignoreBuilder::new(".");
            for line in &self.lines {
                builder.add_line(None, line).expect("files.toml has valid patterns");
            }
            builder.build().expect("files.toml has valid patterns")
        })
    }
}

static DECLARED: LazyLock<Declared> =
    LazyLock::new(|| toml::from_str(include_str!("files.toml")).expect("files.toml is valid"));

impl Role {
    /// The role of the file at `path`, from the root, that holds `text`.
    pub fn of(path: &str, text: &str) -> Self {
        let matches = |role: &&DeclaredRole| {
            role.patterns.matcher().matched_path_or_any_parents(path, false).is_ignore()
        };
        match DECLARED.role.iter().find(matches).map_or(Self::Source, |it| it.name) {
            role if role != Self::Vendored && says_generated(text) => Self::Generated,
            role => role,
        }
    }
}

fn says_generated(text: &str) -> bool {
    let is_comment = |line: &&str| line.trim_start().starts_with(['#', '/', '*', '<', '-', ';']);
    let mut comments = text.lines().take(HEADER_LINES).filter(is_comment).map(str::to_lowercase);
    comments.any(|line| DECLARED.generated_marks.iter().any(|mark| line.contains(mark)))
}

/// Whether `path` itself is named as secrets are. The folders above it are not asked.
pub fn is_secret(path: &Path, is_folder: bool) -> bool {
    let path = path.to_string_lossy().to_lowercase();
    DECLARED.secret.matcher().matched(path, is_folder).is_ignore()
}

pub fn is_version_control(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default();
    DECLARED.version_control.iter().any(|it| name.eq_ignore_ascii_case(it))
}

/// Whether `folder` is the top of a checkout.
pub fn is_checkout(folder: &Path) -> bool {
    DECLARED.version_control.iter().any(|it| folder.join(it).exists())
}
