//! Groups of languages whose files can use each other, as `families.toml` declares them.

use std::sync::LazyLock;

use rustc_hash::FxHashSet;
use serde::Deserialize;

/// Languages that share modules and names.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Family {
    pub languages: Vec<String>,
    /// The characters between the parts of an import that has no `/`.
    pub separators: String,
    /// The stems of files that stand for their folder, and pass on what they import from it.
    pub folder_files: Vec<String>,
    /// Whether the outermost folder with such a file can be imported by its name.
    pub folders_are_packages: bool,
    /// The files that mark the folder for which a root word stands.
    pub root_files: Vec<String>,
    pub root_words: Vec<String>,
    /// The first part of an import that starts at the importing module, or at the one around it.
    pub own_word: Option<String>,
    pub parent_word: Option<String>,
    pub manifest: Option<Manifest>,
    /// Where an import that is not relative is looked for, besides the named packages.
    pub search: Vec<Search>,
    /// Whether an import may name a folder, and so all the files in it.
    pub imports_folders: bool,
    pub sees: Sight,
    /// The words for the object or type at hand, and for what it inherits.
    pub selves: Vec<String>,
    pub supers: Vec<String>,
    /// Whether a method can name the other members of its type with no receiver.
    pub implicit_self: bool,
    /// Whether a variable can hold a module, so that `x.f()` may call a plain function.
    pub modules_are_values: bool,
    /// Whether a type implements an interface without saying so.
    pub implicit_interfaces: bool,
    /// Names in lower case that need no import, and that are or give the language's own values.
    pub built_ins: Vec<String>,
    /// Types that say nothing of a value.
    pub vague: Vec<String>,
    /// The language's types whose functions may hand back the value that they are given.
    pub wrappers: Vec<String>,
    /// Methods that give an object of their receiver's type, unless that defines them.
    pub passing: Vec<String>,
}

/// A file that gives its folder a name to be imported by.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Manifest {
    pub file: String,
    /// A pattern whose first group is the name.
    pub name: String,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Search {
    /// Among the children of the importing module.
    Module,
    /// Beside the importing file.
    Folder,
    /// In each folder above it that is no package.
    Ancestors,
    /// In the root folder, if the import has several parts.
    Root,
    /// At the end of any path.
    Suffix,
}

/// Whose names a file can use without importing them.
#[derive(Clone, Copy, Default, PartialEq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Sight {
    #[default]
    Nothing,
    Folder,
    All,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Declared {
    common: String,
    constructors: Vec<String>,
    family: Vec<Family>,
}

static DECLARED: LazyLock<Declared> =
    LazyLock::new(|| toml::from_str(include_str!("families.toml")).expect("the file is tested"));

pub(super) fn all() -> &'static [Family] {
    &DECLARED.family
}

/// The index of a language's family.
pub(crate) fn of(language: &str) -> Option<usize> {
    all().iter().position(|family| family.languages.iter().any(|it| it == language))
}

/// Whether a file with this stem stands for its folder in some language.
pub(crate) fn stands_for_folder(stem: &str) -> bool {
    all().iter().flat_map(|family| &family.folder_files).any(|name| name == stem)
}

/// Whether `name` is one such as `new`, `get` or `toString`.
pub(crate) fn is_common(name: &str) -> bool {
    static COMMON: LazyLock<FxHashSet<String>> =
        LazyLock::new(|| DECLARED.common.split_whitespace().map(folded).collect());
    COMMON.contains(&folded(name))
}

/// The names of constructors that are not named after their types.
pub(super) fn constructors() -> &'static [String] {
    &DECLARED.constructors
}

/// `name` without what its spellings differ in: `HttpClient`, `http_client`, `http-client`.
pub(crate) fn folded(name: &str) -> String {
    let mut folded = String::with_capacity(name.len());
    for letter in name.chars() {
        match letter {
            '_' | '-' => {}
            _ if letter.is_ascii() => folded.push(letter.to_ascii_lowercase()),
            _ => folded.extend(letter.to_lowercase()),
        }
    }
    folded
}
