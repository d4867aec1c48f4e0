//! The one function that every entry point calls.

use std::io::{self, Read, Write};
use std::panic::{AssertUnwindSafe, catch_unwind};

use squeeze_ruleset::{Kind, RuleSet};

use crate::ahead::read_ahead;
use crate::choose::{choose, undropped};
use crate::expand::{copy, read_up_to};
use crate::failures::{Failure, Failures};
use crate::fit::{costs::closing_cost, gaps::close_cheap_gaps};
use crate::kinds::{code, diff};
use crate::options::{BLOCK, Budget, MIN_BUDGET, Masking, Options, SMALL, Treatment};
use crate::parts;
use crate::pick::Picker;
use crate::plan::{Plan, SAMPLE};
use crate::query::output::{self, Question};
use crate::read::{Page, Pages};
use crate::recall::Recall;
use crate::render::{Rendered, Renderer};
use crate::rerank::{Reading, Reranker};
use crate::spans::{Passing, Span, SpanList};
use crate::spool::{Spool, read_block};
use crate::store::{Id, Store};
use crate::survey::Survey;
use crate::tokens::{count_tokens, count_up_to, fits};
use crate::{Command, Error, Masked, decode, json};

/// Input is counted exactly up to this many bytes, and estimated from them beyond.
const COUNTED: usize = 1_000_000;
/// Lines that are not ranked as a log's are surveyed as under this budget at least, since thinning
/// knows nothing of headers and signatures.
const WIDE_SURVEY: usize = 64 << 10;

/// A number of o200k_base tokens.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TokenCount {
    /// The number.
    pub tokens: u64,
    /// Whether it was scaled up from the first megabyte.
    pub is_estimate: bool,
}

/// What [`Engine::apply`] did.
#[derive(Debug)]
pub struct Report {
    /// The stored original; `None` if nothing was left out.
    pub id: Option<Id>,
    /// The first line that is not in the stored original, if that was larger than the store.
    pub first_unstored: Option<u64>,
    /// What the output was taken for.
    pub kind: Kind,
    /// The rules that understood at least one line.
    pub rules: Vec<String>,
    /// The tokens of the masked input, if [`Options::count_input`] asked for them.
    pub tokens_in: Option<TokenCount>,
    /// What became of every line, in order, if [`Options::list_spans`] asked. There are none for a
    /// result that is not made line by line (JSON, or source without its comments), after a
    /// failure, or if they would be more than [`MAX_SPANS`](crate::MAX_SPANS).
    pub spans: Option<Vec<Span>>,
    /// The causes of failure, the most frequent first, if [`Options::list_failures`] asked.
    pub failures: Vec<Failure>,
    /// Why the original could not be stored. Nothing was left out then, whatever the budget.
    pub store_error: Option<io::Error>,
    /// Whether the engine broke down. The whole masked input was then written.
    pub has_failed: bool,
}

/// A rule set and a store.
#[derive(Clone, Copy)]
pub struct Engine<'a> {
    pub(crate) rules: &'a RuleSet,
    store: &'a dyn Store,
    command: Option<&'a Command>,
    picker: Option<&'a dyn Picker>,
    reranker: Option<&'a dyn Reranker>,
}

impl<'a> Engine<'a> {
    /// An engine that applies `rules` and keeps originals in `store`.
    pub fn new(rules: &'a RuleSet, store: &'a dyn Store) -> Self {
        Self { rules, store, command: None, picker: None, reranker: None }
    }

    /// An engine that takes `command`, if any, for [`Options::command`], and does not parse that.
    pub fn with_command(self, command: Option<&'a Command>) -> Self {
        Self { command, ..self }
    }

    /// An engine that also asks `picker`, if any, for a query and for a log over budget that no
    /// rule understands. It is never asked about text that has not been masked.
    pub fn with_picker(self, picker: Option<&'a dyn Picker>) -> Self {
        Self { picker, ..self }
    }

