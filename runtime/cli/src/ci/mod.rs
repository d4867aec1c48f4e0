//! Explaining a CI job: from its log and its test reports to what its page shows.

mod causes;
mod explanation;
mod github;
mod junit;
mod known;
mod log;
mod markdown;
mod merge;
mod out;
mod summary;
mod terminal;
mod text;
mod workspace;

pub use causes::Explainer;
pub use explanation::{Explanation, Outcome};
pub use github::GitHub;
pub use junit::Reports;
pub use known::KnownSecrets;
pub use log::Log;
pub use out::OutFolder;
pub use terminal::{print_explanation, tell_of_problem};
