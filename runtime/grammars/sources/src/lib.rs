//! This package's manifest lists the crates that hold the grammars' C sources.

/// The folder of that manifest.
pub const FOLDER: &str = env!("CARGO_MANIFEST_DIR");
