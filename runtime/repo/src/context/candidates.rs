//! The files that are worth reading for a query, from the index alone.

use rustc_hash::FxHashSet;
use squeeze_engine::query::{
    Features, Location, Mention, Query, Terms, identifiers, place_scores, relative,
};

use super::{frames, roles};
use crate::{Field, FileId, Repository, Role};

/// How many files are read, and one more for each so many tokens of the budget.
const READ: usize = 14;
const TOKENS_PER_FILE: usize = 1000;
/// BM25's saturation.
const SATURATION: f32 = 1.2;
/// What each feature counts in choosing the files to read. It is fixed, so that the fitted weights
/// do not choose what they are fitted on.
const SHORTLIST: [(&str, f32); 10] = [
    ("words", 2.0),
    ("said words", 1.5),
    ("prose words", 2.0),
    ("title words", 1.5),
    ("definition words", 1.5),
    ("path words", 1.2),
    ("defines", 0.5),
    ("defines title", 1.5),
    ("path named", 1.0),
    ("size", 0.5),
];

/// Some files, the likeliest first.
#[derive(Default)]
pub(super) struct Candidates {
    pub files: Vec<FileId>,
    pub features: Features,
    /// What each file's odds are multiplied by for its role.
    pub priors: Vec<f32>,
    /// The places that the query names, innermost frames first, each with its position in `files`.
    pub places: Vec<(usize, Location)>,
}

impl Candidates {
    /// There are none if the repository has too little of the query.
    pub fn of(repository: &Repository<'_>, query: &Query, budget: usize) -> Self {
        let places = frames::resolve(repository, query);
        let is_known =
            |term| repository.has(Field::Body, term) || repository.has(Field::Path, term);
        if places.is_empty() && !query.is_covered_by(is_known) {
            return Self::default();
        }
        let (files, all) = (repository.files(), features(repository, query, &places));
        let (named, by_role) = (all.column("path named"), roles::priors(query));
        let tail = |file: FileId| Vec::from_iter(files[file].path.rsplit('/').take(2));
        let named_source: FxHashSet<_> = (0..files.len())
            .filter(|&file| named[file] > 0.0 && files[file].role == Role::Source)
            .map(tail)
            .collect();
        // Tests and copies often lie at paths that end as that of their source does.
        let is_meant = |file: FileId| {
            named[file] > 0.0
                && (!named_source.contains(&tail(file)) || query.text.contains(&files[file].path))
        };
        let prior = |file: FileId| if is_meant(file) { 1.0 } else { by_role(files[file].role) };
        let mut scores: Vec<f32> = (0..files.len()).map(|file| prior(file).ln()).collect();
        for (name, weight) in SHORTLIST {
            scores.iter_mut().zip(all.column(name)).for_each(|(sum, it)| *sum += weight * it);
        }
        let matches = [all.column("words"), all.column("path words")];
        let mut order: Vec<FileId> =
            (0..files.len()).filter(|&file| matches.iter().any(|it| it[file] > 0.0)).collect();
        order.sort_by(|&a, &b| scores[b].total_cmp(&scores[a]));

        let mut contents = FxHashSet::default();
        let order = places.iter().map(|it| it.0).chain(order);
        let chosen: Vec<FileId> = (order.filter(|&file| contents.insert(files[file].hash)))
            .take(READ + budget / TOKENS_PER_FILE + places.len() / 2)
            .collect();
        let mut features = Features::default();
        for (name, values) in all.columns.iter() {
            features.add(name, chosen.iter().map(|&file| values[file]));
        }
        features.add("place by words", place_scores(features.column("words")));
        let position =
            |file: FileId| chosen.iter().position(|&it| files[it].hash == files[file].hash);
        Self {
            places: places.into_iter().filter_map(|it| Some((position(it.0)?, it.1))).collect(),
            priors: chosen.iter().map(|&file| prior(file)).collect(),
            features,
            files: chosen,
        }
    }
}

