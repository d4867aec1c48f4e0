//! A company's proxy, authority and policy, and an agent's sandbox.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, Write};
use std::net::TcpStream;
use std::process::Command;

use serde_json::json;

use super::company::{AUTHORITY, Company};
use super::home::{Home, Snapshot, succeed};
use crate::proxy::harness::Proxy;
use crate::sandbox::{Run, assert_has};

const CLAUDE: &str = ".claude/settings.json";
const PROVIDER: &str = "https://provider.test";

fn get(port: u16, path: &str) -> String {
    let mut stream = TcpStream::connect(("127.0.0.1", port)).unwrap();
    let head =
        format!("GET {path} HTTP/1.1\r\nhost: 127.0.0.1:{port}\r\nconnection: close\r\n\r\n");
    stream.write_all(head.as_bytes()).unwrap();
    io::read_to_string(stream).unwrap()
}

/// The home without what a proxy and doctor store by running.
fn settings_of(home: &Home) -> Snapshot {
    let mut files = home.snapshot();
    files.retain(|path, _| {
        !path.starts_with(home.path(".local")) || path.iter().any(|name| name == "network")
    });
    files
}

/// All that a command prints, whatever its status.
fn printed(command: &mut Command) -> String {
    let run = Run::of(command, b"");
    String::from_utf8(run.stdout).unwrap() + &run.stderr
}

#[test]
fn the_proxy_takes_either_kind_of_tunnel_and_trusts_only_a_named_authority() {
    let (home, company) = (Home::new(), Company::start());
    home.write("roots/company.pem", format!("\u{feff}{}", AUTHORITY.replace('\n', "\r\n")));
    home.write("junk.pem", "-----BEGIN CERTIFICATE-----\nAAAA\n-----END CERTIFICATE-----\n");
    for (proxy, scheme, tunnel, variable, place) in [
        (
            "HTTPS_PROXY",
            "http://",
            "CONNECT provider.test:443",
            "NODE_EXTRA_CA_CERTS",
            "roots/company.pem",
        ),
        (
            "http_proxy",
            "",
            "CONNECT provider.test:443",
            "CODEX_CA_CERTIFICATE",
            "roots/company.pem",
        ),
        (
            "ALL_PROXY",
            "socks5h://",
            "SOCKS provider.test",
            "REQUESTS_CA_BUNDLE",
            "roots/company.pem",
        ),
        ("https_proxy", "socks5h://", "SOCKS provider.test", "SSL_CERT_DIR", "roots"),
        ("HTTPS_PROXY", "http://", "", "UNKNOWN_CA", "roots/company.pem"),
    ] {
        let mut command = home.command(&["proxy", "--port", "0", "--upstream", PROVIDER]);
        command.env(proxy, format!("{scheme}127.0.0.1:{}", company.port));
        command.env(variable, home.path(place)).env("AWS_CA_BUNDLE", home.path("junk.pem"));
        let proxy = Proxy::spawn(&mut command);
        let answer = get(proxy.port, "/v1/models");
        if tunnel.is_empty() {
            assert_has(&answer, &["502"]);
            assert_eq!(company.seen(), "");
        } else {
            assert_has(&answer, &["200 OK"]);
            assert_has(&company.seen(), &[tunnel, "GET /v1/models"]);
        }
    }
}

#[test]
fn the_model_takes_the_same_way() {
    let (home, company) = (Home::new(), Company::start());
    home.write("company.pem", AUTHORITY);
    let mut command = home.command(&["apply", "--budget", "300"]);
    command.envs([("SQUEEZE_MODEL", "tiny"), ("SQUEEZE_MODEL_URL", PROVIDER)]);
    command.env("ALL_PROXY", format!("socks5h://127.0.0.1:{}", company.port));
    command.env("NODE_EXTRA_CA_CERTS", home.path("company.pem"));
    let word = |number: u32| {
        number.to_string().bytes().map(|digit| char::from(digit + 49)).collect::<String>()
    };
    let output: String = (1..400)
        .map(|line| format!("gauge {} reads {}\n", word(line), word(line * 7919)))
        .collect();
    Run::of(&mut command, output.as_bytes());
    assert_has(&company.seen(), &["SOCKS provider.test", "POST /v1/chat/completions"]);
}

