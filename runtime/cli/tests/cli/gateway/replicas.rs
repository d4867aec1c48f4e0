//! Conversations through gateways that share their state.

use std::thread::sleep;
use std::time::Duration;

use super::State;
use super::servers::header;
use crate::proxy::harness::{Proxy, conversation, last_result};
use crate::proxy::wire::Mock;
use crate::sandbox::{Run, Sandbox, assert_has, id_in, passes, token};

const MESSAGES: &str = "/v1/messages";

/// The first `turns` of a conversation, each with a long run of tests and a secret.
fn history(turns: usize) -> String {
    let outputs: Vec<String> =
        (0..turns).map(|turn| format!("{}key {}\n", passes(200 + turn), token())).collect();
    conversation(&outputs.iter().map(|output| ("cargo test", output.as_str())).collect::<Vec<_>>())
}

fn metric(gateway: &Proxy, token: &str, name: &str) -> f64 {
    let text = gateway
        .get("/squeeze/metrics", &[&format!("authorization: Bearer {token}")])
        .body
        .to_string();
    text.lines()
        .find_map(|line| line.strip_prefix(&format!("squeeze_{name} ")))
        .unwrap()
        .parse()
        .unwrap()
}

pub fn replicas_send_what_one_local_proxy_does(state: &State) {
    let (mock, alone, header) = (Mock::new(), Sandbox::new(), header(&state.token("north")));
    let local = Proxy::start(&alone, &mock, &[]);
    let mut replicas = [(); 2].map(|()| state.gateway(&mock, &[]));
    for turn in 1..=6 {
        if turn == 4 {
            std::mem::replace(&mut replicas[0], state.gateway(&mock, &[])).kill();
        }
        let expected = local.relay(&mock, MESSAGES, &[], history(turn));
        let sent =
            replicas[turn % 2].relay(&mock, MESSAGES, &[&header, "x-api-key: own"], history(turn));
        assert_eq!(sent.body, expected.body);
        assert!(last_result(&sent.body).contains("squeeze expand "));
        assert_eq!((sent.header("x-api-key"), sent.header("x-squeeze-token")), (Some("own"), None));
    }
}

pub fn a_tenant_reaches_nothing_of_another(state: &State) {
    let (mock, [north, south]) = (Mock::new(), ["north", "south"].map(|name| state.token(name)));
    let gateway = state.gateway(&mock, &[]);
    let sent = gateway.relay(&mock, &format!("/t/{north}{MESSAGES}"), &[], history(1));
    assert!(sent.first_line().starts_with("POST /v1/messages "));
    let shown = last_result(&sent.body);
    let expand =
        |token: &str| gateway.get(&format!("/squeeze/expand/{}", id_in(&shown)), &[&header(token)]);
    assert!(expand(&north).body.starts_with(passes(200).as_bytes()));
    assert_eq!(expand(&south).status(), 404);
    let page = |token: &str| gateway.get("/squeeze/", &[&header(token)]).body.to_string();
    assert!(page(&north).contains("cargo") && !page(&south).contains("cargo"));
    assert_eq!(gateway.get("/squeeze/metrics", &[&header(&north)]).status(), 403);
}

pub fn a_laptop_works_through_the_gateway(state: &State) {
    let (mock, laptop, token) = (Mock::new(), Sandbox::new(), state.token("north"));
    let gateway = state.gateway(&mock, &[]);
    let url = format!("http://127.0.0.1:{}", gateway.port);
    laptop.write("home/config.toml", "port = 0");
    let setup = |arguments: &[&str], input: &str| {
        let mut command = laptop.command(&["setup"]);
        command
            .args(arguments)
            .envs(["HOME", "USERPROFILE"].map(|name| (name, laptop.path("user"))));
        Run::of(&mut command, input.as_bytes())
    };
    setup(&["cursor", "--gateway", &url], "sqz_wrong").assert_fails(2, "needs a valid token");
    assert_has(&setup(&["cursor", "--gateway", &url], &token).stderr, &["Joined "]);

    let proxy = Proxy::spawn(&mut laptop.command(&["proxy"]));
    let sent = proxy.relay(&mock, MESSAGES, &["x-api-key: sk-ant-dummy"], history(1));
    let expanded = laptop.run(&["expand", id_in(&last_result(&sent.body))], "").text();
    assert!(expanded.starts_with(&passes(200)));
    let shrunk = laptop.apply(&["--command", "cargo test"], passes(300));
    let stored = gateway.get(&format!("/squeeze/expand/{}", id_in(&shrunk)), &[&header(&token)]);
    assert_eq!(stored.body, passes(300));
    assert!(!laptop.path("home/store").exists() && !laptop.path("home/ledger").exists());

    drop(gateway);
    let alone = laptop.run(&["apply", "--command", "cargo test"], passes(400));
    assert_eq!(alone.stdout, passes(400).as_bytes());
    assert_has(&alone.stderr, &["no answer from the gateway"]);
    assert_has(&setup(&["--undo", "--yes"], "").stderr, &["Left the gateway"]);
    assert!(!laptop.path("home/gateway.toml").exists());
}

