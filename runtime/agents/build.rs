//! Lists the files in `profiles/`, so that adding one takes no Rust.
//!
//! squeeze starts on every tool call. So each profile becomes JSON, which is quicker to read, and
//! what tells one agent from another is written beside it, so that only one is ever read.

use std::error::Error;
use std::path::Path;
use std::{env, fs};

use serde_json::Value;

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=profiles");
    let mut listings = Vec::new();
    for file in fs::read_dir("profiles")? {
        let path = file?.path();
        if path.extension().is_some_and(|extension| extension == "toml") {
            listings.push(listing(&path).map_err(|error| format!("{}: {error}", path.display()))?);
        }
    }
    listings.sort();
    let rows: Vec<_> = listings.into_iter().map(|(_, row)| row).collect();
    let code = format!("static BUILT_IN: [Listing; {}] = [{}];", rows.len(), rows.join(",\n"));
    Ok(fs::write(Path::new(&env::var("OUT_DIR")?).join("profiles.rs"), code)?)
}

/// The profile's order, and the Rust for its `Listing`.
fn listing(path: &Path) -> Result<(u64, String), Box<dyn Error>> {
    let mut profile: Value = toml::from_str(&read(path)?)?;
    if let Some(plugin) = profile.pointer_mut("/hooks/plugin") {
        let file = plugin.as_str().ok_or("`hooks.plugin` must name a file")?;
        *plugin = bundled(&Path::new("profiles").join(file))?.into();
    }
    let name = path.file_stem().unwrap_or_default().to_string_lossy();
    let order = profile["order"].as_u64().ok_or("`order` must be a whole number")?;
    let variables = profile["shell"]["variables"].as_array().into_iter().flatten();
    let variables: Vec<_> = variables.filter_map(Value::as_str).collect();
    let (has_hooks, json) = (profile["hooks"].is_object(), profile.to_string());
    let row = format!(
        "Listing {{ name: {name:?}, variables: &{variables:?}, has_hooks: {has_hooks}, \
         profile: Origin::Embedded(|| {{ \
         static READ: LazyLock<Box<Profile>> = LazyLock::new(|| read_embedded({name:?}, {json:?})); \
         &READ }}) }}"
    );
    Ok((order, row))
}

/// A plugin as one file, with the text of `ask.js` in the place of its import.
fn bundled(plugin: &Path) -> Result<String, Box<dyn Error>> {
    const IMPORT: &str = " from \"./ask.js\";\n";
    let text = read(plugin)?;
    let (_, own) = text.split_once(IMPORT).ok_or("a plugin must first import from ask.js")?;
    // An agent may take every export for a plugin.
    Ok(read(&plugin.with_file_name("ask.js"))?.replace("\nexport ", "\n") + own)
}

fn read(file: &Path) -> std::io::Result<String> {
    Ok(fs::read_to_string(file)?.replace("\r\n", "\n"))
}
