//! The repository tools, on trees made for each test.

mod context;
mod files;
mod index;
mod tree;
