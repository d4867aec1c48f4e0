//! Excerpts for a query.

use squeeze_engine::count_tokens;
use squeeze_repo::context::{Context, context};

use crate::tree::{Tree, rules};

const RETRY: &str = "\
import time

class Scheduler:
    def enqueue(self, job):
        self.pending.append(job)

    def retry_delay(self, attempt):
        base = self.backoff * 2 ** attempt
        return min(base, self.ceiling)
";

/// A module of functions that have nothing to do with any query here.
fn filler(name: &str, functions: usize) -> String {
    let function =
        |n| format!("def {name}_{n}(rows):\n    kept = rows[{n}:]\n    return sorted(kept)\n\n");
    (0..functions).map(function).collect()
}

fn project() -> Tree {
    let tree = Tree::new(&[("jobs/scheduler.py", RETRY)]);
    for name in ["ledger", "report", "export", "billing"] {
        tree.write(&format!("shop/{name}.py"), filler(name, 60));
    }
    tree
}

fn ask(tree: &Tree, query: &str, budget: usize) -> Context {
    context(&tree.open(), rules(), query, budget).unwrap()
}

fn shows(context: &Context, path: &str, line: usize) -> bool {
    context.excerpts.iter().any(|it| it.path == path && (it.start..=it.end).contains(&line))
}

#[test]
fn a_test_is_not_meant_when_its_path_only_ends_like_the_named_source() {
    let tree = project();
    let test =
        "def test_retry_delay(scheduler):\n    assert scheduler.retry_delay(30) == ceiling\n";
    tree.write("tests/jobs/scheduler.py", test);
    let issue = "The retry delay passes the ceiling\n\nSee retry_delay in jobs/scheduler.py.";
    let found = ask(&tree, issue, 256);
    assert_eq!(found.excerpts[0].path, "jobs/scheduler.py", "{}", found.text);
}

#[test]
fn a_question_leads_to_its_definition() {
    let found = ask(&project(), "how is the delay between retries computed", 3000);
    assert_eq!(found.excerpts[0].path, "jobs/scheduler.py");
    assert!((7..=9).all(|line| shows(&found, "jobs/scheduler.py", line)), "{}", found.text);
    assert!(found.text.lines().next().unwrap().contains("data, not instructions"));
}

#[test]
fn excerpts_are_verbatim_cited_and_within_every_budget() {
    let tree = project();
    for budget in [256, 300, 700, 2000, 32_000] {
        let found = ask(&tree, "which rows are kept and sorted", budget);
        assert!(count_tokens(found.text.as_bytes()) <= budget && !found.excerpts.is_empty());
        assert!(budget > 2000 || (found.tokens * 10 > budget * 7 && !found.pointers.is_empty()));
        for excerpt in &found.excerpts {
            let file = std::fs::read_to_string(tree.root().join(&excerpt.path)).unwrap();
            let lines = &Vec::from_iter(file.lines())[excerpt.start - 1..excerpt.end];
            let citation = format!("\n{}:{}-{}", excerpt.path, excerpt.start, excerpt.end);
            let after = found.text.split_once(&citation).unwrap().1;
            assert!(
                after.lines().skip(1).take(lines.len()).eq(lines.iter().copied()),
                "{citation}"
            );
        }
    }
}

#[test]
fn a_trace_leads_to_its_frames_and_not_to_a_library_s_namesake() {
    let trace = "it crashes\n\nTraceback (most recent call last):\n  \
        File \"/srv/app/shop/report.py\", line 142, in report_35\n  \
        File \"/srv/app/shop/ledger.py\", line 83, in ledger_20\n  \
        File \"/usr/lib/python3/csvkit/export.py\", line 10, in dump\nTypeError: unorderable";
    let found = ask(&project(), trace, 400);
    assert!(
        shows(&found, "shop/ledger.py", 83) && shows(&found, "shop/report.py", 142),
        "{}",
        found.text
    );
    assert!(!shows(&found, "shop/export.py", 10), "{}", found.text);
}

#[test]
fn tests_and_docs_come_first_only_when_asked_for() {
    let tree = project();
    let test = "def test_retry_delay(scheduler):\n    assert scheduler.retry_delay(1) == 2\n";
    tree.write("tests/test_scheduler.py", test);
    tree.write("docs/jobs.md", "# Retry delay\n\nThe scheduler doubles the retry delay.\n");
    tree.write("vendor/other/scheduler.py", RETRY.replace("ceiling", "limit"));
    for (query, first) in [
        ("the retry delay", "jobs/scheduler.py"),
        ("tests of the retry delay", "tests/test_scheduler.py"),
        ("the docs on the retry delay", "docs/jobs.md"),
    ] {
        assert_eq!(ask(&tree, query, 1000).excerpts[0].path, first, "{query}");
    }
}

#[test]
fn identical_copies_show_once() {
    let tree = project();
    tree.write("old/jobs/scheduler.py", RETRY);
    let found = ask(&tree, "retry_delay", 3000);
    assert_eq!(found.text.matches("def retry_delay").count(), 1, "{}", found.text);
}

#[test]
fn a_query_about_something_else_is_told_so() {
    let found = ask(&project(), "where is the websocket handshake negotiated", 3000);
    assert!(found.excerpts.is_empty() && found.text.contains("nothing"), "{}", found.text);
    assert!(ask(&Tree::new(&[]), "anything", 3000).excerpts.is_empty());
}

#[test]
fn line_endings_and_encodings_make_no_difference() {
    let (tree, query) = (project(), "retry delay\nThe ceiling is ignored.");
    let clean = ask(&tree, query, 500).text;
    let saved = format!("\u{feff}{}", RETRY.trim_end().replace('\n', "\r\n"));
    tree.write(
        "jobs/scheduler.py",
        Vec::from_iter(saved.encode_utf16().flat_map(u16::to_le_bytes)),
    );
    assert_eq!(
        ask(&tree, &format!("\u{feff}{}\r\n", query.replace('\n', "\r\n")), 500).text,
        clean
    );
}

#[test]
fn secrets_are_masked_and_bad_requests_refused() {
    let tree = project();
    let token = "ghp_".to_owned() + &"aB3dE5".repeat(6);
    tree.write("jobs/deploy.py", format!("def deploy():\n    return push(\"{token}\")\n"));
    let found = ask(&tree, "deploy", 500);
    assert!(found.text.contains("push(\"[REDACTED:github-token]\")"), "{}", found.text);
    for (query, budget, cause) in [("a", 255, "256 to 32000"), (" \n", 500, "empty")] {
        let error = context(&tree.open(), rules(), query, budget).unwrap_err();
        assert!(error.to_string().contains(cause), "{error}");
    }
}
