//! Lists the captures and compresses their outputs, so that the crate can embed them.

use std::error::Error;
use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::{env, fs};

use walkdir::WalkDir;

const ZSTD_LEVEL: i32 = 9;

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=captures");
    println!("cargo::rerun-if-changed=labels");
    println!("cargo::rerun-if-changed=blind");
    let root = PathBuf::from(env::var("CARGO_MANIFEST_DIR")?);
    let (mut table, mut outputs) = (String::from("&[\n"), Vec::new());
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
        let start = outputs.len();
        outputs.extend(fs::read(&output)?);
        let place = start..outputs.len();
        writeln!(table, "({name:?}, {place:?}, include_str!({facts:?}), {labels}),")?;
    }
    let out = PathBuf::from(env::var("OUT_DIR")?);
    fs::write(out.join("captures.rs"), table + "]")?;
    fs::write(out.join("outputs.zst"), zstd::bulk::compress(&outputs, ZSTD_LEVEL)?)?;
    Ok(fs::write(out.join("blind.rs"), blind_outputs(&root.join("blind"))?)?)
}

/// The name and the bytes of each output in `folder`, as Rust.
fn blind_outputs(folder: &Path) -> Result<String, Box<dyn Error>> {
    let mut table = String::from("&[\n");
    for entry in WalkDir::new(folder).sort_by_file_name() {
        let output = entry?.into_path();
        if output.extension().is_some_and(|extension| extension == "txt") {
            let name = output.file_stem().unwrap_or_default();
            writeln!(table, "({name:?}, include_bytes!({output:?})),")?;
        }
    }
    Ok(table + "]")
}