#[test]
#[ignore = "needs Valkey"]
fn a_valkey_cluster_serves_over_tls() {
    let state = State::cluster_with_tls();
    replicas_send_what_one_local_proxy_does(&state);
    tenants_are_served_on_every_node(&state);
}

/// Enough tenants that some have their slots on each node.
fn tenants_are_served_on_every_node(state: &State) {
    let (mock, tokens) =
        (Mock::new(), Vec::from_iter((0..12).map(|team| state.token(&format!("team-{team}")))));
    let gateway = state.gateway(&mock, &[]);
    for token in &tokens {
        let shown =
            last_result(&gateway.relay(&mock, MESSAGES, &[&header(token)], history(1)).body);
        assert_eq!(
            gateway.get(&format!("/squeeze/expand/{}", id_in(&shown)), &[&header(token)]).status(),
            200
        );
    }
}

#[test]
#[ignore = "needs Valkey"]
fn the_round_trips_to_valkey_do_not_grow_with_a_conversation() {
    let (state, mock) = (State::valkey(), Mock::new());
    let (header, watcher) = (header(&state.token("north")), state.token("metrics"));
    let gateway = state.gateway(&mock, &[]);
    let trips = |turn: usize| {
        let before = metric(&gateway, &watcher, "state_round_trips_total");
        gateway.relay(&mock, MESSAGES, &[&header], history(turn));
        metric(&gateway, &watcher, "state_round_trips_total") - before
    };
    let trips: Vec<f64> = (1..=30).map(trips).collect();
    // The end of a reply may be recorded after the count was read.
    assert!(trips[20..].iter().sum::<f64>() <= trips[2..12].iter().sum::<f64>() + 4.0, "{trips:?}");
}

#[test]
#[ignore = "needs Valkey"]
fn while_valkey_is_down_requests_go_masked_and_without_markers() {
    let (state, mock) = (State::valkey(), Mock::new());
    let header = header(&state.token("north"));
    let gateway = state.gateway(&mock, &[]);
    let first = gateway.relay(&mock, MESSAGES, &[&header], history(1)).body;
    state.stop();

    let unsigned = history(2).replace("c2lnbmVk", "");
    let sent = gateway.relay(&mock, MESSAGES, &[&header], unsigned).body.to_string();
    assert!(!sent.contains("[squeeze") && !sent.contains(&token()) && sent.contains("[REDACTED:"));
    let refused = gateway.send(&format!("POST {MESSAGES}"), &[&header], history(2)).receive();
    refused.assert_refusal(503, "the shared state is down");
    assert!(refused.header("retry-after").is_some());
    assert_has(&gateway.get("/squeeze/health", &[]).body.to_string(), &["\"state\":\"down\""]);

    // It comes back empty, and the replica writes again what it knows.
    state.restart();
    while gateway.get("/squeeze/health", &[]).json()["state"] != "up" {
        sleep(Duration::from_millis(100));
    }
    assert_eq!(gateway.relay(&mock, MESSAGES, &[&header], history(1)).body, first);
    let path = format!("/squeeze/expand/{}", id_in(&last_result(&first)));
    assert_eq!(state.gateway(&mock, &[]).get(&path, &[&header]).status(), 200);
    assert!(!gateway.kill().contains("sesame"));
}
