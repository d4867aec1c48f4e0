//! A rerun's unchanged failures point back; their names, new failures and the totals stay.

use serde_json::json;

use crate::support::*;

const POINTER: &str = "same as above, in the result of `pytest`";

/// A pytest run in the form of the captures, in which each of `failures` raises its exception.
fn run(failures: &[(&str, &str)], address: u64) -> String {
    let mut text = "=== test session starts ===\n=== FAILURES ===\n".to_owned();
    for (test, raised) in failures {
        text += &format!(
            "____ {test} ____\n\nshop = <Shop object at 0x7f{address:010x}>\n\n    def {test}(shop):\n\
             \x20       basket = shop.basket(customer=\"{test}\", currency=\"GBP\")\n\
             \x20       basket.add(shop.catalogue.find(\"bolt-m6\"), quantity=12)\n\
             >       assert basket.total() == shop.quote(basket).total\nE       {raised}\n\n\
             tests/test_shop.py:{}: Error\n",
            test.len()
        );
    }
    text += "=== short test summary info ===\n";
    text.extend(failures.iter().map(|(test, _)| format!("FAILED tests/test_shop.py::{test}\n")));
    text + &format!("=== {} failed in 0.{address}s ===\n", failures.len())
}

const POUNDS: (&str, &str) = ("test_pounds", "KeyError: 'GBP'");
const STOCK: (&str, &str) = ("test_out_of_stock", "LookupError: only 2 in stock");

#[test]
fn unchanged_failures_point_back_while_the_earlier_run_is_there() {
    let (home, mut chat) = (Home::new(), Chat::new());
    let proxy = home.start();
    proxy.run(&mut chat, "pytest", &run(&[POUNDS, STOCK], 1));
    let second = run(&[POUNDS, ("test_euros", "KeyError: 'GBP'"), STOCK], 2);
    chat.run("pytest", &second);
    chat.messages().last_mut().unwrap()["content"][0]["is_error"] = json!(true);
    let shown = proxy.send(&chat).pop().unwrap();
    assert_eq!(shown.matches(POINTER).count(), 2, "{shown}");
    for stays in
        ["____ test_pounds", "____ test_out_of_stock", "def test_euros", "KeyError", "3 failed"]
    {
        assert!(shown.contains(stays), "{stays}: {shown}");
    }
    assert!(!shown.contains("LookupError"));
    assert_eq!(home.expand(&shown), second);

    let third = proxy.run(&mut chat, "pytest", &run(&[POUNDS, STOCK], 3));
    assert_eq!(third.matches(POINTER).count(), 2, "{third}");
    chat.messages().drain(1..3);
    assert_eq!(proxy.send(&chat)[0], second);
}

#[test]
fn a_failure_whose_message_changed_stays_whole() {
    let (home, mut chat) = (Home::new(), Chat::new());
    let proxy = home.start();
    proxy.run(&mut chat, "pytest", &run(&[POUNDS, STOCK], 1));
    let second = run(
        &[
            ("test_pounds", "KeyError: 'EUR'"),
            ("test_out_of_stock", "LookupError: only 1 in stock"),
        ],
        2,
    );
    assert_eq!(proxy.run(&mut chat, "pytest", &second), second);
}
