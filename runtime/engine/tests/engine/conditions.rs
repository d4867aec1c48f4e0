//! Questions that compare values. The samples are written, in the layouts of real tools.

use squeeze_engine::{Budget, Options, count_tokens};

use crate::support::apply;

fn ask(input: &str, query: &str) -> String {
    let options = Options { query: Some(query.to_owned()), ..Options::default() };
    String::from_utf8(apply(input.as_bytes(), &options)).unwrap()
}

/// The numbers after `prefix` in the lines of an answer.
fn rows(answer: &str, prefix: &str) -> Vec<usize> {
    let after = answer.split(prefix).skip(1);
    after
        .filter_map(|rest| rest.split(|c: char| !c.is_ascii_digit()).next()?.parse().ok())
        .collect()
}

#[track_caller]
fn assert_rows(input: &str, prefix: &str, cases: &[(&str, &[usize])]) {
    for (query, expected) in cases {
        let answer = ask(input, query);
        assert_eq!(rows(&answer, prefix), *expected, "{query}\n{answer}");
    }
}

fn requests(count: usize) -> String {
    let line = |n: usize| {
        let (status, took) = match n {
            20 => (502, 0.3),
            45 => (404, 0.1),
            70 => (200, 7.25),
            90 => (503, 2.5),
            _ => (200, 0.01 * (n % 40) as f64),
        };
        let (minute, second, bytes) = (n / 2 % 60, n % 2 * 30, 300 + n * 37 % 900);
        let path = if n.is_multiple_of(10) { "pay" } else { "items" };
        format!(
            "10.0.0.7 - - [09/Mar/2026:14:{minute:02}:{second:02} +0000] \"GET /{path}?row={n} HTTP/1.1\" {status} {bytes} {took:.3}\n"
        )
    };
    (0..count).map(line).collect()
}

#[test]
fn a_log_of_requests_is_read_by_status_time_and_duration() {
    assert_rows(
        &requests(120),
        "row=",
        &[
            ("any 5xx responses?", &[20, 90]),
            ("4xx or 5xx", &[20, 45, 90]),
            ("requests that did not return 2xx", &[20, 45, 90]),
            ("non-200 responses", &[20, 45, 90]),
            ("which requests failed", &[20, 45, 90]),
            ("the last server error", &[90]),
            ("what came in between 14:10:30 and 14:11:30?", &[21, 22, 23]),
            ("requests after 2:59 pm", &[119]),
            ("slowest request", &[70]),
            ("anything that took longer than 2 seconds", &[70, 90]),
            ("the first request to /pay after 14:20", &[50]),
        ],
    );
}

fn pods() -> String {
    let line = |n: usize| {
        let (ready, state, restarts) = match n {
            12 => ("0/1", "CrashLoopBackOff", 41),
            33 => ("1/2", "Running", 7),
            _ => ("1/1", "Running", n % 3),
        };
        let age = if n == 50 { "4m30s".to_owned() } else { format!("{}d{}h", 2 + n % 9, n % 24) };
        format!(
            "{:<22}{ready:<8}{state:<19}{restarts:<11}{:<9}{age:<8}node-{}\n",
            format!("checkout-worker-{n}"),
            format!("{}Mi", 100 + n * 7),
            n % 4
        )
    };
    let header =
        "NAME                  READY   STATUS             RESTARTS   MEMORY   AGE     NODE\n";
    header.to_owned() + &(0..60).map(line).collect::<String>()
}

#[test]
fn a_table_is_read_by_column_and_keeps_its_header() {
    assert_rows(
        &pods(),
        "worker-",
        &[
            ("which pods are not ready?", &[12, 33]),
            ("most restarts", &[12]),
            ("more than 5 restarts", &[12, 33]),
            ("who uses the most RAM on node-2", &[58]),
            ("top 3 by memory", &[57, 58, 59]),
            ("newest pod", &[50]),
            ("pods younger than an hour", &[50]),
        ],
    );
    assert!(ask(&pods(), "most restarts").starts_with("NAME"));
}

