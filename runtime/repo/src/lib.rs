//! A repository as an index, excerpts, a map and a graph.

pub mod context;
mod index;
pub mod syntax;
mod tree;

pub use index::{Field, File, FileId, Hash, Repository};
pub use tree::{MAX_FILE_SIZE, MAX_FILES, Reason, Role, Skipped, Tree, is_checkout};
