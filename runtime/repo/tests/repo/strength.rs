//! How much `context` shows for weak, precise and long queries.

use squeeze_repo::context::{Context, context};

use crate::tree::{Tree, rules};

fn ask(query: &str) -> Context {
    let retry = "def retry_delay(attempt):\n    return min(2 ** attempt, 60)\n";
    let tree = Tree::new(&[("retry.py", retry)]);
    for topic in ["ledger", "invoice", "parcel"] {
        let function = |n| format!("def {topic}_{n}(rows):\n    return wait(rows, delay={n})\n\n");
        tree.write(&format!("{topic}.py"), String::from_iter((0..80).map(function)));
    }
    context(&tree.open(), rules(), query, 3000).unwrap()
}

#[test]
fn a_weak_match_says_so_and_is_short() {
    let found = ask("ledger invoice parcel kubernetes");
    assert!(found.text.contains("weak matches only: no file has the words kubernetes"));
    assert!(found.tokens <= 300, "{}", found.text);
}

#[test]
fn a_precise_question_gets_its_definition_and_little_else() {
    let found = ask("what does retry_delay do");
    assert!(found.text.contains("def retry_delay") && found.tokens < 200, "{}", found.text);
    assert!(!found.text.contains("weak"), "{}", found.text);
}

#[test]
fn an_issue_keeps_its_budget() {
    let found = ask("Ledger rows delay the invoice\n\nThe parcel rows wait for the ledger rows.\n");
    assert!(found.tokens > 2000 && !found.text.contains("weak"), "{}", found.text);
}
