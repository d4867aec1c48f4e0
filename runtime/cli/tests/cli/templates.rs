//! `squeeze templates`.

use serde_json::Value;

use crate::sandbox::Sandbox;

fn mined(log: impl AsRef<[u8]>) -> Value {
    serde_json::from_str(&Sandbox::new().run(&["templates", "--json"], log).text()).unwrap()
}

fn ids(lines: &[&str]) -> Vec<u64> {
    serde_json::from_value(mined(lines.join("\n"))["lines"].take()).unwrap()
}

/// A different word without digits for each number.
fn word(number: usize) -> String {
    number.to_string().bytes().map(|digit| char::from(digit - b'0' + b'q')).collect()
}

#[test]
fn templates_are_listed_by_count_with_a_sample() {
    let log = "cache is cold\nsent 12 KB to 10.0.0.1:80\n\nsent 512 B to 10.0.0.2:443\n";
    assert_eq!(
        Sandbox::new().run(&["templates"], log).text(),
        "2  sent <*> to <*>\n     line 2: sent 12 KB to 10.0.0.1:80\n1  cache is cold\n1  (blank)\n"
    );
    assert_eq!(mined(""), serde_json::json!({"lines": [], "templates": []}));
}

#[test]
fn names_vary_and_a_shared_header_joins_nothing() {
    let messages = [
        "lease given to alice now",
        "lease given to bob now",
        "disk is full",
        "lease given to carol now",
        "fan is slow",
        "lease given to dave now",
    ];
    assert_eq!(ids(&messages), [0, 0, 1, 0, 2, 0]);
    let header = |day| format!("Mar {day} 10:00:0{day} INFO [main] app.core.Server on the edge:");
    let lines: Vec<_> = (1..).zip(messages).map(|(n, it)| format!("{} {it}", header(n))).collect();
    assert_eq!(ids(&lines.iter().map(String::as_str).collect::<Vec<_>>()), [0, 0, 1, 0, 2, 0]);
}

#[test]
fn outcomes_and_severities_never_share_a_template() {
    for [one, alike, other] in [
        ["GET /a 200", "GET /b?c=404 204", "GET /a 500"],
        [
            r#""GET /a HTTP/1.1" 200 12"#,
            r#""GET /b HTTP/1.1" 200 450"#,
            r#""GET /a HTTP/1.1" 503 12"#,
        ],
        ["done status=200 len=404", "done status=201 len=0", "done status=404 len=1"],
        ["lint found 3 errors", "lint found 500 errors", "lint found 0 errors"],
        ["Failures: 2", "Failures: 1", "Failures: 0"],
        ["job exited with code 1", "job exited with code 137", "job exited with code 0"],
        ["10:01 INFO sync of a1", "10:02 INFO sync of b2", "10:03 ERROR sync of c3"],
        ["I0102 10:01 sync of a1", "I0103 10:02 sync of b2", "E0103 10:03 sync of c3"],
        ["sync result=ok id=a", "sync result=ok id=b", "sync result=failed id=a"],
    ] {
        assert_eq!(ids(&[one, alike, other]), [0, 0, 1], "{other}");
    }
    let crowd =
        ["alpha", "beta", "gamma", "delta", "7", "failed"].map(|it| format!("the job is {it}"));
    assert_eq!(ids(&crowd.each_ref().map(String::as_str)), [0, 0, 0, 0, 0, 1]);
}

/// The templates of `lines`, in order of their first lines.
fn templates(lines: &[impl AsRef<str>]) -> Vec<String> {
    let mined = mined(lines.iter().map(AsRef::as_ref).collect::<Vec<_>>().join("\n"));
    let templates = mined["templates"].as_array().unwrap().iter();
    templates.map(|template| template["template"].as_str().unwrap().to_owned()).collect()
}

#[test]
fn one_message_under_several_headers_is_one_template() {
    let threads = [
        "2026-01-02 10:00:01,5 WARN [main] app.Pool: lease 1 ran out",
        "2026-01-02 10:00:02,6 WARN [sweeper thread] app.Pool: lease 2 ran out",
        "2026-01-02 10:00:03,7 ERROR [main] app.Pool: lease 3 ran out",
    ];
    assert_eq!(ids(&threads), [0, 0, 1]);
    assert!(templates(&threads)[0].ends_with("WARN [<*>] app.Pool: lease <*> ran out"));
    let hosts = [
        "Jan  2 10:00:01 attic cron[7]: tick is late",
        "Jan  2 10:00:02 shed cron[9]: tick is late",
    ];
    assert_eq!(templates(&hosts), ["<*> cron[<*>]: tick is late"]);
}

#[test]
fn a_header_lends_no_words_to_a_short_message() {
    let lines = ["attach", "detach", "resume", "suspend", "7"]
        .map(|message| format!("01-02 10:00:01.5 77 78 I StatusBar: {message}"));
    assert_eq!(templates(&lines).len(), 5);
    assert_eq!(ids(&["10:00:01 INFO app.Web: ready", "10:00:02 INFO app.Queue: ready"]), [0, 1]);
}

