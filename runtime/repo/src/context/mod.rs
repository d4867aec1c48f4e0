//! The few excerpts of a repository that a query is about.
//!
//! 1. **Shortlist.** BM25 over each file's text, definition names and path, and the files that
//!    define a name in the query, give 14 files, and one more per 1,000 tokens of budget.
//! 2. **Lines.** Each of those is ranked as `apply --query` ranks one file, with tree-sitter's
//!    definitions.
//! 3. **Files.** Fitted weights join the first step's scores with what the lines showed, such as a
//!    quoted error message, and with whether a match in another file uses what this one defines.
//! 4. **Packing.** A line's worth is its file's share times its share of the file. The runs of most
//!    worth that fit are shown, each paying for its citation.
//!
//! The frames of a trace, and citations such as `src/a.rs:88` or a link that ends in `#L88`, get
//! worth of their own, halving from the innermost outward. A frame's path may be another machine's:
//! it means the file whose path ends most like it. A file that shares only its name must also
//! define the frame's function. If the line no longer lies in that function, the function is shown.
//!
//! The output of a failing run is read by `failing/`, which follows the failed tests' calls. The
//! steps above then see only its failures, and share out a small part of the worth.
//!
//! A file's role scales its odds against source: 0.3 for settings, 0.05 for tests, 0.02 for docs
//! and vendored code, and 0.005 for generated files. A role that a one-line question asks for gets
//! 4, and a file that the query names gets 1. For a query of several lines the factors are squared,
//! unless its title has the word. They are set by hand, since the corpora label only changes to
//! source.

mod answer;
mod candidates;
mod failing;
mod frames;
mod layout;
mod roles;
mod source;
mod strength;
mod uses;
mod vocabulary;

use anyhow::{Result, ensure};
use rayon::prelude::*;
use squeeze_engine::fit::normalise;
use squeeze_engine::query::{Features, MAX_QUERY, Query, locations};
use squeeze_ruleset::RuleSet;

use crate::{FileId, Repository, check_budget};
pub use answer::{Context, Excerpt};
use candidates::Candidates;
use failing::Run;
use layout::{Layout, Ranked};
pub use source::source;
use vocabulary::Vocabulary;

/// The budget where a caller gives none.
pub const DEFAULT_BUDGET: usize = 3000;

/// The most bytes of a failing run's output. Any other query may have [`MAX_QUERY`].
pub const MAX_OUTPUT: usize = 32 << 20;

/// The features of lines whose highest value says something of their file.
const BEST_OF_LINES: [&str; 6] = [
    "quoted near",
    "named in prose",
    "named in title",
    "named with parent",
    "name covered by title",
    "cited",
];
/// Files' shares are raised to this power, so that a likely file does not crowd out the next.
const FLATTENING: f32 = 0.85;
/// Beside 1 for all that a query's words find: the worth of what a failing run leads to, and the
/// same for a run that an issue quotes.
const RUN_WORTH: f32 = 8.0;
const QUOTED_RUN_WORTH: f32 = 0.5;

/// The excerpts that answer `query`, in at most `budget` tokens. `rules` has the weights.
pub fn context(
    repository: &Repository<'_>,
    rules: &RuleSet,
    query: &str,
    budget: usize,
) -> Result<Context> {
    check_budget(budget)?;
    ensure!(query.len() <= MAX_OUTPUT, "the query is over {} MiB", MAX_OUTPUT >> 20);
    let (text, suspects) = suspects(repository, rules, query)?;
    let query = Query::new(rules, &text);
    ensure!(!query.text.trim().is_empty(), "the query is empty");
    let mut candidates = Candidates::of(repository, &query, budget);
    let has_leads = !suspects.is_empty() || !candidates.places.is_empty();
    let texts = read(repository, &candidates.files)?;
    let vocabulary = Vocabulary::default();
    let mut files = rank_lines(repository, rules, &query, &mut candidates, &texts, &vocabulary);

    let odds = candidates.features.odds(rules, "files").into_iter().zip(&candidates.priors);
    let mut shares: Vec<f32> = odds.map(|(odds, prior)| (odds * prior).powf(FLATTENING)).collect();
    normalise(&mut shares);
    for (file, share) in files.iter_mut().zip(shares) {
        file.values.iter_mut().for_each(|value| *value *= share);
    }
    for (earlier, (file, place)) in candidates.places.iter().enumerate() {
        let Ranked { source, values } = &mut files[*file];
        source.raise(values, place, earlier);
    }
    let suspect_texts = read(repository, &Vec::from_iter(suspects.iter().map(|&(file, _)| file)))?;
    for ((file, values), text) in suspects.into_iter().zip(&suspect_texts) {
        match candidates.files.iter().position(|&candidate| candidate == file) {
            Some(at) => {
                files[at].values.iter_mut().zip(values).for_each(|(sum, value)| *sum += value)
            }
            None => files.push(Ranked { source: source(repository, file, text), values }),
        }
    }
    let total: f32 = files.iter().flat_map(|file| &file.values).sum();
    files.iter_mut().flat_map(|file| &mut file.values).for_each(|value| *value /= total.max(1.0));
    Ok(match has_leads {
        true => Layout::new(files, budget).fit(),
        false => strength::answer(repository, &query, files, budget, &vocabulary),
    })
}

