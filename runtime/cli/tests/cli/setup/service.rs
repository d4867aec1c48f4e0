//! The login service, with made-up managers.

use super::home::{Home, succeed};
use crate::sandbox::assert_has;

const UNIT: &str = ".config/systemd/user/squeeze-proxy.service";
/// Runs the unit's command, as systemd would.
const SYSTEMD: &str = r#"[ "$2" = start ] || exit 0
while read -r line; do
  case $line in ExecStart=*) eval "${line#ExecStart=}" >/dev/null 2>&1 & ;; esac
done < ~/.config/systemd/user/$3"#;

#[test]
fn systemd_gets_a_unit_that_runs_the_proxy() {
    let home = Home::new();
    home.install("systemctl", SYSTEMD);
    let before = home.snapshot();
    succeed(
        home.command(&["setup", "claude"]).env("SQUEEZE_UPSTREAMS", "a=http://127.0.0.1:9/%20"),
    );
    assert_has(&home.read(UNIT), &[r#"Environment="SQUEEZE_UPSTREAMS=a=http://127.0.0.1:9/%%20""#]);
    assert_has(
        &home.calls(),
        &["daemon-reload\nsystemctl --user enable squeeze-proxy.service\nsystemctl --user start"],
    );
    assert!(home.proxy_pid().is_some());
    home.setup(&["--undo"]);
    assert!(home.calls().ends_with("disable --now squeeze-proxy.service\n"));
    assert_eq!((home.snapshot(), home.proxy_pid()), (before, None));
}

#[test]
fn without_a_running_systemd_the_proxy_starts_all_the_same() {
    let home = Home::new();
    home.install("systemctl", "echo 'System has not been booted with systemd' >&2; exit 1");
    assert_has(&home.setup(&["claude"]), &["no service manager"]);
    assert!(!home.path(UNIT).exists() && home.proxy_pid().is_some());
}

#[test]
fn launchd_and_task_scheduler_are_told_of_their_files() {
    let cases = [
        (
            "launchctl",
            "Library/LaunchAgents/squeeze.proxy.plist",
            ["bootstrap gui/", "bootout gui/"],
        ),
        ("schtasks", ".local/state/squeeze/proxy-task.xml", ["/Create /F", "/Delete /F"]),
    ];
    for (program, file, calls) in cases {
        let home = Home::new();
        home.install(program, "case $1 in kickstart | /Run) exit 1 ;; esac");
        let before = home.snapshot();
        home.setup(&["claude"]);
        let file_bytes = std::fs::File::open(home.path(file)).unwrap();
        let definition = std::io::read_to_string(squeeze_engine::decode(file_bytes)).unwrap();
        assert_has(&definition, &["bin/squeeze", &home.port.to_string()]);
        assert!(home.proxy_pid().is_some());
        home.setup(&["--undo"]);
        assert_has(&home.calls(), &[calls[0], file, calls[1]]);
        assert_eq!(home.snapshot(), before);
    }
}
