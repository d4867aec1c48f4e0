//! Which files the graph links, and which it does not. The sources are written for these tests.

use squeeze_repo::graph::{Format, Graph, Question};

use crate::tree::Tree;

/// Checks that `files` have exactly the links in `expected`, each written `from > to`.
#[track_caller]
fn assert_links(files: &[(&str, &str)], expected: &[&str]) {
    let tree = Tree::new(files);
    let repository = tree.open();
    let (graph, mut links) = (Graph::of(&repository), Vec::new());
    for (path, _) in files {
        let answer = graph.answer(Question::Impact(path), Format::Text, 256).unwrap();
        let all = answer.data["dependents"].as_array().unwrap().iter();
        let direct = all.filter(|it| it["distance"] == 1);
        links.extend(direct.map(|it| format!("{} > {path}", it["path"].as_str().unwrap())));
    }
    links.sort();
    assert_eq!(links, expected);
}

#[test]
fn python_imports_are_anchored_at_packages() {
    assert_links(
        &[
            ("src/shop/__init__.py", ""),
            ("src/shop/json.py", "def dumps(): pass\n"),
            ("src/shop/cart.py", "import json\nfrom .tax import rate\njson.dumps(rate())\n"),
            ("src/shop/tax.py", "def rate(): pass\n"),
            ("tests/test_cart.py", "import shop.cart\n"),
        ],
        &["src/shop/cart.py > src/shop/tax.py", "tests/test_cart.py > src/shop/cart.py"],
    );
}

#[test]
fn the_import_decides_between_definitions_of_one_name() {
    assert_links(
        &[
            ("app.py", "from db import models\nmodels.CharField()\n"),
            ("db/__init__.py", ""),
            ("db/models/__init__.py", "from .fields import *\n"),
            ("db/models/fields.py", "class CharField: pass\n"),
            ("forms.py", "class CharField: pass\n"),
        ],
        &[
            "app.py > db/models/__init__.py",
            "app.py > db/models/fields.py",
            "db/models/__init__.py > db/models/fields.py",
        ],
    );
}

#[test]
fn nothing_links_across_languages_or_through_common_names() {
    assert_links(
        &[
            ("Cart.java", "class Cart { void pay() { new PriceList(); items.get(0); get(); } }\n"),
            ("Shelf.java", "class Shelf { int get(int at) { return at; } }\n"),
            ("prices.py", "class PriceList: pass\n"),
            ("report.py", "PriceList()\n"),
        ],
        &[],
    );
}

#[test]
fn rust_paths_lead_through_crates_and_re_exports() {
    assert_links(
        &[
            ("app/src/main.rs", "use shop_core::Cart;\nfn main() { Cart::new(); }\n"),
            ("core/Cargo.toml", "[package]\nname = \"shop-core\"\n"),
            ("core/src/lib.rs", "pub use cart::Cart;\n"),
            ("core/src/cart.rs", "use crate::tax::{Rate, round};\npub struct Cart(Rate);\n"),
            ("core/src/tax.rs", "pub struct Rate;\nmod tests {\n    use super::*;\n}\n"),
        ],
        &[
            "app/src/main.rs > core/src/cart.rs",
            "core/src/cart.rs > core/src/tax.rs",
            "core/src/lib.rs > core/src/cart.rs",
        ],
    );
}

#[test]
fn scripts_import_paths_and_workspace_packages() {
    assert_links(
        &[
            ("app/main.ts", "import './cart.js';\nimport '@shop/ui';\nimport 'util';\n"),
            ("app/cart.ts", "const tax = require('../tax');\n"),
            ("app/util.ts", "export const a = 1;\n"),
            ("tax/index.js", "export const b = 1;\n"),
            ("ui/package.json", r#"{"name": "@shop/ui"}"#),
            ("ui/src/index.tsx", "export const c = 1;\n"),
        ],
        &[
            "app/cart.ts > tax/index.js",
            "app/main.ts > app/cart.ts",
            "app/main.ts > ui/src/index.tsx",
        ],
    );
}

#[test]
fn a_go_package_is_linked_by_the_names_in_use() {
    let main =
        "package main\nimport \"example.com/shop/tax\"\nfunc main() { tax.Rate(); greet() }\n";
    assert_links(
        &[
            ("go.mod", "module example.com/shop\n"),
            ("greet.go", "package main\nfunc greet() {}\n"),
            ("main.go", main),
            ("tax/rate.go", "package tax\nfunc Rate() {}\n"),
            ("tax/round.go", "package tax\nfunc Round() {}\n"),
        ],
        &["main.go > greet.go", "main.go > tax/rate.go"],
    );
}

#[test]
fn a_name_imported_from_elsewhere_is_not_the_projects() {
    let cart = "import java.util.List;\nimport shop.tax.Rate;\nclass Cart { List<Rate> rates; }\n";
    assert_links(
        &[
            ("java/shop/Cart.java", cart),
            ("java/shop/tax/Rate.java", "class Rate {}\n"),
            ("java/shop/ui/List.java", "class List {}\n"),
        ],
        &["java/shop/Cart.java > java/shop/tax/Rate.java"],
    );
}

#[test]
fn c_links_headers_and_functions_but_not_the_product_to_its_tests() {
    assert_links(
        &[
            ("include/shop/tax.h", "#define RATE 19\n"),
            ("src/cart.c", "#include <shop/tax.h>\nvoid pay() { tax_round(); fake_bank(); }\n"),
            ("src/tax.c", "int tax_round() { return 0; }\n"),
            ("tests/bank.c", "void fake_bank() {}\n"),
        ],
        &["src/cart.c > include/shop/tax.h", "src/cart.c > src/tax.c"],
    );
}
