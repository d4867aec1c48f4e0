//! Where a failure happened: the places that its report names, the project's first.

use std::cell::{OnceCell, RefCell};
use std::fmt;

use rustc_hash::FxHashMap;
use squeeze_ruleset::{PlaceRole, RuleSet};

use crate::glob;
use crate::query::{TraceReader, locations_by_line};

/// How many paths' roles are remembered, since the frames of an output have few files.
const MAX_KNOWN: usize = 4096;

/// A place in source.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Place {
    /// The file as the tool printed it, with `/` between folders.
    pub path: String,
    /// Its line, counting from 1.
    pub line: u32,
    /// The column, if the tool gave one.
    pub column: Option<u32>,
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.path, self.line)
    }
}

/// The rules, and what they say of paths.
pub(super) struct Roles<'r> {
    pub rules: &'r RuleSet,
    patterns: OnceCell<Vec<(String, PlaceRole)>>,
    known: RefCell<FxHashMap<String, Option<PlaceRole>>>,
    traces: RefCell<Option<TraceReader<'r>>>,
}

/// A place that a line of a report names.
pub(super) struct Sighting {
    /// The index of the line.
    pub at: usize,
    pub place: Place,
    pub role: Option<PlaceRole>,
    /// Whether the line is a frame of a stack trace.
    pub is_frame: bool,
}

impl<'r> Roles<'r> {
    pub fn new(rules: &'r RuleSet) -> Self {
        Self { rules, patterns: OnceCell::new(), known: RefCell::default(), traces: None.into() }
    }

    /// Whose code `path` holds; `None` for the project's product. A library's tests are a library.
    pub fn of(&self, path: &str) -> Option<PlaceRole> {
        let patterns = self.patterns.get_or_init(|| {
            let places = self.rules.rules().flat_map(|rule| rule.rule.places.iter());
            let rooted = |path: &str| match path.starts_with('/') {
                true => path.to_owned(),
                false => format!("*/{path}"),
            };
            let mut patterns: Vec<_> = places.map(|(path, role)| (rooted(path), *role)).collect();
            patterns.sort_by_key(|(_, role)| *role != PlaceRole::Library);
            patterns
        });
        let path = format!("/{}", path.trim_start_matches('/'));
        let mut known = self.known.borrow_mut();
        if known.len() == MAX_KNOWN {
            known.clear();
        }
        *known.entry(path).or_insert_with_key(|path| {
            patterns.iter().find(|(pattern, _)| glob(pattern, path)).map(|(_, role)| *role)
        })
    }

    /// The places in `lines`, the best first: each trace from its innermost frame, and then those
    /// that are only cited.
    pub fn sightings(&self, lines: &[String]) -> Vec<Sighting> {
        let (mut trace, mut depths) = (0, Vec::new());
        let mut found = Vec::new();
        let mut traces = self.traces.borrow_mut();
        let traces = traces.get_or_insert_with(|| TraceReader::new(self.rules));
        for (at, location) in locations_by_line(traces, lines) {
            let Ok(line) = u32::try_from(location.line) else { continue };
            if location.depth.is_some_and(|depth| depths.contains(&depth)) {
                trace += 1;
                depths.clear();
            }
            depths.extend(location.depth);
            let order = location.depth.map_or((usize::MAX, at), |depth| (trace, depth));
            let path = location.path.strip_prefix("file://").unwrap_or(&location.path);
            let path = path.strip_prefix("./").unwrap_or(path).to_owned();
            // Coordinates such as `org.shop:cart:1` are no file.
            if location.depth.is_none() && path.rfind(':').is_some_and(|at| at > 1) {
                continue;
            }
            let (role, is_frame) = (self.of(&path), location.depth.is_some());
            let place = Place { path, line, column: column_after(&lines[at], line) };
            found.push((order, Sighting { at, place, role, is_frame }));
        }
        found.sort_by_key(|(order, _)| *order);
        found.into_iter().map(|(_, sighting)| sighting).collect()
    }
}

fn column_after(text: &str, line: u32) -> Option<u32> {
    let rest = text.split_once(&format!(":{line}:"))?.1;
    rest.split(|character: char| !character.is_ascii_digit()).next()?.parse().ok()
}
