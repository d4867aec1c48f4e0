//! tree-sitter grammars whose parse tables are inflated on first use.
//!
//! The tables are most of a grammar, and compress well. The build script compiles each grammar
//! with empty tables, which take no room in the binary, and embeds their values under zstd.

#![allow(unsafe_code)]

use std::sync::Once;

use tree_sitter::Language;
use tree_sitter::ffi::TSLanguage;

/// A writable static array in C.
#[repr(C)]
struct Table {
    start: *mut u8,
    bytes: usize,
}

/// A language and its tables, as `build/parts.c` gives them.
#[repr(C)]
struct Parts {
    language: *const TSLanguage,
    tables: [Table; 2],
}

/// The grammar of one language.
pub struct Grammar {
    parts: extern "C" fn() -> Parts,
    packed_tables: [&'static [u8]; 2],
    states: usize,
    inflated: Once,
}

impl Grammar {
    /// The language, for a parser. The first call inflates its tables.
    pub fn language(&self) -> Language {
        let Parts { language, tables } = (self.parts)();
        self.inflated.call_once(|| {
            for (Table { start, bytes }, packed) in tables.into_iter().zip(self.packed_tables) {
                // SAFETY: C gave the array's address and size. Only this grammar's language reads
                // it, and nobody gets that before `call_once` has returned.
                let table = unsafe { std::slice::from_raw_parts_mut(start, bytes) };
                let written = zstd::bulk::decompress_to_buffer(packed, table);
                assert_eq!(written.expect("the build compressed this table"), bytes);
            }
        });
        // SAFETY: it is a static language that tree-sitter generated, and is now complete.
        unsafe { Language::from_raw(language) }
    }

    /// The language's [`Language::parse_state_count`], without inflating anything.
    pub fn parse_state_count(&self) -> usize {
        self.states
    }
}

/// Declares a grammar that the build script has built.
macro_rules! grammar {
    ($constant:ident, $name:literal, $parts:ident, $states:literal) => {
        // SAFETY: `build/parts.c` defines it so, and it only takes addresses.
        unsafe extern "C" {
            safe fn $parts() -> Parts;
        }

        #[doc = concat!("The grammar `", $name, "`.")]
        pub static $constant: Grammar = Grammar {
            parts: $parts,
            packed_tables: [
                include_bytes!(concat!(env!("OUT_DIR"), "/", $name, ".large.zst")),
                include_bytes!(concat!(env!("OUT_DIR"), "/", $name, ".small.zst")),
            ],
            states: $states,
            inflated: Once::new(),
        };
    };
}

include!(concat!(env!("OUT_DIR"), "/grammars.rs"));
