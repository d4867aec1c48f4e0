//! What a query says, and which lines of source it is about. `docs/queries.md` gives the method.
//!
//! `apply --query` and a repository's context both rank and pack with this.

mod comments;
mod definitions;
mod features;
mod lines;
mod locations;
mod places;
mod query;
mod select;
mod source;
mod terms;
mod traces;
mod units;

pub use features::{Features, normalise, place_scores, relative};
pub(crate) use lines::Match;
pub use locations::{Location, locations};
pub use query::{MAX_QUERY, Mention, Query};
pub use select::{Item, select};
pub use source::{Definition, Source};
pub(crate) use terms::{MAX_IDENTIFIER, words};
pub use terms::{Term, Terms, identifiers};
