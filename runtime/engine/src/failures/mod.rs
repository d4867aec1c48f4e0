//! The failures that an output reports, grouped by cause.
//!
//! `reports` finds each failure's lines by the rules' `[[failure]]` tables, and `account` reads its
//! name, message and places from them. `names` joins the lines that tell of one test, and `causes`
//! says which failures have one cause.

mod account;
mod causes;
mod names;
mod places;
mod reports;
mod wording;

use std::io::Read;
use std::ops::RangeInclusive;

use rustc_hash::FxHashSet;
use serde::ser::{Serialize, SerializeStruct, Serializer};
use squeeze_ruleset::{Kind, RuleSet};

use crate::against::Earlier;
use crate::plan::Plan;
use crate::read::{Page, Pages};
use crate::{Error, decode};
pub(crate) use account::Account;
use account::Standing;
pub use places::Place;
use places::Roles;

/// No more reports than this are read from one output.
const MAX_REPORTS: usize = 1 << 16;
/// Only so many different reports keep their text, to serve as examples.
const MAX_EXAMPLES: usize = 1 << 10;

/// How a cause compares with an earlier run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    /// That run had no failure with this message in this file.
    New,
    /// It had one.
    Same,
}

/// One failure's lines in the input.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Occurrence {
    /// Its whole report.
    pub lines: RangeInclusive<u64>,
    /// Those that name it: its test, or a finding's place.
    pub name_lines: Vec<u64>,
    /// Those that say what is wrong.
    pub message_lines: Vec<u64>,
}

/// One cause of failure. It serializes as `apply --json` lists it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Failure {
    /// The lines of the example, which is the first failure with this cause.
    pub lines: RangeInclusive<u64>,
    /// The example's cleaned text. Of a long one, it has both ends.
    pub example: String,
    /// What the example says is wrong, in up to eight lines.
    pub message: String,
    /// The example's innermost place in the project.
    pub location: Option<Place>,
    /// All its places outside libraries, the best first.
    pub places: Vec<Place>,
    /// The tests that failed so.
    pub tests: Vec<String>,
    /// How many tests or findings have this cause.
    pub count: usize,
    /// How it compares with an earlier run, if there is one.
    pub status: Option<Status>,
    /// A hash of the example's message and file, which lasts from run to run.
    pub cause: u64,
    /// Where each of the failures stands.
    pub occurrences: Vec<Occurrence>,
}

impl Serialize for Failure {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut entry = serializer.serialize_struct("Failure", 6)?;
        entry.serialize_field("lines", &[self.lines.start(), self.lines.end()])?;
        entry.serialize_field("location", &self.location.as_ref().map(Place::to_string))?;
        entry.serialize_field("message", &self.message)?;
        entry.serialize_field("tests", &self.tests)?;
        entry.serialize_field("count", &self.count)?;
        entry.serialize_field("status", &self.status)?;
        entry.end()
    }
}

/// The failures of one run, before they are grouped.
pub struct Failures<'r> {
    rules: &'r RuleSet,
    roles: Roles<'r>,
    accounts: Vec<Account>,
    /// The fingerprints of the accounts that have kept their text.
    examples: FxHashSet<u64>,
}

impl<'r> Failures<'r> {
    /// None yet.
    pub fn new(rules: &'r RuleSet) -> Self {
        Self {
            rules,
            roles: Roles::new(rules),
            accounts: Vec::new(),
            examples: FxHashSet::default(),
        }
    }

    /// Those of an output.
    pub(crate) fn read(
        rules: &'r RuleSet,
        plan: &Plan,
        input: impl Read + Send,
    ) -> Result<Self, Error> {
        let mut failures = Self::new(rules);
        if plan.kind <= Kind::Prose || plan.regions.is_mixed {
            Pages::new(rules, plan, decode(input)).for_each(|page| {
                failures.add_page(page);
                failures.add_loose_errors(page, plan);
                Ok(())
            })?;
        }
        failures.accounts.retain(|account| !plan.succeeded || account.standing.tier() == 0);
        Ok(failures)
    }

    /// Adds those that the rules' tables find in a page.
    pub(crate) fn add_page(&mut self, page: &Page<'_>) {
        for report in reports::declared(self.rules, page) {
            self.push(|roles| Account::of_report(roles, page, &report));
        }
    }

    /// Adds the errors that no table describes. They are listed only if nothing better is.
    pub(crate) fn add_loose_errors(&mut self, page: &Page<'_>, plan: &Plan) {
        let is_told =
            |account: &Account| !matches!(account.standing, Standing::Loose | Standing::Tentative);
        if !plan.succeeded && !self.accounts.iter().any(is_told) {
            for report in reports::undeclared(self.rules, page) {
                self.push(|roles| Account::of_report(roles, page, &report));
            }
        }
    }

    /// Adds a failure that is known from elsewhere, such as a report in XML. It has no lines, and
    /// its texts must be masked.
    pub fn add(&mut self, test: &str, message: &str, details: &str) {
        self.push(|roles| Some(Account::of_texts(roles, test, message, details)));
    }

    fn push(&mut self, read: impl FnOnce(&Roles<'r>) -> Option<Account>) {
        if self.accounts.len() < MAX_REPORTS
            && let Some(mut account) = read(&self.roles)
        {
            if self.examples.len() >= MAX_EXAMPLES || !self.examples.insert(account.text_key()) {
                account.text = String::new();
            }
            self.accounts.push(account);
        }
    }

    /// The failures of each cause, in the order of the output.
    pub(crate) fn by_cause(self) -> Vec<Vec<Account>> {
        let mut accounts = names::join(self.accounts);
        let best = accounts.iter().map(|account| account.standing.tier()).min();
        accounts.retain(|account| Some(account.standing.tier()) == best);
        causes::group(accounts)
    }

    /// What a later run's failures are compared with.
    pub(crate) fn fingerprints(&self) -> impl Iterator<Item = u64> {
        self.accounts.iter().map(Account::fingerprint)
    }

    /// One entry per cause, the most frequent first.
    pub fn finish(self, against: Option<&Earlier>) -> Vec<Failure> {
        let causes = self.by_cause().into_iter();
        let mut failures: Vec<Failure> = causes.map(|cause| entry(cause, against)).collect();
        failures.sort_by_key(|failure| std::cmp::Reverse(failure.count));
        failures
    }
}

impl Status {
    pub(crate) fn of(cause: &[Account], earlier: &Earlier) -> Self {
        let is_known = |account: &Account| earlier.failures.contains(&account.fingerprint());
        if cause.iter().any(is_known) { Self::Same } else { Self::New }
    }
}

fn entry(accounts: Vec<Account>, against: Option<&Earlier>) -> Failure {
    let (example, mut seen) = (&accounts[0], FxHashSet::default());
    let tests = accounts.iter().filter_map(|account| account.test.as_ref());
    let occurrence = |account: &Account| Occurrence {
        lines: account.lines.clone(),
        name_lines: account.name_lines.clone(),
        message_lines: account.message_lines.clone(),
    };
    Failure {
        lines: example.lines.clone(),
        example: if example.text.is_empty() { &example.message } else { &example.text }.clone(),
        message: example.message.clone(),
        location: example.places.first().cloned(),
        places: example.places.clone(),
        tests: tests.filter(|test| seen.insert(*test)).cloned().collect(),
        count: accounts.len(),
        status: against.map(|earlier| Status::of(&accounts, earlier)),
        cause: example.fingerprint(),
        occurrences: accounts.iter().map(occurrence).collect(),
    }
}
