//! Secrets are masked on the way, except in plain reads, and are never stored.

use std::fs;

use serde_json::json;
use squeeze_proxy::history::Context;
use squeeze_proxy::notes::{Notes, Witness};
use squeeze_proxy::tools::ToolUse;

use crate::support::*;

#[test]
fn no_stored_file_or_event_holds_a_secret() {
    let (home, mut chat) = (Home::new(), Chat::new());
    let (proxy, token) = (home.start(), token());
    let steps = [
        (format!("cargo test --token {token}"), format!("{token}\n{}", test_run("lexer"))),
        (format!("./move {token}"), unknown_log(60)),
        ("./move".to_owned(), unknown_log(60)),
        ("cat a.rs".to_owned(), source("a", 60)),
        ("cat b.rs".to_owned(), format!("// {token}\n{}", source("a", 60))),
        ("env # squeeze:skip".to_owned(), format!("GH={token}\n")),
    ];
    for (command, output) in steps {
        let rewritten = proxy.rewrite(chat.run(&command, &output), &Context::default());
        assert!(!format!("{:?}", rewritten.events).contains(&token));
    }
    assert!(proxy.send(&chat)[2].contains("`./move [REDACTED:github-token]`"));
    let files: Vec<_> = home.paths().into_iter().filter(|it| it.is_file()).collect();
    assert!(files.len() > 6);
    for path in files {
        let text = match path.extension() {
            Some(_) => {
                home.expand(&format!("squeeze expand {}", path.file_name().unwrap().display()))
            }
            None => String::from_utf8_lossy(&fs::read(&path).unwrap()).into_owned(),
        };
        assert!(!text.contains(&token), "{}", path.display());
    }
}

#[cfg(unix)]
#[test]
fn the_ledger_is_owner_only() {
    use std::os::unix::fs::PermissionsExt;
    let home = Home::new();
    home.start().run(&mut Chat::new(), "cargo test", &test_run("lexer"));
    assert!(home.path().join("ledger/v1").is_dir());
    for path in home.paths() {
        assert_eq!(path.metadata().unwrap().permissions().mode() & 0o077, 0, "{}", path.display());
    }
}

#[test]
fn a_plain_read_is_masked_only_under_a_write_guard() {
    let file = format!("\u{feff}GH={}\r\nDEBUG=1\r\n", token());
    for (has_write_guard, shown) in
        [(false, file.clone()), (true, file.replace(&token(), "[REDACTED:github-token]"))]
    {
        let (home, mut chat) = (Home::new(), Chat::new());
        let (proxy, rules) = (home.start(), squeeze_settings::Stack::built_in().finish().unwrap());
        for (tool, input) in
            [("Bash", json!({"command": "cat .env"})), ("Read", json!({"file_path": ".env"}))]
        {
            if has_write_guard {
                let call = ToolUse::of(&rules, tool, &input);
                Notes::new(home.path()).note_guarded(Witness::Input, &call).unwrap();
            }
            assert_eq!(proxy.call(&mut chat, tool, input, &file), shown);
        }
    }
}

#[test]
fn whatever_else_may_print_a_secret_is_masked() {
    let (home, mut chat) = (Home::new(), Chat::new());
    let (proxy, output) = (home.start(), format!("GH={}\n", token()));
    for command in [
        "env",
        "env | cut -c1-80",
        "bash -lc 'printenv | sort | sed s/a/b/'",
        "cat notes.txt; ./deploy",
        "cat notes.txt && cargo test",
        "echo $GH; cat notes.txt",
        "grep GH .env",
    ] {
        assert_eq!(
            proxy.run(&mut chat, command, &output),
            "GH=[REDACTED:github-token]\n",
            "{command}"
        );
    }
}

#[test]
fn a_result_that_is_old_at_first_sight_is_masked_unless_a_signature_binds_it() {
    let (output, masked) = (format!("GH={}\n", token()), "GH=[REDACTED:github-token]\n");
    let signed = json!({"type": "thinking", "thinking": "Hm.", "signature": "c2ln"});
    for (reply, shown) in [(json!({"type": "text", "text": "It is"}), masked), (signed, &output)] {
        let (home, mut chat) = (Home::new(), Chat::new());
        chat.run("env", &output).messages().push(json!({"role": "assistant", "content": [reply]}));
        assert_eq!(home.start().send(&chat), [shown]);
    }
}

#[test]
fn a_read_whose_entry_is_lost_stays_masked_after_its_guard_has_gone() {
    let (home, mut chat) = (Home::new(), Chat::new());
    let (input, file) = (json!({"file_path": ".env"}), format!("GH={}\n", token()));
    let call = ToolUse::of(&squeeze_settings::Stack::built_in().finish().unwrap(), "Read", &input);
    Notes::new(home.path()).note_guarded(Witness::Input, &call).unwrap();
    let shown = home.start().call(&mut chat, "Read", input, &file);
    fs::remove_dir_all(home.path().join("guard")).unwrap();
    home.paths().iter().filter(|it| it.is_file()).for_each(|it| fs::write(it, "").unwrap());
    assert_eq!(home.start().send(chat.run("true", "done\n"))[0], shown);
    assert!(!shown.contains(&token()));
}