#[test]
fn a_value_may_be_empty_missing_or_of_several_words() {
    for pair in [
        ["peer 10.0.0.1 (a.example.com) left", "peer 10.0.0.2 () left"],
        ["login by= tty=a from=", "login by=ann tty=b from=c"],
        ["unknown account 77 from the gate", "unknown account  from the gate"],
        [r#"took the lock "w1" again"#, r#"took the lock "main view" again"#],
        ["members of the team: Set(u1)", "members of the team: Set(ann, bo, cy)"],
        ["link to 02:11:22:33:44:55 is up", "link to ab:11:cd:ef:44:fa is up"],
        ["bound fe80::1", "bound fe80::ab:cd"],
        ["resolved mail.example.org", "resolved 10.0.0.1"],
        ["wrote docs/guide/intro", "wrote src/main.rs"],
        [r#"the app left why="idle""#, r#"the app left why="cached too long""#],
        ["9:15:29|Step|77|moved 1", "9:5:2|Step|77|moved 2"],
        ["slept 1 second", "slept 2 minutes"],
    ] {
        assert_eq!(ids(&pair), [0, 0], "{pair:?}");
    }
}

#[test]
fn names_vary_together_and_are_known_again_elsewhere() {
    let pair = ["bound app.Clock to the key core.Time", "bound app.Disk to the key core.Store"];
    assert_eq!(templates(&pair), ["bound <*> to the key <*>"]);
    let mut lines = ["ann", "bo", "cy", "di"].map(|name| format!("mail for {name} is in")).to_vec();
    lines.extend(["ann", "bo"].map(|name| format!("the quota of {name} is low")));
    assert_eq!(templates(&lines), ["mail for <*> is in", "the quota of <*> is low"]);
}

#[test]
fn in_a_structured_log_the_message_decides_and_other_values_vary() {
    let events = [
        ("ready", "ann"),
        ("ready", "bo"),
        ("cache is cold", "cy"),
        ("disk is cold", "cy"),
        ("idle", "di"),
    ];
    let logfmt = events.map(|(text, who)| format!(r#"level=info msg="{text}" by={who} to={who}"#));
    let json = events.map(|(text, who)| format!(r#"{{"msg":"{text}","by":"{who}","to":"{who}"}}"#));
    for lines in [logfmt, json] {
        assert_eq!(ids(&lines.each_ref().map(String::as_str)), [0, 0, 1, 2, 3], "{lines:?}");
    }
}

#[test]
fn secrets_are_masked() {
    let secret = ["ghp", "R4nd0mT0k3nV4lu3Abcd3fGh1jKlMn0pQr5t"].join("_");
    let printed = mined(format!("login with GITHUB_TOKEN={secret}\n")).to_string();
    assert!(printed.contains("[REDACTED:") && !printed.contains(&secret[4..]), "{printed}");
}

#[test]
fn a_file_as_users_save_it_gives_the_same_result() {
    let clean = "took 3 ms\n\ntook 4 ms\nend\n";
    let utf16 = format!("\u{feff}{clean}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let variants: [Vec<u8>; 5] = [
        utf16,
        clean.replace('\n', "\r\n").into(),
        format!("\u{feff}{clean}").into(),
        clean.replace("took", "\x1b[32mtook\x1b[0m").into(),
        clean.trim_end().into(),
    ];
    variants.iter().for_each(|variant| assert_eq!(mined(variant), mined(clean)));
}

#[test]
fn a_declared_template_comes_first() {
    let sandbox = Sandbox::new();
    sandbox.write("own/a.toml", "id = 'a'\nabout = 'A.'\ntemplates = ['hello {text}']\n");
    let listed = sandbox.run(&["templates", "--rules", "own"], "hello you\nhello all of you\n");
    assert_eq!(listed.text(), "2  hello {text}\n     line 1: hello you\n");
}

#[test]
fn a_huge_line_is_one_line() {
    assert_eq!(ids(&["a 1", &"long words ".repeat(20_000), "a 2"]), [0, 1, 0]);
}

#[test]
fn past_the_table_size_rare_lines_are_pooled_by_outcome() {
    let pair = |n| format!("beat {n}\n{0} {0}\n", word(n));
    let log: String = (0..40_000).map(pair).collect();
    let (early, late) = log.split_at(log.find("beat 12000\n").unwrap());
    let mined = mined(format!("{early}ERROR lost\n{late}"));
    let (lines, templates) = (mined["lines"].as_array().unwrap(), &mined["templates"]);
    assert!(lines.len() == 80_001 && templates.as_array().unwrap().len() <= 16_384);
    assert_eq!(templates[0]["count"], 40_000);
    assert_eq!(lines.iter().filter(|it| **it == 0).count(), 40_000);
    let error = &templates[lines[24_000].as_u64().unwrap() as usize];
    assert_eq!((&error["sample"], &error["count"]), (&"ERROR lost".into(), &1.into()));
}
