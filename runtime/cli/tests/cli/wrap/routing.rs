//! Requests go where they went before, or do not go through the proxy at all.

use serde_json::json;

use super::{Running, assert_leads, split, wrap};
use crate::proxy::harness::Proxy;
use crate::proxy::wire::Mock;
use crate::sandbox::{Sandbox, assert_has};

/// The base URL that an agent would use.
fn base_url<'a>(name: &str, agent: &'a Running) -> &'a str {
    match name {
        "claude" => agent.variable("ANTHROPIC_BASE_URL").unwrap(),
        "gemini" => agent.variable("GOOGLE_GEMINI_BASE_URL").unwrap(),
        "aider" => agent.argument("--openai-api-base="),
        _ => agent.arguments.iter().rev().find_map(|it| it.split_once("base_url=")).unwrap().1,
    }
}

#[test]
fn a_base_url_in_a_file_is_chained_to() {
    let provider = "model_provider = 'work'\n[model_providers.work]\nbase_url = '@'";
    let cases = [
        (&["claude"][..], "user/.claude/settings.json", r#"{"env": {"ANTHROPIC_BASE_URL": "@"}}"#),
        (&["claude", "--settings", "a.json"], "a.json", r#"{"env": {"ANTHROPIC_BASE_URL": "@"}}"#),
        (&["codex"], "user/.codex/config.toml", "\u{feff}openai_base_url = '@/'\r\n"),
        (&["codex", "-p", "work"], "user/.codex/work.config.toml", provider),
        (&["gemini"], "user/.gemini/.env", "export GOOGLE_GEMINI_BASE_URL=\"@\" # work"),
        (&["aider"], ".env", "OPENAI_API_BASE=@\r\n"),
        (&["aider"], "user/.aider.conf.yml", "# work\nopenai-api-base: @ # here\nvim: true\n"),
        (&["aider"], ".aider.conf.yml", "set-env:\n  - A=b\n  - 'OPENAI_API_BASE=@'\nvim: true"),
    ];
    for (words, file, text) in cases {
        let (sandbox, mock) = (Sandbox::new(), Mock::new());
        sandbox.write(file, text.replace('@', &format!("{}/llm/v1", mock.url())));
        let agent = Running::start(&sandbox, wrap(&sandbox, words).env("GEMINI_API_KEY", "k"));
        assert_leads(base_url(words[0], &agent), &mock, "/llm/v1");
        assert_eq!(agent.notices(), "", "{file}");
    }
}

#[test]
fn an_unknown_program_gets_the_common_variables_and_is_told_so() {
    let (sandbox, mock) = (Sandbox::new(), Mock::new());
    sandbox.write(".env", "ANTHROPIC_BASE_URL=https://llm.example");
    let mut command = wrap(&sandbox, &["bot", "--help"]);
    let agent = Running::start(&sandbox, command.env("OPENAI_API_BASE", mock.url() + "/v1"));
    assert_eq!(agent.arguments, ["--help"]);
    assert_leads(agent.variable("OPENAI_BASE_URL").unwrap(), &mock, "/v1");
    assert!(agent.variable("GOOGLE_GEMINI_BASE_URL").unwrap().ends_with("/u/gemini"));
    assert_eq!(agent.variable("ANTHROPIC_BASE_URL"), None, "its own file may decide");
    assert_has(&agent.notices(), &["bot is not a known agent; it gets OPENAI_BASE_URL"]);
}

#[test]
fn a_running_squeeze_proxy_is_kept_and_a_dead_one_replaced() {
    let (sandbox, mock) = (Sandbox::new(), Mock::new());
    let proxy = Proxy::start(&sandbox, &mock, &[]);
    let running = format!("http://127.0.0.1:{}/u/work/v1", proxy.port);
    let start = |url: &str| {
        let mut command = wrap(&sandbox, &["claude"]);
        command.env("SQUEEZE_UPSTREAMS", format!("work={}/llm", mock.url()));
        Running::start(&sandbox, command.env("ANTHROPIC_BASE_URL", url))
    };
    let agent = start(&running);
    assert_eq!(base_url("claude", &agent), running);
    agent.finish();
    // Nothing can listen on port 0.
    let agent = start("http://127.0.0.1:0/p/Lw/u/work/v1");
    assert_leads(base_url("claude", &agent), &mock, "/llm/v1");
    agent.finish();
}

#[test]
fn the_login_of_codex_chooses_the_upstream() {
    let cases = [
        (
            "user/.codex/auth.json",
            r#"{"auth_mode": "chatgpt", "tokens": {}}"#,
            "/u/chatgpt/backend-api/codex",
        ),
        ("user/.codex/auth.json", r#"{"OPENAI_API_KEY": "k"}"#, "/u/openai/v1"),
        ("login-status", "Logged in using ChatGPT", "/u/chatgpt/backend-api/codex"),
    ];
    for (file, text, path) in cases {
        let sandbox = Sandbox::new();
        sandbox.write("user/.codex/config.toml", "");
        sandbox.write(file, text);
        let agent = Running::start(&sandbox, &mut wrap(&sandbox, &["codex"]));
        assert!(split(base_url("codex", &agent)).1.ends_with(path), "{text}");
        agent.finish();
    }
}

#[test]
fn claude_on_a_cloud_goes_through_the_proxy_if_its_requests_can_be_signed_there() {
    let keys = "aws_access_key_id = AKID\naws_secret_access_key = dummy";
    let profiles =
        format!("[default]\n{keys}\nregion = eu-west-3\n[profile role]\n{keys}\nrole_arn = arn\n");
    for (cloud, variable, ending) in [
        ("VERTEX", ("CLOUD_ML_REGION", "europe-west1"), Some("/u/vertex/v1")),
        ("BEDROCK", ("AWS_PROFILE", "default"), Some("/u/bedrock/eu-west-3")),
        ("BEDROCK", ("AWS_REGION", "us-west-2"), Some("/u/bedrock/us-west-2")),
        ("BEDROCK", ("AWS_ACCESS_KEY_ID", "AKID"), Some("/u/bedrock/eu-west-3")),
        (
            "BEDROCK",
            ("ANTHROPIC_BEDROCK_BASE_URL", "http://127.0.0.1:0"),
            Some("/u/bedrock-wrapped-0"),
        ),
        ("BEDROCK", ("AWS_PROFILE", "role"), None),
        ("BEDROCK", ("AWS_USE_FIPS_ENDPOINT", "true"), None),
    ] {
        let sandbox = Sandbox::new();
        sandbox.write("user/.aws/config", &profiles);
        let mut command = wrap(&sandbox, &["claude"]);
        command
            .env(format!("CLAUDE_CODE_USE_{cloud}"), "1")
            .env("AWS_EC2_METADATA_DISABLED", "true");
        let agent = Running::start(&sandbox, command.envs([variable]));
        let url = agent.variable(&format!("ANTHROPIC_{cloud}_BASE_URL"));
        assert_eq!(url.map(|url| &url[url.rfind("/u/").unwrap()..]), ending, "{variable:?}");
        assert_eq!(agent.variable("ENABLE_TOOL_SEARCH"), None);
        assert_eq!(agent.notices().is_empty(), ending.is_some());
    }
}

#[test]
fn what_the_proxy_cannot_serve_is_said_in_a_line_and_left_alone() {
    let claude = |name: &str, value: &str| json!({ "env": { name: value } }).to_string();
    let login = json!({"security": {"auth": {"selectedType": "oauth-personal"}}}).to_string();
    let (own, url) = ("user/.claude/settings.json", "ANTHROPIC_BASE_URL");
    let cases = [
        ("claude", own, claude("CLAUDE_CODE_USE_BEDROCK", "1"), "would do); hooks alone"),
        ("claude", own, claude(url, "https://me:hunter2@llm.example"), "not a plain http(s) URL"),
        ("claude", ".claude/settings.json", claude(url, "https://llm.example"), "does not trust"),
        ("codex", "user/.codex/config.toml", "model_provider = 'amazon-bedrock'".into(), "bedrock"),
        ("codex", "login-status", "Not logged in".into(), "not logged in"),
        ("gemini", "user/.gemini/settings.json", login, "Google login"),
        ("gemini", "user/.env", "GOOGLE_GENAI_USE_VERTEXAI=true".into(), "Vertex AI"),
        ("gemini", ".env", "GOOGLE_GEMINI_BASE_URL=https://llm.example".into(), "does not trust"),
        ("aider", ".aider.conf.yml", "model: bedrock/claude".into(), "provider bedrock"),
    ];
    for (name, file, text, why) in cases {
        let sandbox = Sandbox::new();
        sandbox.write(file, text);
        let agent = Running::start(&sandbox, wrap(&sandbox, &[name]).env("GEMINI_API_KEY", "k"));
        let given = agent.arguments.join("\n") + &agent.variables;
        assert!(!given.contains("127.0.0.1"), "{given}");
        if name == "claude" {
            assert!(agent.json_file("--settings=")["hooks"]["PostToolUse"].is_array());
        }
        let notices = agent.notices();
        assert_has(&notices, &["the proxy cannot serve", why]);
        assert!(notices.lines().count() == 1 && !notices.contains("hunter2"), "{notices}");
    }
}
