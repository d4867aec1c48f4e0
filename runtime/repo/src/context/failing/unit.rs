//! One file, with what following names needs to know of its definitions.

use rustc_hash::{FxHashMap, FxHashSet};
use squeeze_engine::query::{Source, identifiers};

use super::conventions::CONVENTIONS;
use crate::context::source::source;
use crate::graph::{family_of, folded, split_name};
use crate::syntax::Kind;
use crate::{File, FileId, Repository, Role};

/// A file that has been read. Its definitions have their indexes in `source`.
pub(super) struct Unit<'a> {
    pub source: Source<'a>,
    /// The languages that it can call; `None` if it is not code.
    pub family: Option<usize>,
    pub parts: Vec<Part<'a>>,
    /// The definitions of each name.
    pub named: FxHashMap<String, Vec<usize>>,
    /// The identifiers of its code.
    words: FxHashSet<&'a str>,
    /// The parts of its imports, without case or `_`.
    imported: FxHashSet<String>,
}

/// A definition, or the file's top level.
pub(super) struct Part<'a> {
    pub kind: Kind,
    /// The lines of code that belong to no definition inside it.
    pub lines: Vec<usize>,
    pub children: Vec<usize>,
    /// The name of the type that it is a member of.
    pub owner: Option<&'a str>,
    /// Whether it is a test or serves tests.
    pub is_testing: bool,
    /// Whether a runner starts it.
    pub is_test: bool,
}

impl Part<'_> {
    pub fn is_function(&self) -> bool {
        matches!(self.kind, Kind::Function | Kind::Method | Kind::Macro)
    }

    pub fn is_type(&self) -> bool {
        matches!(self.kind, Kind::Class | Kind::Interface | Kind::Type | Kind::Extension)
    }
}

impl<'a> Unit<'a> {
    pub fn new(repository: &'a Repository<'_>, file: FileId, text: &'a str) -> Self {
        let (source, syntax) = (source(repository, file, text), repository.syntax(file));
        let symbols = syntax.definitions.iter().rev();
        let kinds: FxHashMap<usize, Kind> =
            symbols.map(|symbol| (symbol.lines.start, symbol.kind)).collect();
        let called: FxHashSet<&str> = syntax.references.iter().map(|used| &*used.name).collect();
        let (mut parts, mut named) = (Vec::<Part>::new(), FxHashMap::<_, Vec<_>>::default());
        for (at, definition) in source.definitions.iter().enumerate() {
            let (name, start) = (definition.name.as_str(), definition.lines.start);
            let kind = kinds.get(&start).filter(|_| at > 0).copied().unwrap_or(Kind::Module);
            let (lines, children) = Default::default();
            let mut part =
                Part { kind, lines, children, owner: None, is_testing: false, is_test: false };
            let Some(parent) = parts.get_mut(source.parents[at]) else {
                parts.push(Part { is_testing: holds_tests(&repository.files()[file]), ..part });
                continue;
            };
            parent.children.push(at);
            let is_marked = part.is_function() && has_test_attribute(&source, at);
            part.is_testing = parent.is_testing
                || is_marked
                || kind == Kind::Module && CONVENTIONS.tests.has(name);
            let is_outer = !parent.is_function() && parent.kind != Kind::Section;
            let is_uncalled = !called.contains(name) && !CONVENTIONS.fixtures.has(name);
            part.is_test = is_marked
                || part.is_testing
                    && (kind == Kind::Section
                        || part.is_function() && is_outer && is_uncalled && is_named_as_test(name));
            parent.is_test &= kind != Kind::Section;
            part.owner = match parent.is_type() {
                true => name_in_header(&source, source.parents[at]),
                false => receiver(source.lines[start], name).filter(|_| kind == Kind::Method),
            };
            named.entry(name.to_owned()).or_default().push(at);
            parts.push(part);
        }
        let mut words = FxHashSet::default();
        for line in (0..source.lines.len()).filter(|&line| source.is_code(line)) {
            parts[source.owners[line]].lines.push(line);
            words.extend(identifiers(source.lines[line]).map(|(_, word)| word));
        }
        let imported = syntax.imports.iter().flat_map(|import| import.split(['/', '.', ':', '\\']));
        let (imported, family) =
            (imported.map(folded).collect(), syntax.language.as_deref().and_then(family_of));
        Self { source, family, parts, named, words, imported }
    }

    pub fn name(&self, part: usize) -> &str {
        &self.source.definitions[part].name
    }

    /// A definition and those around it, from the innermost, without the file.
    pub fn around(&self, part: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(part), |&inner| Some(self.source.parents[inner]))
            .take_while(|&outer| outer > 0)
    }

    pub fn mentions(&self, word: &str) -> bool {
        self.words.contains(word)
    }

    /// Whether an import names `module`, which has no case or `_`.
    pub fn imports(&self, module: &str) -> bool {
        self.imported.contains(module)
    }
}

/// The name by which a file is imported.
pub(super) fn module_name(path: &str) -> &str {
    let stem = split_name(path).0;
    let folder = path.rsplit('/').nth(1).filter(|_| crate::graph::stands_for_folder(stem));
    folder.unwrap_or(stem)
}

pub(super) fn holds_tests(file: &File) -> bool {
    file.role == Role::Test || CONVENTIONS.tests.has(split_name(&file.path).0)
}

fn is_named_as_test(name: &str) -> bool {
    let name = folded(name);
    CONVENTIONS.test_prefixes.iter().any(|prefix| name.starts_with(prefix))
}

/// Whether a line such as `#[test]`, `@ParameterizedTest` or `[Fact]` introduces a definition.
fn has_test_attribute(source: &Source<'_>, part: usize) -> bool {
    let start = source.definitions[part].lines.start;
    let above = (0..start).rev().take_while(|&line| {
        source.owners[line] == part || source.lines[line].trim_start().starts_with('[')
    });
    let lines = above.chain([start]).map(|line| source.lines[line].trim_start());
    lines.filter(|line| line.starts_with(['@', '#', '['])).any(|line| {
        let head = line.split(['(', ' ']).next().unwrap_or(line);
        identifiers(head).last().is_some_and(|(_, word)| CONVENTIONS.test_attributes.has(word))
    })
}

/// A definition's name, borrowed from the text.
fn name_in_header<'a>(source: &Source<'a>, part: usize) -> Option<&'a str> {
    let definition = &source.definitions[part];
    let header = source.lines[definition.lines.start];
    header.find(&definition.name).map(|at| &header[at..at + definition.name.len()])
}

/// The type of a method that is written outside it: `Cart` in `func (c *Cart) Total()` and in
/// `Cart.prototype.total =`.
fn receiver<'a>(header: &'a str, name: &str) -> Option<&'a str> {
    let before = identifiers(header).map(|(_, word)| word).take_while(|&word| word != name);
    let before: Vec<&str> = before.filter(|word| word.len() > 1).collect();
    let capitalised = before.iter().rfind(|word| word.starts_with(char::is_uppercase));
    capitalised.or(before.last().filter(|_| before.len() > 1)).copied()
}
