//! Stored files, as a power cut or a bad disk may leave them.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::Path;

use super::{MESSAGES, assert_expands, files, original};
use crate::proxy::harness::{Proxy, conversation, last_result};
use crate::proxy::wire::Mock;
use crate::sandbox::{MASKED_TOKEN, Run, Sandbox, assert_has, id_in, passes, token};

type Damage = fn(&mut Vec<u8>);

const DAMAGES: [Damage; 4] = [
    Vec::clear,
    |bytes| bytes.truncate(bytes.len() / 2),
    |bytes| bytes.fill(0),
    |bytes| bytes.iter_mut().skip(20).for_each(|it| *it ^= 0x55),
];

fn spoil(path: &Path, damage: Damage) {
    let mut bytes = fs::read(path).unwrap();
    damage(&mut bytes);
    fs::write(path, bytes).unwrap();
}

#[test]
fn a_damaged_original_says_what_to_do_and_that_works() {
    let sandbox = Sandbox::new();
    let shrunk = sandbox.apply(&[], passes(300));
    for damage in DAMAGES {
        spoil(&original(&sandbox, &shrunk), damage);
        let run = sandbox.run(&["expand", id_in(&shrunk), "--lines", "1-2"], "");
        run.assert_fails(2, "it is damaged. Run the command again");
        assert_eq!(sandbox.apply(&[], passes(300)), shrunk);
        assert_expands(&sandbox, &shrunk, &passes(300));
    }
}

#[test]
fn the_proxy_puts_back_an_original_that_was_found_damaged() {
    let (sandbox, mock) = (Sandbox::new(), Mock::new());
    let (proxy, turn) =
        (Proxy::start(&sandbox, &mock, &[]), conversation(&[("cargo test", &passes(300))]));
    let shrunk = last_result(&proxy.relay(&mock, MESSAGES, &[], &turn).body);
    spoil(&original(&sandbox, &shrunk), Vec::clear);
    sandbox.run(&["expand", id_in(&shrunk)], "").assert_fails(2, "it is damaged");
    proxy.relay(&mock, MESSAGES, &[], &turn);
    assert_expands(&sandbox, &shrunk, &passes(300));
}

#[test]
fn a_damaged_ledger_uncovers_no_secret_and_changes_no_history() {
    let (sandbox, mock) = (Sandbox::new(), Mock::new());
    let relay = |runs: &[(&str, &str)]| {
        Proxy::start(&sandbox, &mock, &[]).relay(&mock, MESSAGES, &[], conversation(runs)).body
    };
    let output = passes(300) + &token();
    let runs = [("cargo test", &*output), ("true", "ok")];
    let shrunk = last_result(&relay(&runs[..1]));
    assert_has(&shrunk, &["passing tests]", MASKED_TOKEN]);
    for damage in DAMAGES {
        let ledger = files(&sandbox, "home/ledger");
        assert!(!ledger.is_empty());
        ledger.iter().for_each(|it| spoil(it, damage));
        assert_eq!(relay(&runs), conversation(&[("cargo test", &shrunk), runs[1]]));
    }
}

#[test]
fn an_awkward_tree_gives_one_answer_whatever_became_of_its_index() {
    let sandbox = Sandbox::new();
    sandbox.write("app/ledger.py", b"def parse_ledger(text):\n    return 'caf\xe9'\n");
    sandbox.write("app/bundle.js", "parse_ledger();".repeat(1_400_000));
    symlink(".", sandbox.path("app/loop")).unwrap();
    let ask = || {
        let mut command =
            sandbox.command(&["context", "--query", "parse_ledger", "--budget", "300"]);
        let run = Run::of(command.current_dir(sandbox.path("app")), b"");
        assert_eq!(run.code, Some(0), "{}", run.stderr);
        (String::from_utf8(run.stdout).unwrap(), run.stderr)
    };
    let first = ask();
    assert!(squeeze_engine::count_tokens(first.0.as_bytes()) <= 300);
    assert_has(&(first.0.clone() + &first.1), &["def parse_ledger", "bundle.js", "loop"]);
    for damage in DAMAGES {
        let index = files(&sandbox, "home/index");
        assert!(!index.is_empty());
        index.iter().for_each(|it| spoil(it, damage));
        assert_eq!(ask(), first);
    }
}
