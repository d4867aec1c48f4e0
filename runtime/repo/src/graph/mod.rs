//! Which files of a repository use which. `docs/repository.md` says how links are found.
//!
//! Each kind of evidence links a file to the following.
//!
//! - An import: the file that it names or, for a re-exported name, the one that defines it.
//!   Packages are found by `Cargo.toml`, `package.json`, `go.mod` and `__init__.py`.
//! - A name that the file does not define: its definition in an imported module, or in the same
//!   folder where the language allows that.
//! - The same, where names need no import, as in Java, C or Ruby: the nearest definition, if the
//!   name has several words or a capital.
//! - A method's name: its definition, if two of these hold: its file is imported, its type is
//!   named, its name has several words.
//!
//! A name that could mean several files counts for each by its share, and from four on for none. No
//! link crosses languages, apart from those that share modules, such as Java and Kotlin. Names such
//! as `new`, `get` and `toString` make no link without an import, and no name alone links a product
//! to its tests. `runtime/repo/src/graph/families.toml` declares the languages' rules and the
//! common names.
//!
//! These links rank the files and shape the overview. What depends on something is found more
//! strictly, in `calls/`. Both are kept beside the index until a file changes.
//!
//! A subsystem is a folder of the project's own code. One with over a fifth of the files is split
//! into its subfolders, and `src/*` stands for what is left in it. Over 40 files that no subfolder
//! divides are clustered by their links, and named after their hubs: `src/ around parser.c`.

mod calls;
mod chain;
mod definition_rank;
mod edge;
mod families;
mod impact;
mod imports;
mod links;
mod mermaid;
mod modules;
mod node;
mod overview;
mod page;
mod paths;
mod rank;
mod reach;
mod subject;
mod subsystems;

use std::sync::OnceLock;

use anyhow::Result;
use rayon::prelude::*;
use serde::Serialize;

use calls::Calls;
use edge::{Edge, edges};
pub(crate) use families::{folded, is_common, of as family_of, stands_for_folder};
use imports::Resolver;
pub(crate) use node::{Node, Place};
pub(crate) use paths::{closeness, folder, split_name};
pub(crate) use subject::similar;

use crate::syntax::Syntax;
use crate::{FileId, Repository, Role};

/// What to find out.
#[derive(Clone, Copy, Debug)]
pub enum Question<'a> {
    /// The subsystems and the hubs.
    Overview,
    /// What depends on a file, a folder or a symbol.
    Impact(&'a str),
    /// How one file, folder or symbol comes to use another.
    Path(&'a str, &'a str),
}

/// How the text of an answer is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// As lines to read.
    Text,
    /// As a Mermaid flowchart.
    Mermaid,
}

/// An answer, as text within a budget and as complete data.
#[derive(Debug, Serialize)]
pub struct Answer {
    /// What fits the budget.
    pub text: String,
    /// All that was found.
    #[serde(flatten)]
    pub data: serde_json::Value,
}

/// The files of a repository, and the links between them. A file has its index in the repository.
pub struct Graph<'a> {
    pub(crate) repository: &'a Repository<'a>,
    /// Of their syntax, only the definitions can be relied on.
    pub(crate) nodes: Vec<Node>,
    calls: OnceLock<Calls>,
    /// Per file, its edges in the order of their ends.
    edges: Vec<Vec<Edge>>,
    /// Per file, those that use it, in order.
    users: Vec<Vec<usize>>,
    /// Per file, its PageRank, lowered for its role.
    rank: Vec<f64>,
    /// Per file and definition, the rank that reaches it.
    pub(crate) definition_ranks: Vec<Vec<f64>>,
}

impl<'a> Graph<'a> {
    /// Links the files of `repository`.
    pub fn of(repository: &'a Repository<'a>) -> Self {
        let mut linked = None;
        let (edges, rank, definition_ranks) = repository.derived("links", || {
            let nodes = linked.insert(nodes(repository, Repository::syntax));
            let links = links::link(nodes, |file| repository.read(file).ok());
            let edges: Vec<_> = links.par_iter().enumerate().map(edges).collect();
            let rank = rank::of_files(nodes, &edges);
            let definition_ranks = definition_rank::of(nodes, &links, &rank);
            (edges, rank, definition_ranks)
        });
        let nodes = linked.unwrap_or_else(|| nodes(repository, Repository::outline));
        let mut users = vec![Vec::new(); nodes.len()];
        for (from, edges) in edges.iter().enumerate() {
            edges.iter().for_each(|edge| users[edge.to].push(from));
        }
        Self { repository, nodes, calls: OnceLock::new(), edges, users, rank, definition_ranks }
    }

    fn calls(&self) -> &Calls {
        self.calls.get_or_init(|| {
            self.repository.derived("calls", || {
                let nodes = nodes(self.repository, Repository::syntax_with_usage);
                Calls::of(&nodes, &Resolver::new(&nodes, |file| self.repository.read(file).ok()))
            })
        })
    }

    /// Fails if `budget` is out of range, or if a name is unknown or ambiguous.
    pub fn answer(&self, question: Question, format: Format, budget: usize) -> Result<Answer> {
        crate::check_budget(budget)?;
        match question {
            Question::Overview => Ok(self.overview(format, budget)),
            Question::Impact(subject) => Ok(self.impact(&self.subject(subject)?, format, budget)),
            Question::Path(from, to) => {
                Ok(self.chain(&self.subject(from)?, &self.subject(to)?, format, budget))
            }
        }
    }

    /// `files`, with the most central first.
    pub(crate) fn by_rank(&self, files: impl IntoIterator<Item = usize>) -> Vec<usize> {
        let mut files = Vec::from_iter(files);
        files.sort_by(|&a, &b| self.rank[b].total_cmp(&self.rank[a]).then(a.cmp(&b)));
        files
    }

    fn is_test(&self, file: usize) -> bool {
        self.nodes[file].role == Role::Test
    }

    /// A definition's name, after that of its type.
    fn name(&self, place: Place) -> String {
        self.nodes[place.file()].qualified_name(place.definition())
    }

    fn edge(&self, from: usize, to: usize) -> Option<&Edge> {
        let at = self.edges[from].binary_search_by_key(&to, |edge| edge.to).ok()?;
        Some(&self.edges[from][at])
    }

    /// The names through which `from` uses `to`; none if it only imports it.
    fn names(&self, from: usize, to: usize) -> Vec<String> {
        let places = self.edge(from, to).map_or(&[][..], |edge| &edge.names);
        let mut names: Vec<_> = places.iter().map(|&place| self.name(place)).collect();
        names.dedup();
        names
    }
}

fn nodes<'r>(
    repository: &Repository<'r>,
    syntax: fn(&Repository<'r>, FileId) -> Syntax,
) -> Vec<Node> {
    let files = repository.files().par_iter().enumerate();
    files.map(|(at, file)| Node::new(file, syntax(repository, at))).collect()
}
