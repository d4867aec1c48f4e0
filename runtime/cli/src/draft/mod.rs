//! Drafting a rule and its test from a sample of a tool's output.
//!
//! Each guess is tried on the sample with the real compiler and engine, and kept only if it holds.

mod file;
mod holes;
mod shapes;

use std::collections::BTreeMap;

use anyhow::{Context, Result, ensure};
use bstr::ByteSlice;
use squeeze_compiler::Automata;
use squeeze_engine::{Engine, Kind, MemoryStore, Options};
use squeeze_evals::rule_tests::run_tests;
use squeeze_ruleset::{Class, RuleSet, SourceFile};
use squeeze_settings::Stack;

use file::{Draft, Test};
use shapes::{MIN_LINES, shapes_of};

/// The most shapes that are tried for each class.
const MAX_SHAPES: usize = 12;
/// Longer lines are neither drafted nor quoted in the test.
const MAX_LINE: usize = 400;
/// How many lines that must stay are quoted in the test.
const KEPT_LINES: usize = 10;
/// How many of the last lines are always quoted, since they tend to hold the result.
const CLOSING_LINES: usize = 3;

/// A sample, and the rules that the draft will stand on.
pub struct Drafter<'a> {
    /// Decoded and masked.
    pub sample: &'a [u8],
    /// The users' rules in force.
    pub layers: &'a [Vec<SourceFile>],
}

/// How the rules read one line of the sample.
struct Line {
    text: String,
    class: Option<Class>,
    /// Whether any rule's pattern matched it.
    is_understood: bool,
    /// The line of the draft that declares the pattern that matched it.
    drafted_at: Option<usize>,
    /// Whether it reports trouble or a result, or is indented under a line that does.
    matters: bool,
}

impl Line {
    fn is_quotable(&self) -> bool {
        self.text.len() <= MAX_LINE && !self.text.trim().is_empty()
    }

    fn is_drafted_noise(&self) -> bool {
        self.drafted_at.is_some() && self.class.is_some_and(Class::is_dropped)
    }
}

