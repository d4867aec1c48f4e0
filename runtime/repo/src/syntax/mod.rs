//! The definitions, references and imports of a file.

mod model;

pub use model::{Kind, Outcome, Reference, Symbol, Syntax};

/// Changes whenever [`parse`] may give another result, so that stored results can be dropped.
pub fn fingerprint() -> u64 {
    0
}

/// Reads `text`, the content of the file at `path`. An unknown language gives an empty result.
pub fn parse(path: &str, text: &str) -> Syntax {
    let mut syntax = Syntax::default();
    let mut parser = tree_sitter::Parser::new();
    if !path.ends_with(".py") || parser.set_language(&tree_sitter_python::LANGUAGE.into()).is_err()
    {
        return syntax;
    }
    syntax.language = Some("python".to_owned());
    let Some(tree) = parser.parse(text, None) else { return syntax };
    let mut pending = vec![tree.root_node()];
    while let Some(node) = pending.pop() {
        let kind = match node.kind() {
            "function_definition" => Some(Kind::Function),
            "class_definition" => Some(Kind::Class),
            _ => None,
        };
        if let Some((kind, name)) = kind.zip(node.child_by_field_name("name")) {
            let lines = name.start_position().row..node.end_position().row + 1;
            syntax.definitions.push(Symbol {
                name: text[name.byte_range()].to_owned(),
                kind,
                lines,
            });
        }
        pending.extend(node.named_children(&mut node.walk()));
    }
    syntax.definitions.sort_by_key(|it| it.lines.start);
    syntax
}
