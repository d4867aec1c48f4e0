//! The languages, and which of them a file is in.

use std::sync::{LazyLock, OnceLock};

use regex_automata::meta::Regex;

use super::declaration::Declaration;
use super::grammar::Grammar;
use super::scan::{Scanner, compile};

/// Goes up when a change to the code changes what `parse` gives.
const VERSION: u32 = 2;
/// How much of a file may show that it is not in the language of its extension.
const CLAIMED_BYTES: usize = 64 << 10;

/// What the binary holds for one language.
struct Bundle {
    id: &'static str,
    toml: &'static str,
    grammar: Option<&'static squeeze_grammars::Grammar>,
}

macro_rules! bundles {
    ($($id:ident $(= $grammar:ident)?,)*) => {
        &[$(Bundle {
            id: stringify!($id),
            toml: include_str!(concat!("../../languages/", stringify!($id), ".toml")),
            grammar: bundles!(@ $($grammar)?),
        }),*]
    };
    (@) => { None };
    (@ $grammar:ident) => { Some(&squeeze_grammars::$grammar) };
}

/// Of two that claim a file, the first gets it.
const BUNDLES: &[Bundle] = bundles! {
    bash = BASH,
    c = C,
    objc = OBJC,
    cpp = CPP,
    csharp = C_SHARP,
    elixir = ELIXIR,
    go = GO,
    java = JAVA,
    javascript = JAVASCRIPT,
    kotlin = KOTLIN,
    ocaml = OCAML,
    ocaml_interface = OCAML_INTERFACE,
    php = PHP,
    python = PYTHON,
    ruby = RUBY,
    rust = RUST,
    scala = SCALA,
    solidity = SOLIDITY,
    swift = SWIFT,
    tsx = TSX,
    typescript = TYPESCRIPT,
    zig = ZIG,
    css,
    dockerfile,
    hcl,
    html,
    json,
    makefile,
    markdown,
    protobuf,
    sql,
    toml,
    xml,
    yaml,
};

static LANGUAGES: LazyLock<Vec<Language>> =
    LazyLock::new(|| BUNDLES.iter().map(Language::new).collect());

/// Changes with the declarations, the grammars and the code that reads them, so that stored
/// results of [`parse`](super::parse) can be dropped.
pub fn fingerprint() -> u64 {
    let mut hasher = blake3::Hasher::new();
    hasher.update(&VERSION.to_le_bytes());
    for bundle in BUNDLES {
        hasher.update(bundle.toml.as_bytes());
        let states = bundle.grammar.map_or(0, |grammar| grammar.parse_state_count() as u64);
        hasher.update(&states.to_le_bytes());
    }
    let mut bytes = [0; 8];
    hasher.finalize_xof().fill(&mut bytes);
    u64::from_le_bytes(bytes)
}

pub enum Reader {
    Tree(Grammar),
    Tokens(Scanner),
}

pub struct Language {
    bundle: &'static Bundle,
    declaration: Declaration,
    claim: OnceLock<Regex>,
    reader: OnceLock<Reader>,
}

impl Language {
    fn new(bundle: &'static Bundle) -> Self {
        let declaration =
            toml::from_str(bundle.toml).unwrap_or_else(|error| panic!("{}: {error}", bundle.id));
        Self { bundle, declaration, claim: OnceLock::new(), reader: OnceLock::new() }
    }

    /// Goes by the file's name, its extension, its name before that, and then its `#!` line.
    pub fn of(path: &str, text: &str) -> Option<&'static Self> {
        let file = path.rsplit(['/', '\\']).next()?;
        let (stem, extension) = file.rsplit_once('.').unwrap_or((file, ""));
        let listing = |list: fn(&Declaration) -> &[String], word: &str| {
            let has_word =
                |words: &[String]| words.iter().any(|listed| listed.eq_ignore_ascii_case(word));
            LANGUAGES.iter().find(|language| has_word(list(&language.declaration)))
        };
        let named = |name: &str| {
            LANGUAGES
                .iter()
                .find(|language| language.declaration.files.iter().any(|file| file == name))
        };
        named(file)
            .or_else(|| LANGUAGES.iter().find(|language| language.claims(extension, text)))
            .or_else(|| listing(|declared| &declared.extensions, extension))
            .or_else(|| named(stem))
            .or_else(|| listing(|declared| &declared.shebangs, interpreter(text)?))
    }

    pub fn name(&self) -> &str {
        &self.declaration.name
    }

    pub fn reader(&'static self) -> &'static Reader {
        self.reader.get_or_init(|| match self.bundle.grammar {
            Some(grammar) => Reader::Tree(Grammar::new(grammar.language(), &self.lineage())),
            None => Reader::Tokens(Scanner::new(&self.declaration)),
        })
    }

    /// Its declaration, and then those that it extends.
    fn lineage(&'static self) -> Vec<&'static Declaration> {
        let base = |language: &&Self| {
            let id = language.declaration.extends.as_ref()?;
            Some(
                LANGUAGES
                    .iter()
                    .find(|language| language.bundle.id == id)
                    .expect("a declared language"),
            )
        };
        std::iter::successors(Some(self), base).map(|language| &language.declaration).collect()
    }

    fn claims(&self, extension: &str, text: &str) -> bool {
        self.declaration.claims.as_ref().is_some_and(|claim| {
            let head = &text.as_bytes()[..text.len().min(CLAIMED_BYTES)];
            claim.extension == extension
                && self.claim.get_or_init(|| compile(&[&claim.pattern])).is_match(head)
        })
    }
}

/// The program of a `#!` line without its version: `python` for `#!/usr/bin/env -S python3.12 -u`.
fn interpreter(text: &str) -> Option<&str> {
    let words = text.strip_prefix("#!")?.lines().next()?.split_whitespace();
    let program = words
        .filter(|word| !word.starts_with('-') && !word.contains('='))
        .filter_map(|word| word.rsplit('/').next())
        .find(|&word| word != "env")?;
    Some(program.trim_end_matches(|letter: char| letter.is_ascii_digit() || letter == '.'))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn declarations_name_only_what_their_grammars_have() {
        let mut unknown = Vec::new();
        for language in LANGUAGES.iter() {
            if let Reader::Tree(_) = language.reader() {
                let own = Grammar::new(
                    language.bundle.grammar.unwrap().language(),
                    &[&language.declaration],
                );
                unknown.extend(
                    own.vocabulary.unknown.into_iter().map(|name| (language.bundle.id, name)),
                );
            }
        }
        assert_eq!(unknown, []);
    }

    #[test]
    fn no_two_languages_have_an_extension() {
        let mut all: Vec<_> =
            LANGUAGES.iter().flat_map(|language| &language.declaration.extensions).collect();
        all.sort();
        assert_eq!(all.windows(2).find(|pair| pair[0] == pair[1]), None);
    }
}
