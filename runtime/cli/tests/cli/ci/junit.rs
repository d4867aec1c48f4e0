//! Reports of each dialect, alone and with the log of the same run.

use super::{all_output, commands, fixture, read, report, step};
use crate::sandbox::{MASKED_TOKEN, Run, Sandbox, assert_has, token};

/// A cause's count, file and line, and a part of its message.
type Expected = (usize, &'static str, u32, &'static str);

/// Each cause as `COUNT FILE:LINE MESSAGE`.
#[track_caller]
fn causes(sandbox: &Sandbox, xml: impl AsRef<[u8]>, log: &str) -> Vec<String> {
    sandbox.write("report.xml", xml);
    Run::of(&mut step(sandbox, &["--junit", "report.xml", "-"]), log.as_bytes()).bytes();
    let describe = |cause: &serde_json::Value| {
        let [file, message] = ["file", "message"].map(|key| cause[key].as_str().unwrap_or("none"));
        format!("{} {file}:{} {message}", cause["count"], cause["line"])
    };
    report(sandbox)["failures"].as_array().unwrap().iter().map(describe).collect()
}

#[test]
fn each_dialect_gives_its_causes_once_with_or_without_its_log() {
    let java = ["src/main/java/com/shop/Cart.java", "src/test/java/com/shop/CartTest.java"];
    let dialects: [(&str, &[Expected]); 7] = [
        ("pytest", &[(3, "shop/cart.py", 2, "KeyError"), (1, "tests/test_cart.py", 10, "'A&B'")]),
        ("jest", &[(2, "cart.js", 1, "TypeError"), (1, "cart.test.js", 5, "toBe")]),
        ("nextest", &[(2, "src/lib.rs", 2, "the cart is empty"), (1, "src/lib.rs", 8, "left")]),
        ("go", &[(2, "cart/cart_test.go", 7, "total is 3")]),
        ("phpunit", &[(2, "src/cart.php", 3, "by zero"), (1, "tests/CartTest.php", 8, "5 is")]),
        ("surefire", &[(2, java[0], 4, "ArithmeticException"), (1, java[1], 6, "but was:<5>")]),
        ("gradle", &[(1, java[1], 6, "but was: <5>")]),
    ];
    for (name, expected) in dialects {
        let sandbox = Sandbox::new();
        expected.iter().for_each(|(_, file, ..)| sandbox.write(file, ""));
        sandbox.write("src/main/java/com/bank/Cart.java", "");
        for log in [String::new(), fixture(&format!("{name}.log"))] {
            let found = causes(&sandbox, fixture(&format!("{name}.xml")), &log);
            assert_eq!(found.len(), expected.len(), "{name}: {found:#?}");
            for (cause, (count, file, line, message)) in found.iter().zip(expected) {
                assert_has(cause, &[&format!("{count} {file}:{line} "), message]);
            }
        }
        if name == "surefire" {
            assert_eq!(report(&sandbox)["flaky"], serde_json::json!(["com.shop.CartTest.settles"]));
        }
    }
}

#[test]
fn a_failure_that_only_one_side_has_is_kept() {
    let found = causes(&Sandbox::new(), fixture("phpunit.xml"), &fixture("pytest.log"));
    assert_eq!(found.len(), 4, "{found:#?}");
    let log = fixture("pytest.log");
    let start = &log[..log.find("________________________________ test_total[2]").unwrap()];
    let found = causes(&Sandbox::new(), fixture("pytest.xml"), start);
    assert_eq!((found.len(), &found[0][..]), (2, "3 shop/cart.py:2 KeyError: 'vat'"));
}

#[test]
fn the_encoding_makes_no_difference() {
    let (sandbox, xml) = (Sandbox::new(), fixture("pytest.xml"));
    let expected = causes(&sandbox, &xml, "");
    let marked = format!("\u{feff}{}", xml.replace('\n', "\r\n"));
    assert_eq!(causes(&sandbox, &marked, ""), expected);
    for bytes_of in [u16::to_le_bytes, u16::to_be_bytes] {
        assert_eq!(
            causes(&sandbox, Vec::from_iter(marked.encode_utf16().flat_map(bytes_of)), ""),
            expected
        );
    }
}

#[test]
fn attributes_give_the_place_and_entities_stay_as_written() {
    let xml = r#"<!DOCTYPE a [<!ENTITY big "grown">]><testsuite name="pytest">
        <testcase name="adds" file="tests/a.py" line="6"><error>&big; &#233;</error></testcase>
        <testcase name="later"><skipped message="not yet"/></testcase></testsuite>"#;
    assert_eq!(causes(&Sandbox::new(), xml, ""), ["1 tests/a.py:7 &big; é"]);
}

#[test]
fn secrets_in_a_report_are_masked_however_they_are_escaped() {
    let (sandbox, token) = (Sandbox::new(), token());
    let escaped = token.replace('_', "&#95;");
    let failure = format!("<failure message='{escaped}'>ghp<![CDATA[{}]]></failure>", &token[3..]);
    sandbox.write(
        "report.xml",
        format!("<testsuite><testcase name='{escaped}'>{failure}</testcase></testsuite>"),
    );
    let run = Run::of(&mut step(&sandbox, &["--junit", "report.xml", "-"]), b"");
    let all = all_output(&sandbox, &run);
    assert!(all.contains(MASKED_TOKEN) && !all.contains(&token[4..]), "{all}");
}

#[test]
fn folders_and_patterns_find_each_report_once() {
    let sandbox = Sandbox::new();
    sandbox.write("a/target/TEST-one.xml", fixture("pytest.xml"));
    sandbox.write("a/target/summary.xml", "<summary/>");
    sandbox.write("b/target/TEST-two.xml", fixture("jest.xml"));
    Run::of(&mut step(&sandbox, &["--junit", "a", "--junit", "**/TEST-*.xml", "-"]), b"").bytes();
    assert_has(&read(&sandbox, "summary"), &["## 7 failures, 4 causes"]);
}

#[test]
fn a_bad_report_is_named_and_hides_nothing() {
    let sandbox = Sandbox::new();
    sandbox.write("others/a.xml", "<project/>");
    let deep = "<testsuite>".repeat(100_000);
    for (name, content, cause) in [
        ("absent.xml", None, "os error 2"),
        ("*.junit", None, "no file matches *.junit"),
        ("others", None, "none of its files is a JUnit report"),
        ("a.xml", Some(""), "not a JUnit report: it is empty"),
        ("a.xml", Some("{}"), "not a JUnit report: it is not XML"),
        ("a.xml", Some("<coverage/>"), "not a JUnit report: its root is <coverage>"),
        ("a.xml", Some("<testsuite><testcase>"), "cut short"),
        ("a.xml", Some("<testsuite>\n</testcase>"), "broken at line 2"),
        ("a.xml", Some(&deep), "nest over 128 deep"),
    ] {
        content.inspect(|content| sandbox.write(name, content));
        let run =
            Run::of(&mut step(&sandbox, &["--junit", name, "-"]), fixture("pytest.log").as_bytes());
        assert_has(&run.stderr, &[&format!("cannot read the report {name}: "), cause]);
        assert_eq!((run.code, commands(&run).len()), (Some(2), 2));
    }
}
