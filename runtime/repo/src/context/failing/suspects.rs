//! How much each line is worth showing for a failing run.

use std::cell::OnceCell;
use std::collections::{BTreeMap, BTreeSet};

use squeeze_engine::count_tokens;
use squeeze_engine::query::Location;

use super::calls::Weighted;
use super::code::{Code, Spot};
use super::evidence::Evidence;
use super::reach::{Reach, Walker, scaled};
use super::run::Run;
use super::unit::{Part, holds_tests};
use crate::graph::closeness;
use crate::{FileId, Repository};

/// How many terms of text are read to find the failed tests, to follow them, and to compare the
/// other tests. A line has about eight.
const FINDING: usize = 150_000;
const FOLLOWING: usize = 250_000;
const COMPARING: usize = 100_000;
/// Of more failed tests, and more of the others, an even sample is followed.
const MAX_FAILED: usize = 40;
const MAX_OTHERS: usize = 300;
/// So many failed tests are shown, each with so many lines before and after the one that failed.
const TESTS_SHOWN: usize = 2;
const BEFORE_FAILURE: usize = 6;
const AFTER_FAILURE: usize = 1;
/// The most files that have lines of any worth.
const MAX_FILES: usize = 24;
/// Suspicion is a power of how far the failed tests reach a definition, times a power of their
/// share among all tests that do. So many tests are added to the failed ones in that share.
const REACH_POWER: f32 = 1.5;
const SHARE_POWER: f32 = 0.7;
const SMOOTHING: f32 = 0.5;
/// What a frame in every failure adds to the factor of 1, and the factor for a name in an error.
const ON_STACK: f32 = 2.0;
const IN_ERROR: f32 = 1.3;
/// The factors for the lines of types and of values, and how a long function's lines lose worth.
const TYPE: f32 = 0.1;
const VALUE: f32 = 0.3;
const LENGTH_POWER: f32 = 0.2;
/// A frame starts with this power of the share of failures that have it, and the innermost with so
/// much more. Then the factors for a helper of tests, and for what a frame's line names.
const FRAMES_POWER: f32 = 0.3;
const INNERMOST: f32 = 0.5;
const HELPER: f32 = 0.7;
const FROM_FRAME: f32 = 0.9;
/// The worth of the line where a test failed, as a share of the highest.
const FAILING_LINE: f32 = 0.5;

/// Per file, the worth of each line. All add up to 1. There is none if the run has no failed test
/// that the repository has, unless it has totals and a place in the repository.
pub(crate) fn worth_of_lines(
    repository: &Repository<'_>,
    run: &Run,
    locations: &[Location],
) -> Option<Vec<(FileId, Vec<f32>)>> {
    let texts = vec![OnceCell::new(); repository.files().len()];
    let mut code = Code::new(repository, &texts);
    code.allow(FINDING);
    let evidence = Evidence::of(&mut code, run, locations);
    if evidence.tests.is_empty() && (!run.has_totals || run.is_quoted || evidence.places.is_empty())
    {
        return None;
    }
    let mut walker = Walker::new(code);
    let suspicion = suspicion(&mut walker, &evidence);
    let mut files = Vec::from_iter(by_line(&walker.code, &evidence, &suspicion));
    let highest = |values: &[f32]| values.iter().copied().fold(0.0, f32::max);
    files.sort_by_cached_key(|(_, values)| u32::MAX - highest(values).to_bits());
    files.truncate(MAX_FILES);
    // With one worth per token throughout, a function is shown whole or not at all.
    for (file, values) in &mut files {
        let unit = walker.code.unit(*file);
        for (value, line) in
            values.iter_mut().zip(&unit.source.lines).filter(|(value, _)| **value > 0.0)
        {
            *value *= (count_tokens(line.as_bytes()) + 1) as f32;
        }
    }
    let total: f32 = files.iter().flat_map(|(_, values)| values).sum();
    files.iter_mut().flat_map(|(_, values)| values).for_each(|value| *value /= total);
    (total > 0.0).then_some(files)
}

/// Per definition outside the tests, how likely each of its lines is to hold the fault.
fn suspicion(walker: &mut Walker<'_, '_>, evidence: &Evidence) -> BTreeMap<Spot, f32> {
    walker.code.allow(FOLLOWING);
    let (stack, failed) = (stack(walker, evidence), sample(&evidence.tests, MAX_FAILED));
    let mut reaches: Vec<Reach> = Vec::new();
    for test in &failed {
        let suites = evidence.suites.get(test).into_iter().flatten().map(|&suite| (suite, 1.0));
        let frames = evidence.places.get(test).map_or(&[][..], Vec::as_slice);
        reaches.push(walker.of_test(*test, frames, suites.chain(stack.clone()).collect()));
    }
    if reaches.is_empty() {
        reaches.push(walker.from(&stack, &Reach::default()));
    }
    let mut by_failed = BTreeMap::<Spot, f32>::new();
    for (&spot, weight) in reaches.iter().flatten() {
        *by_failed.entry(spot).or_default() += weight.sqrt() / reaches.len() as f32;
    }
    by_failed.retain(|&(file, part), _| !walker.code.unit(file).parts[part].is_testing);

    let others = other_tests(&mut walker.code, evidence);
    let (sampled, mut by_others) = (sample(&others, MAX_OTHERS), Reach::default());
    for &test in &sampled {
        for (spot, weight) in walker.of_test(test, &[], Vec::new()) {
            *by_others.entry(spot).or_default() +=
                weight.min(1.0) * others.len() as f32 / sampled.len() as f32;
        }
    }
    let failures = evidence.tests.len().max(1) as f32;
    for (spot, value) in &mut by_failed {
        // The mean of roots favours what every failed test reaches over what one reaches well.
        let reach = value.powi(2);
        let (failing, passing) =
            (failures * reach.min(1.0), by_others.get(spot).copied().unwrap_or(0.0));
        let precision = (failing + SMOOTHING) / (failing + SMOOTHING + passing);
        let unit = walker.code.unit(spot.0);
        let frames = evidence.places.get(spot).map_or(0, Vec::len) as f32;
        *value = reach.powf(REACH_POWER)
            * precision.powf(SHARE_POWER)
            * (1.0 + ON_STACK * (frames / failures).min(1.0).sqrt())
            * if evidence.names.contains(unit.name(spot.1)) { IN_ERROR } else { 1.0 }
            * prior(&unit.parts[spot.1]);
    }
    by_failed
}

