//! `squeeze eval` and `squeeze corpora`, run as a user runs them.

use std::fs;
use std::process::Command;

use serde_json::{Value, json};
use tempfile::TempDir;

const CARELESS_RULE: &str = r#"
id = "careless"
about = "Takes a failure for noise."

[[line]]
match = "widget {int} {text}"
class = "noise"
label = "widgets"
detect = true
"#;

/// A working folder, with squeeze's home in `home` and the suite `mine` in `sets`.
struct Folder(TempDir);

struct Ran {
    code: Option<i32>,
    out: String,
    err: String,
}

impl Folder {
    fn new() -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        let widgets: String = (0..60).map(|n| format!("widget {n} was polished\n")).collect();
        let text = format!("{widgets}widget 60 is cracked\n{}", widgets.replace("was", "stays"));
        // This group is not in the held-out fifth, so reports may point at its lines.
        let case = json!({
            "id": "cracked", "group": "widgets", "text": text, "gold": [[61, 61]], "query": "cracked",
        });
        folder.write("sets/mine.jsonl", &case.to_string());
        folder
    }

    fn write(&self, path: &str, text: &str) {
        let path = self.0.path().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }

    fn read(&self, path: &str) -> String {
        fs::read_to_string(self.0.path().join(path)).unwrap()
    }

    fn run(&self, arguments: &str) -> Ran {
        self.run_with(arguments, &[])
    }

    /// Runs squeeze with the words of `arguments`, and then `more`.
    fn run_with(&self, arguments: &str, more: &[&str]) -> Ran {
        let output = Command::new(env!("CARGO_BIN_EXE_squeeze"))
            .args(arguments.split(' ').chain(more.iter().copied()))
            .current_dir(self.0.path())
            .env("SQUEEZE_HOME", self.0.path().join("home"))
            .env_remove("SQUEEZE_CORPORA")
            .env_remove("SQUEEZE_RULES")
            .output()
            .unwrap();
        let [out, err] = [output.stdout, output.stderr].map(|it| String::from_utf8(it).unwrap());
        Ran { code: output.status.code(), out, err }
    }
}

impl Ran {
    fn json(&self) -> Value {
        serde_json::from_str(&self.out).expect(&self.err)
    }

    #[track_caller]
    fn refused(&self, complaint: &str) {
        assert_eq!((self.code, &*self.out), (Some(2), ""));
        assert!(self.err.contains(complaint), "{}", self.err);
    }
}

#[test]
fn without_arguments_it_scores_the_captures() {
    let ran = Folder::new().run("eval");
    assert_eq!((ran.code, &*ran.err), (Some(0), ""));
    assert!(ran.out.starts_with("captures\n") && !ran.out.contains("questions-blind"));
    for part in ["recall at 1000", "query: line F1", "coverage of lines", "bm25", "cargo-test"] {
        assert!(ran.out.contains(part), "{part}");
    }
}

#[test]
fn the_questions_are_answered_in_a_fifth_of_the_tokens() {
    let json = Folder::new().run("eval questions --json").json();
    for (metric, least) in [("answerable: line F1", 0.8), ("query: tokens gone", 0.8)] {
        let mut scores = json["suites"][0]["scores"].as_array().unwrap().iter();
        let score = scores.find(|it| it["system"] == "squeeze" && it["metric"] == metric).unwrap();
        assert!(score["all"]["mean"].as_f64().unwrap() >= least, "{score}");
    }
}

#[test]
fn empty_answers_are_counted_apart_for_questions_with_and_without_an_answer() {
    let folder = Folder::new();
    let case = |gold| json!({"text": "one\ntwo\n", "query": "two", "gold": gold}).to_string();
    let cases = [json!([[1, 1]]), json!([[2, 2]]), json!([])].map(case);
    folder.write("sets/asked.jsonl", &cases.join("\n"));
    let ran = folder.run_with("eval asked --corpora sets", &["--system", "sed d"]);
    for (metric, count) in [("answerable: empty", " 2 of 2 "), ("no answer: empty", " 1 of 1 ")] {
        let row = ran.out.lines().find(|row| row.contains(metric)).expect(&ran.err);
        assert!(row.contains(count), "{row}");
    }
}

#[test]
fn the_blind_questions_point_at_lines_of_their_outputs() {
    let questions = squeeze_corpora::blind_questions();
    assert!(questions.len() >= 100);
    for question in questions {
        let lines = question.output.iter().filter(|&&byte| byte == b'\n').count();
        let is_inside =
            |range: &std::ops::RangeInclusive<usize>| *range.start() >= 1 && *range.end() <= lines;
        assert!(question.answer.iter().all(is_inside), "{}", question.about);
    }
}

