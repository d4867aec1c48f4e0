//! What is measured on one labelled output.

use anyhow::Result;
use squeeze_engine::{Budget, count_tokens};

use super::{FAILURE_QUERY, Settings, Task};
use crate::attribution::attribute;
use crate::corpus::Case;
use crate::locations::exceptions_located;
use crate::metrics::{
    AT_A_TENTH, a_tenth_of, exceptions_kept, gold_keys, line_score, lines_shown, recall,
    tests_named,
};
use crate::results::{CaseResult, Metric, Role, SUBJECT};
use crate::systems::{Baselines, Request, run_against, run_external, run_squeeze};

/// The budgets of the tables.
const BUDGETS: [usize; 2] = [1000, 2000];
/// The further budgets of the curves.
const CURVE_BUDGETS: [usize; 3] = [250, 500, 4000];
/// What reports call the command of `--system`.
const EXTERNAL: &str = "system";

type Outputs = Vec<(&'static str, String)>;

/// One case, on its way through every system.
pub(super) struct Trial<'a> {
    case: &'a Case,
    task: Task,
    settings: Settings<'a>,
    tokens_in: usize,
    baselines: Baselines,
    result: CaseResult,
}

impl<'a> Trial<'a> {
    pub fn new(case: &'a Case, task: Task, settings: Settings<'a>) -> Self {
        Self {
            case,
            task,
            settings,
            tokens_in: count_tokens(case.text.as_bytes()),
            baselines: Baselines::new(&case.text, case.query.as_deref().unwrap_or(FAILURE_QUERY)),
            result: CaseResult::new(&case.id, &case.group, false),
        }
    }

    pub fn run(mut self) -> Result<CaseResult> {
        if self.task == Task::Questions {
            self.by_query()?;
            return Ok(self.result);
        }
        if self.task == Task::Files {
            self.within_a_tenth()?;
        } else {
            for budget in BUDGETS {
                self.within(budget, Role::Quality)?;
            }
            if self.settings.for_page {
                for budget in CURVE_BUDGETS {
                    self.within(budget, Role::Point)?;
                }
            }
            // A question with no answer is a fair case, but gold that has no key is not.
            let has_no_answer = self.task == Task::Lines && self.case.gold.is_empty();
            if has_no_answer || !gold_keys(self.case).is_empty() {
                self.by_query()?;
            }
        }
        if self.case.passing.is_some() {
            self.against_passing()?;
        }
        self.by_default()?;
        Ok(self.result)
    }

    /// The request behind the metrics that have this budget.
    pub fn request_for(&self, budget: Option<usize>) -> Request<'a> {
        let query = self.case.query.as_deref();
        match budget {
            Some(tokens) => Request { budget: Budget::Tokens(tokens), query },
            None if self.task == Task::Files => {
                Request { budget: a_tenth_of(self.tokens_in), query }
            }
            None => Request { budget: Budget::ByKind, query: query.or(Some(FAILURE_QUERY)) },
        }
    }

    /// The result of each system that can take the request, squeeze's first.
    fn outputs(&self, request: Request<'_>) -> Result<Outputs> {
        let mut outputs = vec![(SUBJECT, run_squeeze(self.settings.rules, self.case, request)?)];
        if let Some(command) = self.settings.system {
            outputs.push((EXTERNAL, run_external(command, self.case, request)?));
        }
        match request.tokens() {
            Some(budget) => outputs.extend([
                ("head", self.baselines.head(budget)),
                ("tail", self.baselines.tail(budget)),
                ("grep", self.baselines.grep(Some(budget))),
                ("bm25", self.baselines.bm25(budget)),
            ]),
            None => outputs.push(("grep", self.baselines.grep(None))),
        }
        Ok(outputs)
    }

    fn within(&mut self, budget: usize, role: Role) -> Result<()> {
        for (system, output) in self.outputs(self.request_for(Some(budget)))? {
            let mut record = |name, value| {
                self.result.record(system, Metric { name, budget: Some(budget), role }, value);
            };
            let recall = recall(self.case, &output);
            record("recall", recall);
            record("whole", recall.map(f64::floor));
            record("tests named", tests_named(self.case, &output));
            record("exceptions kept", exceptions_kept(self.case, &output));
            record("exceptions located", exceptions_located(self.case, &output));
        }
        Ok(())
    }

    fn within_a_tenth(&mut self) -> Result<()> {
        for (system, output) in self.outputs(self.request_for(None))? {
            self.result.record(system, AT_A_TENTH, lines_shown(self.case, &output));
        }
        Ok(())
    }

    fn by_query(&mut self) -> Result<()> {
        for (system, output) in self.outputs(self.request_for(None))? {
            let mut record =
                |name, role, value| self.result.record(system, Metric::new(name, role), value);
            let score = line_score(self.case, &output);
            record("query: line precision", Role::Share, score.precision);
            record("query: line recall", Role::Share, score.recall);
            record("query: line F1", Role::Quality, score.f1);
            let tokens = count_tokens(output.as_bytes()) as f64;
            record("query: tokens out", Role::Count, tokens);
            if self.task == Task::Questions {
                record("query: tokens gone", Role::Share, 1.0 - tokens / self.tokens_in as f64);
            }
            if self.case.query.is_none() {
                continue;
            }
            // An empty answer is right for one kind of question, and misleads for the other.
            let (has_answer, is_empty) = (!self.case.gold.is_empty(), f64::from(score.is_empty));
            let mut record_if = |holds: bool, name, role, value| {
                self.result.record(system, Metric::new(name, role), holds.then_some(value));
            };
            record_if(has_answer, "answerable: line F1", Role::Share, score.f1);
            record_if(has_answer, "answerable: empty answers", Role::Tally, is_empty);
            record_if(!has_answer, "no answer: empty answers", Role::Tally, is_empty);
        }
        Ok(())
    }

    /// The main scores again, for a case that has a passing run to compare with.
    fn against_passing(&mut self) -> Result<()> {
        let (rules, case) = (self.settings.rules, self.case);
        for budget in BUDGETS.map(Some) {
            let output = run_against(rules, case, self.request_for(budget))?;
            let metric = Metric { name: "against: recall", budget, role: Role::Quality };
            self.result.record(SUBJECT, metric, output.and_then(|output| recall(case, &output)));
        }
        let answer = run_against(rules, case, self.request_for(None))?;
        let answer = answer.filter(|_| !gold_keys(case).is_empty());
        let metric = Metric::new("against: line F1", Role::Quality);
        self.result.record(SUBJECT, metric, answer.map(|answer| line_score(case, &answer).f1));
        Ok(())
    }

    fn by_default(&mut self) -> Result<()> {
        let outputs = self.outputs(Request::default())?;
        for (system, output) in &outputs {
            let mut record =
                |name, role, value| self.result.record(system, Metric::new(name, role), value);
            record("default: recall", Role::Quality, recall(self.case, output));
            record("default: tokens out", Role::Cost, Some(count_tokens(output.as_bytes()) as f64));
        }
        let attribution = attribute(self.settings.rules, self.case, &outputs[0].1)?;
        let mut record =
            |name, role, value| self.result.record(SUBJECT, Metric::new(name, role), value);
        record("tokens in", Role::Count, self.tokens_in as f64);
        record("coverage of outputs", Role::Share, attribution.coverage.ceil());
        record("coverage of lines", Role::Share, attribution.coverage);
        self.result.rules = attribution.rules;
        Ok(())
    }
}
