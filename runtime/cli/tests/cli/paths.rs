//! Reading a project's files by path, with `squeeze expand` and over MCP.

use serde_json::json;
use squeeze_engine::count_tokens;

use crate::mcp::Client;
use crate::sandbox::{MASKED_TOKEN, Run, Sandbox, assert_has, token};

/// Paths from the root, and why each is refused.
const REFUSED: [(&str, &str); 7] = [
    ("../beside.txt", "it leads outside"),
    (".git/config", "version control"),
    (".env", "hold secrets"),
    ("local/notes.txt", "it is ignored"),
    ("logo.png", "binary"),
    ("src", "not a plain file"),
    ("absent.py", "cannot read absent.py"),
];

fn project(folder: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    let write = |name: &str, text: &str| sandbox.write(&format!("{folder}/{name}"), text);
    [".git/config", ".env", "local/notes.txt"].iter().for_each(|it| write(it, "private\n"));
    write(".gitignore", "local/\n");
    write("logo.png", "\0");
    write("src/app.py", &format!("import os\r\nkey = '{}'\r\nrun(key)", token()));
    sandbox
}

fn expand_in(sandbox: &Sandbox, folder: &str, arguments: &[&str]) -> Run {
    let mut command = sandbox.command(&[&["expand", "--path"], arguments].concat());
    Run::of(command.current_dir(sandbox.path(folder)).env("HOME", sandbox.path("user")), b"")
}

#[test]
fn a_file_is_read_masked_from_anywhere_in_its_project() {
    let sandbox = project("user/app");
    let absolute = sandbox.path("user/app/src/app.py");
    for path in ["src/app.py", "app.py", "../src/app.py", absolute.to_str().unwrap()] {
        let line = expand_in(&sandbox, "user/app/src", &[path, "--lines", "2"]).text();
        assert_eq!(line, format!("key = '{MASKED_TOKEN}'\r\n"));
    }
    let expand = |arguments: &[&str]| expand_in(&sandbox, "user/app", arguments);
    assert_eq!(expand(&["src/app.py", "--grep", "run|ghp_"]).text(), "3:run(key)");
    expand(&["src/app.py", "--lines", "4"]).assert_fails(2, "only 3 lines");
}

#[test]
fn what_may_not_be_read_is_refused_with_the_cause() {
    let sandbox = project("user/app");
    sandbox.write("user/beside.txt", "private\n");
    for (path, cause) in REFUSED {
        expand_in(&sandbox, "user/app", &[path]).assert_fails(2, cause);
    }
    expand_in(&sandbox, "user/app/local", &["notes.txt"]).assert_fails(2, "it is ignored");
    expand_in(&sandbox, "user/app", &["beside.txt", "--root", ".."]).assert_fails(2, "'--root'");
    for (folder, path) in [("user", "beside.txt"), ("", "user/beside.txt")] {
        expand_in(&sandbox, folder, &[path]).assert_fails(2, "the home folder");
    }
}

#[test]
fn the_tools_read_under_the_root_with_the_same_refusals() {
    let sandbox = project(".");
    sandbox.write("home/notes.txt", "private\n");
    let client = Client::of(&sandbox);
    for tool in ["expand", "compact"] {
        assert_has(&client.call(tool, json!({"path": "src/app.py"})).unwrap(), &[MASKED_TOKEN]);
        for (path, cause) in REFUSED.into_iter().chain([("home/notes.txt", "own state")]) {
            assert_has(&client.call(tool, json!({"path": path})).unwrap_err(), &[cause]);
        }
        let both = json!({"path": "src/app.py", "id": "0123456789ab"});
        assert_has(&client.call(tool, both).unwrap_err(), &["give either"]);
    }
}

#[test]
fn a_long_file_comes_in_pages_or_within_the_default_budget() {
    let sandbox = Sandbox::new();
    let source =
        String::from_iter((0..3000).map(|n| format!("def f{n}(x):\n    return x + {n}\n")));
    sandbox.write("long.py", &source);
    let client = Client::of(&sandbox);
    let (text, pages) = client.expand_all(json!({"path": "long.py"}));
    assert!(text == source && pages > 3, "{pages} pages");
    let shrunk = client.call("compact", json!({"path": "long.py"})).unwrap();
    assert!(count_tokens(shrunk.as_bytes()) <= 4000);
    assert_has(&shrunk, &["def f0(x):", "tool expand, id "]);
}
