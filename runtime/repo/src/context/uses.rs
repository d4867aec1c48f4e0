//! What the files that were read say of each other: a fault often lies in what a match calls.

use rustc_hash::FxHashMap;
use squeeze_engine::query::{Features, relative};

use super::layout::Ranked;
use crate::syntax::{Kind, Syntax};
use crate::{FileId, Repository, Role};

/// Adds to the `features` of `files`, whose lines are `ranked`.
pub(super) fn add(
    repository: &Repository<'_>,
    files: &[FileId],
    ranked: &[Ranked<'_>],
    features: &mut Features,
) {
    let syntaxes: Vec<Syntax> = files.iter().map(|&file| repository.syntax(file)).collect();
    let mut definers = FxHashMap::<&str, Vec<usize>>::default();
    for (at, syntax) in syntaxes.iter().enumerate() {
        for symbol in syntax.definitions.iter().filter(|symbol| symbol.kind.is_referable()) {
            let found = definers.entry(&symbol.name).or_default();
            found.extend(Some(at).filter(|at| found.last() != Some(at)));
        }
    }
    let (mut worths, mut users) = (vec![0.0_f32; files.len()], vec![0.0_f32; files.len()]);
    for (user, syntax) in syntaxes.iter().enumerate() {
        if repository.files()[files[user]].role != Role::Source {
            continue;
        }
        let matches = features.column("words")[user] * features.column("said words")[user];
        let values = &ranked[user].values;
        let shares = Vec::from_iter(syntax.definitions.iter().map(|symbol| {
            values.get(symbol.lines.clone()).map_or(0.0, |lines| lines.iter().sum::<f32>())
        }));
        let mut sureness = vec![0.0_f32; files.len()];
        for reference in &syntax.references {
            let Some(targets) = definers.get(&*reference.name) else { continue };
            if targets.contains(&user) {
                continue;
            }
            let sure = 1.0 / repository.defining(&reference.name).len().max(1) as f32;
            let share = reference.holders.iter().map(|&holder| shares[holder as usize]);
            let share = share.fold(0.0, f32::max);
            for &target in targets {
                worths[target] += sure * share * matches;
                sureness[target] = sureness[target].max(sure);
            }
        }
        users.iter_mut().zip(sureness).for_each(|(count, sure)| *count += sure);
    }
    features.add("used by a match", relative(worths).into_iter().map(f32::sqrt));
    features.add("users", users.into_iter().map(|count| count.ln_1p() / 2.0));

    let has_functions = |syntax: &Syntax| {
        let mut symbols = syntax.definitions.iter();
        symbols.any(|symbol| matches!(symbol.kind, Kind::Function | Kind::Method))
    };
    features.add("has functions", syntaxes.iter().map(|syntax| f32::from(has_functions(syntax))));
}
