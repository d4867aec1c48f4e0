//! What a query says, and which lines answer it. `docs/queries.md` gives the method.
//!
//! One scorer reads source, for `apply --query` and a repository's context. Another reads all other
//! output. They share the query's terms and the places that it names.

mod location;
mod locations;
pub(crate) mod output;
mod parsed;
pub(crate) mod source;
mod terms;
mod traces;
mod voices;

pub use location::Location;
pub use locations::locations;
pub(crate) use locations::locations_by_line;
pub use parsed::{MAX_QUERY, Mention, Query, is_sentence};
pub use source::{Definition, Features, Source, place_scores, relative};
pub(crate) use terms::{MAX_IDENTIFIER, Words, words};
pub use terms::{Term, Terms, identifiers};
pub(crate) use traces::TraceReader;