    /// An engine that has `reranker`, if any, read the best candidates for a query. It is never
    /// given text that has not been masked.
    pub fn with_reranker(self, reranker: Option<&'a dyn Reranker>) -> Self {
        Self { reranker, ..self }
    }

    /// Masks and shrinks `input` into `out`, in bounded memory.
    pub fn apply(
        &self,
        input: impl Read + Send,
        out: &mut dyn Write,
        options: &Options,
    ) -> Result<Report, Error> {
        if let Budget::Tokens(tokens @ ..MIN_BUDGET) = options.budget {
            return Err(Error::BudgetTooSmall(tokens));
        }
        // Unmasked input is stored undecoded, so that it comes back byte for byte.
        let original: Box<dyn Read + Send + '_> = match options.masking {
            Masking::Done | Masking::Off => Box::new(input),
            Masking::Apply => Box::new(Masked::new(self.rules, decode(input))),
        };
        let mut original = original.take(u64::MAX);
        let mut head = Vec::new();
        read_block(&mut original, &mut head).map_err(Error::Read)?;
        let head_text = |limit: usize| {
            let mut text = Vec::new();
            let head = &head[..head.len().min(limit)];
            decode(head).read_to_end(&mut text).map(|_| (text, head.len())).map_err(Error::Read)
        };
        let (sample, small) = (head_text(SAMPLE)?.0, head_text(SMALL)?.0);
        let plan = unless_it_panics(|| self.plan(options, &sample, &head));
        let counted = options.count_input.then(|| head_text(COUNTED)).transpose()?;

