//! The answers of the graph, on a small shop that is written for these tests.

use squeeze_engine::count_tokens;
use squeeze_repo::graph::{Format, Graph, Question};

use crate::tree::Tree;

pub fn shop() -> Tree {
    let money =
        "def round_cents(amount):\n    pass\n\n\ndef format_price(\n    amount,\n):\n    pass\n";
    let cart = "from core.money import round_cents\n\nclass Cart:\n    def grand_total(self):\n        round_cents(1)\n\n    def save(self):\n        pass\n";
    let view = "from core.cart import Cart\n\ndef checkout():\n    Cart().grand_total()\n\ndef save():\n    pass\n";
    Tree::new(&[
        ("core/__init__.py", ""),
        ("core/money.py", money),
        ("core/cart.py", cart),
        ("web/views.py", view),
        (
            "web/label.py",
            "from core.money import format_price\n\ndef label(it):\n    format_price(it.grand_total())\n",
        ),
        (
            "tests/test_money.py",
            "from core.money import round_cents\n\ndef test_round():\n    round_cents(2)\n",
        ),
    ])
}

/// Modules that each use the one before, and all the first.
pub fn tower(height: usize) -> Tree {
    let tree = Tree::new(&[]);
    let module = |n: usize| format!("part{}.floor{n}", n % 70);
    for n in 0..height {
        let below = n.saturating_sub(1);
        let imports =
            format!("from {} import climb_{below}\nimport {}\n", module(below), module(0));
        let text = format!("{imports}def climb_{n}(größe, 高さ):\n    climb_{below}()\n");
        tree.write(&format!("{}.py", module(n).replace('.', "/")), text);
    }
    tree
}

fn ask_as(tree: &Tree, question: Question, format: Format) -> String {
    let answer = Graph::of(&tree.open()).answer(question, format, 3000);
    answer.map_or_else(|error| format!("error: {error}"), |it| it.text)
}

fn ask(question: Question) -> String {
    ask_as(&shop(), question, Format::Text)
}

#[test]
fn the_overview_has_subsystems_and_hubs_but_no_tests() {
    let text = ask(Question::Overview);
    assert!(text.contains("core/ (2 files): cart.py, money.py\nweb/ (2 files)"), "{text}");
    assert!(
        text.contains("  uses core/ (2)\n\nHubs\ncore/money.py: used by 2 files and 1 test; "),
        "{text}"
    );
    assert!(!text.contains("tests/"), "{text}");
}

#[test]
fn a_script_without_an_extension_is_a_module_of_its_own_name() {
    let tree = Tree::new(&[("tools.d/deploy", "#!/usr/bin/env python3\ndef push():\n    pass\n")]);
    let text = ask_as(&tree, Question::Impact("deploy.push"), Format::Text);
    assert!(text.starts_with("tools.d/deploy:2 (push)"), "{text}");
}

#[test]
fn a_large_flat_folder_falls_into_clusters() {
    let tree = Tree::new(&[("disk.py", "def seek(): pass\n"), ("net.py", "def dial(): pass\n")]);
    for (n, hub) in (0..50).zip(["disk", "net"].into_iter().cycle()) {
        tree.write(&format!("user{n}.py"), format!("import {hub}\n"));
    }
    let text = ask_as(&tree, Question::Overview, Format::Text);
    assert!(
        text.contains("around disk.py (26 files)") && text.contains("around net.py (26 files)"),
        "{text}"
    );
}

#[test]
fn the_impact_of_a_file_is_by_distance_with_tests_apart() {
    let expected = "core/money.py is used by 3 files and 1 test

Files that use it directly (2)
  core/cart.py uses round_cents
  web/label.py uses format_price

Files 2 steps away (1)
  web/views.py through core/cart.py

Tests that use it directly (1)
  tests/test_money.py uses round_cents
";
    assert_eq!(ask(Question::Impact("money.py")), expected);
}

#[test]
fn the_impact_of_a_symbol_follows_only_its_own_users() {
    let text = ask(Question::Impact("round_cents"));
    assert!(text.contains("web/views.py:3 (checkout) uses Cart.grand_total"), "{text}");
    assert!(!text.contains("label.py"), "{text}");
    for name in ["Cart.grand_total", "Cart::grand_total", "cart.py:grand_total", "core/cart.py:5"] {
        let text = ask(Question::Impact(name));
        assert!(text.starts_with("core/cart.py:4 (Cart.grand_total) is used by 1 file"), "{text}");
        assert!(text.ends_with("are uncertain (1)\n  web/label.py:3 (label)\n"), "{text}");
    }
}

#[test]
fn a_path_is_found_in_either_direction_or_denied() {
    let chain = "   web/views.py\n-> core/cart.py for Cart, Cart.grand_total\n-> core/money.py for round_cents\n";
    assert!(ask(Question::Path("views.py", "money.py")).ends_with(&format!("2 steps\n{chain}")));
    assert!(ask(Question::Path("money.py", "views.py")).ends_with(&format!("other way\n{chain}")));
    assert!(
        ask(Question::Path("checkout", "round_cents"))
            .contains("-> core/cart.py:4 (Cart.grand_total)\n")
    );
    assert!(ask(Question::Path("label.py", "views.py")).starts_with("No chain of uses"));
}

#[test]
fn unknown_and_ambiguous_names_get_suggestions() {
    for (name, expected) in [
        ("round_cent", "named round_cent; did you mean round_cents?"),
        ("core/mony.py", "did you mean core/money.py?"),
        ("zzz", "error: no file or symbol is named zzz"),
        (
            "save",
            "2 meanings; give one of them:\n  core/cart.py:7 (Cart.save)\n  web/views.py:6 (save)",
        ),
    ] {
        let text = ask(Question::Impact(name));
        assert!(text.starts_with("error") && text.ends_with(expected), "{text}");
    }
}

#[test]
fn every_answer_keeps_to_its_budget_and_repeats_exactly() {
    let tree = tower(300);
    let repository = tree.open();
    let (graph, again) = (Graph::of(&repository), Graph::of(&repository));
    let questions =
        [Question::Overview, Question::Impact("floor0.py"), Question::Path("climb_299", "climb_0")];
    for question in questions {
        for (format, budget) in [(Format::Text, 256), (Format::Text, 700), (Format::Mermaid, 400)] {
            let text = graph.answer(question, format, budget).unwrap().text;
            assert!((budget / 2..=budget).contains(&count_tokens(text.as_bytes())), "{text}");
            assert!(text.contains("did not fit") || text.contains(" shown"), "{text}");
            assert_eq!(text, again.answer(question, format, budget).unwrap().text);
        }
    }
    assert!(graph.page() == again.page());
}

#[cfg(unix)]
#[test]
fn names_stay_text_in_mermaid_and_in_the_page() {
    let path = "a\"]-->b<!--</script><b>`x`%%.py";
    let tree = Tree::new(&[("base.py", "def run(): pass\n"), (path, "import base\n")]);
    let diagram = ask_as(&tree, Question::Impact("base.py"), Format::Mermaid);
    let label = diagram.lines().nth(2).unwrap().strip_prefix("  n1[\"").unwrap();
    assert!(
        !label.strip_suffix("\"]").unwrap().contains(['"', ']', '<', '>', '`', '%']),
        "{diagram}"
    );

    let page = Graph::of(&tree.open()).page();
    let data = page.split_once("application/json\">").unwrap().1.split_once('<').unwrap().0;
    let data: serde_json::Value = serde_json::from_str(data).unwrap();
    assert_eq!(data["files"][1]["path"], path);
}
