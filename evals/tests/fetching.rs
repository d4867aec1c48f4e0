//! Fetching made-up archives, in the layouts of the public sources, from a server on loopback.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::{fs, thread};

use flate2::{Compression, write::GzEncoder};
use serde_json::{Value, json};
use squeeze_evals::corpus::{is_held_out, read_records};
use squeeze_evals::upstream::{corpora, corpus, is_unseen};

type Files<'a> = &'a [(&'a str, &'a str)];

fn pack(commit: &str, files: Files<'_>) -> Vec<u8> {
    let mut archive = tar::Builder::new(GzEncoder::new(Vec::new(), Compression::fast()));
    for (path, text) in files {
        let mut header = tar::Header::new_gnu();
        header.set_size(text.len() as u64);
        archive.append_data(&mut header, format!("r-{commit}/{path}"), text.as_bytes()).unwrap();
    }
    archive.into_inner().unwrap().finish().unwrap()
}

/// Answers one request with each of `bodies`, or with 404 for `None`. Returns its address.
fn serve(bodies: Vec<Option<Vec<u8>>>) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = format!("http://{}", listener.local_addr().unwrap());
    thread::spawn(move || {
        for body in bodies {
            let (mut stream, _) = listener.accept().unwrap();
            BufReader::new(&stream).lines().find(|line| line.as_ref().unwrap().is_empty());
            let (status, body) = body.map_or((404, Vec::new()), |body| (200, body));
            let length = body.len();
            let head = format!("HTTP/1.1 {status} -\r\ncontent-length: {length}\r\n\r\n");
            stream.write_all(&[head.as_bytes(), &body].concat()).unwrap();
        }
    });
    address
}

