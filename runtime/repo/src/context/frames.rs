//! Following a query's stack traces and citations to the repository's files.

use rustc_hash::FxHashMap;
use squeeze_engine::query::{Location, Query};

use crate::{FileId, Repository};

/// How many places are followed.
const MAX_PLACES: usize = 12;

/// The places of `query` that lie in the repository, the innermost frames first.
pub(super) fn resolve(repository: &Repository<'_>, query: &Query) -> Vec<(FileId, Location)> {
    let mut locations: Vec<_> =
        query.locations.iter().zip(files_of(repository, &query.locations)).collect();
    locations.sort_by_key(|(location, _)| location.depth.unwrap_or(0));
    let mut places = Vec::<(FileId, Location)>::new();
    for (location, found) in locations {
        let is_new =
            |file: &FileId| !places.iter().any(|it| (it.0, it.1.line) == (*file, location.line));
        places.extend(found.filter(is_new).map(|file| (file, location.clone())));
        if places.len() == MAX_PLACES {
            break;
        }
    }
    places
}

/// Per location, the file that it means.
pub(super) fn files_of(repository: &Repository<'_>, locations: &[Location]) -> Vec<Option<FileId>> {
    fn name(path: &str) -> &str {
        path.rsplit('/').next().unwrap_or_default()
    }
    let mut by_name: FxHashMap<&str, Vec<FileId>> =
        locations.iter().map(|location| (name(&location.path), Vec::new())).collect();
    for (id, file) in repository.files().iter().enumerate() {
        by_name.get_mut(name(&file.path)).into_iter().for_each(|files| files.push(id));
    }
    let file_of =
        |location: &Location| best_file(repository, location, &by_name[name(&location.path)]);
    locations.iter().map(file_of).collect()
}

/// Of the files with a location's name, the one whose path ends most like it.
///
/// A name alone counts only if one of the two paths has no folder, or the file defines the frame's
/// function: a library's `utils.py` is not the project's.
fn best_file(repository: &Repository<'_>, location: &Location, named: &[FileId]) -> Option<FileId> {
    let definers = location.function.as_deref().filter(|_| !named.is_empty());
    let definers = definers.map(|it| repository.defining(it)).unwrap_or_default();
    let fit = |&file: &FileId| {
        let path = &repository.files()[file].path;
        let (likeness, defines) = (location.likeness(path), definers.binary_search(&file).is_ok());
        let is_bare = !path.contains('/') || !location.path.contains('/');
        (likeness > 1 || defines || is_bare).then_some((likeness, defines, usize::MAX - path.len()))
    };
    named.iter().copied().filter(|it| fit(it).is_some()).max_by_key(fit)
}
