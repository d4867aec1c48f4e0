//! The back end for built-in rules: serialised DFAs, and Rust for parsers and the lexer.

use proc_macro2::{Literal, TokenStream};
use quote::{format_ident, quote};
use squeeze_ruleset::{MatcherId, Mode, Tables, Variable};

use crate::automata::{Automata, Dfa};

/// The DFA of a tool's lines is dense up to this many bytes. Larger ones would swell the binary.
const MAX_DENSE_SCOPE: usize = 512 << 10;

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

/// Generates a library for a target of the given byte order.
pub fn generate(automata: &Automata, big_endian: bool) -> Generated {
    let checked = &automata.checked;
    let mut dfas = Vec::new();
    let mut places = Vec::new();
    let (on_every_line, of_tools) = (on_every_line(&checked.tables), of_tools(&checked.tables));
    for (index, (plan, dfa)) in checked.matchers.iter().zip(&automata.dfas).enumerate() {
        let is_dense = on_every_line.contains(&index)
            || (of_tools.contains(&index) && dfa.memory_usage() <= MAX_DENSE_SCOPE);
        let form = if is_dense { quote!(Dense) } else { quote!(Sparse) };
        let start = dfas.len();
        dfas.extend(serialise(dfa, is_dense, big_endian));
        let end = dfas.len();
        dfas.resize(end.next_multiple_of(8), 0);
        let mode = match plan.mode {
            Mode::First => quote!(First),
            Mode::Every => quote!(Every),
            Mode::Anywhere => quote!(Anywhere),
        };
        places.push(
            quote!((squeeze_ruleset::Mode::#mode, squeeze_ruleset::Form::#form, #start, #end)),
        );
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
            static DFAS: &squeeze_ruleset::Aligned<[u8]> =
                &squeeze_ruleset::Aligned(*include_bytes!("dfas.bin"));
            static PLACES: &[(squeeze_ruleset::Mode, squeeze_ruleset::Form, usize, usize)] = &[#(#places),*];
            static SOURCES: &[(&str, &str)] = &[#((#paths, #texts)),*];
            squeeze_ruleset::Library {
                tables: squeeze_ruleset::Library::read_tables(include_bytes!("tables.bin")),
                // SAFETY: each range is a DFA that the compiler serialised for this target.
                matchers: PLACES.iter().map(|&(mode, form, start, end)| unsafe {
                    squeeze_ruleset::Matcher::serialised(mode, form, &DFAS.0[start..end])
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

/// The matchers that all rules share, which are dense whatever their size.
fn on_every_line(tables: &Tables) -> Vec<MatcherId> {
    let Tables { detect, signal_patterns: signals, prefixes, keywords, .. } = tables;
    let leading = &tables.leading_signal_patterns;
    let shared =
        [detect.matcher, signals.matcher, leading.matcher, prefixes.matcher, keywords.matcher];
    shared.into_iter().flatten().collect()
}

/// The matchers that see every line for as long as their tool runs.
fn of_tools(tables: &Tables) -> Vec<MatcherId> {
    let rules = tables.rules.iter();
    let scopes = rules.flat_map(|it| it.scope.iter().chain(it.blocks.iter().map(|it| &it.scope)));
    scopes.map(|scope| scope.matcher).collect()
}

fn serialise(dfa: &Dfa, is_dense: bool, big_endian: bool) -> Vec<u8> {
    if !is_dense {
        let sparse = dfa.to_sparse().expect("a DFA within the size limit has a sparse form");
        return if big_endian {
            sparse.to_bytes_big_endian()
        } else {
            sparse.to_bytes_little_endian()
        };
    }
    let (mut bytes, padding) =
        if big_endian { dfa.to_bytes_big_endian() } else { dfa.to_bytes_little_endian() };
    bytes.split_off(padding)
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
                let name_of = |rule: Rule| format!("{rule:?}");
                let root = *Rule::all_rules().iter().find(|&&rule| name_of(rule) == production)?;
                let pairs = <Productions as pest::Parser<Rule>>::parse(root, line).ok()?;
                squeeze_ruleset::collect_fields(pairs, line.len(), name_of)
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
