//! What one report says: the test's name, the message and the places.

use std::hash::{BuildHasher, Hash};
use std::ops::RangeInclusive;

use rustc_hash::FxBuildHasher;
use squeeze_ruleset::{Class, FailureForm, PlaceRole, RuleRef, Scope};

use super::places::{Place, Roles, Sighting};
use super::reports::{Opening, Report, fits};
use super::wording::Wording;
use crate::read::{Line, Page};

/// Of a longer report, only so many lines from each end are read, and so many bytes of each.
const END_LINES: usize = 80;
const LINE_BYTES: usize = 600;
/// The most lines of a message that are given, and that tell messages apart.
const MESSAGE_LINES: usize = 8;
const COMPARED_LINES: usize = 40;
/// How many lines are taken for the message where no rule marks one.
const UNMARKED_LINES: usize = 3;
/// The most lines over which a test's name is spread.
const NAME_LINES: usize = 8;
const MAX_PLACES: usize = 12;

/// How much a report establishes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Standing {
    /// A test failed or a place is at fault, and this is how.
    Reported,
    /// A test failed.
    Named,
    /// A test printed this, and may have passed.
    Tentative,
    /// A stack trace of no test, which a program may have logged and survived.
    Crash,
    /// An error of no test or place, which may only follow from the others.
    Loose,
}

impl Standing {
    /// Only the failures of the lowest tier that an output has are listed.
    pub(super) fn tier(self) -> u8 {
        match self {
            Self::Reported | Self::Named | Self::Tentative => 0,
            Self::Crash => 1,
            Self::Loose => 2,
        }
    }
}

/// One failure. Its lines are given by their numbers.
#[derive(Debug)]
pub(crate) struct Account {
    pub(super) standing: Standing,
    pub lines: RangeInclusive<u64>,
    pub test: Option<String>,
    /// The lines of its report that name it.
    pub name_lines: Vec<u64>,
    /// The lines elsewhere that do.
    pub mentions: Vec<u64>,
    /// The later reports that repeat it.
    pub copies: Vec<RangeInclusive<u64>>,
    pub message: String,
    pub message_lines: Vec<u64>,
    pub wording: Wording,
    /// The name of the check that made a finding.
    pub code: Option<String>,
    /// Its places in the project, the best first.
    pub places: Vec<Place>,
    /// The lines that give those, in the same order.
    pub place_lines: Vec<u64>,
    /// Its frames in libraries, with their source.
    pub library_lines: Vec<u64>,
    /// Its innermost frame, wherever that is.
    pub raised_line: Option<u64>,
    /// Whether the best place is in a test.
    pub is_in_test: bool,
    pub text: String,
}

/// A line of a report.
struct Row {
    number: u64,
    class: Option<Class>,
    is_by_rule: bool,
}

/// The fields that a report's lines give.
#[derive(Default)]
struct Fields {
    test: Option<String>,
    code: Option<String>,
    path: Option<String>,
    line: Option<u32>,
    column: Option<u32>,
    /// The indices of the lines that gave the name and the place.
    naming: Vec<usize>,
    placing: Option<usize>,
    message: Vec<(usize, String)>,
}

impl Fields {
    /// Takes those of the line at `at`, and says whether it matched. The first of each counts.
    fn take(&mut self, rule: RuleRef<'_>, scope: &Option<Scope>, at: usize, text: &str) -> bool {
        let winner = scope.as_ref().and_then(|scope| rule.winner(scope, text.as_bytes()));
        let Some(pattern) = winner else { return false };
        let had_test = self.test.is_some();
        for field in rule.fields(pattern, text.as_bytes()).unwrap_or_default() {
            let value = text[field.range].trim();
            match field.name.as_str() {
                _ if value.is_empty() => {}
                "test" if !had_test => self.add_to_name(at, value),
                "message" => self.message.push((at, value.to_owned())),
                "code" => _ = self.code.get_or_insert_with(|| value.to_owned()),
                "path" => _ = self.path.get_or_insert_with(|| value.replace('\\', "/")),
                "line" if self.line.is_none() => {
                    (self.line, self.placing) = (value.parse().ok(), Some(at));
                }
                "column" if self.placing == Some(at) => self.column = value.parse().ok(),
                _ => {}
            }
        }
        true
    }

