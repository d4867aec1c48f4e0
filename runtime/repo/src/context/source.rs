//! A file of the repository, as the ranking of lines takes it.

use squeeze_engine::query::{Definition, Source};

use crate::{FileId, Repository};

/// A file's `text` with the definitions that the index has for it.
pub fn source<'a>(repository: &'a Repository<'_>, file: FileId, text: &'a str) -> Source<'a> {
    let syntax = repository.outline(file);
    let symbols = syntax.definitions.into_iter();
    let found =
        symbols.map(|symbol| Definition { name: symbol.name, lines: symbol.lines }).collect();
    let path = &repository.files()[file].path;
    Source::new(repository.rules(), path, text, syntax.language.and(Some(found)))
}
