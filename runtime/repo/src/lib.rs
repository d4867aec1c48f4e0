//! A repository as an index, excerpts, a map and a graph.

pub mod context;
pub mod graph;
mod index;
mod listing;
pub mod map;
pub mod syntax;
mod tree;

pub use index::{Field, File, FileId, Hash, Repository};
pub use listing::check_budget;
pub use tree::{MAX_FILE_SIZE, MAX_FILES, Reason, Role, Skipped, Tree, is_checkout};
