//! Reading an earlier run exactly as the input will be read.

use std::io::Read;

use squeeze_ruleset::{Class, RuleSet, Signals};

use crate::against::Earlier;
use crate::ahead::read_ahead;
use crate::failures::Failures;
use crate::options::{BLOCK, Masking, Options};
use crate::plan::{Plan, SAMPLE};
use crate::read::{Line, Pages};
use crate::spool::read_block;
use crate::{Command, Error, Masked, decode, parts};

/// The signal of totals that count a failure.
const FAILURE_COUNT: &str = "failure-count";
/// Output that no rule understands has failed if one of its last lines, this many, says so.
const CLOSING_LINES: usize = 12;

impl Earlier {
    /// Reads the earlier run of the job whose output will be shrunk with `options`, in bounded
    /// memory. It is decoded, masked and cleaned as that output will be, and is not stored.
    ///
    /// # Errors
    ///
    /// [`Error::Read`] if `input` fails.
    pub fn read(
        rules: &RuleSet,
        input: impl Read + Send,
        options: &Options,
    ) -> Result<Self, Error> {
        let mut text: Box<dyn Read + Send + '_> = match options.masking {
            Masking::Apply => Box::new(Masked::new(rules, decode(input))),
            Masking::Done | Masking::Off => Box::new(decode(input)),
        };
        let mut head = Vec::new();
        read_block(&mut text, &mut head).map_err(Error::Read)?;
        let command = options.command.as_deref().map(|text| Command::parse(rules, text));
        let options = Options { exit_code: None, against: None, ..options.clone() };
        let whole = (head.len() < BLOCK).then_some(head.as_slice());
        let sample = &head[..head.len().min(SAMPLE)];
        let plan = parts::plan(rules, &options, command.as_ref(), sample, whole);
        match whole {
            Some(whole) => remember(rules, &plan, whole),
            None => read_ahead(head.as_slice().chain(text), |text| remember(rules, &plan, text)),
        }
    }
}

fn remember(rules: &RuleSet, plan: &Plan, text: impl Read + Send) -> Result<Earlier, Error> {
    let (mut earlier, mut outcome) = (Earlier::default(), Outcome::new(rules));
    let mut failures = Failures::new(rules);
    Pages::new(rules, plan, text).for_each(|page| {
        failures.add_page(page);
        failures.add_loose_errors(page, plan);
        for line in page.lines.iter().filter(|line| !line.blank) {
            outcome.add(line);
            // Noise is never ranked, so nobody asks whether it is new.
            if !line.class.is_some_and(Class::is_dropped) && !line.repeats {
                earlier.add_line(line.template, page.text_of(line));
            }
        }
        Ok(())
    })?;
    earlier.has_failed = outcome.has_failed();
    earlier.failures = failures.fingerprints().collect();
    Ok(earlier)
}

/// What the lines so far say of how a run went.
#[derive(Default)]
struct Outcome {
    failure_count: Signals,
    is_job: bool,
    has_verdict: bool,
    has_known_error: bool,
    /// How many more lines it takes until the last sign of failure is no longer a closing line.
    closing_left: usize,
}

impl Outcome {
    fn new(rules: &RuleSet) -> Self {
        let bit = rules.signals().iter().position(|signal| signal.name == FAILURE_COUNT);
        Self { failure_count: bit.map_or(0, |bit| 1 << bit), ..Self::default() }
    }

    fn add(&mut self, line: &Line<'_>) {
        self.is_job |= line.class.is_some_and(Class::is_runner);
        self.has_verdict |= line.class == Some(Class::Verdict);
        self.has_known_error |= line.class == Some(Class::Error) && line.claim.is_some();
        let is_bad = matches!(line.class, Some(Class::Error | Class::Failure | Class::Frame))
            || line.signals & self.failure_count != 0;
        self.closing_left =
            if is_bad { CLOSING_LINES } else { self.closing_left.saturating_sub(1) };
    }

    /// A CI runner says so when a job fails. Elsewhere the errors have to tell.
    fn has_failed(&self) -> bool {
        self.has_verdict || (!self.is_job && (self.has_known_error || self.closing_left > 0))
    }
}
