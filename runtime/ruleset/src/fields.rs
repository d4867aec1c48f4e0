//! Taking a matched line apart, with a generated PEG parser or an interpreted one.

use std::num::NonZeroUsize;
use std::ops::Range;

use pest::RuleType;
use pest::iterators::Pairs;

/// Longer lines have no fields, which keeps the work per line bounded.
pub const MAX_PARSED_LINE: usize = 2048;

/// A named part of a line.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Field {
    /// The name of the hole or production.
    pub name: String,
    /// Where it stands in the line, in bytes.
    pub range: Range<usize>,
}

/// Parses a line with the named production, giving its fields, or `None` if it does not parse.
pub type FieldParser = Box<dyn Fn(&str, &str) -> Option<Vec<Field>> + Send + Sync>;

/// Makes a grammar that backtracks without end fail instead. pest's limit is process-wide.
pub fn limit_peg_calls() {
    pest::set_call_limit(NonZeroUsize::new(1_000_000));
}

/// The productions under the root of a parse that took the whole of a line of `len` bytes.
///
/// A template's hole is a production named `name__N`, since names recur between templates.
pub fn collect_fields<R: RuleType>(
    mut pairs: Pairs<'_, R>,
    len: usize,
    name_of: impl Fn(R) -> String,
) -> Option<Vec<Field>> {
    let root = pairs.next().filter(|root| root.as_span().end() == len)?;
    let fields = root.into_inner().flatten().map(|pair| {
        let mut name = name_of(pair.as_rule());
        name.truncate(name.find("__").unwrap_or(name.len()));
        Field { name, range: pair.as_span().start()..pair.as_span().end() }
    });
    Some(fields.filter(|field| field.name != "EOI").collect())
}
