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
//! A subsystem is a folder of the project's own code. One with over a fifth of the files is split
//! into its subfolders, and `src/*` stands for what is left in it. Over 40 files that no subfolder
//! divides are clustered by their links, and named after their hubs: `src/ around parser.c`.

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

use anyhow::Result;
use rayon::prelude::*;
use serde::Serialize;

use edge::{Edge, edges};
pub(crate) use families::{folded, is_common, of as family_of, stands_for_folder};
use links::Links;
pub(crate) use node::{Node, Place};
pub(crate) use paths::{closeness, folder, split_name};
pub(crate) use subject::similar;

use crate::{Repository, Role};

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
    pub(crate) nodes: Vec<Node>,
    links: Vec<Links>,
    /// Per file, its edges in the order of their ends.
    edges: Vec<Vec<Edge>>,
    /// Per file, those that use it, in order.
    users: Vec<Vec<usize>>,
    /// Per file, its PageRank, lowered for its role.
    rank: Vec<f64>,
}

impl<'a> Graph<'a> {
    /// Links the files of `repository`.
    pub fn of(repository: &'a Repository<'a>) -> Self {
        let files = repository.files().par_iter().enumerate();
        let nodes: Vec<_> =
            files.map(|(at, file)| Node::new(file, repository.syntax(at))).collect();
        let links = links::link(&nodes, |file| repository.read(file).ok());
        let edges: Vec<_> = links.par_iter().enumerate().map(edges).collect();
        let mut users = vec![Vec::new(); nodes.len()];
        for (from, edges) in edges.iter().enumerate() {
            edges.iter().for_each(|edge| users[edge.to].push(from));
        }
        let rank = rank::of_files(&nodes, &edges);
        Self { repository, nodes, links, edges, users, rank }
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

    /// The names through which `from` uses `to`; none if it only imports it.
    fn names(&self, from: usize, to: usize) -> Vec<String> {
        let edge = self.edges[from].binary_search_by_key(&to, |edge| edge.to);
        let places = edge.map_or(&[][..], |at| &self.edges[from][at].names);
        let mut names: Vec<_> = places.iter().map(|&place| self.name(place)).collect();
        names.dedup();
        names
    }
}
