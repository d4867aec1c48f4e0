//! Starting and stopping.

use super::harness::{Proxy, conversation, last_result};
use super::wire::Mock;
use crate::sandbox::{MASKED_TOKEN, Sandbox, passes, token};

#[test]
fn a_bad_start_names_its_cause() {
    let (sandbox, mock) = (Sandbox::new(), Mock::new());
    let run = |options: &[&str]| sandbox.run(&[&["proxy"], options].concat(), "");
    run(&["--port", &mock.port().to_string(), "--upstream", &mock.url()])
        .assert_fails(2, "is in use");
    run(&["--port", "70000"]).assert_fails(2, "up to 65535");
    run(&["--upstream", "localhost:1"]).assert_fails(2, "starts with http://");
    run(&["url", "wrok"]).assert_fails(2, "upstreams.wrok");
    sandbox.write("home/config.toml", "[upstreams]\nwork = 'http://me:pw@localhost:1'");
    run(&["--port", "0"]).assert_fails(2, "config.toml:1: bad value for `upstreams`: for `work`");
}

#[test]
fn with_nowhere_to_write_results_go_whole_and_masked() {
    let (sandbox, mock) = (Sandbox::new(), Mock::new());
    sandbox.block("home");
    sandbox.block("tmp");
    let proxy = Proxy::start(&sandbox, &mock, &[]);
    let turn = conversation(&[("cargo test", &(passes(300) + &token()))]);
    let request = proxy.relay(&mock, "/v1/messages", &[], turn);
    assert_eq!(last_result(&request.body), passes(300) + MASKED_TOKEN);
    proxy.get("/squeeze/stats", &[]).assert_refusal(503, "cannot write");
}

#[cfg(unix)]
#[test]
fn a_signal_lets_the_response_in_flight_finish() {
    let (sandbox, mock) = (Sandbox::new(), Mock::new());
    for signal in ["-TERM", "-INT"] {
        let mut proxy = Proxy::start(&sandbox, &mock, &[]);
        let mut idle = proxy.send("GET /squeeze/health", &[], "");
        idle.receive();
        let (mut client, mut upstream) = super::transparency::open_stream(&proxy, &mock);
        let script = format!("kill {signal} {}", proxy.child.id());
        assert!(std::process::Command::new("sh").args(["-c", &script]).status().unwrap().success());
        assert_eq!(idle.rest(), "");
        upstream.write("9\r\ndata: 2\n\n\r\n0\r\n\r\n");
        client.read_through("data: 2\n\n\r\n0\r\n\r\n");
        assert!(proxy.child.wait().unwrap().success());
    }
}
