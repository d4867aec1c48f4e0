//! The map, on trees that are written for these tests.

use squeeze_engine::count_tokens;
use squeeze_repo::graph::Graph;
use squeeze_repo::map::{Map, Request};

use crate::graph::{shop, tower};
use crate::tree::Tree;

const ALL: Request = Request { path: None, query: None, budget: 3000 };

fn map(tree: &Tree, request: Request) -> Map {
    Graph::of(&tree.open()).map(request).unwrap()
}

#[test]
fn what_is_used_comes_first_and_tests_last() {
    let map = map(&shop(), ALL);
    let used = "core/money.py\n1: def round_cents(amount):\n5: def format_price(\n6:     amount,\n7: ):\nweb/";
    assert!(map.text.starts_with("core/cart.py\n") && map.text.contains(used), "{}", map.text);
    assert_eq!(map.definitions.last().unwrap().name, "test_round");
}

#[test]
fn a_path_is_outlined_with_ranges() {
    let outline = "core/cart.py\n3-8: class Cart:\n4-5:     def grand_total(self):\n7-8:     def save(self):\n";
    let tree = shop();
    let absolute = tree.root().join("core/cart.py");
    for path in ["core/cart.py", "./core/cart.py", "cart.py", absolute.to_str().unwrap()] {
        assert_eq!(map(&tree, Request { path: Some(path), ..ALL }).text, outline);
    }
    let folder = map(&tree, Request { path: Some("web/"), ..ALL });
    assert!(folder.total == 3 && folder.definitions.iter().all(|it| it.path.starts_with("web/")));
}

#[test]
fn a_query_finds_names_in_any_spelling() {
    let tree = shop();
    for (query, name) in [
        ("grandTotal", "Cart.grand_total"),
        ("where are prices formatted?", "format_price"),
        ("Cart.save", "Cart.save"),
        ("heckou", "checkout"),
    ] {
        let map = map(&tree, Request { query: Some(query), ..ALL });
        assert_eq!(map.definitions[0].name, name, "{query}");
        assert!(!map.text.contains("round_cents"), "{}", map.text);
    }
    let none = map(&tree, Request { query: Some("chekout"), ..ALL });
    assert_eq!(none.text, "[squeeze: no definition has such a name; did you mean checkout?]\n");
}

#[test]
fn copies_show_once_and_vendored_code_after_the_projects() {
    let (same, other) = ("def pad(text):\n    pass\n", "def trim(text):\n    pass\n");
    let tree =
        Tree::new(&[("a/vendor/pad.py", same), ("a/vendor/trim.py", other), ("z/pad.py", same)]);
    let expected =
        "z/pad.py (and 1 copy)\n1: def pad(text):\na/vendor/trim.py\n1: def trim(text):\n";
    assert_eq!(map(&tree, ALL).text, expected);
}

#[test]
fn lines_are_masked_and_the_same_however_the_file_is_saved() {
    let text = format!("\u{feff}def sign_in(key='ghp_{}'):\r\n    pass", "aB3dE5".repeat(6));
    let shown = map(&Tree::new(&[("a.py", &text)]), ALL).text;
    assert_eq!(shown, "a.py\n1: def sign_in(key='[REDACTED:github-token]'):\n");
}

#[test]
fn the_budget_is_used_and_never_passed() {
    let tree = tower(300);
    let repository = tree.open();
    let graph = Graph::of(&repository);
    for budget in (256..4000).step_by(211) {
        let Map { text, definitions, .. } = graph.map(Request { budget, ..ALL }).unwrap();
        assert!((budget - 40..=budget).contains(&count_tokens(text.as_bytes())), "{text}");
        assert!(text.contains(&format!("[squeeze: {} of 300 definitions", definitions.len())));
    }
    for budget in [255, 32_001] {
        assert!(graph.map(Request { budget, ..ALL }).is_err());
    }
}
