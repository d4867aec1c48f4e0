//! What the output of a failing run says of its failures.

use squeeze_engine::query::{MAX_QUERY, is_sentence};
use squeeze_engine::{Class, Decision, Engine, MemoryStore, Options};
use squeeze_ruleset::RuleSet;

/// A text is a report that quotes a run if enough of its lines are sentences that no rule knows: so
/// many, and such a share of all. With totals it is likelier a whole run, whose tests may print
/// prose.
const PROSE: (usize, f32) = (2, 0.04);
const PROSE_BESIDE_TOTALS: (usize, f32) = (4, 0.15);

/// The output of a run in which something failed.
pub(crate) struct Run {
    /// Its lines without passing tests, warnings, totals and chatter, up to [`MAX_QUERY`].
    pub text: String,
    /// Those that may name a failed test, the surest sort first: errors that a rule knows, the rest
    /// of what it takes for a failure, and lines that only sound like one.
    pub(super) naming: [Vec<String>; 3],
    /// Whether somebody has written about it in the same text.
    pub is_quoted: bool,
    /// Whether a rule knows its totals.
    pub(super) has_totals: bool,
    /// Whether it is a single line, as a question is.
    pub(super) is_one_line: bool,
}

impl Run {
    /// There is none if no line of `output` tells of a failure.
    pub fn read(rules: &RuleSet, output: &str) -> Option<Self> {
        let store = MemoryStore::default();
        let read = Engine::new(rules, &store).explain(output.as_bytes(), &Options::default());
        let lines = read.ok()?.lines;
        let (mut text, mut naming) = (String::new(), <[Vec<String>; 3]>::default());
        let mut sentences = 0;
        for line in lines.iter().filter(|line| may_tell_of_failure(line)) {
            let shown = String::from_utf8_lossy(&line.text);
            sentences += usize::from(line.pattern.is_none() && is_sentence(&shown));
            // Past the limit there is room only for the names of further failures.
            if text.len() < MAX_QUERY {
                text.extend([&shown, "\n"]);
            }
            match (line.class, line.pattern) {
                (Some(Class::Error), Some(_)) => naming[0].push(shown.into_owned()),
                (Some(Class::Failure), Some(_)) => naming[1].push(shown.into_owned()),
                (Some(Class::Error | Class::Failure), None) => naming[2].push(shown.into_owned()),
                _ => {}
            }
        }
        let is_total =
            |line: &Decision| line.class == Some(Class::Summary) && line.pattern.is_some();
        let has_totals = lines.iter().any(is_total);
        let (least, share) = if has_totals { PROSE_BESIDE_TOTALS } else { PROSE };
        // A report starts with its title, and not with a runner's line.
        let first = lines.iter().find(|line| !line.text.trim_ascii().is_empty());
        let is_whole = has_totals && first.is_some_and(|line| line.pattern.is_some());
        naming.iter().any(|lines| !lines.is_empty()).then(|| Self {
            text,
            naming,
            is_quoted: !is_whole && sentences >= least.max((share * lines.len() as f32) as usize),
            has_totals,
            is_one_line: !output.trim().contains('\n'),
        })
    }
}

fn may_tell_of_failure(line: &Decision<'_>) -> bool {
    use Class::{Error, Failure, Frame, Source};
    // A repeat goes for free, but says that one more test failed there.
    line.pattern.is_none() || matches!(line.class, None | Some(Error | Failure | Frame | Source))
}
