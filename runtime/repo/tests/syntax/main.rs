//! Each language against a written sample, and files that are hard to read.
//!
//! A file in `samples/` is named as its source would be, plus `.txt`. It holds the source, a line
//! `=====`, and the outline.

mod outline;

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use outline::outline;
use squeeze_repo::syntax::{Outcome, Syntax, parse};

struct Sample {
    path: String,
    source: String,
    outline: String,
}

fn files_in(folder: &str) -> impl Iterator<Item = (String, String)> {
    let entries = fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join(folder)).unwrap();
    entries.map(|it| it.unwrap().path()).map(|path| {
        let text = fs::read_to_string(&path).unwrap().replace("\r\n", "\n");
        (path.file_stem().unwrap().to_str().unwrap().to_owned(), text)
    })
}

fn samples() -> impl Iterator<Item = Sample> {
    files_in("tests/syntax/samples").map(|(path, text)| {
        let (source, outline) = text.split_once("\n=====\n").unwrap();
        Sample { path, source: format!("{source}\n"), outline: outline.to_owned() }
    })
}

fn names(syntax: &Syntax) -> Vec<&str> {
    syntax.definitions.iter().map(|it| &*it.name).collect()
}

#[test]
fn each_sample_has_its_outline() {
    for sample in samples() {
        let found = outline(&parse(&sample.path, &sample.source));
        assert!(found == sample.outline, "{} has this outline:\n{found}", sample.path);
    }
}

#[test]
fn each_language_has_a_sample() {
    let name = |text: &str| text.parse::<toml::Table>().unwrap()["name"].as_str().map(String::from);
    let declared: BTreeSet<_> = files_in("languages").map(|it| name(&it.1)).collect();
    assert_eq!(declared, samples().map(|it| parse(&it.path, &it.source).language).collect());
}

#[test]
fn the_way_that_a_file_is_saved_changes_nothing() {
    for Sample { path, source, .. } in samples() {
        let saved = format!("\u{feff}{}", source.trim_end().replace('\n', "\r\n"));
        assert_eq!(parse(&path, &saved), parse(&path, &source), "{path}");
    }
}

#[test]
fn a_file_that_is_cut_anywhere_has_ordered_definitions_within_its_lines() {
    for Sample { path, source, .. } in samples() {
        for cut in (0..source.len()).step_by(23) {
            for text in [&source[..cut], &source[cut..], &format!("{}é", &source[..cut])] {
                let Syntax { definitions, references, .. } = parse(&path, text);
                let lines: Vec<&str> = text.lines().collect();
                assert!(definitions.is_sorted_by_key(|it| it.lines.start), "{path}: {text}");
                for symbol in &definitions {
                    let word = symbol.name.split(' ').next().unwrap();
                    assert!(lines[symbol.lines.clone()][0].contains(word), "{symbol:?}: {text}");
                }
                let mut holders = references.iter().flat_map(|it| &it.holders);
                assert!(holders.all(|&it| (it as usize) < definitions.len()), "{path}: {text}");
            }
        }
    }
}

#[test]
fn the_language_follows_from_the_name_or_the_first_lines() {
    for (path, text, language) in [
        ("src/A.PY", "", Some("python")),
        ("bin/tool", "#!/usr/bin/env -S python3.12 -u\r\n", Some("python")),
        ("bin/tool", "#! /bin/sh -e\n", Some("bash")),
        ("bin/tool", "#!/usr/bin/perl\n", None),
        ("notes.txt", "def f(): pass\n", None),
        ("ci/Dockerfile.test", "", Some("dockerfile")),
        ("Dockerfile.md", "", Some("markdown")),
        ("a.h", "/* The\n class of a file. */\nint class_of(void);\n", Some("c")),
        ("a.h", "class Cart\r\n{\r\n};\r\n", Some("cpp")),
        ("a.h", "#include <vector>\n", Some("cpp")),
        ("a.h", "@interface Cart\n@end\n", Some("objective-c")),
    ] {
        assert_eq!(parse(path, text).language.as_deref(), language, "{path}: {text}");
    }
}

