//! Failures are listed by cause, and shown so.

use std::sync::Arc;

use bstr::ByteSlice;
use squeeze_engine::{Budget, Earlier, Failure, Failures, MemoryStore, Options, Status};

use crate::support::{apply_in, with_budget};

fn listing(command: &str, budget: Budget) -> Options {
    Options { command: Some(command.to_owned()), list_failures: true, ..with_budget(budget) }
}

fn shrink(text: &str, options: &Options) -> (String, Vec<Failure>) {
    let (shown, report) = apply_in(&MemoryStore::default(), text.as_bytes(), options);
    (shown.to_str_lossy().into_owned(), report.failures)
}

fn capture(name: &str) -> (String, String) {
    let capture = squeeze_corpora::captures().find(|capture| capture.name == name).unwrap();
    (capture.output.to_str_lossy().into_owned(), capture.command)
}

/// A pytest run in the form of the captures. Each failure is a test, a place and an exception.
fn pytest(failures: &[(String, &str, String)]) -> String {
    let mut text = "=== test session starts ===\n=== FAILURES ===\n".to_owned();
    for (line, (test, place, raised)) in (10..).step_by(5).zip(failures) {
        let kind = raised.split(':').next().unwrap();
        text += &format!(
            "____ {test} ____\n\n    def {test}():\n>       assert checkout(basket({line}))\n\n\
             tests/test_shop.py:{line}: \n_ _ _ _ _ _\n\n    def checkout(basket):\n\
             >       return client.post(basket)\n\n{place}: \n_ _ _ _ _ _\n\n\
             self = <Client object at 0x7f{line:010x}>\n\n    def post(self, body):\n\
             >       raise error\nE       {raised}\n\n.venv/lib/site-packages/http/client.py:88: {kind}\n"
        );
    }
    text += "=== short test summary info ===\n";
    text.extend(failures.iter().map(|(test, ..)| format!("FAILED tests/test_shop.py::{test}\n")));
    text + &format!("=== {} failed, 3 passed in 0.31s ===\n", failures.len())
}

fn crowd(count: usize, place: &str) -> Vec<(String, &str, String)> {
    (0..count).map(|n| (format!("test_order_{n}"), place, "KeyError: 'GBP'".to_owned())).collect()
}

fn odd_one() -> (String, &'static str, String) {
    ("test_refund".to_owned(), "shop/refunds.py:7", "ValueError: nothing to refund".to_owned())
}

#[test]
fn the_runners_captures_give_each_test_its_message_and_innermost_place_in_the_project() {
    let expected = [
        ("pytest/failures", 6, "test_checkout_in_pounds", "KeyError: 'GBP'", "shop/cart.py:30"),
        ("unittest/failures", 5, "test_checkout_in_pounds", "KeyError: 'GBP'", "shop/cart.py:30"),
        ("jest/failures", 4, "cart › converts to pounds", "TypeError: Cannot", "src/cart.js:6"),
        ("vitest/failures", 4, "cart > converts to pounds", "TypeError: Cannot", "src/cart.js:6"),
        ("mocha/failures", 3, "cart converts to pounds", "TypeError: Cannot", "src/cart.js:6"),
        ("jasmine/failures", 3, "cart converts to pounds", "TypeError: Cannot", "src/cart.js:6"),
        ("playwright/failures", 3, "› converts to pounds", "TypeError: Cannot", "src/cart.js:6"),
        ("node/test-spec-failures", 3, "converts to pounds", "TypeError", "src/cart.js:6"),
        ("node/test-tap-failures", 3, "converts to pounds", "Cannot read", "src/cart.js:6"),
        ("bun/test-failures", 3, "cart > converts to pounds", "TypeError", "src/cart.js:6"),
        ("deno/test-fails", 1, "saves the order", "no lines", "shop_test.ts:6"),
        ("go/test-fail-verbose", 1, "TestDiscount/rounds_half_up", "got: 999", "cart_test.go:8"),
        ("go/test-panic", 2, "TestLast", "index out of range", "cart/cart.go:5"),
        ("gotestsum/test-names", 1, "TestTotal", "got -3", "orders_test.go:10"),
        ("cargo/test-several-failures", 4, "refunds_last_entry", "out of bounds", "payments.rs:80"),
        ("nextest/fail", 1, "rounds_half_up", "left: 999", "src/lib.rs:205"),
        ("maven/test-failures", 2, "parsesPrice(shop.CartTest)", "bad price", "shop/Cart.java:10"),
        ("gradle/test-failures", 2, "roundsHalfUp", "AssertionError", "CartTest.java:6"),
        ("dotnet/test-failure", 1, "RoundsHalfUp", "Values differ", "CartTests.cs:12"),
        ("phpunit/failures", 2, "testAverage", "Division by zero", "CartTest.php:5"),
        ("rspec/failures", 2, "Cart converts to pounds", "KeyError", "lib/cart.rb:3"),
        ("minitest/failures", 2, "PriceTest#test_pounds", "key not found", "lib/cart.rb:3"),
        ("googletest/failure", 1, "Discount.RoundsHalfUp", "Which is: 999", "cart_test.cc:2"),
    ];
    for (name, count, test, message, place) in expected {
        let (text, command) = capture(name);
        let failures = shrink(&text, &listing(&command, Budget::ByKind)).1;
        assert_eq!(failures.iter().map(|cause| cause.count).sum::<usize>(), count, "{name}");
        let has_test = |cause: &&Failure| cause.tests.iter().any(|known| known.ends_with(test));
        let cause = failures.iter().find(has_test).unwrap_or_else(|| panic!("{name}"));
        assert!(cause.message.contains(message), "{name}: {}", cause.message);
        assert!(cause.location.as_ref().unwrap().to_string().ends_with(place), "{name}");
    }
}

