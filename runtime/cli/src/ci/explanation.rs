//! What is known of a job, and the words for it that every form of the report shares.

use std::process::ExitStatus;

use squeeze_engine::{Failure, Id, Place, Status};

use super::text::counted;

/// How the job ended.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Outcome {
    Exited(i32),
    Killed,
    /// There is only its log.
    Unknown,
}

impl Outcome {
    pub fn of(status: ExitStatus) -> Self {
        status.code().map_or(Self::Killed, Self::Exited)
    }

    pub fn exit_code(self) -> Option<i32> {
        match self {
            Self::Exited(code) => Some(code),
            Self::Killed | Self::Unknown => None,
        }
    }

    pub fn has_passed(self) -> bool {
        self == Self::Exited(0)
    }

    pub fn has_failed(self) -> bool {
        !self.has_passed() && self != Self::Unknown
    }
}

/// The failures that have one cause.
pub struct Cause {
    pub failure: Failure,
    /// Whether the failure's `lines` are those of the log. They are not if only a report has it.
    pub is_in_log: bool,
    /// Where to annotate it, with a path from the workspace's root.
    pub place: Option<Place>,
}

impl Cause {
    /// Its message, or failing that the start of its example or its first test.
    pub fn title(&self) -> &str {
        let Failure { message, example, tests, .. } = &self.failure;
        let lines = [message, example].into_iter().chain(tests).flat_map(|text| text.lines());
        lines.map(str::trim).find(|line| !line.is_empty()).unwrap_or("failed")
    }

    /// `path:line`, in the workspace if it was found there.
    pub fn location(&self) -> Option<String> {
        let place = self.place.as_ref().or(self.failure.location.as_ref())?;
        Some(format!("{}:{}", place.path, place.line))
    }

    /// `3 failures, new`.
    pub fn tally(&self) -> String {
        let status = match self.failure.status {
            Some(Status::New) => ", new",
            Some(Status::Same) => ", as in the earlier run",
            None => "",
        };
        counted(self.failure.count, "failure") + status
    }
}

pub struct Explanation {
    pub command: Option<String>,
    pub outcome: Outcome,
    /// The most frequent first.
    pub causes: Vec<Cause>,
    /// The lines that best say why the job failed, if it may have and there is no cause.
    pub answer: Option<String>,
    pub short_log: String,
    /// The stored log, if the short one leaves something out.
    pub id: Option<Id>,
    /// The tests that failed, and passed when they were run again.
    pub flaky: Vec<String>,
    /// What went wrong in explaining the job. It is masked.
    pub problems: Vec<String>,
}

impl Explanation {
    /// `Failed with exit code 1: 4 failures, 2 causes`.
    pub fn headline(&self) -> String {
        let ending = match self.outcome {
            Outcome::Exited(0) if self.causes.is_empty() => return "Passed".to_owned(),
            Outcome::Exited(0) => "Passed, with failures in its reports: ".to_owned(),
            Outcome::Exited(code) => format!("Failed with exit code {code}: "),
            Outcome::Killed => "Ended by a signal: ".to_owned(),
            Outcome::Unknown if self.causes.is_empty() => {
                return "No failure was recognised in the log".to_owned();
            }
            Outcome::Unknown => String::new(),
        };
        let failures = self.causes.iter().map(|cause| cause.failure.count).sum();
        match self.causes.len() {
            0 => ending + "no cause was recognised",
            causes => {
                format!("{ending}{}, {}", counted(failures, "failure"), counted(causes, "cause"))
            }
        }
    }
}
