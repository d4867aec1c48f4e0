//! What templates match, and the fields that they give.

mod common;

use common::{fields, line, load, rule};

fn fields_of(template: &str, text: &str) -> String {
    let rules = load(&rule(&line(template))).unwrap();
    fields(&rules, text).unwrap_or_else(|| panic!("{template:?} fails on {text:?}")).join(" ")
}

fn matches(pattern: &str, text: &str) -> bool {
    let rules = load(&rule(&line(pattern))).unwrap();
    let rule = rules.rule(0);
    rule.winner(rule.rule.scope.as_ref().unwrap(), text.as_bytes()).is_some()
}

#[test]
fn a_template_takes_the_whole_line_but_for_blanks() {
    assert!(matches("a {int}", "  a \t 1 "));
    assert!(!matches("a {int}", "a 1 b") && !matches("a {int}", "b a 1"));
    assert!(matches(" {text}", "\tx") && !matches(" {text}", "x"));
    assert!(matches("a {text}", "a") && !matches("a {text}", "ab"));
    assert!(matches("{{{int}}}", "{1}") && matches("{/|/}a/", "/a/"));
    assert!(matches("{a  b|c}", "a b"));
}

#[test]
fn a_regular_expression_matches_anywhere() {
    assert!(matches("/b/", "abc") && !matches("/^b/", "abc"));
    assert!(matches("/^x|b/", "abc") && matches("/B/i", "abc"));
}

#[test]
fn a_field_ends_at_the_next_literal() {
    assert_eq!(fields_of("{a:path}:{b:int}:{c:text}", r"C:\x.rs:1:é: y"), r"a=C:\x.rs b=1 c=é: y");
    assert_eq!(fields_of("{a:int}{b:word}", "12ms"), "a=12 b=ms");
}

#[test]
fn the_last_field_ends_where_the_rest_ends_the_line() {
    assert_eq!(fields_of("{a:word}{s|}", "tests"), "a=test");
    assert_eq!(fields_of("{a:word}{s|}", "test"), "a=test");
    assert_eq!(fields_of("{a:word}{|}", "test"), "a=test");
    assert_eq!(fields_of("({a:text})", "(f(x))"), "a=f(x)");
}

#[test]
fn fields_allow_the_blanks_that_matching_does() {
    assert_eq!(fields_of("{a:word} {text}", "x"), "a=x");
    assert_eq!(fields_of("{a:word} {b:text}", "x"), "a=x b=");
    assert_eq!(fields_of("{is ok|no} {a:word}", "is \t ok x"), "a=x");
}

#[test]
fn holes_after_the_last_field_do_not_disturb_it() {
    assert_eq!(fields_of("{a:word} {name}{int} {duration} ago", "x y1 1m 2s ago"), "a=x");
}
