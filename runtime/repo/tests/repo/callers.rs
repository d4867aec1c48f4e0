//! Whom the impact of a symbol lists, and how surely. The sources are written for these tests.

use std::fs;

use squeeze_repo::graph::{Format, Graph, Question};

use crate::tree::Tree;

/// The names of the definitions that use `symbol` directly, with `?` after the uncertain.
fn callers(tree: &Tree, symbol: &str) -> String {
    let answer = Graph::of(&tree.open()).answer(Question::Impact(symbol), Format::Text, 3000);
    let (data, mut names) = (answer.unwrap().data, Vec::new());
    for file in data["dependents"].as_array().unwrap() {
        let mark = if file["uncertain"] == true { "?" } else { "" };
        if file["distance"] == 1 || file["uncertain"] == true {
            let holders = file["also"].as_array().unwrap().iter().chain([&file["within"]]);
            let holders = holders.filter_map(|holder| holder["name"].as_str());
            names.extend(holders.map(|name| format!("{name}{mark}")));
        }
    }
    names.sort();
    names.join(" ")
}

fn python_shop() -> Tree {
    Tree::new(&[
        ("shop/__init__.py", "from .cart import Cart as Basket, total\n"),
        (
            "shop/cart.py",
            "class Cart:\n    def get(self): pass\n    def own(self): self.get()\n\
             class Shelf:\n    def get(self): pass\n    def own(self): self.get()\n\
             def total(): pass\n",
        ),
        (
            "built.py",
            "import os\nimport shop as store\nfrom shop import Basket, total as summed\n\
             def made():\n    cart = Basket()\n    cart.get()\n\
             def typed(cart: 'store.Basket | None'): cart.get()\n\
             def aliased(): summed()\n\
             def hidden(summed): summed()\n\
             def outside():\n    seen = {}\n    seen.get(1)\n    os.environ.get('A')\n\
             class Till(Basket):\n    def inherited(self): self.get()\n",
        ),
        ("vague.py", "def untyped(thing): thing.get()\n"),
    ])
}

#[test]
fn python_calls_follow_aliases_and_types() {
    let tree = python_shop();
    assert_eq!(callers(&tree, "Cart.get"), "Cart.own Till.inherited made typed untyped?");
    assert_eq!(callers(&tree, "Shelf.get"), "Shelf.own untyped?");
    assert_eq!(callers(&tree, "total"), "aliased");
}

#[test]
fn every_format_marks_a_match_by_name() {
    let tree = python_shop();
    let repository = tree.open();
    let ask = |format| {
        Graph::of(&repository).answer(Question::Impact("Shelf.get"), format, 3000).unwrap().text
    };
    assert!(ask(Format::Text).ends_with("are uncertain (1)\n  vague.py:1 (untyped)\n"));
    assert!(ask(Format::Mermaid).contains("n2 -.->|\"uncertain\"| n0"));
}

#[test]
fn go_methods_belong_to_their_receivers() {
    let tree = Tree::new(&[
        ("go.mod", "module example.com/shop\n"),
        (
            "log/log.go",
            "package log\ntype Log struct{}\nfunc New() *Log { return nil }\n\
             func (l *Log) Println() {}\nfunc Println() {}\n",
        ),
        (
            "main.go",
            "package main\nimport (\n\"fmt\"\nlg \"example.com/shop/log\"\n)\n\
             type App struct { out *lg.Log }\nfunc (a App) field() { a.out.Println() }\n\
             func made() { l := lg.New(); l.Println() }\nfunc plain() { lg.Println() }\n\
             func outside() { fmt.Println() }\n",
        ),
    ]);
    assert_eq!(callers(&tree, "Log.Println"), "App.field made");
    assert_eq!(callers(&tree, "log/log.go:5"), "plain");
}

