//! The tests, frames and names of a run, as the repository has them.

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;
use squeeze_engine::query::{Location, identifiers, is_sentence};

use super::code::{Code, Spot};
use super::conventions::CONVENTIONS;
use super::run::Run;
use super::unit::{holds_tests, module_name};
use crate::FileId;
use crate::context::frames::files_of;

/// How many different lines of one sort are searched for names.
const MAX_LINES: usize = 2000;
/// A name in more files than this says nothing without its file.
const MAX_FILES: usize = 12;
/// The most words of a title, and how many may follow it on a line, as a duration does.
const MAX_TITLE: usize = 40;
const AFTER_TITLE: usize = 3;
/// The lines in [`Run::naming`] that only sound like a failure.
const UNKNOWN_TO_RULES: usize = 2;

/// What a run points at.
#[derive(Default)]
pub(super) struct Evidence {
    /// The failed tests, in the order in which they were found.
    pub tests: Vec<Spot>,
    /// The places in each definition, test or not, once for each time that the run has them.
    pub places: BTreeMap<Spot, Vec<Frame>>,
    /// Per test, the other definitions that are named with it, such as the class that inherits it.
    pub suites: BTreeMap<Spot, Vec<Spot>>,
    /// The identifiers of the errors.
    pub names: FxHashSet<String>,
}

/// A place in a definition.
#[derive(Clone, Copy)]
pub(super) struct Frame {
    /// Counting from 0.
    pub line: usize,
    /// How many frames lie between it and the innermost.
    pub depth: usize,
}

impl Evidence {
    pub fn of(code: &mut Code<'_, '_>, run: &Run, locations: &[Location]) -> Self {
        let mut evidence = Self::default();
        let mut seen = FxHashSet::default();
        // A file's name alone may be that of another package, or start a passing test's log line.
        let (mut sure, mut has_names) = (FxHashSet::<Spot>::default(), false);
        for (location, file) in locations.iter().zip(files_of(code.repository, locations)) {
            let Some((file, unit)) = file.and_then(|file| Some((file, code.read(file)?))) else {
                continue;
            };
            let Some(part) = unit.source.definition_at(location) else { continue };
            // A place in a callback is a place in the test around it.
            let test = unit.around(part).find(|&outer| unit.parts[outer].is_test);
            let frame = Frame { line: location.line - 1, depth: location.depth.unwrap_or(0) };
            evidence.places.entry((file, test.unwrap_or(part))).or_default().push(frame);
            let is_sure = location.path.contains('/') || location.depth.is_some();
            sure.extend(test.filter(|_| is_sure).map(|test| (file, test)));
            evidence.tests.extend(test.map(|test| (file, test)).filter(|&test| seen.insert(test)));
        }
        for (sort, lines) in run.naming.iter().enumerate() {
            if sort > 0 && !evidence.tests.is_empty() {
                break;
            }
            let mut distinct = FxHashSet::default();
            for line in lines.iter().filter(|&line| distinct.insert(line)).take(MAX_LINES) {
                evidence.names.extend(identifiers(line).map(|(_, name)| name.to_owned()));
                let is_prose = sort == UNKNOWN_TO_RULES && (run.is_one_line || is_sentence(line));
                for test in evidence.tests_named(code, line, is_prose) {
                    evidence.tests.extend(seen.insert(test).then_some(test));
                    sure.insert(test);
                    has_names = true;
                }
            }
        }
        evidence.tests.retain(|test| !has_names || sure.contains(test));
        // The tests in an issue are often its writer's own, and share a name only by chance.
        let is_placed = |test: &Spot| {
            evidence.places.contains_key(test)
                || evidence.names.contains(module_name(code.path(test.0)))
        };
        evidence.tests.retain(|test| !run.is_quoted || is_placed(test));
        evidence
    }

    /// The tests that `line` names. Of several with one name, those count whose file, class or
    /// group it names too, and then those in which the run has a place.
    ///
    /// In prose a plain word such as `timeout` is only a word, though a test may be called so.
    fn tests_named(&mut self, code: &mut Code<'_, '_>, line: &str, is_prose: bool) -> Vec<Spot> {
        let words: FxHashSet<&str> = identifiers(line).map(|(_, word)| word).collect();
        let in_paths = identifiers(line).filter(|&(at, _)| line[..at].ends_with("::"));
        let in_paths: FxHashSet<&str> = in_paths.map(|(_, word)| word).collect();
        let (mut found, mut suites, mut tried) = (Vec::new(), Vec::new(), FxHashSet::default());
        for name in identifiers(line)
            .map(|(_, word)| word)
            .chain(titles(line))
            .filter(|name| tried.insert(*name) && !CONVENTIONS.tests.has(name))
        {
            let is_plain = name.chars().all(char::is_lowercase) && !in_paths.contains(name);
            if is_plain && is_prose {
                continue;
            }
            let mut files = code.repository.defining(name);
            let is_cited = |code: &Code, file: FileId| words.contains(module_name(code.path(file)));
            if files.len() > MAX_FILES {
                files.retain(|&file| code.has_read(file) || is_cited(code, file));
            }
            // A file of source may have tests inside, but is not read for every word of a message.
            files.retain(|&file| {
                !is_plain || code.has_read(file) || holds_tests(&code.repository.files()[file])
            });
            let mut fits = Vec::new();
            for file in files {
                let Some(unit) = code.read(file) else { continue };
                for &part in unit.named.get(name).into_iter().flatten() {
                    if unit.parts[part].is_test {
                        let named = unit
                            .around(part)
                            .skip(1)
                            .filter(|&outer| line.contains(unit.name(outer)));
                        let named = named.count() + usize::from(is_cited(code, file));
                        fits.push(((self.places.contains_key(&(file, part)), named), (file, part)));
                    } else if unit.parts[part].is_testing && unit.parts[part].is_type() {
                        suites.push((file, part));
                    }
                }
            }
            let best = fits.iter().map(|&(fit, _)| fit).max();
            found.extend(fits.iter().filter(|&&(fit, _)| Some(fit) == best).map(|&(_, test)| test));
        }
        for &test in &found {
            let known = self.suites.entry(test).or_default();
            known.extend(&suites);
            known.sort_unstable();
            known.dedup();
        }
        found
    }
}

/// The runs of several words in `line` that may be a test's title.
fn titles(line: &str) -> Vec<&str> {
    let offset = |word: &str| word.as_ptr().addr() - line.as_ptr().addr();
    let words: Vec<&str> = line.split_whitespace().rev().take(MAX_TITLE + AFTER_TITLE).collect();
    let mut titles = Vec::new();
    for (at, last) in words.iter().enumerate().take(AFTER_TITLE + 1) {
        let end = offset(last) + last.trim_end_matches(':').len();
        titles.extend(words[at + 1..].iter().map(|first| &line[offset(first)..end]));
    }
    titles
}
