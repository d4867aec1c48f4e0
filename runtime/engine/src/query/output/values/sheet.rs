//! The values of an output, sorted into fields.

use std::ops::Range;

use rustc_hash::FxHashMap;
use squeeze_ruleset::{Measure, ValueRole};

use super::amounts::{Amount, amounts};
use super::columns::{Columns, is_rule, words_of};
use super::words::ValueWords;

/// Values of further fields are passed over, and so are those far into a line.
const MAX_FIELDS: usize = 4096;
const MAX_LINE: usize = 2048;

/// What the values of a field are.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Sort {
    Number(Option<Measure>),
    Moment,
    Share,
}

/// The values of one column, key or place in a line.
pub(super) struct Field {
    /// The words that stand over it or beside it.
    pub name: String,
    pub sort: Sort,
    /// Each with its row, in order.
    pub cells: Vec<(usize, Amount)>,
    /// The index of its table's header line.
    pub header: Option<usize>,
}

impl Field {
    pub fn orders(&self) -> impl Iterator<Item = f64> + Clone {
        self.cells.iter().map(|(_, amount)| amount.order())
    }
}

/// The fields of an output. A row is whatever its caller numbers: a line's unit, or a JSON record.
pub(crate) struct Sheet<'r> {
    pub(super) words: ValueWords<'r>,
    pub(super) fields: Vec<Field>,
    /// The rows that add up others.
    pub(super) totals: Vec<usize>,
    /// Whether rows run from new to old.
    pub is_newest_first: bool,
    indices: FxHashMap<(String, usize, Sort), usize>,
    columns: Option<Columns>,
    /// Whether nothing but a border stands above the next line.
    opens: bool,
}

impl<'r> Sheet<'r> {
    pub fn new(words: ValueWords<'r>) -> Self {
        let (fields, totals, indices) = Default::default();
        Self { words, fields, totals, is_newest_first: false, indices, columns: None, opens: true }
    }

    /// Adds the line of index `line`, which is part of `row`. `next` is the line below.
    pub fn add_line(&mut self, row: usize, line: usize, text: &str, next: &str) {
        let text = &text[..text.floor_char_boundary(MAX_LINE)];
        let is_blank = text.trim().is_empty();
        let opens = std::mem::replace(&mut self.opens, is_blank);
        if is_blank {
            return self.columns = None;
        } else if is_rule(text) {
            return self.opens = self.columns.is_none();
        } else if let Some(columns) = Columns::of(self.words, line, text, opens, next) {
            return self.columns = Some(columns);
        }
        let words = words_of(text);
        let is_total = |word: &Range<usize>| {
            self.words
                .with_role(text[word.clone()].trim_end_matches(':'), ValueRole::Total)
                .is_some()
        };
        if words.first().is_some_and(is_total) || words.last().is_some_and(is_total) {
            self.mark_total(row);
        }
        let columns = self.columns.take();
        let cells = columns.as_ref().and_then(|columns| columns.cells(text));
        let whole = 0..text.len();
        for (index, cell) in
            cells.as_deref().unwrap_or(std::slice::from_ref(&whole)).iter().enumerate()
        {
            for (bytes, amount) in amounts(self.words, &text[cell.clone()]) {
                let bytes = cell.start + bytes.start..cell.start + bytes.end;
                let column = columns.as_ref().and_then(|columns| {
                    let column =
                        if cells.is_some() { index } else { columns.over(text, &words, &bytes)? };
                    Some((columns.name(column)?, column, columns.line))
                });
                match (column, label(text, &bytes, amount)) {
                    (Some((name, column, header)), _) => {
                        self.add(row, name, column, amount, Some(header))
                    }
                    (None, Some(name)) => self.add(row, name, 0, amount, None),
                    // Lines of one log put a moment or a value with a unit in different places.
                    (None, None) if !matches!(amount, Amount::Number(_, None)) => {
                        self.add(row, "", 0, amount, None)
                    }
                    (None, None) => {
                        let place = words.partition_point(|word| word.end <= bytes.start);
                        self.add(row, "", place, amount, None);
                    }
                }
            }
        }
        self.columns = columns;
    }

    /// Says that the latest row adds up others.
    pub fn mark_total(&mut self, row: usize) {
        self.totals.push(row);
    }

    /// Adds a member of JSON, whose `name` has the keys that lead to it.
    pub fn add_member(&mut self, row: usize, name: &str, value: &str) {
        let value = value.trim_matches('"');
        let found = amounts(self.words, &value[..value.floor_char_boundary(MAX_LINE)]);
        for (bytes, amount) in found {
            // A number with nothing to say what it is, inside a message, is no value of the member.
            if bytes.len() + 1 >= value.len()
                || !matches!(amount, Amount::Number(_, None) | Amount::Share(_))
            {
                self.add(row, name, 0, amount, None);
            }
        }
    }

    fn add(&mut self, row: usize, name: &str, place: usize, amount: Amount, header: Option<usize>) {
        let sort = match amount {
            Amount::Number(_, measure) => Sort::Number(measure),
            Amount::Moment(_) => Sort::Moment,
            Amount::Share(_) => Sort::Share,
        };
        // "1 file" and "2 files" are of one field.
        let key = (name.trim_end_matches('s').to_owned(), place, sort);
        let at = match self.indices.get(&key) {
            Some(&at) => at,
            None if self.fields.len() == MAX_FIELDS => return,
            None => {
                self.fields.push(Field { name: name.to_owned(), sort, cells: Vec::new(), header });
                *self.indices.entry(key).or_insert(self.fields.len() - 1)
            }
        };
        self.fields[at].cells.push((row, amount));
    }
}

/// The key before a value, as in `took=5` or `Date: …`, or the noun after a count.
fn label<'a>(text: &'a str, bytes: &Range<usize>, amount: Amount) -> Option<&'a str> {
    let is_of_name = |character: char| character.is_alphanumeric() || "_-.%".contains(character);
    let before = text[..bytes.start].trim_end_matches([' ', '"', '\'', '$']);
    let key = before.strip_suffix([':', '=']).map(|key| key.trim_end_matches([' ', '"']));
    let key = key.map(|key| &key[key.trim_end_matches(is_of_name).len()..]);
    let noun = || {
        let after = text[bytes.end..].strip_prefix(' ')?;
        let noun = &after[..after
            .find(|character: char| !character.is_ascii_lowercase())
            .unwrap_or(after.len())];
        let ends = after[noun.len()..].starts_with([',', '(', ')', ';'])
            || after[noun.len()..].starts_with(" in ");
        let is_counted = matches!(amount, Amount::Number(_, None))
            && noun.len() > 2
            && (ends || noun.ends_with('s'));
        // A listing's link count stands before an owner, and its size before a name.
        let follows_word = before.is_empty() || !before.ends_with(['-', 'x']);
        (noun == "ago"
            || (is_counted
                && follows_word
                && !after[noun.len()..].starts_with(['/', '.', '_', '-'])))
        .then_some(noun)
    };
    key.filter(|key| key.contains(char::is_alphabetic)).or_else(noun)
}
