//! Checking the weights that `squeeze train` writes.

use squeeze_ruleset::Ranker;
use toml::Spanned;

use super::Checker;
use crate::diagnostic::{Code, Diagnostic};
use crate::pattern::FileContext;
use crate::syntax;

/// A line's answers in one tree must fit a byte.
const MAX_DEPTH: usize = 8;
const MAX_TREES: usize = 4096;

/// The groups of features that a query is ranked by.
const GROUPS: [&str; 2] = ["lines", "files"];

impl Checker {
    pub(super) fn check_weights(&mut self, file: &FileContext<'_>, syntax: &syntax::RuleFile) {
        for (group, weights) in &syntax.weights {
            self.declare("weight group", file, &Spanned::new(weights.span(), group.clone()));
            if !GROUPS.contains(&&**group) || !weights.get_ref().values().all(|it| it.is_finite()) {
                let message = "weights are finite numbers, in the groups `lines` and `files`";
                let diagnostic =
                    Diagnostic::new(Code::Conflict, file.place(weights.span()), message);
                self.error(diagnostic.help("write the file again with `squeeze train`"));
            }
            let mut groups = (*self.tables.weights).clone();
            groups.insert(group.clone(), weights.get_ref().clone());
            self.tables.weights = groups.into();
        }
    }

    pub(super) fn check_ranker(&mut self, file: &FileContext<'_>, table: &Spanned<syntax::Ranker>) {
        self.declare("ranker", file, &Spanned::new(table.span(), "ranker".to_owned()));
        let trees = &table.get_ref().trees;
        let depth = trees.first().map_or(1, |tree| tree.get_ref().above.len());
        let mut ranker = Ranker { depth, ..Ranker::default() };
        for (index, tree) in trees.iter().enumerate() {
            let syntax::Tree { above, leaves } = tree.get_ref();
            let is_regular = (1..=MAX_DEPTH).contains(&depth) && above.len() == depth;
            if index == MAX_TREES || !is_regular || leaves.len() != 1 << depth {
                let message = format!(
                    "a ranker has up to {MAX_TREES} trees, each with the same 1 to {MAX_DEPTH} \
                     questions and a leaf for every set of answers"
                );
                let diagnostic = Diagnostic::new(Code::Conflict, file.place(tree.span()), message);
                return self.error(diagnostic.help("write the file again with `squeeze train`"));
            }
            for (name, threshold) in above {
                let known = ranker.features.iter().position(|it| it == name);
                ranker.questions.push((known.unwrap_or(ranker.features.len()) as u16, *threshold));
                ranker.features.extend(known.is_none().then(|| name.clone()));
            }
            ranker.leaves.extend(leaves);
        }
        self.tables.ranker = Some(ranker.into());
    }
}