/// The features of every file.
fn features<'q>(
    repository: &Repository<'_>,
    query: &'q Query,
    places: &[(FileId, Location)],
) -> Features {
    let (files, mut features) = (repository.files(), Features::default());
    for (field, prefix, length_correction) in
        [(Field::Body, "", 0.75), (Field::Names, "definition ", 0.5), (Field::Path, "path ", 0.0)]
    {
        let scores = bm25(repository, query, field, length_correction);
        for (at, name) in
            ["words", "title words", "prose words", "said words"].into_iter().enumerate()
        {
            let column = relative(scores.iter().map(|it| it[at]).collect());
            features.add(format!("{prefix}{name}"), column);
        }
    }

    let mut defines = vec![[0.0_f32; 4]; files.len()];
    for (name, mention) in &query.names {
        let definers = repository.defining(name);
        add(&mut defines, &definers, shares(mention, mention.certainty() / definers.len() as f32));
    }
    features.add("defines", defines.iter().map(|it| it[0].ln_1p()));
    features.add("defines title", defines.iter().map(|it| it[1].min(1.0)));
    features.add("defines prose", defines.iter().map(|it| it[2].ln_1p()));
    features.add("defines said", defines.iter().map(|sums| sums[3].ln_1p()));

    let parts: Vec<(usize, &str)> = identifiers(&query.text).collect();
    let joined = |&[(at, first), (next, second)]: &[(usize, &'q str); 2]| {
        matches!(&query.text[at + first.len()..next], "." | "/" | "\\").then_some([first, second])
    };
    let pairs: FxHashSet<[&str; 2]> = parts.array_windows().filter_map(joined).collect();
    let is_named = |path: &str| {
        let last: Vec<&str> = identifiers(path).map(|it| it.1).collect();
        // `folder/file` or `folder.file`, or else `file.extension` for a file at the top.
        let pair = last.len().checked_sub(if path.contains('/') { 3 } else { 2 });
        pair.is_some_and(|at| pairs.contains(&[last[at], last[at + 1]]))
    };
    features.add("path named", files.iter().map(|it| f32::from(is_named(&it.path))));
    let terms = &mut Terms::default();
    let mut is_spelt = |path: &str| {
        let stem = path.rsplit('/').next().and_then(|it| it.split('.').next()).unwrap_or_default();
        let terms = terms.in_text(stem);
        !terms.is_empty() && terms.iter().all(|it| query.terms.contains_key(it))
    };
    let matched = features.column("path words").iter().zip(files);
    let spelt: Vec<f32> =
        matched.map(|(&it, file)| f32::from(it > 0.0 && is_spelt(&file.path))).collect();
    features.add("file name", spelt);
    features
        .add("frame", (0..files.len()).map(|file| f32::from(places.iter().any(|it| it.0 == file))));
    features.add("size", files.iter().map(|it| (it.length(Field::Body) as f32).ln_1p() / 3.0));
    features
}

/// `value` for all of a query, for its title, for its prose and for what its author wrote.
fn shares(mention: &Mention, value: f32) -> [f32; 4] {
    [true, mention.in_title, mention.in_prose, mention.said > 0]
        .map(|counts| f32::from(counts) * value)
}

fn add(sums: &mut [[f32; 4]], files: &[FileId], values: [f32; 4]) {
    for &file in files {
        sums[file].iter_mut().zip(values).for_each(|(sum, value)| *sum += value);
    }
}

/// Per file, the score of a field by [`shares`].
fn bm25(
    repository: &Repository<'_>,
    query: &Query,
    field: Field,
    correction: f32,
) -> Vec<[f32; 4]> {
    let files = repository.files();
    let length = |file: FileId| files[file].length(field) as f32;
    let mean = ((0..files.len()).map(length).sum::<f32>() / files.len() as f32).max(1.0);
    let mut scores = vec![[0.0; 4]; files.len()];
    for (&term, mention) in &query.terms {
        let postings = repository.postings(field, term);
        let holders = postings.len() as f32;
        let rarity = ((files.len() as f32 - holders + 0.5) / (holders + 0.5)).ln_1p();
        for (file, count) in postings {
            let damping = SATURATION * (1.0 - correction + correction * length(file) / mean);
            let score = mention.weight() * rarity * count as f32 / (count as f32 + damping);
            add(&mut scores, &[file], shares(mention, score));
        }
    }
    scores
}
