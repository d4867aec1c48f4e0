//! A system that refuses new threads, as a container does at its limit of processes.

use crate::sandbox::{Run, Sandbox};

#[test]
fn the_result_is_the_same_without_threads() {
    let sandbox = Sandbox::new();
    let step = |n| format!("step {n} of the nightly import is done, with nothing to report\n");
    sandbox.write("long.log", (0..80_000).map(step).collect::<String>());
    for words in [&["apply"][..], &["apply", "--budget", "none"], &["templates"]] {
        let mut command =
            sandbox.command(&[words, &[sandbox.path("long.log").to_str().unwrap()]].concat());
        let usual = Run::of(&mut command, b"").text();
        // No system has room for a stack of this size.
        let alone = Run::of(command.env("RUST_MIN_STACK", "900000000000000"), b"").text();
        assert!(alone == usual, "{words:?}");
    }
}