#[test]
fn references_are_counted() {
    let syntax =
        parse("a.py", "def a():\n    f(); f()\ndef b():\n    g()\ndef c():\n    f()\nf()\n");
    let found = syntax.references.iter().map(|it| (&*it.name, it.count, &it.holders[..]));
    assert_eq!(found.collect::<Vec<_>>(), [("f", 4, &[0, 2][..]), ("g", 1, &[1])]);
}

#[test]
fn a_syntax_error_leaves_the_other_definitions() {
    let syntax = parse("a.py", "def a():\n    x = = 1\n\nclass B:\n    def c(self): pass\n");
    assert_eq!((syntax.outcome, names(&syntax)), (Outcome::Errors, vec!["a", "B", "c"]));
}

#[test]
fn deep_nesting_needs_no_deep_stack() {
    let text = format!("{}{}", "function f() {\n".repeat(20_000), "}".repeat(20_000));
    let syntax = parse("a.js", &text);
    assert_eq!((syntax.outcome, syntax.definitions.len()), (Outcome::Complete, 32));
    assert_eq!(parse("a.json", &"{\"a\":\n".repeat(20_000)).definitions.len(), 3);
}

#[test]
fn a_parse_that_keeps_going_back_is_given_up_and_the_next_is_whole() {
    // At each of these comments, the grammar reads all the rest to find the next indentation.
    let text = format!("def a(): pass\ndef b():\n    x\n{}    y\n", "    # note\n".repeat(20_000));
    let syntax = parse("a.py", &text);
    assert_eq!((syntax.outcome, names(&syntax)[0]), (Outcome::GivenUp, "a"));
    assert_eq!(parse("a.py", &text), syntax);
    assert_eq!(
        outline(&parse("a.py", "X = 1")),
        "python, Complete\nimports\noutside\n1-1 Value X\n"
    );
}

#[test]
fn a_parse_whose_memory_runs_away_is_given_up_and_the_next_is_whole() {
    let text = format!("class Shelf {{ void fill() {{\n{}", "Map<Set<Box<\n".repeat(4_000));
    assert_eq!(parse("Shelf.java", &text).outcome, Outcome::GivenUp);
    let sound = format!("class Shelf {{ void fill() {{\n{}}} }}", "Set<Box> a;\n".repeat(4_000));
    let syntax = parse("Shelf.java", &sound);
    assert_eq!((syntax.outcome, names(&syntax)), (Outcome::Complete, vec!["Shelf", "fill"]));
}

#[test]
fn what_would_crash_a_grammar_is_not_given_to_it() {
    let steps: String = (0..600).map(|it| format!("{}if a:\n", " ".repeat(it))).collect();
    for (path, text) in [
        ("a.py", format!("def a(): pass\n{steps}{}b = 'c'\n", " ".repeat(600))),
        ("a.rb", format!("def a; end\nb = <<{}\nc\n", "A".repeat(300))),
        ("a.rb", format!("def a; end\nb({})\nc\n", "<<ABCDEFG,".repeat(300))),
        ("a.ml", format!("let a = 1\n{}", "(*".repeat(300_000))),
        ("a.kt", "val a = 1\n@Unended".to_owned()),
    ] {
        assert_eq!(names(&parse(path, &text)), ["a"], "{path}");
    }
}

#[test]
fn definitions_past_the_limit_are_given_up() {
    let syntax = parse("a.md", &"# A\n".repeat(70_000));
    assert_eq!((syntax.outcome, syntax.definitions.len()), (Outcome::GivenUp, 65_536));
    assert_eq!(parse("a.css", &"a{}".repeat(100)).definitions.len(), 8);
}

#[test]
fn a_syntax_comes_back_from_its_bytes() {
    for sample in samples() {
        // The index keeps the usage apart.
        let syntax = Syntax { usage: Default::default(), ..parse(&sample.path, &sample.source) };
        let bytes = postcard::to_stdvec(&syntax).unwrap();
        assert_eq!(postcard::from_bytes::<Syntax>(&bytes).unwrap(), syntax);
    }
}