    fn add_to_name(&mut self, at: usize, part: &str) {
        self.test = Some(self.test.take().map_or(part.to_owned(), |name| format!("{name} {part}")));
        if self.naming.last() != Some(&at) {
            self.naming.push(at);
        }
    }

    /// `raw` has the report's lines with their indentation.
    fn of(report: &Report<'_>, raw: &[String]) -> Self {
        let mut fields = Self::default();
        let Some((rule, form)) = report.form else { return fields };
        let opening = match report.opening {
            Opening::Start => &form.start,
            Opening::Running => &form.running,
            Opening::Name => &form.names,
        };
        fields.take(rule, opening, 0, &raw[0]);
        let ends_name = |text: &String| fits(rule, &form.name_end, text.as_bytes());
        if report.opening == Opening::Start
            && let Some(last) = raw.iter().take(NAME_LINES).position(ends_name)
        {
            (1..=last).for_each(|at| fields.add_to_name(at, raw[at].trim()));
            fields.test = fields.test.map(|name| name.trim_end_matches(':').to_owned());
        }
        for (at, text) in raw.iter().enumerate().skip(1) {
            if at + 1 < raw.len() || !fields.take(rule, &form.end, at, text) {
                fields.take(rule, &form.inside, at, text);
            }
        }
        if fields.test.is_some() && form.end.is_none() && !fields.naming.contains(&0) {
            fields.naming.insert(0, 0);
        }
        fields
    }
}

