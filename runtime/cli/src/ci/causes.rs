//! Finding out why a job failed.

use anyhow::Result;
use squeeze_engine::{Budget, Report};
use squeeze_ruleset::RuleSet;
use squeeze_settings::Settings;
use squeeze_shrinker::{Call, Reader, Shrinker};

use super::explanation::{Explanation, Outcome};
use super::junit::Reports;
use super::known::KnownSecrets;
use super::log::Log;
use super::merge::merge;
use super::workspace::Workspace;

/// What is asked of a log in which no rule understands a failure.
const QUESTION: &str = "why did the build fail";
/// The tokens of the answer, which is about what an annotation holds.
const ANSWER_BUDGET: usize = 1000;

/// What explaining one job needs, loaded and checked.
pub struct Explainer {
    pub settings: Settings,
    pub rules: RuleSet,
    pub call: Call,
    pub known: KnownSecrets,
}

impl Explainer {
    pub fn explain(
        &self,
        log: &mut Log,
        reports: &Reports,
        outcome: Outcome,
    ) -> Result<Explanation> {
        let call = Call { exit_code: outcome.exit_code(), ..self.call.clone() };
        let mut problems = Vec::from_iter(reports.errors.iter().map(|error| format!("{error:#}")));
        problems.extend(reports.stale.iter().map(|path| {
            format!(
                "the report {} is older than this run, so its failures may be too",
                path.display()
            )
        }));
        problems
            .extend(log.lost.iter().map(|error| format!("the log's end was not kept: {error}")));

        let reader = Reader { wants_failures: true, ..Reader::default() };
        let (short_log, report) = self.shrink(log, &call, &reader, &mut problems)?;
        let (id, mut logged) =
            report.map(|report| (report.id, report.failures)).unwrap_or_default();
        // A job that passed may well print errors, as when it tests them.
        if outcome.has_passed() {
            logged.clear();
        }
        let mut causes = merge(logged, &reports.cases, &self.rules, call.against.as_deref());
        let workspace = Workspace::of_environment();
        causes.iter_mut().for_each(|cause| cause.place = workspace.place_of(&cause.failure));

        let mut answer = None;
        if causes.is_empty() && !outcome.has_passed() {
            let budget = match self.settings.budget.value {
                Budget::Tokens(tokens) => tokens.min(ANSWER_BUDGET),
                Budget::ByKind | Budget::Unlimited => ANSWER_BUDGET,
            };
            let (query, budget) = (Some(QUESTION.to_owned()), Some(Budget::Tokens(budget)));
            let reader = Reader { query, budget, ..Reader::default() };
            answer = Some(self.shrink(log, &call, &reader, &mut Vec::new())?.0);
        }
        let flaky = reports.cases.iter().filter(|case| case.is_flaky);
        Ok(Explanation {
            command: call.command_line().map(|command| self.mask(command)),
            outcome,
            causes,
            answer,
            short_log,
            id,
            flaky: flaky.map(|case| case.full_name()).collect(),
            problems: problems.iter().map(|problem| self.mask(problem)).collect(),
        })
    }

    pub fn mask(&self, text: &str) -> String {
        self.known.mask(&self.rules, text)
    }

    fn shrink(
        &self,
        log: &mut Log,
        call: &Call,
        reader: &Reader,
        problems: &mut Vec<String>,
    ) -> Result<(String, Option<Report>)> {
        let (store, mut text) = (self.settings.store(), Vec::new());
        let shrinker = Shrinker::new(&self.settings, &self.rules, &store);
        let shrunk = shrinker.shrink(call, reader, log.rewound()?, &mut text)?;
        problems.extend(shrunk.problems);
        Ok((String::from_utf8_lossy(&text).into_owned(), shrunk.report))
    }
}
