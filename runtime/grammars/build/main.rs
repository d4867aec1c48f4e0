//! Compiles each grammar with its parse tables left empty, and compresses their values.

mod packages;
mod tables;

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use packages::Packages;

/// Each grammar's name as in its C function `tree_sitter_NAME`, its crate in `sources/Cargo.toml`,
/// and the folder of its `parser.c` in that crate.
const GRAMMARS: &[(&str, &str, &str)] = &[
    ("bash", "tree-sitter-bash", "src"),
    ("c", "tree-sitter-c", "src"),
    ("c_sharp", "tree-sitter-c-sharp", "src"),
    ("cpp", "tree-sitter-cpp", "src"),
    ("elixir", "tree-sitter-elixir", "src"),
    ("go", "tree-sitter-go", "src"),
    ("java", "tree-sitter-java", "src"),
    ("javascript", "tree-sitter-javascript", "src"),
    ("kotlin", "tree-sitter-kotlin-ng", "src"),
    ("objc", "tree-sitter-objc", "src"),
    ("ocaml", "tree-sitter-ocaml", "grammars/ocaml/src"),
    ("ocaml_interface", "tree-sitter-ocaml", "grammars/interface/src"),
    ("php", "tree-sitter-php", "php/src"),
    ("python", "tree-sitter-python", "src"),
    ("ruby", "tree-sitter-ruby", "src"),
    ("rust", "tree-sitter-rust", "src"),
    ("scala", "tree-sitter-scala", "src"),
    ("solidity", "tree-sitter-solidity", "src"),
    ("swift", "tree-sitter-swift", "src"),
    ("tsx", "tree-sitter-typescript", "tsx/src"),
    ("typescript", "tree-sitter-typescript", "typescript/src"),
    ("zig", "tree-sitter-zig", "src"),
];

/// Higher levels save little, and take many times as long.
const ZSTD_LEVEL: i32 = 9;

fn main() -> Result<()> {
    let out = PathBuf::from(std::env::var_os("OUT_DIR").context("OUT_DIR is not set")?);
    let packages = Packages::locate(&out.join("probe"))?;
    let mut declarations = String::new();
    for &(name, package, folder) in GRAMMARS {
        let sources = packages.folder(package)?.join(folder);
        declarations += &build(name, &sources, &out)
            .with_context(|| format!("cannot build the grammar in {}", sources.display()))?;
    }
    Ok(fs::write(out.join("grammars.rs"), declarations)?)
}

/// Builds one grammar, and gives the line of Rust that declares it.
fn build(name: &str, sources: &Path, out: &Path) -> Result<String> {
    let parser = fs::read_to_string(sources.join("parser.c")).context("cannot read parser.c")?;
    let cut = tables::cut(&parser).context("parser.c has an unexpected shape")?;
    for (table, values) in [("large", &cut.large), ("small", &cut.small)] {
        let packed = zstd::bulk::compress(&target_bytes(values), ZSTD_LEVEL)?;
        fs::write(out.join(format!("{name}.{table}.zst")), packed)?;
    }

    let hollow = out.join(format!("{name}.c"));
    fs::write(&hollow, cut.rest + include_str!("parts.c"))?;
    let mut compiler = cc::Build::new();
    compiler.std("c11").warnings(false).include(sources).file(hollow);
    compiler.files(Some(sources.join("scanner.c")).filter(|scanner| scanner.exists()));
    compiler.define("SQUEEZE_LANGUAGE", format!("tree_sitter_{name}").as_str());
    compiler.define("SQUEEZE_PARTS", format!("squeeze_{name}_parts").as_str());
    if compiler.try_get_compiler()?.is_like_msvc() {
        compiler.flag("-utf-8");
    }
    compiler.try_compile(&format!("squeeze-grammar-{name}"))?;

    let (constant, states) = (name.to_uppercase(), cut.states);
    Ok(format!("grammar!({constant}, {name:?}, squeeze_{name}_parts, {states});\n"))
}

/// The values as they lie in the memory of the machine that the build is for.
fn target_bytes(values: &[u16]) -> Vec<u8> {
    if std::env::var("CARGO_CFG_TARGET_ENDIAN").is_ok_and(|endian| endian == "big") {
        values.iter().flat_map(|value| value.to_be_bytes()).collect()
    } else {
        values.iter().flat_map(|value| value.to_le_bytes()).collect()
    }
}
