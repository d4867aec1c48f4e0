//! One test of a JUnit report.

use squeeze_engine::Place;

/// Messages that some writers give every failure.
const STOCK_MESSAGES: [&str; 6] =
    ["failed", "failure", "error", "test failed", "test failure", "collection failure"];

/// A test that failed at least once.
#[derive(Default)]
pub struct Case {
    pub name: String,
    /// Its class, module or package; failing that, its suite.
    pub class: String,
    /// The file and the line that the report gives for the test, if any.
    pub file: String,
    pub line: Option<u32>,
    pub message: String,
    /// The trace, or if there is none, what the test printed.
    pub details: String,
    /// Whether it passed in the end.
    pub is_flaky: bool,
}

impl Case {
    /// Its name with its class, unless that says nothing more.
    pub fn full_name(&self) -> String {
        match self.name.contains(&self.class) {
            true => self.name.clone(),
            false if self.name.is_empty() => self.class.clone(),
            false => format!("{}.{}", self.class, self.name),
        }
    }

    /// Leaves in the message only what tells this failure from others, and the details without the
    /// lines that only name the test.
    pub(super) fn tidy(&mut self) {
        let (first, rest) =
            self.details.trim().split_once('\n').unwrap_or((self.details.trim(), ""));
        let message = self.message.trim();
        if message.is_empty() {
            if first.contains(&format!("::{}", self.name))
                && !first.ends_with(':')
                && !rest.is_empty()
            {
                self.details = rest.to_owned();
            }
        } else if !first.is_empty() && STOCK_MESSAGES.contains(&&*message.to_lowercase()) {
            self.message.clear();
            let is_banner = |line: &&str| {
                ["=== ", "--- "].iter().any(|rule| line.trim_start().starts_with(rule))
                    && line.contains(&self.name)
            };
            self.details =
                Vec::from_iter(self.details.lines().filter(|line| !is_banner(line))).join("\n");
        } else if first.strip_suffix(':') == Some(message) && !rest.is_empty() {
            // It only announces the message, as `panicked at PLACE:` does.
            let lines = rest.lines().enumerate();
            let told = lines.take_while(|(index, line)| *index == 0 || line.starts_with(' '));
            self.message = Vec::from_iter(told.map(|(_, line)| line)).join("\n");
        } else if first.ends_with(&format!(": {message}")) {
            // The trace starts with the exception's type as well.
            self.message = first.to_owned();
        }
    }

    pub fn place(&self) -> Option<Place> {
        let line = self.line.unwrap_or(1);
        (!self.file.is_empty()).then(|| Place { path: self.file.clone(), line, column: None })
    }

    /// The first line of what it says went wrong.
    pub fn first_words(&self) -> &str {
        let mut lines = self.message.lines().chain(self.details.lines()).map(str::trim);
        lines.find(|line| !line.is_empty()).unwrap_or_default()
    }
}