        let mut report = Report {
            id: None,
            first_unstored: None,
            kind: plan.as_ref().map_or(Kind::Log, Plan::overall_kind),
            rules: Vec::new(),
            tokens_in: None,
            spans: None,
            failures: Vec::new(),
            store_error: None,
            has_failed: plan.is_none(),
        };
        let stays_whole = |plan: &Plan| {
            plan.is_verbatim()
                || options.treatment == Treatment::OnlyMask
                || head.len() < options.min_size
                || (head.len() <= SMALL && fits(&small, plan.budget))
        };
        if let Some(plan) = plan.as_ref().filter(|plan| !stays_whole(plan)) {
            let mut spool = Spool::new(self.store, head, &mut original, plan.budget.is_some());
            match unless_it_panics(|| self.shrink(&mut spool, plan, options, out, &mut report)) {
                Some(shrunk) => report.store_error = shrunk?.err(),
                None => (report.id, report.has_failed) = (None, true),
            }
            if report.store_error.is_some() || report.has_failed {
                report.spans = None;
                spool.pass_through(out)?;
            }
        } else {
            if let Some(plan) = plan.as_ref().filter(|_| options.list_failures) {
                report.failures = self.failures(plan, head.as_slice());
            }
            let mut text = decode(head.as_slice().chain(&mut original));
            if let Some(plan) = plan.filter(|plan| plan.lists_spans) {
                report.spans = self.list_while_passing(&plan, &mut text, out)?;
            }
            copy(text, out, Error::Read)?;
        }
        let len = u64::MAX - original.limit();
        report.tokens_in = counted.map(|(text, counted_len)| TokenCount {
            tokens: count_tokens(&text) as u64 * len / counted_len.max(1) as u64,
            is_estimate: len > counted_len as u64,
        });
        Ok(report)
    }

    /// The causes in `input`. A fault here only costs the list.
    fn failures(&self, plan: &Plan, input: impl Read + Send) -> Vec<Failure> {
        let read = || {
            Failures::read(self.rules, plan, input)
                .map(|found| found.finish(plan.against.as_deref()))
        };
        unless_it_panics(read).and_then(Result::ok).unwrap_or_default()
    }

    /// The spans of a `text` that stays whole. What is read of it for that is also written.
    fn list_while_passing(
        &self,
        plan: &Plan,
        text: &mut dyn Read,
        out: &mut dyn Write,
    ) -> Result<Option<Vec<Span>>, Error> {
        let mut passing = Passing { input: text, out, failure: None };
        let spans = unless_it_panics(|| SpanList::of_whole(self.rules, plan, &mut passing));
        match passing.failure {
            Some(cause) => Err(Error::Write(cause)),
            None => Ok(spans.transpose()?.and_then(SpanList::finish)),
        }
    }

    /// `sample` is the decoded start of `head`, which is a block of the input or all of it.
    pub(crate) fn plan(&self, options: &Options, sample: &[u8], head: &[u8]) -> Plan {
        let text = options.command.as_deref().filter(|_| self.command.is_none());
        let parsed = text.map(|text| Command::parse(self.rules, text));
        let whole = (head.len() < BLOCK).then_some(head);
        parts::plan(self.rules, options, self.command.or(parsed.as_ref()), sample, whole)
    }

    /// Writes the result. If the store fails, nothing has been written, and the inner result says why.
    fn shrink(
        &self,
        spool: &mut Spool<'_>,
        plan: &Plan,
        options: &Options,
        out: &mut dyn Write,
        report: &mut Report,
    ) -> Result<io::Result<()>, Error> {
        let question = self.question(plan, options);
        let question = question.as_ref();
        // Lines are read as they are spooled, unless the whole text may be parsed instead.
        if plan.is_parsed() {
            spool.hold(if plan.may_be_json() { json::MAX_SIZE } else { code::MAX_SIZE })?;
        }
        let is_parsed = plan.is_parsed() && !spool.has_more();
        let early = match plan.budget {
            _ if is_parsed => None,
            Some(_) if spool.has_more() => {
                Some(read_ahead(&mut *spool, |ahead| self.read_lines(ahead, plan, question)))
            }
            _ => Some(self.read_lines(&mut *spool, plan, question)),
        };
        let early = early.transpose()?;
        let id = match spool.finish()? {
            Ok(id) => id,
            Err(error) => return Ok(Err(error)),
        };
        if options.list_failures {
            report.failures = self.failures(plan, spool.replay()?);
        }
        let first_unstored = spool.first_unstored();
        let recall = &Recall::stored_before(id.clone(), first_unstored, options, plan.budget);
        // The markers of a parsed text lead into the whole of it.
        let parsed = match is_parsed && first_unstored.is_none() {
            true => self.render_parsed(spool, plan, question, recall)?,
            false => None,
        };
        let mut rendered = match parsed {
            Some(parsed) => {
                report.kind = if plan.may_be_json() { Kind::Json } else { plan.kind };
                parsed
            }
            None => {
                let lines = match early {
                    Some(lines) => lines,
                    None => self.read_lines(spool.replay()?, plan, question)?,
                };
                let Some((page, rules)) = lines else {
                    if let Err(error) = spool.commit(&id) {
                        return Ok(Err(error));
                    }
                    let has_gaps = self.render_streaming(spool, plan, recall, out, report)?;
                    report.id = has_gaps.then_some(id);
                    return Ok(Ok(()));
                };
                report.rules = rules;
                let picker = self.picker.filter(|_| options.may_be_shared());
                choose(self.rules, &page, plan, question, recall, picker)
            }
        };
        if let Some(input) = spool.in_memory().filter(|whole| *whole != rendered.text) {
            let mut text = Vec::new();
            decode(input).read_to_end(&mut text).map_err(Error::Read)?;
            let tokens = rendered.tokens();
            if count_up_to(&text, tokens) < tokens {
                let spans = plan.lists_spans.then(|| SpanList::of_whole(self.rules, plan, &*text));
                rendered = Rendered::new(text, false);
                rendered.spans = spans.transpose()?;
            }
        }
        report.spans = rendered.spans.and_then(SpanList::finish);
        if rendered.has_gaps {
            if let Err(error) = spool.commit(&id) {
                if spool.is_whole() {
                    return Ok(Err(error));
                }
                // These lines are all that is left of the input's end.
                out.write_all(&rendered.text).map_err(Error::Write)?;
                return Err(Error::Stored(error));
            }
            (report.id, report.first_unstored) = (Some(id), first_unstored);
        }
        out.write_all(&rendered.text).map(Ok).map_err(Error::Write)
    }

    fn question(&self, plan: &Plan, options: &Options) -> Option<Question<'a>> {
        let query = plan.query.as_deref()?;
        let reranker = self.reranker.filter(|_| options.may_be_shared());
        let mut question = Question::new(self.rules, query);
        question.reading = reranker.map(|model| Reading::new(model, self.rules, query));
        Some(question)
    }

    /// The result for JSON, or for code without its comments. Both need the whole text at once.
    fn render_parsed(
        &self,
        spool: &mut Spool<'_>,
        plan: &Plan,
        question: Option<&Question<'_>>,
        recall: &Recall<'_>,
    ) -> Result<Option<Rendered>, Error> {
        let mut text = |limit| read_up_to(decode(spool.replay()?), limit);
        Ok(match plan.may_be_json() {
            true => {
                let answer = |document: &json::Document, most| {
                    let steps =
                        |question| output::json::steps(self.rules, document, question, most);
                    question.map_or(Ok(Vec::new()), steps)
                };
                json::shrink(self.rules, &text(json::MAX_SIZE)?, plan, answer, recall)
            }
            false => code::uncomment(self.rules, plan, &text(code::MAX_SIZE)?, recall)
                .filter(|rendered| rendered.fits(plan.budget)),
        })
    }

    /// The lines that the result may show, and the names of the rules that understood any. `None`
    /// if there is no budget and more than a page of input.
    fn read_lines(
        &self,
        input: impl Read + Send,
        plan: &Plan,
        question: Option<&Question<'_>>,
    ) -> Result<Option<(Page<'a>, Vec<String>)>, Error> {
        let mut pages = Pages::new(self.rules, plan, decode(input));
        let mut page = match plan.budget {
            Some(budget) if plan.kind > Kind::Json => {
                Survey::take(&mut pages, budget.max(WIDE_SURVEY), question)?
            }
            Some(budget) => Survey::take(&mut pages, budget, question)?,
            None => pages.next()?,
        };
        trim(&mut page, plan);
        Ok(pages.is_done()?.then(|| (page, pages.rules_used())))
    }

    /// Writes page after page, and says whether anything was left out.
    fn render_streaming(
        &self,
        spool: &mut Spool<'_>,
        plan: &Plan,
        recall: &Recall<'_>,
        out: &mut dyn Write,
        report: &mut Report,
    ) -> Result<bool, Error> {
        let mut pages = Pages::new(self.rules, plan, decode(spool.replay()?));
        let mut renderer = Renderer::new(plan);
        // No gap is made until those of one page have paid for the closing marker.
        let mut owed = closing_cost(u64::from(u32::MAX), recall);
        let rendered = pages.for_each(|page| {
            trim(page, plan);
            let mut shown = undropped(page);
            if close_cheap_gaps(page, &mut shown, owed) < owed {
                shown.fill(true);
            } else {
                owed = 0;
            }
            renderer.page(page, &shown);
            out.write_all(&renderer.text).map_err(Error::Write)?;
            renderer.text.clear();
            Ok(())
        });
        match rendered {
            Err(Error::Read(cause)) => return Err(Error::Stored(cause)),
            other => other?,
        }
        report.rules = pages.rules_used();
        let has_gaps = renderer.finish(recall);
        report.spans = renderer.spans.and_then(SpanList::finish);
        out.write_all(&renderer.text).map(|()| has_gaps).map_err(Error::Write)
    }
}

/// A fault in one stage must not cost the reader the output.
fn unless_it_panics<T>(work: impl FnOnce() -> T) -> Option<T> {
    catch_unwind(AssertUnwindSafe(work)).ok()
}

/// Marks the context of a diff to go, if the plan says so.
fn trim(page: &mut Page<'_>, plan: &Plan) {
    if plan.kind == Kind::Diff && plan.is_aggressive {
        diff::drop_context(page);
    }
}