#[test]
fn sizes_and_dates_are_read_in_listings_and_csv() {
    let file = |n: usize| {
        let size = if n % 25 == 7 { format!("{}.5M", n / 25 + 1) } else { format!("{}K", 10 + n) };
        format!(
            "-rw-r--r-- 1 dev dev {size:>5} Jun {:>2} 11:40 quarterly-report-{n}.pdf\n",
            1 + n / 3
        )
    };
    assert_rows(
        &(0..80).map(file).collect::<String>(),
        "report-",
        &[
            ("largest file", &[57]),
            ("files bigger than 2 MB", &[32, 57]),
            ("between 1 and 2 MB", &[7]),
            ("what changed on June 3rd", &[6, 7, 8]),
        ],
    );
    let order = |n: usize| {
        let customer = ["\"Fennel, Sons\"", "Harrow Print Works"][n % 2];
        format!("order-{n},2025-04-{:02},{customer},{},{}.50\n", 1 + n / 3, n % 7, n * 53 % 400)
    };
    let orders =
        "id,placed,customer,items,total\n".to_owned() + &(0..80).map(order).collect::<String>();
    assert_rows(
        &orders,
        "order-",
        &[
            ("which order has the highest total", &[15]),
            ("highest total for Fennel", &[30]),
            ("placed from April 15 through 16", &[42, 43, 44, 45, 46, 47]),
        ],
    );
}

#[test]
fn a_condition_is_about_every_setting_that_it_names() {
    let setting =
        |n: usize| format!("SERVICE_{n}_QUEUE_LENGTH={}\nSERVICE_{n}_RETRIES=500\n", n * 7 % 60);
    let settings: String = (0..30).map(setting).collect();
    assert_rows(&settings, "SERVICE_", &[("queue lengths over 55", &[8, 17])]);
}

#[test]
fn json_is_read_by_key() {
    let service = |n: usize| {
        let (p95, is_ready) = (if n == 9 { 2400 } else { 100 + n }, n != 21);
        format!(
            r#"{{"name":"service-{n}","port":{},"ready":{is_ready},"health":{{"p95_ms":{p95},"owner":"the platform team"}}}}"#,
            8000 + n
        )
    };
    let fleet = format!("[{}]", (0..40).map(service).collect::<Vec<_>>().join(","));
    assert_rows(
        &fleet,
        "service-",
        &[
            ("worst p95 latency", &[9]),
            ("slower than 2 seconds", &[9]),
            ("which are not ready", &[21]),
        ],
    );
    assert!(
        ask(&fleet, "p95 over 9 seconds").starts_with("\"[squeeze: no row meets the condition")
    );
}

#[test]
fn nothing_is_the_answer_only_to_a_condition_that_was_understood() {
    assert!(
        ask(&pods(), "more than 500 restarts")
            .starts_with("[squeeze 1-61: no row meets the condition]")
    );
    assert!(ask(&requests(120), "any 3xx?").contains("no row meets the condition"));
    assert!(ask(&pods(), "more than 5000 gizmos").contains("checkout-worker-59"));
}

#[test]
fn the_extreme_of_a_log_that_is_thinned_is_that_of_all_its_lines() {
    let line =
        |n: usize| format!("job row={n} took={}ms\n", if n == 41_234 { 9000 } else { n % 700 });
    let log: String = (0..200_000).map(line).collect();
    assert_eq!(rows(&ask(&log, "slowest job"), "row="), [41_234]);
}

#[test]
fn any_question_of_values_holds_the_least_budget() {
    for query in [
        "over 10 restarts",
        "over 9999 restarts",
        "last 100",
        "between and",
        "1e999 or more",
        "from 31 to é",
    ] {
        let options =
            Options { query: Some(query.into()), budget: Budget::Tokens(64), ..Options::default() };
        assert!(count_tokens(&apply(pods().as_bytes(), &options)) <= 64, "{query}");
    }
}
