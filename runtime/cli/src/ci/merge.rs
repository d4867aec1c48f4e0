//! Joining the failures of a log with those of the reports, each test once.
//!
//! The log's account of a test stands where it has a place and the report's message, since it is
//! the one that an earlier log can be compared with. Otherwise the report's takes its place.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};

use squeeze_engine::{Earlier, Failure, Failures};
use squeeze_ruleset::RuleSet;

use super::explanation::Cause;
use super::junit::Case;

/// The most words of a test's name that are compared.
const MAX_WORDS: usize = 48;
/// A word this short, such as a file's extension, may be in the log's name for a test alone.
const MAX_STRAY: usize = 3;

/// One entry for each cause, the most frequent first. None has a place in the workspace yet.
pub fn merge(
    logged: Vec<Failure>,
    cases: &[Case],
    rules: &RuleSet,
    against: Option<&Earlier>,
) -> Vec<Cause> {
    let names = Names::of(cases);
    let (mut causes, mut is_told, mut replaced) =
        (Vec::new(), vec![false; cases.len()], HashMap::new());
    for mut failure in logged {
        let twins = Vec::from_iter(failure.tests.iter().map(|test| names.find(test)));
        let tells = |case: &Case| !case.is_flaky && failure.example.contains(gist(case));
        let stands =
            failure.location.is_some() && twins.iter().flatten().any(|&twin| tells(&cases[twin]));
        let tests = std::mem::take(&mut failure.tests);
        let named = tests.len();
        for (test, twins) in tests.into_iter().zip(twins) {
            let is_flaky = twins.iter().all(|&twin| cases[twin].is_flaky);
            if twins.is_empty() || (stands && !is_flaky) {
                twins.into_iter().for_each(|twin| is_told[twin] = true);
                failure.tests.push(test);
            } else {
                failure.count = failure.count.saturating_sub(1);
                replaced
                    .extend(twins.iter().map(|&twin| (cases[twin].full_name(), failure.status)));
            }
        }
        if named == 0 || !failure.tests.is_empty() {
            failure.count = failure.count.max(1);
            causes.push(Cause { failure, is_in_log: true, place: None });
        }
    }

    let untold = cases.iter().zip(is_told).filter(|(case, is_told)| !is_told && !case.is_flaky);
    let mut by_likeness: HashMap<_, _> = (causes.iter().enumerate())
        .flat_map(|(index, cause)| {
            likenesses(&cause.failure).map(move |likeness| (likeness, index))
        })
        .collect();
    for mut failure in group(untold.map(|(case, _)| case), rules, against) {
        let same = likenesses(&failure).find_map(|likeness| by_likeness.remove(&likeness));
        if let Some(logged) = same.map(|index| &mut causes[index].failure) {
            // What the log has under no name may be these very tests.
            let unnamed = logged.count.saturating_sub(logged.tests.len());
            logged.count += failure.count.saturating_sub(unnamed);
            logged.tests.extend(failure.tests);
        } else {
            let logs_status = failure.tests.iter().find_map(|test| replaced.get(test));
            failure.status = logs_status.copied().unwrap_or(failure.status);
            causes.push(Cause { failure, is_in_log: false, place: None });
        }
    }
    causes.sort_by_key(|cause| Reverse(cause.failure.count));
    causes
}

/// The cases by cause. The place that a report gives a test comes after those in its trace.
fn group<'c>(
    cases: impl Iterator<Item = &'c Case>,
    rules: &RuleSet,
    against: Option<&Earlier>,
) -> Vec<Failure> {
    let (mut failures, mut places) = (Failures::new(rules), HashMap::new());
    for case in cases {
        failures.add(&case.full_name(), &case.message, &case.details);
        places.extend(case.place().map(|place| (case.full_name(), place)));
    }
    let mut failures = failures.finish(against);
    for failure in &mut failures {
        failure.places.extend(failure.tests.iter().find_map(|test| places.remove(test)));
        failure.location = failure.location.take().or_else(|| failure.places.first().cloned());
    }
    failures
}

/// What a case says, without the exception's type, which a log may leave out.
fn gist(case: &Case) -> &str {
    let words = case.first_words();
    words.split_once(": ").map_or(words, |(_, message)| message)
}

/// Two failures that share one of these have one cause.
#[derive(PartialEq, Eq, Hash)]
enum Likeness {
    Cause(u64),
    Place { file: String, line: u32, message: String },
}

fn likenesses(failure: &Failure) -> impl Iterator<Item = Likeness> + use<> {
    let place = failure.location.as_ref().map(|place| {
        let name = place.path.rsplit(['/', '\\']).next().unwrap_or_default();
        Likeness::Place {
            file: name.to_owned(),
            line: place.line,
            message: failure.message.clone(),
        }
    });
    [Likeness::Cause(failure.cause)].into_iter().chain(place)
}

/// The reports' tests by name. A log writes names otherwise: `tests/cart.py::Total::test_vat` there
/// is the test `test_vat` of the class `tests.cart.Total`.
struct Names {
    /// By the words of a test's own name: each such case, and all the words that it is known by.
    cases: HashMap<Vec<String>, Vec<(usize, HashSet<String>)>>,
}

impl Names {
    fn of(cases: &[Case]) -> Self {
        let mut names = Self { cases: HashMap::new() };
        for (index, case) in cases.iter().enumerate() {
            let all =
                [&case.name, &case.class, &case.file].into_iter().flat_map(|text| words(text));
            names.cases.entry(words(&case.name)).or_default().push((index, all.collect()));
        }
        names
    }

    /// The cases that the log's `test` may be: those with the longest name that it holds, and the
    /// fewest words that they lack.
    fn find(&self, test: &str) -> Vec<usize> {
        let logged = if self.cases.is_empty() { Vec::new() } else { words(test) };
        let windows = |count| logged.windows(count).enumerate();
        for (start, name) in (1..=logged.len()).rev().flat_map(windows) {
            // What follows a name of several words is its parameters.
            let placing = if name.len() > 2 { &logged[..start] } else { &logged[..] };
            let fitting =
                self.cases.get(name).into_iter().flatten().filter_map(|(index, known)| {
                    let is_stray = |word: &&String| !known.contains(*word);
                    // A report may name neither the file nor the project that the log starts with.
                    let is_unplaced = known.len() <= name.len() && logged.ends_with(name);
                    let fits = is_unplaced
                        || placing.iter().filter(is_stray).all(|word| word.len() <= MAX_STRAY);
                    fits.then(|| (logged.iter().filter(is_stray).count(), *index))
                });
            let fitting = Vec::from_iter(fitting);
            if let Some(&(fewest, _)) = fitting.iter().min() {
                let best = fitting.into_iter().filter(|&(strays, _)| strays == fewest);
                return best.map(|(_, index)| index).collect();
            }
        }
        Vec::new()
    }
}

fn words(name: &str) -> Vec<String> {
    let words = name.split(|letter: char| !letter.is_alphanumeric() && letter != '_');
    words.filter(|word| !word.is_empty()).take(MAX_WORDS).map(str::to_owned).collect()
}