#[test]
fn compilers_and_linters_captures_give_their_findings() {
    let expected = [
        ("cargo/build-errors", 4, 1, "src/main.rs:16"),
        ("gcc/errors", 2, 1, "cart.c:8"),
        ("go/build-errors", 4, 1, "cart/report.go:3"),
        ("tsc/errors", 5, 1, "src/checkout.ts:2"),
        ("maven/compile-errors", 2, 1, "shop/Report.java:4"),
        ("dotnet/build-errors", 2, 1, "Report.cs:3"),
        ("eslint/errors", 3, 1, "src/checkout.js:2"),
        ("mypy/errors", 5, 1, "shop/orders.py:5"),
        ("ruff/errors", 5, 3, "shop/orders.py:1"),
        ("golangci-lint/issues", 4, 3, "cart/save.go:7"),
    ];
    for (name, causes, count, place) in expected {
        let (text, command) = capture(name);
        let failures = shrink(&text, &listing(&command, Budget::ByKind)).1;
        assert_eq!((failures.len(), failures[0].count), (causes, count), "{name}");
        assert!(failures[0].location.as_ref().unwrap().to_string().ends_with(place), "{name}");
    }
}

#[test]
fn a_run_that_passed_lists_nothing() {
    for capture in squeeze_corpora::captures().filter(|capture| capture.name.contains("/pass")) {
        let text = capture.output.to_str_lossy();
        let failures = shrink(&text, &listing(&capture.command, Budget::ByKind)).1;
        assert_eq!(failures, [], "{}", capture.name);
    }
}

#[test]
fn forty_failures_of_one_cause_leave_room_for_the_odd_one_and_keep_their_names() {
    let mut tests = crowd(40, "shop/cart.py:30");
    tests.insert(27, odd_one());
    let text = pytest(&tests);
    let (shown, failures) = shrink(&text, &listing("pytest", Budget::Tokens(1000)));
    let summary = |cause: &Failure| (cause.count, cause.location.as_ref().unwrap().to_string());
    let summaries: Vec<_> = failures.iter().map(summary).collect();
    assert_eq!(summaries, [(40, "shop/cart.py:30".into()), (1, "shop/refunds.py:7".into())]);
    assert_eq!(failures[0].tests[39], "tests/test_shop.py::test_order_39");
    for (test, ..) in &tests {
        assert!(
            shown.contains(&format!("::{test}\n")) || shown.contains(&format!(" {test} ")),
            "{test}: {shown}"
        );
    }
    for cause in &failures {
        let example =
            text.lines().take(*cause.lines.end() as usize).skip(*cause.lines.start() as usize - 1);
        let mut own = example.filter(|line| !line.contains("site-packages"));
        assert!(own.all(|line| shown.contains(line.trim_end())), "{shown}");
    }
    assert!(shown.contains("41 failed"));
}

