//! Compiles the rule files of this folder, and those under `SQUEEZE_BUILD_RULES`, into `OUT_DIR`.

use std::error::Error;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::{env, fs};

use squeeze_compiler::{Automata, check, generate, read_sources};

const EXTRA_RULES: &str = "SQUEEZE_BUILD_RULES";

fn compile() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=.");
    println!("cargo::rerun-if-env-changed={EXTRA_RULES}");
    let mut sources = read_sources(Path::new("."))?;
    for source in &mut sources {
        source.path = source.path.replace('\\', "/").replacen('.', "rules", 1).into();
    }
    if let Some(extra) = env::var_os(EXTRA_RULES).filter(|it| !it.is_empty()).map(PathBuf::from) {
        if extra.is_relative() {
            return Err(format!("{EXTRA_RULES} must be an absolute path").into());
        }
        println!("cargo::rerun-if-changed={}", extra.display());
        sources.extend(read_sources(&extra)?);
    }
    let automata = Automata::build(check(sources, &[])?)?;
    let generated = generate(&automata);
    let out = PathBuf::from(env::var("OUT_DIR")?);
    fs::write(out.join("rules.rs"), generated.rust)?;
    fs::write(out.join("tables.bin"), generated.tables)?;
    Ok(fs::write(out.join("dfas.bin"), generated.dfas)?)
}

fn main() -> ExitCode {
    let Err(error) = compile() else { return ExitCode::SUCCESS };
    eprintln!("{error}");
    if let Some(cause) = error.source() {
        eprintln!("{cause}");
    }
    ExitCode::FAILURE
}
