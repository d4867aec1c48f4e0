//! A repository as an index, excerpts, a map and a graph.

pub mod syntax;
