//! Taking a matched line apart, with a generated PEG parser or an interpreted one.

use std::num::NonZeroUsize;
use std::ops::Range;

use pest::RuleType;
use pest::iterators::Pairs;

/// Longer lines have no fields, which keeps the work per line bounded.
pub const MAX_PARSED_LINE: usize = 2048;

/// The production for the end of the input.
const END: &str = "EOI";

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

/// The productions of a generated parser with their names, which pest gives only by formatting.
pub struct Productions<R>(Vec<(R, String)>);

impl<R: RuleType> Productions<R> {
    /// Names `all`.
    pub fn new(all: &[R]) -> Self {
        Self(all.iter().map(|&production| (production, format!("{production:?}"))).collect())
    }

    /// The production of this name.
    pub fn named(&self, name: &str) -> Option<R> {
        self.0.iter().find(|(_, own)| own == name).map(|(production, _)| *production)
    }

    /// The name of a production. The only one that is not listed is the end of the input.
    pub fn name_of(&self, production: R) -> &str {
        self.0.iter().find(|(own, _)| *own == production).map_or(END, |(_, name)| name)
    }
}

/// The productions under the root of a parse that took the whole of a line of `len` bytes.
///
/// A template's hole is a production named `name__N`, since names recur between templates.
pub fn collect_fields<'n, R: RuleType>(
    mut pairs: Pairs<'_, R>,
    len: usize,
    name_of: impl Fn(R) -> &'n str,
) -> Option<Vec<Field>> {
    let root = pairs.next().filter(|root| root.as_span().end() == len)?;
    let fields = root.into_inner().flatten().filter_map(|pair| {
        let name = Some(name_of(pair.as_rule())).filter(|&name| name != END)?;
        let len = name.as_bytes().windows(2).position(|two| two == b"__").unwrap_or(name.len());
        let span = pair.as_span();
        Some(Field { name: name[..len].to_owned(), range: span.start()..span.end() })
    });
    Some(fields.collect())
}
