//! The repository tools, on trees made for each test.

mod files;
mod index;
mod tree;
