//! Cuts the two parse tables out of a `parser.c` that tree-sitter generated.
//!
//! It knows only the few forms of line that the generator writes in them, and refuses any other.

use std::collections::HashMap;

use anyhow::{Context, Result, bail};

const SYMBOLS: &str = "enum ts_symbol_identifiers {";
const LARGE: &str = "static const uint16_t ts_parse_table[LARGE_STATE_COUNT][SYMBOL_COUNT] = {";
const SMALL: &str = "static const uint16_t ts_small_parse_table[] = {";

/// A `parser.c` in pieces.
pub struct Cut {
    /// The source, in which both tables are now writable and have no initialiser.
    pub rest: String,
    /// The values of `ts_parse_table`, row after row.
    pub large: Vec<u16>,
    /// The values of `ts_small_parse_table`.
    pub small: Vec<u16>,
    /// The number of parse states.
    pub states: usize,
}

pub fn cut(source: &str) -> Result<Cut> {
    let mut rest = String::new();
    let mut symbols = Symbols(HashMap::from([("ts_builtin_sym_end", 0)]));
    let (mut large, mut small) = (None, None);
    let mut lines = source.lines().zip(1..);
    while let Some((line, _)) = lines.next() {
        match line {
            LARGE => {
                let rows = defined(source, "LARGE_STATE_COUNT")?;
                let columns = defined(source, "SYMBOL_COUNT")?;
                let (mut values, mut row) = (vec![0; rows * columns], None);
                read_block(&mut lines, |line| {
                    read_large(line, &symbols, columns, &mut row, &mut values)
                })?;
                rest += "static uint16_t ts_parse_table[LARGE_STATE_COUNT][SYMBOL_COUNT];";
                large = Some(values);
            }
            SMALL => {
                let mut values = Vec::new();
                read_block(&mut lines, |line| read_small(line, &symbols, &mut values))?;
                rest += &format!("static uint16_t ts_small_parse_table[{}];", values.len());
                small = Some(values);
            }
            SYMBOLS => {
                read_block(&mut lines.clone(), |line| symbols.declare(line))?;
                rest += line;
            }
            _ => rest += line,
        }
        rest.push('\n');
    }
    Ok(Cut {
        rest,
        large: large.with_context(|| format!("no line is `{LARGE}`"))?,
        small: small.with_context(|| format!("no line is `{SMALL}`"))?,
        states: defined(source, "STATE_COUNT")?,
    })
}

/// The number that a `#define` gives to `name`.
fn defined(source: &str, name: &str) -> Result<usize> {
    let start = format!("#define {name} ");
    let number = source.lines().find_map(|line| line.strip_prefix(&start)?.parse().ok());
    number.with_context(|| format!("{name} is not defined as a number"))
}

/// Gives `read` each line up to the closing brace, without its indent. `read` refuses with `None`.
fn read_block<'a>(
    lines: &mut impl Iterator<Item = (&'a str, usize)>,
    mut read: impl FnMut(&'a str) -> Option<()>,
) -> Result<()> {
    for (line, number) in lines {
        if line == "};" {
            return Ok(());
        }
        let line = line.trim_ascii_start();
        read(line).with_context(|| format!("cannot read line {number}: {line}"))?;
    }
    bail!("the file ends before a closing brace")
}

/// Reads `[STATE(1)] = {`, `[sym_word] = ACTIONS(3),` or `},`. `row` is the open row.
fn read_large(
    line: &str,
    symbols: &Symbols<'_>,
    columns: usize,
    row: &mut Option<usize>,
    values: &mut [u16],
) -> Option<()> {
    if line == "}," {
        return row.take().map(drop);
    }
    let (index, value) = designated(line)?;
    let index = usize::from(symbols.value(index)?);
    match *row {
        None if value == "{" => *row = Some(index),
        Some(row) if index < columns => {
            *values.get_mut(row * columns + index)? = symbols.value(value.strip_suffix(',')?)?;
        }
        _ => return None,
    }
    Some(())
}

/// Reads `[0] = 2,`, `ACTIONS(3), 1,` or `sym_word,`. An index must be that of the next value.
fn read_small(line: &str, symbols: &Symbols<'_>, values: &mut Vec<u16>) -> Option<()> {
    let list = match designated(line) {
        Some((index, list)) => (index.parse() == Ok(values.len())).then_some(list)?,
        None => line,
    };
    for value in list.strip_suffix(',')?.split(',') {
        values.push(symbols.value(value.trim_ascii_start())?);
    }
    Some(())
}

/// The two sides of `[index] = value`.
fn designated(line: &str) -> Option<(&str, &str)> {
    let (index, value) = line.strip_prefix('[')?.split_once(']')?;
    Some((index, value.strip_prefix(" = ")?))
}

/// The numbers of a grammar's symbols, by their names in C.
struct Symbols<'a>(HashMap<&'a str, u16>);

impl<'a> Symbols<'a> {
    /// Reads `sym_word = 1,`.
    fn declare(&mut self, line: &'a str) -> Option<()> {
        let (name, number) = line.strip_suffix(',')?.split_once(" = ")?;
        self.0.insert(name, number.parse().ok()?);
        Some(())
    }

    /// The value of `3`, `STATE(3)`, `ACTIONS(3)` or a symbol. `parts.c` checks the two macros.
    fn value(&self, text: &str) -> Option<u16> {
        match text.strip_prefix("ACTIONS(").or_else(|| text.strip_prefix("STATE(")) {
            Some(argument) => argument.strip_suffix(')')?.parse().ok(),
            None => text.parse().ok().or_else(|| self.0.get(text).copied()),
        }
    }
}