impl Account {
    /// `None` for a report that says nothing: a test's name over no message, as of a suite whose
    /// tests have their own reports.
    pub(super) fn of_report(
        roles: &Roles<'_>,
        page: &Page<'_>,
        report: &Report<'_>,
    ) -> Option<Self> {
        let lines = &page.lines[report.lines.clone()];
        let written: Vec<_> = lines.iter().filter(|line| line.starts && !line.blank).collect();
        let ends = both_ends(&written);
        let text_of = |line: &Line<'_>| clipped(&page.text[line.message.clone()]);
        let raw: Vec<String> = ends.clone().map(|line| text_of(line)).collect();
        let row = |line: &&Line<'_>| Row {
            number: line.number,
            class: line.class,
            is_by_rule: line.claim.is_some(),
        };
        let rows: Vec<Row> = ends.map(row).collect();
        let first = raw.first()?;
        let mut fields = Fields::of(report, &raw);
        // A linter prints a file's name once, above its findings.
        if fields.line.is_some() && fields.path.is_none() {
            let header = page.header_of(report.lines.start).map(|at| text_of(&page.lines[at]));
            fields.path = header.map(|text| text.trim().replace('\\', "/"));
        }
        let names = |(rule, form): (_, &FailureForm)| fits(rule, &form.names, first.as_bytes());
        let is_name = report.form.is_some_and(names);
        let is_finding = fields.line.is_some();
        let mut account = Self::of_rows(roles, &rows, &raw, fields);
        account.lines = lines[0].number..=lines[lines.len() - 1].number;
        let is_bare = rows[1..].iter().all(|row| !row.is_by_rule);
        let is_of_runner = report.form.is_some_and(|(_, form)| form.names.is_some());
        let is_told =
            account.test.is_some() || is_finding || (is_of_runner && !account.places.is_empty());
        account.standing = match report.opening {
            Opening::Running => Standing::Tentative,
            Opening::Name => Standing::Named,
            // What follows a name in a list need not be about it.
            Opening::Start
                if is_name && (rows.len() == 1 || (is_bare && account.places.is_empty())) =>
            {
                Standing::Named
            }
            Opening::Start if account.message.is_empty() && account.places.is_empty() => {
                is_name.then_some(Standing::Named)?
            }
            Opening::Start if is_told => Standing::Reported,
            Opening::Start if report.form.is_some() && !account.places.is_empty() => {
                Standing::Crash
            }
            Opening::Start => Standing::Loose,
        };
        if account.message.is_empty() {
            let wording = Wording::of([first.as_str()].into_iter(), None);
            account.wording.loose = wording.loose;
            if account.standing == Standing::Loose {
                (account.message, account.wording) = (first.trim().to_owned(), wording);
            }
        }
        Some(account)
    }

    pub(super) fn of_texts(roles: &Roles<'_>, test: &str, message: &str, details: &str) -> Self {
        let is_written = |line: &&str| !line.trim().is_empty();
        let written: Vec<&str> = details.lines().filter(is_written).collect();
        let raw: Vec<String> = both_ends(&written).map(|line| clipped(line.as_bytes())).collect();
        let rows: Vec<Row> =
            raw.iter().map(|_| Row { number: 0, class: None, is_by_rule: false }).collect();
        let told = message.lines().filter(is_written).take(COMPARED_LINES);
        let message = told.map(|line| (usize::MAX, clipped(line.trim().as_bytes()))).collect();
        let fields = Fields { test: Some(test.to_owned()), message, ..Fields::default() };
        Self::of_rows(roles, &rows, &raw, fields)
    }

    fn of_rows(roles: &Roles<'_>, rows: &[Row], raw: &[String], mut fields: Fields) -> Self {
        let trimmed: Vec<String> = raw.iter().map(|text| text.trim().to_owned()).collect();
        let mut sightings = match (fields.path.take(), fields.line, fields.placing) {
            (Some(path), Some(line @ 1..), Some(at)) => {
                let path = path.strip_prefix("./").unwrap_or(&path).to_owned();
                // A finding's place is all there is, so it stands even in a library.
                let role = roles.of(&path).filter(|&role| role != PlaceRole::Library);
                let place = Place { path, line, column: fields.column };
                vec![Sighting { at, place, role, is_frame: false }]
            }
            _ => Vec::new(),
        };
        if sightings.is_empty() || fields.test.is_some() {
            let others = roles.sightings(&trimmed).into_iter();
            sightings.extend(
                others.filter(|sighting| !fields.naming.contains(&sighting.at) || rows.len() == 1),
            );
        }
        if fields.message.is_empty() {
            fields.message = unlabelled_message(rows, &trimmed, &fields, &sightings);
        }
        // What was expected and what came is part of the message, though it is not given with it.
        let is_difference = |&at: &usize| {
            rows[at].class == Some(Class::Failure) && trimmed[at].starts_with(['+', '-'])
        };
        let differences = (0..rows.len()).filter(is_difference).map(|at| trimmed[at].as_str());
        let told = fields.message.iter().map(|(_, text)| text.as_str());
        let wording =
            Wording::of(told.chain(differences).take(COMPARED_LINES), fields.test.as_deref());
        fields.message.truncate(MESSAGE_LINES);

        let number = |at: usize| rows.get(at).map(|row| row.number);
        let innermost = sightings.iter().find(|sighting| sighting.is_frame).map(|frame| frame.at);
        let (libraries, mut own): (Vec<_>, Vec<_>) =
            sightings.into_iter().partition(|sighting| sighting.role == Some(PlaceRole::Library));
        own.dedup_by(|a, b| (&a.place.path, a.place.line) == (&b.place.path, b.place.line));
        own.truncate(MAX_PLACES);
        // A frame's source stands indented under it.
        let indent = |at: usize| raw[at].len() - raw[at].trim_start().len();
        let library_rows = libraries.iter().filter(|place| place.is_frame).flat_map(|frame| {
            let is_under = move |&at: &usize| indent(at) > indent(frame.at);
            [frame.at].into_iter().chain((frame.at + 1..raw.len()).take_while(is_under))
        });
        let mut naming = fields.naming;
        if naming.is_empty() {
            naming = [0].into_iter().chain(fields.placing.filter(|&at| at > 0)).collect();
        }
        let told: Vec<&str> = fields.message.iter().map(|(_, text)| text.as_str()).collect();
        Self {
            standing: Standing::Reported,
            lines: 0..=0,
            test: fields.test,
            name_lines: naming.into_iter().filter_map(number).collect(),
            mentions: Vec::new(),
            copies: Vec::new(),
            message: told.join("\n"),
            message_lines: fields.message.iter().filter_map(|(at, _)| number(*at)).collect(),
            wording,
            code: fields.code,
            place_lines: own.iter().filter_map(|sighting| number(sighting.at)).collect(),
            library_lines: library_rows.filter_map(number).collect(),
            raised_line: innermost.and_then(number),
            is_in_test: own.first().is_some_and(|best| best.role == Some(PlaceRole::Test)),
            places: own.into_iter().map(|sighting| sighting.place).collect(),
            text: raw.join("\n"),
        }
    }

    /// The best place without its column.
    pub fn site(&self) -> Option<(&str, u32)> {
        self.places.first().map(|place| (place.path.as_str(), place.line))
    }

    /// Equal from run to run, though the code has moved within its file or with its checkout.
    /// A failure with no message is known by its test.
    pub fn fingerprint(&self) -> u64 {
        let file = self.site().and_then(|(path, _)| path.rsplit('/').next());
        hash((self.wording.exact, file, self.test.as_ref().filter(|_| self.message.is_empty())))
    }

    /// Equal for failures that are certain to have one cause, of which only the first is shown.
    pub(super) fn text_key(&self) -> u64 {
        hash((self.wording.exact, self.site(), self.standing as u8))
    }
}