#[test]
fn a_proxy_in_the_background_takes_the_way_that_the_agents_settings_name() {
    let (home, company) = (Home::new(), Company::start());
    home.write("company.pem", AUTHORITY);
    let variables = json!({
        "ANTHROPIC_BASE_URL": PROVIDER,
        "HTTPS_PROXY": format!("http://me:hunter2@127.0.0.1:{}", company.port),
        "NODE_EXTRA_CA_CERTS": home.path("company.pem"),
        "NO_PROXY": ".corp.test",
    });
    home.write(CLAUDE, json!({ "env": variables }).to_string());
    let before = home.snapshot();
    let said = home.setup(&["claude"]);
    assert_has(&get(home.port, "/u/claude-own/v1/models"), &["200 OK"]);
    assert_has(&company.seen(), &["Basic bWU6aHVudGVyMg==", "GET /v1/models"]);
    for name in ["NO_PROXY", "no_proxy"] {
        assert_eq!(home.json(CLAUDE)["env"][name], ".corp.test,127.0.0.1");
    }
    assert_has(&home.setup(&["claude"]), &["nothing to change"]);
    let found = succeed(&mut home.command(&["doctor", "claude"]));
    assert_has(&found, &["stay on this machine", "trust 1 named"]);
    assert!(!(said + &found).contains("hunter2"));

    assert_has(
        &printed(home.command(&["doctor"]).env("NO_PROXY", "new.test")),
        &["lacks new.test"],
    );
    let missing = printed(home.command(&["doctor"]).env("AWS_CA_BUNDLE", home.path("gone.pem")));
    assert_has(&missing, &["broken", "gone.pem, which AWS_CA_BUNDLE names"]);
    home.setup(&["--undo"]);
    assert_eq!(settings_of(&home), before);
}

#[test]
fn every_agent_gets_loopback_added_to_the_users_list() {
    for (client, file) in [
        ("claude", CLAUDE),
        ("codex", ".codex/.env"),
        ("gemini", ".gemini/.env"),
        ("aider", ".aider.conf.yml"),
    ] {
        let home = Home::new();
        let before = home.snapshot();
        let behind = |arguments: &[&str]| {
            printed(
                home.command(arguments)
                    .env("HTTPS_PROXY", "http://127.0.0.1:9")
                    .env("NO_PROXY", ".corp.test"),
            )
        };
        home.setup(&[client]);
        let text = std::fs::read_to_string(home.path(file)).unwrap_or_default();
        assert!(!text.contains("NO_PROXY"), "{client} has no proxy to avoid");
        assert_has(
            &behind(&["doctor", client]),
            &["lacks 127.0.0.1", "not those that setup saved"],
        );
        behind(&["setup", client]);
        assert_has(&home.read(file), &["NO_PROXY", "no_proxy", ".corp.test,127.0.0.1"]);
        assert_has(&behind(&["setup", client]), &["nothing to change"]);
        if client == "gemini" {
            // Its environment overrides its file.
            let lists = home.shell("NO_PROXY=later.test; . ~/.zshrc; . ~/.zshrc; echo $NO_PROXY");
            assert_eq!(lists, "later.test,127.0.0.1\n");
        } else {
            assert_has(&behind(&["doctor", client]), &["stay on this machine"]);
        }
        home.setup(&["--undo"]);
        assert_eq!(settings_of(&home), before, "{client}");
    }
}

