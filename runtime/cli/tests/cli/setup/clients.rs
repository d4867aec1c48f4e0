//! Where each client's requests go after setup.

use std::io::{BufRead, BufReader, Write};
use std::net::{TcpListener, TcpStream};

use super::home::{Home, free_port, succeed};
use crate::sandbox::assert_has;

const CLAUDE: &str = ".claude/settings.json";

/// The request line that `upstream` gets when `base` is asked for `/models`.
fn arrival(base: &str, upstream: &TcpListener) -> String {
    let (address, path) = base.strip_prefix("http://").unwrap().split_once('/').unwrap();
    let mut client = TcpStream::connect(address).unwrap();
    write!(client, "GET /{path}/models HTTP/1.1\r\nhost: {address}\r\n\r\n").unwrap();
    BufReader::new(upstream.accept().unwrap().0).lines().next().unwrap().unwrap()
}

#[test]
fn a_base_url_of_the_users_is_chained_to_and_comes_back() {
    let (home, gateway) = (Home::new(), TcpListener::bind("127.0.0.1:0").unwrap());
    let own = format!("http://{}/llm", gateway.local_addr().unwrap());
    home.write(CLAUDE, format!(r#"{{"env": {{"ANTHROPIC_BASE_URL": "{own}"}}}}"#));
    home.write(
        ".codex/config.toml",
        format!("model_provider = 'work'\n[model_providers.work]\nbase_url = '{own}/v1' # ours\n"),
    );
    home.write(".aider.conf.yml", format!("openai-api-base: {own}/v1\n"));
    let before = home.snapshot();
    for client in ["claude", "codex", "aider", "claude", "codex", "aider"] {
        home.setup(&[client]);
    }

    let base = home.url("/u/claude-own");
    assert_eq!(home.json(CLAUDE)["env"], serde_json::json!({ "ANTHROPIC_BASE_URL": base }));
    assert_eq!(arrival(&base, &gateway), "GET /llm/models HTTP/1.1");
    for (file, path) in
        [(".codex/config.toml", "/u/codex-own/v1"), (".aider.conf.yml", "/u/aider-openai-own/v1")]
    {
        assert_has(&home.read(file), &[&home.url(path)]);
        assert_eq!(arrival(&home.url(path), &gateway), "GET /llm/v1/models HTTP/1.1");
    }
    home.setup(&["--undo"]);
    assert_eq!(home.snapshot(), before);
}

#[test]
fn an_exported_base_url_is_overridden_in_the_shell() {
    let home = Home::new();
    home.write(".env", "GEMINI_API_KEY=dummy\n");
    succeed(home.command(&["setup", "gemini"]).env("GOOGLE_GEMINI_BASE_URL", "http://127.0.0.1:9"));
    assert_eq!(
        home.shell(". ~/.zshrc; printf %s $GOOGLE_GEMINI_BASE_URL"),
        home.url("/u/gemini-own")
    );
    assert_has(&home.read(".config/squeeze/config.toml"), &["gemini-own = \"http://127.0.0.1:9\""]);
    assert!(!home.path(".gemini/.env").exists(), "it would hide the key in ~/.env");
    assert_has(&home.setup(&["gemini"]), &["nothing to change"]);
}

#[test]
fn there_is_no_proxy_where_hooks_suffice_or_it_cannot_serve() {
    let home = Home::new();
    home.write(CLAUDE, r#"{"env": {"CLAUDE_CODE_USE_BEDROCK": "1"}}"#);
    home.setup(&["opencode"]);
    assert_has(&home.setup(&["claude"]), &["Amazon Bedrock", "hook claude"]);
    assert!(!home.read(CLAUDE).contains("127.0.0.1") && !home.path(".zshrc").exists());
    assert_eq!(home.proxy_pid(), None);
}

#[test]
fn a_new_port_moves_every_client() {
    let mut home = Home::new();
    let before = home.snapshot();
    home.setup(&["claude"]);
    home.setup(&["aider"]);
    let old = std::mem::replace(&mut home.port, free_port());
    home.setup(&["claude"]);
    for file in [CLAUDE, ".aider.conf.yml", ".zshrc"] {
        assert!(!home.read(file).contains(&old.to_string()), "{}", home.read(file));
        assert_has(&home.read(file), &[&home.port.to_string()]);
    }
    assert_eq!(home.run(&["proxy", "status", "--port", &old.to_string()]).code, Some(1));
    home.setup(&["--undo"]);
    assert_eq!(home.snapshot(), before);
}
