//! From a path as a tool printed it to a file of the checkout.

use std::cell::OnceCell;
use std::collections::{HashMap, HashSet};
use std::env;
use std::path::{Component, Path, PathBuf};

use percent_encoding::percent_decode_str;
use squeeze_engine::{Failure, Place};
use squeeze_repo::MAX_FILES;

use crate::root::Root;

pub struct Workspace {
    root: PathBuf,
    /// The working folder.
    here: PathBuf,
    /// The paths from the root of the files that are not ignored, by their last part.
    files: OnceCell<HashMap<String, Vec<String>>>,
}

impl Workspace {
    /// GitHub's workspace, or else the checkout around the working folder.
    pub fn of_environment() -> Self {
        let named = env::var_os("GITHUB_WORKSPACE").filter(|root| !root.is_empty());
        let root = named.map(PathBuf::from).or_else(|| Root::default().folder().ok());
        let resolved = |path: PathBuf| path.canonicalize().unwrap_or(path);
        let here = resolved(env::current_dir().unwrap_or_default());
        Self { root: root.map_or_else(|| here.clone(), resolved), here, files: OnceCell::new() }
    }

    /// The best of the failure's places that is in the workspace, with its path from the root.
    pub fn place_of(&self, failure: &Failure) -> Option<Place> {
        let places = || failure.location.iter().chain(&failure.places);
        let at =
            |place: &Place, path| Place { path, line: place.line.max(1), column: place.column };
        let found =
            places().find_map(|place| Some(at(place, self.find(&tidy(&place.path), failure)?)));
        // A log may be read where its files are not checked out.
        found.or_else(|| {
            places().find_map(|place| Some(at(place, self.assume(&tidy(&place.path))?)))
        })
    }

    fn find(&self, path: &str, failure: &Failure) -> Option<String> {
        let bases = [&self.here, &self.root].into_iter();
        let mut existing = bases.filter_map(|base| base.join(path).canonicalize().ok());
        match existing.find(|file| file.is_file()) {
            Some(file) => self.name_of(&file),
            None => self.find_by_ending(path, failure),
        }
    }

    /// The one file that `path` may mean, when it starts in another folder or on another machine.
    fn find_by_ending(&self, path: &str, failure: &Failure) -> Option<String> {
        let parts = Vec::from_iter(path.split('/').filter(|part| !["", ".", ".."].contains(part)));
        let namesakes = self.files.get_or_init(|| list(&self.root)).get(*parts.last()?)?;
        // A JVM frame or a Go test gives a bare name, and its package tells the namesakes apart.
        let texts = failure.tests.iter().take(1).chain([&failure.example]);
        let words: HashSet<_> = texts.flat_map(|text| text.split(is_separator)).collect();
        let mut scored = Vec::from_iter(namesakes.iter().filter_map(|file| {
            let pairs = file.rsplit('/').zip(parts.iter().rev());
            let shared = pairs.take_while(|(ours, printed)| ours == *printed).count();
            let is_ending =
                shared == file.split('/').count() || (shared == parts.len() && !is_absolute(path));
            let named = file.split('/').filter(|folder| words.contains(folder)).count();
            is_ending.then(|| ((shared, self.root.join(file).starts_with(&self.here), named), file))
        }));
        scored.sort();
        match scored[..] {
            [.., (second, _), (best, _)] if second == best => None,
            _ => scored.last().map(|(_, file)| (*file).clone()),
        }
    }

    /// The name that `path` would have if it were there, unless it leads outside.
    fn assume(&self, path: &str) -> Option<String> {
        if is_absolute(path) {
            return self.name_of(Path::new(path));
        }
        let base = if self.here.starts_with(&self.root) { &self.here } else { &self.root };
        self.name_of(&base.join(path))
    }

    fn name_of(&self, file: &Path) -> Option<String> {
        let parts = file.strip_prefix(&self.root).ok()?.components().map(|part| match part {
            Component::Normal(name) => name.to_str(),
            _ => None,
        });
        Some(parts.collect::<Option<Vec<_>>>()?.join("/"))
    }
}

/// `path` with forward slashes, and not as a URL.
fn tidy(path: &str) -> String {
    match path.strip_prefix("file://") {
        Some(encoded) => percent_decode_str(encoded).decode_utf8_lossy().into_owned(),
        None => path.replace('\\', "/"),
    }
}

/// Whether `path` is absolute on Unix or on Windows, since a log may come from either.
fn is_absolute(path: &str) -> bool {
    matches!(path.as_bytes(), [b'/', ..] | [_, b':', b'/', ..])
}

fn is_separator(letter: char) -> bool {
    !letter.is_alphanumeric() && !"_-".contains(letter)
}

fn list(root: &Path) -> HashMap<String, Vec<String>> {
    let mut files = HashMap::<_, Vec<_>>::new();
    for entry in ignore::WalkBuilder::new(root).require_git(false).build().flatten().take(MAX_FILES)
    {
        let path = entry.path().strip_prefix(root).ok().and_then(Path::to_str);
        if let (Some(path), Some(true)) = (path, entry.file_type().map(|kind| kind.is_file())) {
            let name = entry.file_name().to_string_lossy().into_owned();
            files.entry(name).or_default().push(tidy(path));
        }
    }
    files
}
