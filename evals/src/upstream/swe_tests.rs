//! SWE-bench-docker: the test run inside each log of its harness.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use regex::Regex;
use serde_json::{Value, json};

use super::archive::Archive;
use crate::metrics::cleaned;

pub const FILES: &str = r"^evaluations/[^/]+/logs/[^/]+\.eval\.log$";

/// The command and its output. The harness ends each of its messages with a space.
static RUN: LazyLock<Regex> = LazyLock::new(|| {
    let run = r"(?ms)^Test Script:([^\n]*)\n.*?Std\. Output:\n(.*?) ?\n\[[^\n]*\] Return Code";
    Regex::new(run).expect("a fixed pattern")
});
/// How pytest, unittest and SymPy's runner report a failed test.
static FAILED: LazyLock<Regex> = LazyLock::new(|| {
    let pytest = r"(?:FAILED|ERROR) (\S+::.+?)(?: - .*)?$";
    let (unittest, sympy) = (r"(?:FAIL|ERROR): (\w+ \([\w.]+\))", r"(test_\w+) [FE](?: |$)");
    Regex::new(&format!("^(?:{pytest}|{unittest}|{sympy})")).expect("a fixed pattern")
});

/// The first run of each instance in which a test failed.
pub fn convert(archive: &Archive) -> Vec<Value> {
    let mut records = BTreeMap::new();
    for (path, log) in archive.ending_with(".eval.log") {
        let instance = path.rsplit('/').next().and_then(|it| it.split('.').next()).unwrap_or(path);
        if !records.contains_key(instance) {
            records.extend(record(instance, log).map(|record| (instance, record)));
        }
    }
    records.into_values().collect()
}

/// An instance is called `OWNER__REPOSITORY-NUMBER`.
fn record(instance: &str, log: &str) -> Option<Value> {
    let (_, [command, text]) = RUN.captures(log)?.extract();
    let failed =
        |line| Some(FAILED.captures(cleaned(line).trim_end())?.extract::<1>().1[0].to_owned());
    let failed_tests: BTreeSet<String> = text.split('\n').filter_map(failed).collect();
    let record = json!({
        "id": format!("swe-bench-docker/{instance}"),
        "group": instance.rsplit_once('-')?.0.replace("__", "/"),
        "command": command.trim().trim_end_matches(';'),
        "text": text,
        "failed_tests": failed_tests,
    });
    (!failed_tests.is_empty()).then_some(record)
}
