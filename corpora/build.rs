//! Lists the captures, so that the crate can embed them.

use std::error::Error;
use std::fmt::Write;
use std::path::PathBuf;
use std::{env, fs};

use walkdir::WalkDir;

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=captures");
    println!("cargo::rerun-if-changed=labels");
    let root = PathBuf::from(env::var("CARGO_MANIFEST_DIR")?);
    let mut table = String::from("&[\n");
    for entry in WalkDir::new(root.join("captures")).min_depth(2).sort_by_file_name() {
        let output = entry?.into_path();
        if output.extension().is_none_or(|it| it != "txt") {
            continue;
        }
        let facts = output.with_extension("toml");
        let name = facts.strip_prefix(root.join("captures"))?.with_extension("");
        let name = name.to_string_lossy().replace('\\', "/");
        let tool = name.split('/').next().unwrap_or_default();
        let labels = Some(root.join(format!("labels/{tool}.toml"))).filter(|it| it.exists());
        let labels = labels.map_or("\"\"".to_owned(), |it| format!("include_str!({it:?})"));
        writeln!(
            table,
            "({name:?}, include_bytes!({output:?}), include_str!({facts:?}), {labels}),"
        )?;
    }
    Ok(fs::write(PathBuf::from(env::var("OUT_DIR")?).join("captures.rs"), table + "]")?)
}