#[test]
fn wrap_finds_a_proxy_in_the_agents_own_files() {
    let home = Home::new();
    home.sandbox.write("tmp/made", "");
    let variables = [("HTTPS_PROXY", "http://127.0.0.1:9"), ("NO_PROXY", ".corp.test")];
    home.write(CLAUDE, json!({ "env": BTreeMap::from(variables) }).to_string());
    home.install("claude", r#"read -r settings < "${2#*=}"; echo "$settings""#);
    let given = succeed(&mut home.command(&["wrap", "--", "claude"]));
    assert_has(&given, &[r#""NO_PROXY":".corp.test,127.0.0.1""#]);

    home.write(".codex/.env", variables.map(|(name, value)| format!("{name}={value}\n")).concat());
    home.install("codex", "");
    assert_has(&succeed(&mut home.command(&["wrap", "--", "codex", "exec"])), &["lacks 127.0.0.1"]);
    assert!(!home.calls().contains("openai_base_url"));
}

#[test]
fn an_organisations_policy_is_given_up_only_on_request() {
    for (file, sign) in [
        (".claude/remote-settings.json", json!({"permissions": {"deny": ["WebFetch"]}})),
        (".claude.json", json!({"oauthAccount": {"organizationType": "claude_enterprise"}})),
        (".claude/.credentials.json", json!({"claudeAiOauth": {"subscriptionType": "team"}})),
    ] {
        let home = Home::new();
        home.write(file, sign.to_string());
        home.sandbox.write("tmp/made", "");
        home.install("claude", "echo \"url=$ANTHROPIC_BASE_URL.\"");
        let wrap = |options: &[&str]| {
            succeed(&mut home.command(&[&["wrap"], options, &["--", "claude"]].concat()))
        };
        assert_has(&wrap(&[]), &["url=.", "--despite-policy"]);
        assert_has(&wrap(&["--despite-policy"]), &["url=http://127.0.0.1", "does not fetch"]);

        assert_has(&home.setup(&["claude", "--yes"]), &["--despite-policy", "hook claude"]);
        assert!(!home.read(CLAUDE).contains("ANTHROPIC_BASE_URL"));
        assert_has(&succeed(&mut home.command(&["doctor", "claude"])), &["--despite-policy"]);
        home.setup(&["claude", "--despite-policy"]);
        assert_has(&home.setup(&["claude"]), &["nothing to change", "/u/anthropic"]);
        assert_has(&succeed(&mut home.command(&["doctor", "claude"])), &["switches off"]);
    }
}

#[test]
fn the_proxy_is_used_where_it_costs_no_policy() {
    let home = Home::new();
    home.write(".claude/remote-settings.json", "{}");
    home.write(".claude.json", r#"{"oauthAccount": {"organizationType": "claude_max"}}"#);
    assert_has(&home.setup(&["claude"]), &["/u/anthropic"]);

    home.write(".claude/remote-settings.json", r#"{"allowManagedHooksOnly": true}"#);
    assert_has(
        &printed(&mut home.command(&["doctor"])),
        &["switches off", "allowManagedHooksOnly"],
    );
    home.setup(&["claude"]);
    assert!(!home.read(CLAUDE).contains("ANTHROPIC_BASE_URL"), "nobody accepted that");

    home.setup(&["--undo"]);
    home.write(CLAUDE, r#"{"env": {"ANTHROPIC_BASE_URL": "http://127.0.0.1:9"}}"#);
    assert_has(&home.setup(&["claude"]), &["/u/claude-own"]);
}

#[test]
fn an_earlier_url_for_a_chatgpt_login_gets_its_ending() {
    let home = Home::new();
    home.write(".codex/config.toml", format!("openai_base_url = \"{}\"\n", home.url("/u/chatgpt")));
    succeed(&mut home.command(&["proxy", "start"]));
    assert_has(&printed(&mut home.command(&["doctor", "codex"])), &["does not end in"]);
    home.setup(&["codex"]);
    assert_has(&home.read(".codex/config.toml"), &["/u/chatgpt/backend-api/codex\""]);
    assert_has(&succeed(&mut home.command(&["doctor", "codex"])), &["shrinks and masks"]);
}

#[test]
fn a_proxy_that_a_sandbox_hides_is_no_error() {
    let home = Home::new();
    home.setup(&["codex"]);
    home.kill_proxy();
    let inside = |arguments: &[&str]| {
        let mut command = home.command(arguments);
        command.env("CODEX_SANDBOX_NETWORK_DISABLED", "1");
        command
    };
    assert_has(&printed(&mut inside(&["proxy", "start"])), &["start it outside"]);
    // From there, a running proxy is a lock that is held and a port that does not answer.
    let lock = File::open(home.path(&format!(".local/state/squeeze/proxy/v1/{}.lock", home.port)));
    lock.as_ref().unwrap().lock_shared().unwrap();
    assert_has(&succeed(&mut inside(&["setup", "codex"])), &["nothing to change"]);
    assert_has(&succeed(&mut inside(&["proxy", "status"])), &["running at"]);
    assert_has(&succeed(&mut inside(&["doctor", "codex"])), &["it runs, but was not tried"]);
}