pub(super) fn hash(value: impl Hash) -> u64 {
    FxBuildHasher.hash_one(value)
}

fn both_ends<T>(all: &[T]) -> impl Iterator<Item = &T> + Clone {
    let (head, rest) = all.split_at(all.len().min(END_LINES));
    head.iter().chain(&rest[rest.len().saturating_sub(END_LINES)..])
}

fn clipped(text: &[u8]) -> String {
    let mut text = String::from_utf8_lossy(&text[..text.len().min(2 * LINE_BYTES)]).into_owned();
    text.truncate(text.floor_char_boundary(LINE_BYTES));
    text.truncate(text.trim_end().len());
    text
}

/// The lines of class `error` that are no name or frame, with those that they announce, or else
/// the first few.
fn unlabelled_message(
    rows: &[Row],
    texts: &[String],
    fields: &Fields,
    sightings: &[Sighting],
) -> Vec<(usize, String)> {
    let is_place = |at: usize| {
        let is_alone = || {
            texts[at]
                .split_whitespace()
                .filter(|word| word.contains(char::is_alphanumeric))
                .nth(2)
                .is_none()
        };
        sightings.iter().any(|sighting| sighting.at == at && (sighting.is_frame || is_alone()))
    };
    let may_tell = |&at: &usize| {
        !fields.naming.contains(&at)
            && !is_place(at)
            && texts[at].contains(char::is_alphanumeric)
            && !rows[at].class.is_some_and(Class::is_dropped)
    };
    let is_error = |at: usize| rows[at].class == Some(Class::Error);
    let is_announced = |at: usize| {
        at > 0
            && is_error(at - 1)
            && texts[at - 1].ends_with(':')
            && !fields.naming.contains(&(at - 1))
    };
    let candidates = || (0..rows.len()).filter(may_tell);
    let mut told: Vec<usize> = candidates()
        .filter(|&at| (is_error(at) && rows[at].is_by_rule) || is_announced(at))
        .collect();
    if told.is_empty() {
        told = candidates().filter(|&at| is_error(at)).take(UNMARKED_LINES).collect();
    }
    if told.is_empty() {
        let is_body = |&at: &usize| rows[at].class != Some(Class::Frame);
        told = candidates().filter(is_body).take(UNMARKED_LINES).collect();
    }
    told.into_iter().map(|at| (at, texts[at].clone())).collect()
}
