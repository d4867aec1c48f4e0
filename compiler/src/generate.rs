//! The back end for built-in rules: embedded DFAs, and Rust for parsers and the lexer.

use proc_macro2::{Literal, TokenStream};
use quote::{format_ident, quote};
use squeeze_ruleset::{Mode, Variable};

use crate::automata::Automata;

/// Three files that belong together in a build script's `OUT_DIR`.
pub struct Generated {
    /// `rules.rs`, which defines `fn library() -> squeeze_ruleset::Library`. It needs the crates
    /// `squeeze_ruleset`, `pest` and `logos`.
    pub rust: String,
    /// `tables.bin`.
    pub tables: Vec<u8>,
    /// `dfas.bin`.
    pub dfas: Vec<u8>,
}

/// Generates a library, for any target.
pub fn generate(automata: &Automata) -> Generated {
    let checked = &automata.checked;
    let mut dfas = Vec::new();
    let mut places = Vec::new();
    for (plan, table) in checked.matchers.iter().zip(&automata.tables) {
        let start = dfas.len();
        dfas.extend(table);
        let end = dfas.len();
        let mode = match plan.mode {
            Mode::First => quote!(First),
            Mode::Every => quote!(Every),
            Mode::Anywhere => quote!(Anywhere),
            Mode::Words => quote!(Words),
        };
        places.push(quote!((squeeze_ruleset::Mode::#mode, #start, #end)));
    }
    let parsers = checked.grammars.iter().enumerate().map(|(at, (text, _))| parser(at, text));
    let modules = (0..checked.grammars.len()).map(|index| format_ident!("parser_{index}"));
    let lexer = lexer(&checked.tables.variables);
    let paths = checked.sources.iter().map(|source| &*source.path);
    let texts = checked.sources.iter().map(|source| &*source.text);

    let rust = quote! {
        #(#parsers)*
        #lexer

        pub fn library() -> squeeze_ruleset::Library {
            static DFAS: &[u8] = include_bytes!("dfas.bin");
            static PLACES: &[(squeeze_ruleset::Mode, usize, usize)] = &[#(#places),*];
            static SOURCES: &[(&str, &str)] = &[#((#paths, #texts)),*];
            squeeze_ruleset::Library {
                tables: squeeze_ruleset::Library::read_tables(include_bytes!("tables.bin")),
                matchers: PLACES.iter().map(|&(mode, start, end)| {
                    squeeze_ruleset::Matcher::embedded(mode, &DFAS[start..end])
                }).collect(),
                parsers: vec![#(Box::new(#modules::fields)),*],
                lexer: Some(lexer::lex),
                sources: SOURCES.iter().map(|&(path, text)| {
                    squeeze_ruleset::SourceFile { path: path.into(), text: text.into() }
                }).collect(),
            }
        }
    };
    let tables = postcard::to_stdvec(&checked.tables).expect("tables are plain data");
    Generated { rust: rust.to_string(), tables, dfas }
}

fn parser(index: usize, grammar: &str) -> TokenStream {
    let module = format_ident!("parser_{index}");
    let derived = pest_generator::derive_parser(
        quote!(#[grammar_inline = #grammar] pub struct Productions;),
        false,
    );
    quote! {
        mod #module {
            pub struct Productions;
            #derived

            pub fn fields(production: &str, line: &str) -> Option<Vec<squeeze_ruleset::Field>> {
                static NAMES: std::sync::LazyLock<squeeze_ruleset::Productions<Rule>> =
                    std::sync::LazyLock::new(|| squeeze_ruleset::Productions::new(Rule::all_rules()));
                let root = NAMES.named(production)?;
                let pairs = <Productions as pest::Parser<Rule>>::parse(root, line).ok()?;
                squeeze_ruleset::collect_fields(pairs, line.len(), |rule| NAMES.name_of(rule))
            }
        }
    }
}

fn lexer(variables: &[Variable]) -> TokenStream {
    let names: Vec<_> = (0..variables.len()).map(|index| format_ident!("V{index}")).collect();
    let regexes = variables.iter().map(|variable| format!("(?-u:{})", variable.regex));
    // Of two matches as long, logos takes the higher priority, and the language the first declared.
    let priorities = (2..variables.len() + 2).rev().map(Literal::usize_unsuffixed);
    let skips = variables.iter().map(|it| it.constant.then(|| quote!(logos::skip,)));
    let derived = logos_codegen::generate(quote! {
        #[logos(utf8 = false)]
        enum Token {
            #(#[regex(#regexes, #skips priority = #priorities, allow_greedy = true)] #names,)*
            #[regex("(?s-u:.)", logos::skip, priority = 1)]
            Other,
        }
    });
    quote! {
        mod lexer {
            #[derive(Clone, Copy, PartialEq)]
            enum Token { #(#names,)* Other }
            #derived

            pub fn lex(line: &[u8], found: &mut dyn FnMut(usize, std::ops::Range<usize>)) {
                let mut lexer = <Token as logos::Logos>::lexer(line);
                while let Some(token) = lexer.next() {
                    if let Ok(token) = token {
                        found(token as usize, lexer.span());
                    }
                }
            }
        }
    }
}
