//! The repository tools, on trees made for each test.

mod callers;
mod context;
mod failing;
mod files;
mod graph;
mod index;
mod links;
mod map;
mod strength;
mod tree;
