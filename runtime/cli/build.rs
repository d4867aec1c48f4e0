//! Links the binary at a fixed address on Linux.
//!
//! squeeze starts on every tool call, and a position-independent binary would first patch every
//! pointer in its tables, most of which that call never reads. Libraries, heap and stack are still
//! placed at random.

use std::env;

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    let has = |name, value| env::var(name).is_ok_and(|it| it == value);
    let is_static = env::var("CARGO_CFG_TARGET_FEATURE").is_ok_and(|it| it.contains("crt-static"));
    if has("CARGO_CFG_TARGET_OS", "linux") && has("CARGO_CFG_TARGET_ENV", "gnu") && !is_static {
        println!("cargo::rustc-link-arg-bins=-no-pie");
    }
}
