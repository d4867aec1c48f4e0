//! What the index answers, and how it is kept.

use squeeze_engine::search::Terms;
use squeeze_repo::{Field, Repository};

use crate::tree::Tree;

/// The files that have the whole of `word` in a field, each with how often.
pub fn hits(repository: &Repository, field: Field, word: &str) -> Vec<String> {
    let term = *Terms::default().of(word).last().unwrap();
    let shown = |(id, count): (usize, u32)| format!("{} {count}", repository.files()[id].path);
    repository.postings(field, term).into_iter().map(shown).collect()
}

#[test]
fn terms_are_found_by_field_and_definitions_by_name() {
    let tree = Tree::new(&[
        ("net/header.py", "def parse_header(line):\n    return header(line)\n"),
        ("main.py", "parse_header(x)\n"),
    ]);
    for repository in [tree.open(), tree.open()] {
        assert_eq!(hits(&repository, Field::Body, "headers"), ["main.py 1", "net/header.py 2"]);
        assert_eq!(hits(&repository, Field::Names, "header"), ["net/header.py 1"]);
        assert_eq!(hits(&repository, Field::Path, "net"), ["net/header.py 1"]);
        let id = repository.find("net/header.py").unwrap();
        assert_eq!(repository.files()[id].length(Field::Names), 3);
        assert_eq!(repository.defining("parse_header"), [id]);
        assert!(repository.defining("parseHeader").is_empty());
        assert_eq!(repository.syntax(id).definitions[0].name, "parse_header");
        assert!(repository.read(id).unwrap().ends_with("header(line)\n"));
    }
}
