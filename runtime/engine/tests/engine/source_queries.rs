//! A query on source code.

use proptest::prelude::*;
use squeeze_engine::query::Source;
use squeeze_engine::{Budget, Kind, Options, count_tokens};

use crate::support::{apply, seeded};

const VALIDATE: &str = "    def validate_header(self, name, value):
        if '\\n' in value:
            raise ValueError(name)

        return value.strip()
";

fn module() -> String {
    let method = |n| {
        format!(
            "    def total_{n}(self, rows):\n        kept = rows[{n}:]\n        return sum(kept)\n\n"
        )
    };
    let (before, after): (String, String) =
        ((0..40).map(method).collect(), (40..80).map(method).collect());
    format!("import re\n\nclass Request:\n{before}{VALIDATE}\n{after}")
}

fn ask(text: &str, query: &str, budget: Budget) -> String {
    let (command, query) = (Some("cat web/request.py".into()), Some(query.into()));
    let options = Options { command, query, budget, ..Options::default() };
    String::from_utf8(apply(text.as_bytes(), &options)).unwrap()
}

#[test]
fn the_answer_is_a_whole_definition_under_its_class() {
    let answer = ask(&module(), "the function that validates a header", Budget::ByKind);
    assert!(answer.contains(VALIDATE) && answer.contains("class Request:\n"), "{answer}");
    assert!(!answer.contains("def total_"), "{answer}");
}

#[test]
fn numbered_lines_and_crlf_are_answered_alike_and_stay_verbatim() {
    let numbered = |text: &str| -> String {
        text.lines().zip(1..).map(|(line, n)| format!("{n:6}\t{line}\r\n")).collect()
    };
    let answer = ask(&numbered(&module()), "where are headers validated", Budget::ByKind);
    let whole = numbered(&module());
    let wanted = Vec::from_iter(whole.split_inclusive('\n').skip(163).take(5)).concat();
    assert!(wanted.contains("validate_header") && answer.contains(&wanted), "{answer}");
}

#[test]
fn a_trace_in_an_issue_leads_to_its_line_under_a_budget() {
    let issue =
        "Sums are wrong\n\n  File \"/srv/web/request.py\", line 106, in total_25\nTypeError";
    let answer = ask(&module(), issue, Budget::Tokens(150));
    assert!(answer.contains("def total_25(self, rows):\n        kept = rows[25:]"), "{answer}");
    assert!(count_tokens(answer.as_bytes()) <= 150);

    let piped = Options { query: Some(issue.into()), ..Options::default() };
    let answer = String::from_utf8(apply(module().as_bytes(), &piped)).unwrap();
    assert!(answer.contains("rows[25:]") && !answer.contains("rows[30:]"), "{answer}");
}

#[test]
fn tests_in_a_file_of_code_answer_only_when_they_are_asked_for() {
    let filler =
        (0..30).map(|n| format!("fn sum_{n}(rows: &[u8]) -> u8 {{\n    rows[{n}]\n}}\n\n"));
    let text = filler.collect::<String>()
        + "fn delay(attempt: u32) -> u32 {\n    (1 << attempt).min(CEILING)\n}\n\n\
           #[cfg(test)]\nmod tests {\n    #[test]\n    fn retry_delay_has_a_ceiling() {\n        \
           assert_eq!(delay(30), CEILING, \"the retry delay has a ceiling\");\n    }\n}\n";
    let ask = |query: &str| {
        let (command, query) = (Some("cat src/backoff.rs".into()), Some(query.into()));
        let options = Options { command, query, ..Options::default() };
        String::from_utf8(apply(text.as_bytes(), &options)).unwrap()
    };
    let answer = ask("the ceiling of the retry delay");
    assert!(answer.contains("1 << attempt") && !answer.contains("assert_eq!"), "{answer}");
    for query in ["the test for the ceiling of the retry delay", "retry_delay_has_a_ceiling"] {
        assert!(ask(query).contains("assert_eq!"), "{}", ask(query));
    }
}

#[test]
fn definitions_are_found_by_the_rules_and_indentation() {
    for (path, text, expected) in [
        (
            "a.py",
            "class A:\n    def b(\n        x,\n    ):\n        '''\ndef no():\n        '''\n\nx = 1\n",
            "A 0..7, b 1..7",
        ),
        (
            "a.rs",
            "impl<T> Show for A<T> {\n    pub(crate) fn b() {\n        c()\n    }\n}\n",
            "A 0..5, b 1..4",
        ),
        ("a.go", "func (r *T) Close() error {\n\treturn nil\n}\n", "Close 0..3"),
        ("a.c", "static int add(int a)\n{\n    return a;\n}\n", "add 0..4"),
        (
            "a.ts",
            "export class A {\n  async b(x) {\n    if (x) {\n    }\n  }\n  c(y) {\n  }\n}\n",
            "A 0..8, b 1..5, c 5..7",
        ),
        (
            "A.java",
            "public class A {\n  int b(int x) {\n    return c(x);\n  }\n}\n",
            "A 0..5, b 1..4",
        ),
        ("a.rb", "module A\n  def self.b\n    1\n  end\nend\n", "A 0..5, b 1..4"),
        (
            "a.rb",
            "def a\n  glob('**/*')\nrescue E\n  2\nend\ndef b\n  '*/'\nend\n",
            "a 0..5, b 5..8",
        ),
        ("a.c", "int a(void) {\n#ifdef B\n  b();\n#endif\nout:\n  return 0;\n}\n", "a 0..7"),
        (
            "a.cc",
            "class A {\npublic:\n  int b(int x) const {\n    if (x) {\n    }\n  }\n};\n",
            "A 0..7, b 2..6",
        ),
        (
            "a.php",
            "<?php\nfinal class A\n{\n    public function b()\n    {\n    }\n}\n",
            "A 1..7, b 3..6",
        ),
        ("a.js", "function a() {\n  if(b) {\n  }\n}\nif (c) {\n  d();\n}\n", "a 0..4"),
    ] {
        let source = Source::new(squeeze_rules::built_in(), path, text, None);
        let found = source.definitions[1..].iter().map(|it| format!("{} {:?}", it.name, it.lines));
        assert_eq!(Vec::from_iter(found).join(", "), expected, "{path}");
    }
}

proptest! {
    #![proptest_config(seeded(60))]

    #[test]
    fn any_source_keeps_the_budget_and_its_own_lines(
        lines in prop::collection::vec(
            " {0,8}(def [a-cé]{2}\\(|class Ab:|'''|\"|# ab|\\}|end|ab = ba\\(ca\\)|語 ab|\r|)", 0..400
        ),
        budget in 64_usize..400,
    ) {
        let (kind, query) = (Some(Kind::Code), Some("ab ba a.py:7".into()));
        let options = Options { kind, query, budget: Budget::Tokens(budget), ..Options::default() };
        let answer = String::from_utf8(apply(lines.join("\n").as_bytes(), &options)).unwrap();
        prop_assert!(count_tokens(answer.as_bytes()) <= budget);
        let mut rest = lines.iter();
        for shown in answer.split_terminator('\n').filter(|it| !it.starts_with("[squeeze")) {
            prop_assert!(rest.any(|line| line == shown), "{shown:?}");
        }
    }
}
