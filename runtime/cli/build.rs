//! Links the binary on Linux so that it starts quickly, since it starts on every tool call.

use std::env;
use std::io::Write;
use std::path::PathBuf;
use std::process::{Command, Stdio};

/// A position-independent binary would first patch every pointer in its tables, most of which that
/// call never reads. Libraries, heap and stack are still placed at random.
const FIXED_ADDRESS: &str = "-no-pie";
/// With the unwinder inside, there is one library fewer to load.
const OWN_UNWINDER: &str = "-Wl,--push-state,--whole-archive,-l:libgcc_eh.a,--pop-state";
/// Generic code gives many equal functions, of which one is enough.
const FOLDED_CODE: &str = "-Wl,--icf=all";
/// A linker script that keeps the functions of a short call on few pages.
const ORDER: &str = concat!("-T", env!("CARGO_MANIFEST_DIR"), "/startup.ld");
/// Whoever writes that script sets this, since a folded function hides which of its names ran.
const PLAIN: &str = "SQUEEZE_PLAIN_LINK";

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rerun-if-changed=startup.ld");
    println!("cargo::rerun-if-env-changed={PLAIN}");
    let has = |name, value| env::var(name).is_ok_and(|found| found == value);
    let features = env::var("CARGO_CFG_TARGET_FEATURE").unwrap_or_default();
    if !has("CARGO_CFG_TARGET_OS", "linux")
        || !has("CARGO_CFG_TARGET_ENV", "gnu")
        || features.contains("crt-static")
    {
        return;
    }
    println!("cargo::rustc-link-arg-bins={FIXED_ADDRESS}");
    if has("PROFILE", "release") && env::var_os(PLAIN).is_none() {
        for argument in [OWN_UNWINDER, FOLDED_CODE, ORDER] {
            if is_understood(argument).is_some() {
                println!("cargo::rustc-link-arg-bins={argument}");
            }
        }
    }
}

/// `None` unless an empty program links with `argument`. Linkers differ in what they take.
fn is_understood(argument: &str) -> Option<()> {
    let flags = env::var("CARGO_ENCODED_RUSTFLAGS").unwrap_or_default();
    let mut rustc = Command::new(env::var_os("RUSTC")?)
        .args(["-", "--target", &env::var("TARGET").ok()?, "-o"])
        .arg(PathBuf::from(env::var_os("OUT_DIR")?).join("probe"))
        .args(flags.split('\x1f').filter(|flag| !flag.is_empty()))
        .args(env::var("RUSTC_LINKER").map(|linker| format!("-Clinker={linker}")))
        .arg(format!("-Clink-arg={argument}"))
        .stdin(Stdio::piped())
        .stderr(Stdio::null())
        .spawn()
        .ok()?;
    rustc.stdin.take()?.write_all(b"fn main() {}").ok()?;
    rustc.wait().ok()?.success().then_some(())
}