#[test]
fn a_rule_that_drops_gold_fails_the_baseline_and_is_named() {
    let folder = Folder::new();
    assert_eq!(folder.run("eval mine --corpora sets --save base.json").code, Some(0));
    assert!(!folder.read("base.json").contains("widget"));
    let same = folder.run("eval mine --corpora sets --baseline base.json");
    assert_eq!(
        (same.code, same.out.lines().last()),
        (Some(0), Some("No worse than the baseline."))
    );

    folder.write("rules/careless.toml", CARELESS_RULE);
    let changed = "eval mine --corpora sets --baseline base.json --rules rules";
    let worse = folder.run_with(changed, &["--html", "page.html"]);
    assert_eq!(worse.code, Some(1), "{}", worse.err);
    let report =
        "WORSE: mine: default: recall: 1.000 -> 0.000\n  cracked: 1.000 -> 0.000 (rules: careless)";
    assert!(worse.out.contains(report) && worse.out.contains("cracked:61"), "{}", worse.out);
    assert!(folder.read("page.html").contains("WORSE: mine"));

    let as_json = folder.run_with(changed, &["--json"]);
    assert_eq!(as_json.code, Some(1));
    assert_eq!(
        as_json.json()["suites"][0]["rules"][0]["gold_dropped_at"],
        json!({"cracked": [61]})
    );
}

