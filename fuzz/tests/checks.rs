//! The checks pass on their seeds, and on every input that once failed them.

use std::fs;
use std::path::Path;

use squeeze_corpora::captures;
use squeeze_fuzz::{engine, json, rules, splice};

/// Calls `check` with each file of a folder, which is not empty.
fn each_in(folder: &str, check: impl Fn(&[u8])) {
    let files = fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join(folder)).unwrap();
    let paths: Vec<_> = files.map(|it| it.unwrap().path()).collect();
    assert!(!paths.is_empty());
    for path in paths {
        println!("{}", path.display());
        check(&fs::read(path).unwrap());
    }
}

#[test]
fn the_seeds_pass() {
    for capture in captures().filter(|it| it.output.len() < 3000) {
        println!("{}", capture.name);
        engine(&[b"\x20\0\0", capture.output].concat());
    }
    squeeze_rules::library().sources.iter().step_by(10).for_each(|it| rules(it.text.as_bytes()));
    each_in("seeds", splice);
    each_in("seeds", |seed| json(&[b"\x02\0\0", seed].concat()));
}