#[test]
fn one_message_is_two_causes_if_the_project_raises_it_in_two_places() {
    let mut tests = crowd(6, "shop/cart.py:30");
    tests.push(("test_tax".to_owned(), "shop/taxes.py:4", "KeyError: 'GBP'".to_owned()));
    tests.push(("test_sku".to_owned(), "shop/cart.py:30", "KeyError: 'sku'".to_owned()));
    let failures = shrink(&pytest(&tests), &listing("pytest", Budget::ByKind)).1;
    assert_eq!(failures.iter().map(|cause| cause.count).collect::<Vec<_>>(), [6, 1, 1]);
}

#[test]
fn a_crowd_of_findings_that_quote_other_names_is_one_cause() {
    let unknown = |n| format!("src/a{n}.ts({n},5): error TS2304: Cannot find name 'item{n}'.\n");
    let mut text: String = (1..=200).map(unknown).collect();
    text.insert_str(text.find("src/a150").unwrap(), "src/b.ts(3,1): error TS1005: ';' expected.\n");
    let (shown, failures) = shrink(&text, &listing("tsc", Budget::Tokens(200)));
    assert_eq!(failures.iter().map(|cause| cause.count).collect::<Vec<_>>(), [200, 1]);
    assert!(shown.contains("TS1005") && shown.contains("TS2304"), "{shown}");
}

#[test]
fn against_an_earlier_run_a_cause_that_only_moved_is_the_same() {
    let options = listing("pytest", Budget::Tokens(300));
    let before = pytest(&crowd(3, "shop/cart.py:30"));
    let earlier = Earlier::read(squeeze_rules::built_in(), before.as_bytes(), &options).unwrap();
    let mut tests = crowd(2, "shop/cart.py:34");
    tests.push(odd_one());
    let statuses = |options: &Options| {
        Vec::from_iter(shrink(&pytest(&tests), options).1.iter().map(|cause| cause.status))
    };
    assert_eq!(statuses(&options), [None, None]);
    let options = Options { against: Some(Arc::new(earlier)), ..options };
    assert_eq!(statuses(&options), [Some(Status::Same), Some(Status::New)]);
    assert!(shrink(&pytest(&tests), &options).0.contains("ValueError: nothing to refund"));
}

#[test]
fn line_ends_and_colours_change_nothing() {
    let (text, command) = capture("jest/failures");
    let listed = |text: &str| {
        serde_json::to_string(&shrink(text, &listing(&command, Budget::ByKind)).1).unwrap()
    };
    assert_eq!(listed(&text.replace('\n', "\x1b[0m\r\n")), listed(&text));
}

#[test]
fn failures_from_elsewhere_are_grouped_alike() {
    let mut failures = Failures::new(squeeze_rules::built_in());
    let trace = "at org.junit.Assert.fail(Assert.java:88)\nat shop.Cart.total(Cart.java:12)\nat shop.CartTest.sums(CartTest.java:5)";
    failures.add("sums", "no prices", trace);
    failures.add("rounds", "no prices", trace);
    failures.add("saves", "disk full", "");
    let failures = failures.finish(None);
    assert_eq!(failures[0].tests, ["sums", "rounds"]);
    assert_eq!(failures[0].location.as_ref().unwrap().to_string(), "shop/Cart.java:12");
    assert_eq!(failures[1].message, "disk full");
}

#[test]
fn totals_of_the_build_give_way_to_the_place_of_a_failed_test() {
    let (text, command) = capture("cargo/test-one-panic");
    let shown = shrink(&text, &listing(&command, Budget::Tokens(200))).0;
    assert!(shown.contains("panicked at src/invoices.rs:2006:5"), "{shown}");
    assert!(shown.contains("test result: FAILED"), "{shown}");
}
