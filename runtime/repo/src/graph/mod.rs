//! Which files of a repository use which. `docs/map.md` says how links are found.

mod chain;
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

pub(crate) use families::folded;
use links::Links;
pub(crate) use node::{Node, Place};
pub(crate) use subject::similar;

use crate::{Repository, Role};

/// How many names explain an edge.
const NAMES_SHOWN: usize = 3;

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

/// One file's dependence on another.
pub(crate) struct Edge {
    pub to: usize,
    pub weight: f32,
    /// The definitions that it uses most.
    pub names: Vec<Place>,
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
        let nodes: Vec<_> = files.map(|(at, it)| Node::new(it, repository.syntax(at))).collect();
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
        let edge = self.edges[from].binary_search_by_key(&to, |it| it.to);
        let places = edge.map_or(&[][..], |at| &self.edges[from][at].names);
        let mut names: Vec<_> = places.iter().map(|&it| self.name(it)).collect();
        names.dedup();
        names
    }
}

fn edges((from, links): (usize, &Links)) -> Vec<Edge> {
    let uses = links.uses.iter().filter(|it| it.target.file() != from);
    let uses = uses.map(|it| (it.target.file(), it.weight, Some(it.target)));
    let mut all: Vec<_> = uses.chain(links.imported.iter().map(|&it| (it, 0.5, None))).collect();
    all.sort_by(|a, b| a.0.cmp(&b.0).then(b.1.total_cmp(&a.1)));
    let edge = |group: &[(usize, f32, Option<Place>)]| Edge {
        to: group[0].0,
        weight: group.iter().map(|it| it.1).sum::<f32>().sqrt(),
        names: group.iter().filter_map(|it| it.2).take(NAMES_SHOWN).collect(),
    };
    all.chunk_by(|a, b| a.0 == b.0).map(edge).collect()
}