impl Drafter<'_> {
    /// The text of a rule file that passes `rules check` and `rules test`.
    pub fn draft(&self, id: String, command: Option<String>) -> Result<String> {
        let mut draft = Draft { id, command, lines: Vec::new(), test: None };
        let before = self.read(&draft)?;
        let unknown = || before.iter().filter(|it| !it.is_understood && it.is_quotable());
        let mut drafted = 0;
        for class in [Class::Error, Class::Warning, Class::Noise] {
            let is_alike = |it: &&Line| match class {
                Class::Noise => !it.matters,
                _ => it.class == Some(class),
            };
            let shapes = shapes_of(unknown().filter(is_alike).map(|it| &*it.text));
            for shape in shapes.into_iter().take(MAX_SHAPES) {
                let mut noise = draft.lines.iter().filter(|it| it.0.is_dropped());
                if noise.any(|it| shape.is_variant_of(&it.1)) {
                    continue;
                }
                draft.lines.push((class, shape));
                match self.safely_drafted(&draft, &before).filter(|&count| count > drafted) {
                    Some(count) => drafted = count,
                    None => drop(draft.lines.pop()),
                }
            }
        }
        ensure!(
            draft.lines.iter().any(|it| it.0.is_dropped()),
            "found nothing to drop: that takes {MIN_LINES} lines that share their words, report no \
             trouble and match no rule yet (see `squeeze rules explain`). Try a longer sample{}",
            if draft.command.is_none() { ", or give --command" } else { "" }
        );

        let (rules, after) = (self.rules_with(&draft)?, self.read(&draft)?);
        // Few lines make a short test, but a gap that is cheaper than its marker is not made.
        for quota in [10, 40, 160] {
            draft.test = test_of(&rules, &draft, &before, &after, quota)?;
            if draft.test.is_some() {
                break;
            }
        }
        draft.test.as_ref().context(
            "the routine lines are too few or too scattered to pay for a marker. Try a longer sample",
        )?;
        let faults: Vec<_> =
            run_tests(&rules, &draft.source())?.into_iter().flat_map(|it| it.faults).collect();
        ensure!(faults.is_empty(), "the draft fails its own test: {}", faults.join("; "));
        Ok(draft.to_string())
    }

    /// How many lines the draft matches, unless it does not compile or drops one that matters.
    fn safely_drafted(&self, draft: &Draft, before: &[Line]) -> Option<usize> {
        Stack::built_in().check(vec![draft.source()]).and_then(Automata::build).ok()?;
        let after = self.read(draft).ok()?;
        let is_safe =
            before.iter().zip(&after).all(|(was, is)| !(was.matters && is.is_drafted_noise()));
        is_safe.then(|| after.iter().filter(|it| it.drafted_at.is_some()).count())
    }

    fn rules_with(&self, draft: &Draft) -> Result<RuleSet> {
        let mut stack = Stack::built_in();
        self.layers
            .iter()
            .cloned()
            .chain([vec![draft.source()]])
            .try_for_each(|it| stack.push(it))?;
        stack.finish()
    }

    fn read(&self, draft: &Draft) -> Result<Vec<Line>> {
        let (rules, store) = (self.rules_with(draft)?, MemoryStore::default());
        let options =
            Options { command: draft.command.clone(), kind: Some(Kind::Log), ..Options::default() };
        let explanation = Engine::new(&rules, &store).explain(self.sample, &options)?;
        let own = rules.find(&draft.id).map(|it| it.id);
        ensure!(
            draft.command.is_none() || own.is_some_and(|it| explanation.selected.contains(&it)),
            "--command takes only the words that name the tool, such as \"shipit deploy\""
        );
        // The indentation of the last line that mattered, while the lines stand under it.
        let mut report_indent = None;
        let lines = explanation.lines.into_iter().map(|line| {
            let text = line.text.to_str_lossy().trim_end().to_owned();
            let indent = text.len() - text.trim_start().len();
            let is_routine = line.class.is_none_or(|it| it.is_dropped() || it == Class::Info);
            let is_under = report_indent.filter(|&it| indent > it || text.is_empty());
            report_indent = is_under.or(Some(indent).filter(|_| !is_routine));
            Line {
                text,
                class: line.class,
                is_understood: line.pattern.is_some(),
                drafted_at: line.pattern.filter(|it| Some(it.0) == own).map(|it| it.1),
                matters: report_indent.is_some(),
            }
        });
        Ok(lines.collect())
    }
}

/// A test on an excerpt with `quota` lines of each noise pattern, or `None` if none of them goes.
fn test_of(
    rules: &RuleSet,
    draft: &Draft,
    before: &[Line],
    after: &[Line],
    quota: usize,
) -> Result<Option<Test>> {
    let (mut excerpt, mut keeps) = (Vec::new(), Vec::new());
    let mut noise = BTreeMap::<Option<usize>, Vec<&str>>::new();
    for (at, (was, line)) in before.iter().zip(after).enumerate().filter(|it| it.1.0.is_quotable())
    {
        let is_edge = at == 0 || at + CLOSING_LINES >= after.len();
        let (quoted, room) = match line.is_drafted_noise() {
            true => (noise.entry(line.drafted_at).or_default(), quota),
            false if was.matters || is_edge => (&mut keeps, KEPT_LINES),
            false => continue,
        };
        if quoted.len() < room || is_edge {
            quoted.push(line.text.trim_start());
            excerpt.push(&*line.text);
        }
    }
    let input = excerpt.join("\n") + "\n";
    let options = Options { command: draft.command.clone(), ..Options::default() };
    let mut shrunk = Vec::new();
    Engine::new(rules, &MemoryStore::default()).apply(input.as_bytes(), &mut shrunk, &options)?;

    let gone = noise.values().filter_map(|texts| texts.iter().find(|it| !shrunk.contains_str(it)));
    let drops: Vec<String> = gone.map(|&it| it.to_owned()).collect();
    // Another rule may drop the first or the last lines.
    let keeps = keeps.into_iter().filter(|it| shrunk.contains_str(it)).map(str::to_owned).collect();
    Ok((!drops.is_empty()).then_some(Test { input, keeps, drops }))
}
