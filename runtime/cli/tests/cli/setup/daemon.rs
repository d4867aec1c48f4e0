//! `squeeze proxy start`, `stop` and `status`.

use std::io::Write;
use std::net::TcpListener;
use std::process::{Command, Stdio};
use std::thread;

use super::home::{Home, succeed};
use crate::sandbox::assert_has;

#[test]
fn parallel_starts_give_one_proxy_and_stop_leaves_none() {
    let home = Home::new();
    assert_eq!(home.run(&["proxy", "status"]).code, Some(1));
    thread::scope(|scope| {
        for _ in 0..6 {
            scope.spawn(|| assert_eq!(home.run(&["proxy", "start", "--quiet"]).text(), ""));
        }
    });
    let pid = home.proxy_pid().unwrap();
    assert_eq!(home.run(&["proxy", "start"]).text(), home.url("\n"));
    assert_eq!(home.proxy_pid(), Some(pid));
    assert_has(&succeed(&mut home.command(&["proxy", "stop"])), &["stopped"]);
    assert_has(&succeed(&mut home.command(&["proxy", "stop"])), &["not running"]);
}

#[test]
fn a_new_shell_restarts_a_dead_proxy() {
    let home = Home::new();
    home.setup(&["aider"]);
    home.kill_proxy();
    assert_eq!(home.shell(". ~/.zshrc"), "");
    assert!(home.proxy_pid().is_some());
}

#[test]
fn a_program_that_took_the_port_is_not_mistaken_for_the_proxy() {
    let home = Home::new();
    home.run(&["proxy", "start"]).text();
    home.kill_proxy();
    let mut bystander = Command::new("cat").stdin(Stdio::piped()).spawn().unwrap();
    let health = format!(r#"{{"pid":{},"version":"0.1.0","dry_run":false}}"#, bystander.id());
    let server = TcpListener::bind(("127.0.0.1", home.port)).unwrap();
    thread::spawn(move || {
        for mut client in server.incoming().flatten() {
            let _ = write!(client, "HTTP/1.0 200 OK\r\n\r\n{health}");
        }
    });
    let before = home.snapshot();

    assert_has(&succeed(&mut home.command(&["proxy", "stop"])), &["not running"]);
    home.run(&["proxy", "start"]).assert_fails(2, "is held by a program");
    assert_eq!(home.run(&["proxy", "status"]).code, Some(1));
    assert_eq!((home.run(&["setup", "claude"]).code, home.snapshot()), (Some(2), before));
    assert!(bystander.wait().unwrap().success());
}