#[test]
fn a_baseline_that_cannot_be_used_is_refused() {
    let folder = Folder::new();
    for (text, complaint) in [
        ("[]", "not a file that `squeeze eval --save` wrote"),
        (r#"{"format": 99}"#, "has format 99"),
        (r#"{"format": 1, "suites": {}}"#, "no score in common"),
    ] {
        folder.write("base.json", text);
        folder.run("eval mine --corpora sets --baseline base.json").refused(complaint);
    }
}

#[test]
fn issues_without_their_trees_are_left_out_unless_named() {
    let folder = Folder::new();
    let issue = json!({
        "id": "a", "repo": "my/shop", "commit": "0".repeat(40), "query": "?", "gold": {"a.py": [[1, 1]]},
    });
    folder.write("sets/swe-issues.jsonl", &issue.to_string());
    let ran = folder.run("eval --corpora sets --json");
    assert_eq!(ran.json()["suites"].as_array().unwrap().last().unwrap()["name"], "mine");
    assert!(ran.err.lines().count() == 1 && ran.err.contains("swe-issues"), "{}", ran.err);
    folder.run("eval swe-issues --corpora sets").refused("there is no tree at");
}

#[test]
fn bad_corpora_are_refused() {
    let folder = Folder::new();
    folder.run("eval yours --corpora sets").refused(
        "no suite `yours`; there is captures, redaction, questions, questions-untuned, questions-blind, mine",
    );
    folder.run("eval --corpora nowhere").refused("cannot read nowhere");
    folder.run("eval --corpora .").refused("there is no *.jsonl");
    folder.write("sets/mine.jsonl", "");
    folder.run("eval mine --corpora sets").refused("there is no case");
    folder.write("sets/mine.jsonl", r#"{"text": [], "gold": []}"#);
    folder.run("eval mine --corpora sets").refused("mine.jsonl:1: field `text`");
}

#[cfg(unix)]
#[test]
fn another_filter_is_given_the_query_and_held_to_the_budget() {
    let folder = Folder::new();
    let run = |system| folder.run_with("eval mine --corpora sets --json --system", &[system]);
    let recall = |system| {
        let json = run(system).json();
        let mut scores = json["suites"][0]["scores"].as_array().unwrap().iter();
        let first = scores.find(|it| it["system"] == "system").unwrap();
        assert_eq!((&first["metric"], &first["budget"]), (&json!("recall"), &json!(1000)));
        first["all"]["mean"].as_f64().unwrap()
    };
    assert_eq!(recall(r#"test "$EVAL_BUDGET" = 1000 && grep "${EVAL_QUERY:-none}""#), 1.0);
    assert_eq!(recall("seq 2000; cat"), 0.0);
    run("echo broken >&2; exit 3").refused("broken");
}

#[test]
fn fetched_corpora_are_listed_and_scored() {
    let folder = Folder::new();
    let listed = folder.run("corpora list").out;
    assert!(listed.contains("Carolin Brandt") && !listed.contains(".jsonl.zst"), "{listed}");

    let cache = folder.0.path().join("home/corpora");
    let packed = zstd::encode_all(folder.read("sets/mine.jsonl").as_bytes(), 0).unwrap();
    fs::create_dir_all(&cache).unwrap();
    fs::write(cache.join("ci-travis.jsonl.zst"), packed).unwrap();
    assert!(folder.run("corpora list").out.contains("ci-travis.jsonl.zst"));
    let json = folder.run("eval ci-travis --json").json();
    assert_eq!(json["suites"][0]["scores"][0]["held_out"]["cases"], 1);
}

#[test]
fn fetch_refuses_an_unknown_corpus_or_a_bad_mirror() {
    let folder = Folder::new();
    folder.run("corpora fetch mine --mirror nonsense").refused("no corpus `mine`");
    folder.run("corpora fetch loghub --mirror nonsense").refused("cannot fetch nonsense/loghub");
}

#[test]
fn loghub_scores_exact_groups() {
    let folder = Folder::new();
    let log = r#"{"id": "Toy", "text": "up 1\nup 2\ndown 1\ndown 2", "events": ["a", "a", "b", "c"],
        "messages": ["up 1", "up 2", "down 1", "down 2"]}"#;
    folder.write("sets/loghub.jsonl", &log.replace('\n', ""));
    let json = folder.run("eval loghub --corpora sets --json").json();
    assert_eq!(json["suites"][0]["scores"][0]["all"]["mean"], 0.5);
    folder.write("sets/loghub.jsonl", &log.replace('\n', "").replace(r#", "c""#, ""));
    folder.run("eval loghub --corpora sets").refused("4 lines for 3 events");
}

#[test]
fn coverage_is_by_tokens_and_counts_no_catch_all() {
    let folder = Folder::new();
    let rule = "id = 'toy'\nabout = 'A toy.'\ncommands = ['toy']\n\
        [[line]]\nmatch = 'one'\nclass = 'info'\n[[line]]\nmatch = '/./'\nclass = 'info'\n";
    folder.write("own/toy.toml", rule);
    let conversation = |command: &str, output: &str| {
        let step =
            serde_json::json!({"tool": "sh", "input": {"command": command}, "output": output});
        serde_json::json!({"id": command, "group": "g", "steps": [step]}).to_string() + "\n"
    };
    let conversations = [
        conversation("toy a", "<returncode>0</returncode>\n<output>\none\n</output>"),
        conversation("toy b", "two\ntwo\ntwo\n"),
        conversation("cat a", "two\n"),
        conversation("grep two a", "two\n"),
        conversation("python -c 'print(2)'", "two\n"),
    ];
    folder.write("sets/conversations.jsonl", &conversations.concat());
    let json = folder.run("eval coverage --corpora sets --rules own --json").json();
    let score = &json["suites"][0]["scores"][0];
    assert_eq!((&score["metric"], &score["all"]["mean"]), (&"tools: covered".into(), &0.25.into()));
}

#[test]
fn a_long_ruled_line_weighs_no_more_than_its_tokens() {
    let folder = Folder::new();
    let step = json!({"tool": "sh", "input": {"command": "toy"}, "output": "─".repeat(300)});
    folder.write(
        "sets/conversations.jsonl",
        &json!({"id": "a", "group": "g", "steps": [step]}).to_string(),
    );
    let json = folder.run("eval coverage --corpora sets --json").json();
    let mut scores = json["suites"][0]["scores"].as_array().unwrap().iter();
    let tokens = scores.find(|score| score["metric"] == "tools: tokens").unwrap();
    assert!(tokens["all"]["mean"].as_f64().unwrap() < 50.0, "{tokens}");
}

#[test]
fn workdays_are_covered_by_the_same_method_for_either_agent() {
    let folder = Folder::new();
    let rule = "id = 'toy'\nabout = 'A toy.'\ncommands = ['toy']\n\
        [[line]]\nmatch = 'one'\nclass = 'info'\n";
    folder.write("own/toy.toml", rule);
    let calls = json!([
        {"tool": "exec_command", "input": {"cmd": "toy"}, "output": "Chunk ID: 1\nOutput:\none\n"},
        {"tool": "Bash", "input": {"command": "toy"}, "output": "two\ntwo\ntwo", "is_error": true},
        {"tool": "apply_patch", "input": "*** Begin Patch", "output": "two"},
    ]);
    let request = json!({
        "at": 0, "model": "m", "prompted": true, "thinking": false, "text": "", "calls": calls,
        "fresh": 1, "cache_read": 2, "cache_write": 3, "cache_write_1h": 4, "output": 5,
    });
    let day =
        json!({"id": "a", "group": "g", "agent": "codex", "token_ratio": 1, "requests": [request]});
    folder.write("sets/more/workdays.jsonl", &day.to_string());
    let json = folder.run("eval coverage-workdays --corpora sets --rules own --json").json();
    let score = &json["suites"][0]["scores"][0];
    assert_eq!((&score["metric"], &score["all"]["mean"]), (&"tools: covered".into(), &0.25.into()));

    folder.write("sets/more/workdays.jsonl", &day.to_string().replace("fresh", "stale"));
    folder.run("eval coverage-workdays --corpora sets").refused("missing field `fresh`");
}

#[test]
fn a_workday_is_priced_with_and_without_the_proxy() {
    let folder = Folder::new();
    let source: String =
        (0..400).map(|at| format!("let {} = {at};\n", "v".repeat(at % 37))).collect();
    let read = json!([{"tool": "Bash", "input": {"command": "cat a.rs"}, "output": source}]);
    let other = json!([{"tool": "Bash", "input": {"command": "date"}, "output": "noon"}]);
    // Each request comes after the cache has lapsed, so ageing costs nothing.
    let requests = (0..12).map(|at| {
        json!({
            "at": at * 1000, "model": "claude-opus-4-6", "prompted": false, "thinking": true,
            "text": "", "calls": if at == 0 { &read } else { &other }, "output": 10,
            "fresh": 0, "cache_read": 0, "cache_write": 10_000, "cache_write_1h": 0,
        })
    });
    let requests = Vec::from_iter(requests);
    let day = json!({
        "id": "a", "group": "g", "agent": "claude-code", "token_ratio": 1, "requests": requests,
    });
    folder.write("sets/workdays.jsonl", &day.to_string());
    let figure = |suite: &str, metric: &str| {
        let json = folder.run(&format!("eval {suite} --corpora sets --json")).json();
        let mut scores = json["suites"][0]["scores"].as_array().unwrap().iter();
        scores.find(|score| score["metric"] == metric).unwrap()["all"]["mean"].as_f64().unwrap()
    };
    assert_eq!(figure("bill-claude-code", "bill: in input tokens"), 12.0 * (12_500.0 + 50.0));
    assert!(figure("bill-claude-code", "bill: saved") > 0.1);
    assert_eq!(figure("bill-claude-code-bound", "requests: history unchanged"), 1.0);
    assert!(figure("bill-claude-code-bound", "bill: saved") < 0.01);
    folder.run("eval bill-codex --corpora sets").refused("no suite `bill-codex`");
}

#[test]
fn conversations_are_replayed_through_the_proxy() {
    let folder = Folder::new();
    let rule = "id = 'toy'\nabout = 'A toy.'\ncommands = ['toy']\n\
        [[line]]\nmatch = 'step {int}'\nclass = 'noise'\nlabel = 'steps'\n";
    folder.write("own/toy.toml", rule);
    let file: String = (1..=200).map(|n| format!("{n}\tvalue_{n} = compute({n})\n")).collect();
    let log: String = (1..=200).map(|n| format!("step {n}\n")).collect();
    let steps = serde_json::json!([
        {"turn": 0, "tool": "Read", "input": {"file_path": "a.py"}, "output": file},
        {"turn": 1, "tool": "Bash", "input": {"command": "toy"}, "output": log},
        {"turn": 1, "tool": "Read", "input": {"file_path": "a.py"}, "output": file},
        {"turn": 2, "tool": "Edit", "input": {"old_string": "value_90 = compute(90)"}, "output": ""},
    ]);
    let conversation = serde_json::json!({"id": "a", "group": "g", "steps": steps});
    folder.write("sets/conversations.jsonl", &conversation.to_string());
    let json = folder.run("eval conversations --corpora sets --rules own --json").json();
    let mean = |metric: &str| {
        let mut scores = json["suites"][0]["scores"].as_array().unwrap().iter();
        scores.find(|it| it["metric"] == metric).unwrap()["all"]["mean"].as_f64().unwrap()
    };
    assert!((0.5..0.6).contains(&mean("file reads: saved")), "{json}");
    assert!(mean("other results: saved") > 0.9, "{json}");
    assert!((0.3..mean("results: saved")).contains(&mean("cost: saved")), "{json}");
    assert_eq!((mean("turns"), mean("edited lines")), (3.0, 1.0));
    for metric in ["turns: history unchanged", "edited lines: visible", "reads and searches: uncut"]
    {
        assert_eq!(mean(metric), 1.0, "{metric}");
    }
}
