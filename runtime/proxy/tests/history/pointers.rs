//! A pointer stands only for lines that the model has in front of it.

use serde_json::json;

use crate::support::*;

const POINTER: &str = "same as above";

fn numbered(text: &str, first: usize) -> String {
    text.lines().zip(first..).map(|(line, number)| format!("{number:>6}\t{line}\n")).collect()
}

#[test]
fn a_repeat_points_back_while_its_target_is_there() {
    let (home, mut chat, code) = (Home::new(), Chat::new(), source("a", 60));
    let proxy = home.start();
    assert_eq!(proxy.read(&mut chat, "src/a.rs", &code), code);
    let second = proxy.run(&mut chat, "cat src/a.rs", &code);
    let lines: Vec<_> = second.lines().collect();
    assert_eq!(lines[0], code.lines().next().unwrap());
    assert_eq!(lines[1], "[squeeze 2-59: same as above, in the result of `Read src/a.rs`]");
    assert_eq!(lines[2], code.lines().last().unwrap());
    assert!(lines[3].starts_with("[squeeze: 2 of 60 lines shown") && lines.len() == 4);
    assert_eq!(home.expand(&second), code);
    assert_eq!(home.start().send(&chat)[1], second);

    let mut cleared = chat.clone();
    cleared.messages()[2]["content"][0]["content"] = json!("[cleared]");
    assert_eq!(proxy.send(&cleared)[1], code);
    chat.messages().drain(1..3);
    assert_eq!(proxy.send(&chat), [code]);
}

#[test]
fn another_conversation_has_seen_nothing() {
    let (home, code) = (Home::new(), source("a", 60));
    let proxy = home.start();
    proxy.read(&mut Chat::new(), "a.rs", &code);
    assert_eq!(proxy.run(&mut Chat::new(), "cat a.rs", &code), code);
}

#[test]
fn a_run_needs_eight_lines() {
    for (lines, points) in [(7, false), (8, true)] {
        let (home, mut chat) = (Home::new(), Chat::new());
        let proxy = home.start();
        proxy.read(&mut chat, "a.rs", &source("a", lines));
        let second = proxy.read(&mut chat, "a.rs", &(source("a", lines) + &source("b", 30)));
        assert_eq!(second.contains(POINTER), points);
        assert!(second.contains(&source("b", 30)));
    }
}

#[test]
fn line_numbers_may_differ_if_they_can_be_counted_back() {
    let (home, mut chat, code) = (Home::new(), Chat::new(), source("a", 60));
    let proxy = home.start();
    proxy.run(&mut chat, "cat a.rs", &code);
    assert_eq!(proxy.run(&mut chat, "nl -ba a.rs", &numbered(&code, 1)), numbered(&code, 1));
    let shifted = proxy.read(&mut chat, "a.rs", &numbered(&code, 101));
    assert!(shifted.contains("   102\t") && shifted.contains("[squeeze 3-59: same"), "{shifted}");
    let table: String = code.lines().zip(1..).map(|(it, n)| format!("{}\t{it}\n", n * n)).collect();
    assert_eq!(proxy.read(&mut chat, "a.tsv", &table), table);
}

#[test]
fn lines_that_were_left_out_are_not_pointed_to() {
    let (home, mut chat, log) = (Home::new(), Chat::new(), unknown_log(2000));
    let proxy = home.start();
    let shrunk = proxy.run(&mut chat, "./move", &log);
    let read = proxy.read(&mut chat, "move.log", &log);
    assert!(read.contains(POINTER));
    assert!(log.lines().all(|line| [&shrunk, &read].iter().any(|it| it.contains(line))));
}

#[test]
fn a_pointer_in_a_shrunk_result_counts_the_lines_of_the_original() {
    let (home, mut chat) = (Home::new(), Chat::new());
    let proxy = home.start();
    proxy.run(&mut chat, "./move", &unknown_log(40));
    let output = test_run("lexer") + &unknown_log(40);
    let sent = proxy.run(&mut chat, "cargo test; ./move", &output);
    assert!(sent.contains("[squeeze 2-301: passing") && sent.contains("[squeeze 306-343: same"));
    assert!(sent.contains("[squeeze: 6 of 344 lines shown"), "{sent}");
    assert_eq!(home.expand(&sent), output);
}

#[test]
fn the_first_read_after_an_edit_is_whole() {
    for (tool, input, is_whole) in [
        ("Edit", json!({"file_path": "/app/src/a.rs", "old_string": "x", "new_string": "y"}), true),
        ("apply_patch", json!({"input": "*** Update File: src/a.rs\n-x\n+y"}), true),
        ("Bash", json!({"command": "sed -i s/x/y/ src/a.rs"}), true),
        ("Edit", json!({"file_path": "src/b.rs", "old_string": "a.rs", "new_string": "y"}), false),
        ("Bash", json!({"command": "sed -i s/x/y/ src/data.rs"}), false),
        ("Bash", json!({"command": "wc -l src/a.rs"}), false),
    ] {
        let (home, mut chat, code) = (Home::new(), Chat::new(), source("a", 60));
        let proxy = home.start();
        proxy.read(&mut chat, "src/a.rs", &code);
        proxy.call(&mut chat, tool, input.clone(), "");
        assert_eq!(proxy.run(&mut chat, "cat src/a.rs", &code) == code, is_whole, "{input}");
        assert!(proxy.read(&mut chat, "src/a.rs", &code).contains(POINTER), "{input}");
    }
}

#[test]
fn failures_totals_and_diffs_are_repeated() {
    let failures: String = (0..30).map(|n| format!("test case_{n} ... FAILED\n")).collect();
    let run = format!("running 30 tests\n{failures}\ntest result: FAILED. 0 passed; 30 failed\n");
    let added: String = source("a", 40).lines().map(|it| format!("+{it}\n")).collect();
    let diff =
        format!("diff --git a/a.rs b/a.rs\n--- a/a.rs\n+++ b/a.rs\n@@ -0,0 +1,40 @@\n{added}");
    for (command, output) in [
        ("cargo test", &run),
        ("cat test.log", &run),
        ("git diff", &diff),
        ("git diff; cat empty.txt", &diff),
    ] {
        let (home, mut chat) = (Home::new(), Chat::new());
        let proxy = home.start();
        proxy.run(&mut chat, command, output);
        assert_eq!(&proxy.run(&mut chat, command, output), output, "{command}");
    }
}

#[test]
fn nothing_points_where_the_server_may_drop_history() {
    let (home, mut chat, code) = (Home::new(), Chat::new(), source("a", 60));
    chat.0["context_management"] = json!({"edits": [{"type": "clear_tool_uses_20250919"}]});
    let proxy = home.start();
    proxy.read(&mut chat, "a.rs", &code);
    assert_eq!(proxy.read(&mut chat, "a.rs", &code), code);
}
