//! Tests, docs and other people's code rank lower, unless a query asks for them.

use squeeze_engine::query::{Query, Terms};

use crate::Role;

/// Per role: what its files' odds are multiplied by, and the words that ask for it. These are not
/// fitted, since the corpora label only changes to source.
const ROLES: [(Role, f32, &str); 5] = [
    (Role::Test, 0.05, "test spec fixture"),
    (Role::Docs, 0.02, "doc documentation readme manual guide tutorial changelog example"),
    (Role::Settings, 0.3, "config configuration setting dependency workflow ci"),
    (Role::Vendored, 0.02, "vendor vendored third party"),
    (Role::Generated, 0.005, "generated lockfile"),
];
/// The factor for a role that a question asks for.
const ASKED: f32 = 4.0;

/// The factor for each role.
///
/// A pasted issue has many words, which tests and docs match best, and wants a change to source.
/// So there the factors count twice, or once for a role that its title mentions.
pub(super) fn priors(query: &Query) -> impl Fn(Role) -> f32 {
    let is_question = query.is_question();
    let terms = &mut Terms::default();
    let factors = ROLES.map(|(role, factor, words)| {
        let in_title = |term| query.terms.get(term).is_some_and(|it| it.in_title);
        let factor = match (terms.in_text(words).iter().any(in_title), is_question) {
            (true, true) => ASKED,
            (false, false) => factor * factor,
            _ => factor,
        };
        (role, factor)
    });
    move |role| factors.iter().find(|it| it.0 == role).map_or(1.0, |it| it.1)
}
