//! Who may use a gateway, and how much.

use std::fs;

use super::State;
use super::servers::header;
use crate::proxy::harness::Proxy;
use crate::proxy::wire::Mock;
use crate::sandbox::Sandbox;

#[test]
fn listening_beyond_loopback_needs_tokens() {
    let sandbox = Sandbox::new();
    sandbox.run(&["proxy", "--listen", "0.0.0.0:0"], "").assert_fails(2, "needs --tokens");
    sandbox.write("tokens", "north sqz_plain\n");
    sandbox
        .run(&["proxy", "--port", "0", "--tokens", "tokens"], "")
        .assert_fails(2, "tokens:1: it is not");
    sandbox.run(&["proxy", "--state", "http://valkey"], "").assert_fails(2, "give redis://");
}

#[test]
fn only_health_is_open_and_a_token_is_kept_as_its_hash() {
    let (state, mock) = (State::disk(), Mock::new());
    let (token, watcher) = (state.token("north"), state.token("metrics"));
    assert!(!fs::read_to_string(state.sandbox.path("tokens")).unwrap().contains(&token[4..]));
    let gateway = state.gateway(&mock, &[]);
    assert_eq!(gateway.get("/squeeze/health", &[]).json()["state"], "up");
    for path in [
        "/v1/models",
        "/squeeze/",
        "/squeeze/metrics",
        "/squeeze/expand/abcd",
        "/t/sqz_0/v1/models",
    ] {
        gateway.get(path, &[&header("sqz_0")]).assert_refusal(401, "needs a valid token");
    }
    // Beside a provider's route, that header is the provider's.
    assert_eq!(
        gateway.get("/v1/models", &[&format!("authorization: Bearer {token}")]).status(),
        401
    );
    assert_eq!(gateway.get("/v1/models", &[&header(&watcher)]).status(), 403);
    let metrics = gateway.get("/squeeze/metrics", &[&header(&watcher)]).body.to_string();
    assert!(metrics.contains("\nsqueeze_errors_total 7\n"), "{metrics}");
}

#[test]
fn a_tenant_over_its_rate_is_told_to_wait() {
    let (state, mock) = (State::disk(), Mock::new());
    let [north, south] = ["north", "south"].map(|name| header(&state.token(name)));
    let gateway = state.gateway(&mock, &["--rate", "1"]);
    assert!((0..50).any(|_| gateway.get("/squeeze/expand/abcd", &[&north]).status() == 429));
    assert_eq!(gateway.get("/squeeze/expand/abcd", &[&south]).status(), 404);
}

#[test]
fn a_gateways_own_machine_is_no_upstream_by_default() {
    let state = State::disk();
    let token = header(&state.token("north"));
    let gateway =
        Proxy::spawn(&mut state.sandbox.command(&["proxy", "--port", "0", "--tokens", "tokens"]));
    gateway.get("/api/tags", &[&token]).assert_refusal(403, "no upstream `local`");
}

#[test]
fn the_states_password_is_not_shown() {
    let sandbox = Sandbox::new();
    sandbox.write("home/config.toml", "state = 'redis://app:sesame@127.0.0.1:1'");
    let shown = sandbox.run(&["config"], "").text();
    assert!(shown.contains("redis://app:***@127.0.0.1:1") && !shown.contains("sesame"));
}
