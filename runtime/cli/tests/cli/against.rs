//! `--against`: an earlier run of the same job.

use crate::sandbox::{Sandbox, assert_has};

const WORDS: [&str; 7] = ["ledger", "invoice", "basket", "coupon", "refund", "parcel", "tariff"];
const WHY: [&str; 2] = ["--query", "why did the build fail"];
const QUIET: &str = "schema drift: column `vat` moved to table archive";
const ERROR: &str = "error: the signing key has expired";

fn name(at: usize) -> String {
    [1, 7, 49, 343].map(|step| WORDS[at / step % WORDS.len()]).join(" ")
}

/// A job that is full of harmless errors, with `news` in its middle. Each `run` has times, ids and
/// an order of its own.
fn job(run: usize, news: &str) -> String {
    let line = |at: usize| {
        let (which, id) = ((at * 7 + run * 31) % 300, run * 7919 + at);
        let news = if at == 120 { news } else { "" };
        match which % 3 {
            0 => format!("{news}\nerror: probe of {} refused, job-{id:x}7q\n", name(which)),
            _ => format!("{news}\nchecked {} in {id} ms\n", name(which)),
        }
    };
    let lines: String = (0..300).map(line).collect();
    let exit = if news.is_empty() { "" } else { "##[error]Process completed with exit code 1.\n" };
    format!("##[group]Run ./deploy\n##[endgroup]\n{}{exit}", lines.replace("\n\n", "\n"))
}

fn against(earlier: impl AsRef<[u8]>, options: &[&str], log: &str) -> String {
    let sandbox = Sandbox::new();
    sandbox.write("earlier.log", earlier);
    let earlier = sandbox.path("earlier.log");
    sandbox.apply(&[options, &["--against", earlier.to_str().unwrap()]].concat(), log)
}

#[test]
fn a_quiet_new_line_outranks_errors_that_a_passing_run_has_too() {
    let (log, budget) = (job(2, QUIET), ["--budget", "200"]);
    assert!(!Sandbox::new().apply(&budget, &log).contains(QUIET));
    assert_has(&against(job(1, ""), &budget, &log), &[QUIET, "exit code 1"]);
}

#[test]
fn the_answer_to_why_leaves_out_routine_errors() {
    let answer = against(job(1, ""), &WHY, &job(2, ERROR));
    assert_has(&answer, &[ERROR]);
    assert!(answer.matches("probe of").count() <= 2, "{answer}");
}

#[test]
fn how_the_earlier_run_was_saved_makes_no_difference() {
    let (passing, log, budget) = (job(1, ""), job(2, QUIET), ["--budget", "200"]);
    let decorate = |line| format!("2024-05-01T10:00:00.1234567Z \x1b[1m{line}\x1b[0m\r\n");
    let decorated: String = passing.lines().map(decorate).collect();
    let units = "\u{feff}".encode_utf16().chain(decorated.encode_utf16());
    let wide: Vec<u8> = units.flat_map(u16::to_le_bytes).collect();
    let expected = against(&passing, &budget, &log);
    assert_eq!(against(&decorated, &budget, &log), expected);
    assert_eq!(against(wide, &budget, &log), expected);
}

#[test]
fn a_failure_that_the_earlier_run_shares_stays_beside_the_new_one() {
    let run = |failures: &[&str]| {
        let step = |at: usize| match failures.get(at / 100).filter(|_| at % 100 == 90) {
            Some(failure) => format!("{failure}\n"),
            None => format!("checked {}\n", name(at)),
        };
        (0..200).map(step).collect::<String>() + &format!("{} failed\n", failures.len())
    };
    let old = "error: the tax table has no row for Malta";
    for options in [&["--budget", "150"], &WHY] {
        assert_has(&against(run(&[old]), options, &run(&[ERROR, old])), &[old, ERROR]);
        assert_has(&against(run(&[old]), options, &run(&[old])), &[old]);
    }
}

#[test]
fn a_new_line_survives_in_a_very_long_log_that_reads_like_prose() {
    let line = |at: usize| format!("checked {} of {}\n", name(at), name(at / 2401));
    let lines = |range: std::ops::Range<usize>| range.map(line).collect::<String>();
    let log = format!("{}{QUIET}\n{}", lines(0..9000), lines(9000..80_000));
    assert_has(&against(lines(0..80_000), &["--budget", "300"], &log), &[QUIET]);
}

#[test]
fn a_stored_original_is_named_by_the_start_of_its_id() {
    let sandbox = Sandbox::new();
    let report = sandbox.apply(&["--budget", "200", "--json"], job(1, ""));
    let report: serde_json::Value = serde_json::from_str(&report).unwrap();
    let options = ["--budget", "200", "--against", &report["id"].as_str().unwrap()[..6]];
    assert_has(&sandbox.apply(&options, job(2, QUIET)), &[QUIET]);
}

#[test]
fn a_run_that_is_not_there_is_refused() {
    let sandbox = Sandbox::new();
    for name in ["green.log", "0123456789ab"] {
        sandbox
            .run(&["apply", "--against", name], "")
            .assert_fails(2, "no such file, and no stored");
    }
    sandbox.run(&["run", "--against", ".", "--", "echo"], "").assert_fails(2, "it is a folder");
}

#[test]
fn pairs_are_fitted_on_and_scored() {
    let sandbox = Sandbox::new();
    let case = |run| {
        let text = job(run, QUIET);
        let gold = text.split('\n').position(|line| line == QUIET).unwrap() + 1;
        format!(
            "{}\n",
            serde_json::json!({"text": text, "passing": job(0, ""), "gold": [[gold, gold]]})
        )
    };
    sandbox.write("own/pairs.jsonl", (1..4).map(case).collect::<String>());
    let (folder, file) = (sandbox.path("own"), sandbox.path("own/pairs.jsonl"));
    let weights = sandbox.run(&["train", "--all-groups", file.to_str().unwrap()], "").text();
    assert_has(&weights, &["[ranker]", "[weights.against]", "\"new near\" = "]);
    let scores = sandbox.run(&["eval", "pairs", "--corpora", folder.to_str().unwrap()], "").text();
    assert_has(&scores, &["against: line F1"]);
}