/// The records of a corpus whose sources hold these files.
fn fetched(name: &str, sources: &[Files<'_>]) -> Value {
    let (corpus, folder) = (corpus(name).unwrap(), tempfile::tempdir().unwrap());
    let archives =
        corpus.sources.iter().zip(sources).map(|(it, files)| Some(pack(&it.commit, files)));
    corpus.fetch(folder.path(), Some(&serve(archives.collect()))).unwrap();
    read_records(&corpus.path_in(folder.path()), |record: Value, _| Ok(record)).unwrap().into()
}

#[test]
fn logchunks_labels_are_found_again_in_their_logs() {
    let example = |job, label| {
        let path = format!("<InputPath>C/Some@Repo/failed/{job}.log</InputPath>");
        format!("<ExampleDataOfString>{path}<Output>{label}</Output></ExampleDataOfString>")
    };
    let all = [example(1, "a &lt; b\x07\nfailed"), example(2, "red text"), example(2, "absent")];
    let xml = format!("<A><LearningData><Examples>{}</Examples></LearningData></A>", all.concat());
    let (repeated, coloured) =
        ("ok\na  <  b\r\n\nfailed\na < b failed\n", "\n\x1b[31mred\x1b[0m text");
    let files = [
        ("tool/example-sets/BuildFailureReason/C/Some@Repo.xml", &*xml),
        ("tool/samples/C/Some@Repo/failed/1.log", repeated),
        ("tool/samples/C/Some@Repo/failed/2.log", coloured),
    ];
    let expected = json!([
        {"id": "logchunks/Some@Repo/1", "group": "some/repo", "text": repeated, "gold": [[2, 4]],
         "gold_alternatives": [[5, 5]]},
        {"id": "logchunks/Some@Repo/2", "group": "some/repo", "text": coloured, "gold": [[2, 2]],
         "gold_alternatives": []},
    ]);
    assert_eq!(fetched("ci-travis", &[&files]), expected);
}

#[test]
fn cidiff_and_logdx_make_one_corpus() {
    let log = "a\rb\r\nc\nd\ne\n";
    let cidiff = [
        ("data/breakages/my_tool_12/groundtruth", "DEFAULT\nC 1\nE 3\nE 5-9\n"),
        ("data/breakages/my_tool_12/fail.log", log),
        ("data/other_cases/x_1/groundtruth", "E 1\n"),
        ("data/other_cases/x_1/fail.log", log),
        ("data/t/Quick_Checks_/run1/groundtruth", "E 1-2\n"),
        ("data/t/Quick_Checks_/run1/fail.log", log),
    ];
    let truth = json!({"required_signals": [
        {"importance": "critical", "evidence_lines": [[4, 4], [3, 4]]},
        {"importance": "important", "evidence_lines": [[1, 1]]},
    ]});
    let logdx = [
        ("cases/dev/x/ground_truth.json", &*truth.to_string()),
        ("cases/dev/x/case.json", r#"{"case_id": "x-1", "repo": "Some/Repo"}"#),
        ("cases/dev/x/raw.log", log),
    ];
    let expected = json!([
        {"id": "cidiff/my_tool_12", "group": "my_tool", "text": log, "gold": [[2, 2], [4, 5]]},
        {"id": "cidiff/Quick_Checks_/run1", "group": "hashicorp/terraform", "text": log,
         "gold": [[1, 1]]},
        {"id": "logdx/x-1", "group": "some/repo", "text": log, "gold": [[3, 4]]},
    ]);
    assert_eq!(fetched("ci-actions", &[&cidiff, &logdx]), expected);
}

#[test]
fn a_test_run_is_cut_out_of_the_harness_log() {
    let harness = |text| {
        let setup = "[a] [b] Std. Output:\npatched\n \n[a] [b] Return Code: 0 \n";
        format!(
            "{setup}Test Script:  run -v;\n[a] [b] Std. Output:\n{text} \n[a] [b] Return Code: 1"
        )
    };
    let text = "FAILED a.py::test_p[x y] - Oops\nERROR: test_u (m.C)\ntest_s F\ntest_fine ok\n";
    let files = [
        ("evaluations/1/logs/o__my-repo-7.m.eval.log", &*harness("test_fine ok\n")),
        ("evaluations/2/logs/o__my-repo-7.m.eval.log", &*harness(text)),
        ("evaluations/3/logs/o__my-repo-7.m.eval.log", &*harness("test_later F\n")),
    ];
    let expected = json!([{
        "id": "swe-bench-docker/o__my-repo-7", "group": "o/my-repo", "command": "run -v",
        "text": text, "failed_tests": ["a.py::test_p[x y]", "test_s", "test_u (m.C)"],
    }]);
    assert_eq!(fetched("swe-tests", &[&files]), expected);
}

#[test]
fn loghub_messages_come_from_the_table() {
    let table = "LineId,Content,EventId\n1,\"a, b\",E1\n";
    let files = [("Sys/Sys_2k.log", "1 a, b"), ("Sys/Sys_2k.log_structured.csv", table)];
    let expected = json!([{"id": "Sys", "text": "1 a, b", "messages": ["a, b"], "events": ["E1"]}]);
    assert_eq!(fetched("loghub", &[&files]), expected);
}

#[test]
fn a_failed_fetch_says_why_and_keeps_the_earlier_file() {
    let (corpus, folder) = (corpus("loghub").unwrap(), tempfile::tempdir().unwrap());
    let (commit, path) = (&corpus.sources[0].commit, corpus.path_in(folder.path()));
    fs::write(&path, "earlier").unwrap();
    let lone_log = pack(commit, &[("Sys/Sys_2k.log", "text")]);
    for (body, complaint) in [
        (None, "404"),
        (Some(b"<html>Please sign in</html>".to_vec()), "not a whole .tar.gz"),
        (Some(lone_log[..lone_log.len() - 4].to_vec()), "not a whole .tar.gz"),
        (Some(pack("0123", &[("README", "")])), "not that of commit"),
        (Some(pack(commit, &[("README", "")])), "no labelled log"),
        (Some(lone_log), "lacks Sys/Sys_2k.log_structured.csv"),
    ] {
        let error = corpus.fetch(folder.path(), Some(&serve(vec![body]))).unwrap_err();
        let error = format!("{error:#}");
        assert!(error.contains("/loghub.tar.gz") && error.contains(complaint), "{error}");
        assert_eq!(fs::read(&path).unwrap(), b"earlier");
    }
}

#[test]
fn every_group_that_was_not_fitted_on_is_held_out() {
    for corpus in corpora() {
        for group in &corpus.fitted_groups {
            assert!(!is_unseen(&corpus.name, group), "{group}");
            // Templates were tuned on named systems; only the ranker's groups go by the hash.
            assert!(corpus.name == "loghub" || !is_held_out(group), "{group}");
        }
    }
    let stranger = (0..).map(|n| format!("new/{n}")).find(|it| !is_held_out(it)).unwrap();
    assert!(is_unseen("ci-travis", &stranger) && !is_unseen("mine", &stranger));
}