#[test]
fn rust_calls_follow_re_exports_and_paths() {
    let tree = Tree::new(&[
        ("src/lib.rs", "mod stack;\nmod user;\npub use stack::Stack as Pile;\n"),
        (
            "src/stack.rs",
            "pub struct Stack;\nimpl Stack {\n pub fn new() -> Self { Stack }\n pub fn push(&self) {}\n}\n",
        ),
        (
            "src/user.rs",
            "use crate::Pile;\nfn made() { let pile = Pile::new(); pile.push(); }\n\
             fn typed(pile: &mut Box<Pile>) { pile.push(); }\n\
             fn by_path() { crate::stack::Stack::push(&x); }\n\
             fn outside(all: Vec<Pile>) { all.push(1); let mut more = Vec::new(); more.push(1); }\n",
        ),
    ]);
    assert_eq!(callers(&tree, "Stack::push"), "by_path made typed");
}

#[test]
fn scripts_follow_default_and_renamed_exports() {
    let tree = Tree::new(&[
        ("cart.ts", "export default class Cart {\n  add() {}\n}\nexport function sum() {}\n"),
        ("index.ts", "export { default as Basket, sum as total } from './cart';\n"),
        (
            "a.ts",
            "import { Basket, total } from './index';\nfunction typed(b: Basket) { b.add(); }\n\
             function renamed() { total(); }\nfunction outside() { new Set().add(1); }\n",
        ),
        (
            "b.js",
            "const { Basket: B } = require('./index');\nconst _ = require('lodash');\n\
             function made() { const b = new B(); b.add(); }\nfunction other() { _.sum(); }\n",
        ),
    ]);
    assert_eq!(callers(&tree, "Cart.add"), "made typed");
    assert_eq!(callers(&tree, "sum"), "renamed");
}

#[test]
fn a_call_through_an_interface_is_uncertain_for_what_implements_it() {
    let tree = Tree::new(&[
        ("shop/Sized.java", "interface Sized {\n int size();\n}\n"),
        (
            "shop/Cart.java",
            "class Cart implements Sized {\n int size() { return 0; }\n void own() { size(); }\n}\n",
        ),
        (
            "shop/Till.java",
            "import java.util.List;\nclass Till {\n List<Cart> all;\n\
             void any(Sized it) { it.size(); }\n void outside() { all.size(); }\n}\n",
        ),
    ]);
    assert_eq!(callers(&tree, "Cart.size"), "Cart.own Till.any?");
    assert_eq!(callers(&tree, "Sized.size"), "Till.any");
}

#[test]
fn circles_of_imports_and_bases_end() {
    let tree = Tree::new(&[
        ("a.py", "from b import *\nclass A(B):\n    def go(self): self.run()\n"),
        ("b.py", "from a import *\nclass B(A): pass\n"),
        ("c.py", "class C:\n    def run(self): pass\n"),
    ]);
    assert_eq!(callers(&tree, "C.run"), "A.go?");
}

#[test]
fn what_is_kept_follows_edits_and_heals() {
    let tree = python_shop();
    assert_eq!(callers(&tree, "total"), "aliased");
    tree.write("vague.py", "import shop\ndef added(): shop.total()\n");
    assert_eq!(callers(&tree, "total"), "added aliased");
    let mut damaged = 0;
    for entry in fs::read_dir(tree.state().join("index/v2")).unwrap() {
        let path = entry.unwrap().path();
        if path.extension().is_some_and(|end| end == "links" || end == "calls") {
            let mut bytes = fs::read(&path).unwrap();
            bytes[34] ^= 1;
            fs::write(path, bytes).unwrap();
            damaged += 1;
        }
    }
    assert_eq!((damaged, &*callers(&tree, "total")), (2, "added aliased"));
}

#[test]
fn a_name_with_very_many_overloads_keeps_its_callers() {
    let overloads = (0..300).map(|n| format!("  static void put(T{n} item) {{}}\n"));
    let tree = Tree::new(&[
        ("Box.java", &format!("class Box {{\n{}}}\n", overloads.collect::<String>())),
        ("Shop.java", "class Shop {\n  void pack() { Box.put(null); }\n}\n"),
    ]);
    assert_eq!(callers(&tree, "Box.put"), "Shop.pack");
}