/// Per file, the worth of each of its lines.
type Worths = Vec<(FileId, Vec<f32>)>;

/// The part of `query` whose words count and, if it has a failing run, the lines under suspicion.
/// Their worth stands beside 1 for all that the words find.
fn suspects(repository: &Repository<'_>, rules: &RuleSet, query: &str) -> Result<(String, Worths)> {
    let run = Run::read(rules, query);
    let found = run.as_ref().and_then(|run| {
        Some((run, failing::worth_of_lines(repository, run, &locations(rules, &run.text))?))
    });
    let Some((run, mut suspects)) = found else {
        let is_long = query.len() > MAX_QUERY;
        let failures = run.filter(|_| is_long).map(|run| run.text);
        let limit = MAX_QUERY >> 10;
        ensure!(
            !is_long || failures.is_some(),
            "the query is over {limit} KiB, and is not the output of a failing run"
        );
        return Ok((failures.unwrap_or_else(|| query.to_owned()), Vec::new()));
    };
    let (text, worth) = match run.is_quoted {
        true => (query.to_owned(), QUOTED_RUN_WORTH),
        false => (run.text.clone(), RUN_WORTH),
    };
    suspects.iter_mut().flat_map(|(_, values)| values).for_each(|value| *value *= worth);
    Ok((text, suspects))
}

/// The files that `query` may be about, and their features, for fitting the group `files`.
pub fn file_features(
    repository: &Repository<'_>,
    rules: &RuleSet,
    query: &str,
) -> Result<(Vec<FileId>, Features)> {
    let query = Query::new(rules, query);
    let mut candidates = Candidates::of(repository, &query, DEFAULT_BUDGET);
    let texts = read(repository, &candidates.files)?;
    rank_lines(repository, rules, &query, &mut candidates, &texts, &Vocabulary::default());
    Ok((candidates.files, candidates.features))
}

fn read(repository: &Repository<'_>, files: &[FileId]) -> Result<Vec<String>> {
    files.par_iter().map(|&file| Ok(repository.read(file)?.replace("\r\n", "\n"))).collect()
}

/// Each line's share of its file. What the lines say of the files is added to their features.
fn rank_lines<'a>(
    repository: &'a Repository<'_>,
    rules: &RuleSet,
    query: &Query,
    candidates: &mut Candidates,
    texts: &'a [String],
    vocabulary: &Vocabulary,
) -> Vec<Ranked<'a>> {
    let rank = |(&file, text): (&FileId, &'a String)| {
        let source = source(repository, file, text);
        let features = vocabulary.with(|terms| source.features(query, terms));
        let mut values = source.odds(rules, &features);
        let total = normalise(&mut values);
        let logic = features.column("logic").iter().sum::<f32>() / values.len() as f32;
        let best = BEST_OF_LINES.map(|name| features.highest(name));
        (Ranked { source, values }, (total, logic, best))
    };
    let files = candidates.files.par_iter().zip(texts);
    let (ranked, found): (Vec<_>, Vec<_>) = files.map(rank).unzip();
    candidates
        .features
        .add("odds of lines", found.iter().map(|(total, ..)| total.max(1e-3).ln() / 2.0));
    for (at, name) in BEST_OF_LINES.into_iter().enumerate() {
        candidates.features.add(format!("best {name}"), found.iter().map(|(.., best)| best[at]));
    }
    candidates.features.add("logic", found.iter().map(|(_, share, _)| 4.0 * share.sqrt()));
    uses::add(repository, &candidates.files, &ranked, &mut candidates.features);
    ranked
}
