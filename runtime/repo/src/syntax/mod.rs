//! The definitions, references and imports of a file.
//!
//! What is known of a language is in `languages/*.toml`, which `declaration.rs` describes. Code
//! is parsed by tree-sitter, and its tree is walked once; other formats are scanned for tokens.
//!
//! This is what is found.
//!
//! - Definition: its own name, its kind, and its lines from the name to the end of the body. The
//!   kinds are `function`, `method`, `class`, `interface`, `type`, `extension` (such as an `impl`
//!   block), `module`, `value`, `macro`, `section` and `key`. Local variables are left out.
//! - Reference: the last part of a name that is called, instantiated, inherited or used as a type,
//!   with its count and the definitions that hold it. Names are not resolved: two methods `save`
//!   are one name.
//! - Import: the module or path as it is written. A name taken from a module follows it:
//!   `from a import b` gives `a.b`.
//! - Usage: each reference with its receiver, and what imports and declarations bind names to.
//! - Outcome: complete; errors, when the grammar rejected a part and the rest was read; or given
//!   up, past a limit.
//!
//! Some languages have ways of their own.
//!
//! - Bash: `source` imports.
//! - C: prototypes and macros are definitions. The body of `typedef struct { … } name;` is a
//!   section `struct`, with the name on its last line.
//! - C++: also a `.h` file with a class, a namespace, a template or the like. `A::f` is the method
//!   `f`, which refers to `A`.
//! - Elixir: each clause is a definition. `A.B` is named `B`.
//! - Go: a method refers to its receiver's type.
//! - Java: only static fields are definitions.
//! - JavaScript: a function takes the name that it is assigned to. `describe` and `it` are
//!   sections.
//! - Objective-C: also a `.h` file with `@interface` or `#import`. A method goes by its selector's
//!   first word. C++ in a `.mm` file is a syntax error.
//! - Python: a class's attributes are not definitions.
//! - Rust: `mod a;` imports `a`. In a macro's arguments, calls are seen and definitions are not.
//! - TypeScript: as JavaScript.

mod declaration;
mod findings;
mod grammar;
mod languages;
mod memory;
mod model;
mod parser;
mod scan;
mod selector;
pub mod usage;
mod walk;

use std::borrow::Cow;

pub use languages::fingerprint;
use languages::{Language, Reader};
pub use model::{Kind, Outcome, Reference, Symbol, Syntax};

/// Reads `text`, the content of the file at `path`. An unknown language gives an empty result.
pub fn parse(path: &str, text: &str) -> Syntax {
    let text = text.strip_prefix('\u{feff}').unwrap_or(text);
    let Some(language) = Language::of(path, text) else { return Syntax::default() };
    // Some grammars take a carriage return for part of a token, and one hangs on an unended line.
    let mut text = Cow::from(text);
    if text.contains('\r') {
        text = text.replace("\r\n", "\n").into();
    }
    if !text.ends_with('\n') {
        text += "\n";
    }
    let findings = match language.reader() {
        Reader::Tree(grammar) => walk::read(grammar, &text),
        Reader::Tokens(scanner) => scanner.read(&text),
    };
    findings.into_syntax(language.name())
}
