//! A file's syntax as text, with lines from 1.

use crate::Syntax;

/// A line for each definition, indented by its nesting, with the names that it holds.
pub fn outline(syntax: &Syntax) -> String {
    let mut lines = vec![format!("{}, {:?}", syntax.language.as_ref().unwrap(), syntax.outcome)];
    let mut list = |head: String, names: Vec<&str>| {
        lines.push(if names.is_empty() { head } else { format!("{head}: {}", names.join(" ")) });
    };
    list("imports".to_owned(), syntax.imports.iter().map(String::as_str).collect());
    let unheld = syntax.references.iter().filter(|it| it.holders.is_empty());
    list("outside".to_owned(), unheld.map(|it| &*it.name).collect());
    let mut ends = Vec::new();
    for (at, symbol) in syntax.definitions.iter().enumerate() {
        ends.retain(|&end| end > symbol.lines.start);
        let (indent, first, last) =
            ("  ".repeat(ends.len()), symbol.lines.start + 1, symbol.lines.end);
        let held = syntax.references.iter().filter(|it| it.holders.contains(&(at as u32)));
        let head = format!("{indent}{first}-{last} {:?} {}", symbol.kind, symbol.name);
        list(head, held.map(|it| &*it.name).collect());
        ends.push(last);
    }
    lines.join("\n") + "\n"
}
