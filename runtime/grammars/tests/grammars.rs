//! Cutting the tables out of a parser, and inflating them. `squeeze-repo` tests every language.

#[path = "../build/tables.rs"]
mod tables;

use std::sync::Barrier;

use squeeze_grammars::RUST;

/// Written for this test, in the generator's form.
const PARSER: &str = "\
#define STATE_COUNT 4
#define LARGE_STATE_COUNT 2
#define SYMBOL_COUNT 3
enum ts_symbol_identifiers {
  sym_word = 1,
  sym_list = 2,
};
static const uint16_t ts_parse_table[LARGE_STATE_COUNT][SYMBOL_COUNT] = {
  [0] = {
    [ts_builtin_sym_end] = ACTIONS(1),
  },
  [STATE(1)] = {
    [sym_list] = STATE(3),
    [sym_word] = ACTIONS(65535),
  },
};
static const uint16_t ts_small_parse_table[] = {
  [0] = 1,
    ACTIONS(5), 2,
      ts_builtin_sym_end,
      sym_word,
  [5] = 1,
    STATE(2), 1,
      sym_list,
};
int after;
";

#[test]
fn tables_are_read_and_left_empty() {
    for parser in [PARSER, &PARSER.replace('\n', "\r\n")] {
        let cut = tables::cut(parser).unwrap();
        assert_eq!(cut.large, [1, 0, 0, 0, 65535, 3]);
        assert_eq!(cut.small, [1, 5, 2, 0, 1, 1, 2, 1, 2]);
        assert_eq!(cut.states, 4);
        let before = &PARSER[..PARSER.find("static").unwrap()];
        let after = "static uint16_t ts_parse_table[LARGE_STATE_COUNT][SYMBOL_COUNT];\n\
                     static uint16_t ts_small_parse_table[9];\n\
                     int after;\n";
        assert_eq!(cut.rest, [before, after].concat());
    }
}

#[test]
fn any_other_shape_is_refused() {
    for (usual, other, message) in [
        ("sym_list = 2,", "sym_list,", "cannot read line 6: sym_list,"),
        ("ACTIONS(65535)", "ACTIONS(65536)", "cannot read line 14"),
        ("STATE(3)", "GOTO(3)", "cannot read line 13"),
        ("[sym_list]", "[sym_unknown]", "cannot read line 13"),
        ("[ts_builtin_sym_end]", "[3]", "cannot read line 10"),
        ("[STATE(1)]", "[STATE(2)]", "cannot read line 13"),
        ("  [0] = {\n", "", "cannot read line 9"),
        ("[5] = 1", "[6] = 1", "cannot read line 22"),
        ("};\nint after;\n", "", "the file ends"),
        ("uint16_t ts_parse_table", "uint32_t ts_parse_table", "no line is"),
        ("ts_small_parse_table[]", "ts_small_parse_table[9]", "no line is"),
        ("SYMBOL_COUNT 3", "SYMBOL_COUNT (3)", "SYMBOL_COUNT is not defined"),
    ] {
        let error = tables::cut(&PARSER.replace(usual, other)).err().expect(other).to_string();
        assert!(error.starts_with(message), "{other}: {error}");
    }
}

#[test]
fn threads_that_ask_at_once_all_get_a_whole_language() {
    const THREADS: usize = 8;
    let start = Barrier::new(THREADS);
    let parse = || {
        let mut parser = tree_sitter::Parser::new();
        start.wait();
        parser.set_language(&RUST.language()).unwrap();
        assert_eq!(
            parser.parse("mod shop;", None).unwrap().root_node().to_sexp(),
            "(source_file (mod_item name: (identifier)))"
        );
    };
    std::thread::scope(|scope| {
        for _ in 0..THREADS {
            scope.spawn(parse);
        }
    });
    assert_eq!(RUST.parse_state_count(), RUST.language().parse_state_count());
}