/// What a line's suspicion is multiplied by for the sort and length of its definition.
fn prior(part: &Part<'_>) -> f32 {
    let sort = match () {
        () if part.is_function() => 1.0,
        () if part.is_type() => TYPE,
        () => VALUE,
    };
    sort * (part.lines.len().max(1) as f32).powf(-LENGTH_POWER)
}

/// The definitions with a frame, other than tests, and what the frames' lines name.
fn stack(walker: &mut Walker<'_, '_>, evidence: &Evidence) -> Weighted {
    let mut starts = Vec::new();
    for (&(file, part), frames) in &evidence.places {
        let unit = walker.code.unit(file);
        if unit.parts[part].is_test {
            continue;
        }
        let share =
            (frames.len() as f32 / evidence.tests.len().max(1) as f32).min(1.0).powf(FRAMES_POWER);
        let Some(innermost) = frames.iter().min_by_key(|frame| frame.depth) else { continue };
        let weight = share * (1.0 + INNERMOST / (1 + innermost.depth) as f32);
        // Of a helper of tests, the lines that failed say more than the rest.
        let whole = if unit.parts[part].is_testing { share * HELPER } else { weight };
        starts.extend((part > 0).then_some(((file, part), whole)));
        // Test code that is no test of its own, such as a script, gets its values from the lines
        // above.
        let above = if unit.parts[part].is_testing { BEFORE_FAILURE } else { 0 };
        let places: BTreeSet<usize> =
            frames.iter().take(MAX_FAILED).map(|frame| frame.line).collect();
        for place in places.into_iter().filter(|&place| place < unit.source.lines.len()) {
            for line in place.saturating_sub(above)..=place {
                starts.extend(scaled(walker.on_line(file, line), weight * FROM_FRAME));
            }
        }
    }
    starts
}

/// The tests that the run does not name, in the files nearest to those that it does.
fn other_tests(code: &mut Code<'_, '_>, evidence: &Evidence) -> Vec<Spot> {
    let Some(&(first, _)) = evidence.tests.first() else { return Vec::new() };
    let (files, failed) = (code.repository.files(), code.path(first));
    let extension = failed.rsplit('.').next().unwrap_or_default();
    let mut near: Vec<FileId> = (0..files.len())
        .filter(|&file| holds_tests(&files[file]) && files[file].path.ends_with(extension))
        .collect();
    near.sort_by_key(|&file| usize::MAX - closeness(failed, code.path(file)));
    code.allow(COMPARING);
    near.into_iter().for_each(|file| drop(code.read(file)));
    code.allow(0);
    let mut tests = Vec::new();
    for file in code.files() {
        let unit = code.unit(file);
        tests.extend(
            (0..unit.parts.len()).filter(|&part| unit.parts[part].is_test).map(|part| (file, part)),
        );
    }
    tests.retain(|test| !evidence.tests.contains(test));
    tests
}

fn sample(tests: &[Spot], most: usize) -> Vec<Spot> {
    tests.iter().copied().step_by(tests.len().div_ceil(most).max(1)).collect()
}

/// A definition's code has its suspicion, and its comments none. The places where the first
/// tests failed get a share of the highest.
fn by_line(
    code: &Code<'_, '_>,
    evidence: &Evidence,
    suspicion: &BTreeMap<Spot, f32>,
) -> BTreeMap<FileId, Vec<f32>> {
    let mut files = BTreeMap::<FileId, Vec<f32>>::new();
    let mut raise = |file: FileId, line: usize, worth: f32| {
        let source = &code.unit(file).source;
        let values = files.entry(file).or_insert_with(|| vec![0.0; source.lines.len()]);
        if line < values.len() && source.is_code(line) {
            values[line] = values[line].max(worth);
        }
    };
    for (&(file, part), &worth) in suspicion {
        code.unit(file).parts[part].lines.iter().for_each(|&line| raise(file, line, worth));
    }
    let highest = suspicion.values().copied().reduce(f32::max).unwrap_or(1.0);
    for &(file, test) in evidence.tests.iter().take(TESTS_SHOWN) {
        let body = code.unit(file).source.definitions[test].lines.clone();
        let place = evidence.places.get(&(file, test)).map(|frames| frames[0].line);
        let line = place.filter(|line| body.contains(line)).unwrap_or(body.start + BEFORE_FAILURE);
        let shown = line.saturating_sub(BEFORE_FAILURE).max(body.start)
            ..body.end.min(line + AFTER_FAILURE + 1);
        shown.for_each(|line| raise(file, line, highest * FAILING_LINE));
    }
    files
}
