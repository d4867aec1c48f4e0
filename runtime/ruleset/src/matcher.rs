//! One interface over DFAs embedded at build time and lazy DFAs made from users' rules.

mod undecided;

use std::array;

use regex_automata::nfa::thompson::{self, NFA, WhichCaptures};
use regex_automata::util::{pool::Pool, syntax};
use regex_automata::{Anchored, Input, MatchKind, hybrid};

use crate::embedded::Table;
use crate::hit::Hit;
use crate::walk::{LANES, each_match, each_match_of_many, last_match};

/// The most memory that the patterns of one matcher may take before they become a DFA.
const NFA_SIZE_LIMIT: usize = 4 << 20;

/// How a matcher's patterns compete.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    /// From the start of the text; the first declared pattern wins.
    First,
    /// From the start of the text; every match counts.
    Every,
    /// Anywhere in the text; every match counts.
    Anywhere,
    /// Literal text in any ASCII case, anywhere. Only [`Matcher::each_word`] searches for it.
    Words,
}

impl Mode {
    /// The semantics that a DFA for this mode is built with.
    pub fn match_kind(self) -> MatchKind {
        match self {
            Self::First => MatchKind::LeftmostFirst,
            Self::Every | Self::Anywhere | Self::Words => MatchKind::All,
        }
    }

    /// Where a search in this mode may start.
    pub fn anchored(self) -> Anchored {
        match self {
            Self::First | Self::Every => Anchored::Yes,
            Self::Anywhere | Self::Words => Anchored::No,
        }
    }
}

/// Compiles patterns as every squeeze matcher reads them: over bytes, with ASCII classes.
pub fn nfa_of<P: AsRef<str>>(patterns: &[P]) -> Result<NFA, Box<thompson::BuildError>> {
    let config = NFA::config()
        .utf8(false)
        .which_captures(WhichCaptures::None)
        .nfa_size_limit(Some(NFA_SIZE_LIMIT));
    NFA::compiler()
        .syntax(syntax::Config::new().unicode(false).utf8(false))
        .configure(config)
        .build_many(patterns)
        .map_err(Box::new)
}

type NewCache = Box<dyn Fn() -> hybrid::dfa::Cache + Send + Sync>;

struct Lazy {
    dfa: hybrid::dfa::DFA,
    caches: Pool<hybrid::dfa::Cache, NewCache>,
}

enum Engine {
    Embedded(&'static [u8]),
    Lazy(Box<Lazy>),
}

/// A set of patterns that are tried together, in one pass over the text.
pub struct Matcher {
    mode: Mode,
    engine: Engine,
}

/// Searches fail only on quit bytes or an unsupported start, and the compiler builds neither.
const INFALLIBLE: &str = "a matcher's search cannot fail";

impl Matcher {
    /// Wraps a table that was written at build time. It is not touched until a search.
    pub const fn embedded(mode: Mode, table: &'static [u8]) -> Self {
        Self { mode, engine: Engine::Embedded(table) }
    }

    /// Makes a lazy DFA, which builds only the states that the text visits.
    pub fn lazy<P: AsRef<str>>(mode: Mode, patterns: &[P]) -> Result<Self, String> {
        let in_any_case = |word: &P| {
            let escapes = word.as_ref().bytes().map(|byte| format!(r"\x{byte:02x}"));
            escapes.fold("(?i)".to_owned(), |regex, escape| regex + &escape)
        };
        let nfa = match mode {
            Mode::Words => nfa_of(&patterns.iter().map(in_any_case).collect::<Vec<_>>()),
            _ => nfa_of(patterns),
        };
        let nfa = nfa.map_err(|error| error.to_string())?;
        let config = hybrid::dfa::Config::new()
            .match_kind(mode.match_kind())
            .cache_capacity(16 << 20)
            .skip_cache_capacity_check(true);
        let dfa = hybrid::dfa::Builder::new()
            .configure(config)
            .build_from_nfa(nfa)
            .map_err(|error| error.to_string())?;
        let for_caches = dfa.clone();
        let caches = Pool::new(Box::new(move || for_caches.create_cache()) as NewCache);
        Ok(Self { mode, engine: Engine::Lazy(Box::new(Lazy { dfa, caches })) })
    }

    /// The winning match of an anchored mode; in [`Mode::Every`], the longest.
    #[inline]
    pub fn first(&self, text: &[u8]) -> Option<Hit> {
        match &self.engine {
            Engine::Embedded(table) => last_match(&Table::new(table), text),
            Engine::Lazy(lazy) => {
                let input = Input::new(text).anchored(Anchored::Yes);
                let found = lazy.dfa.try_search_fwd(&mut lazy.caches.get(), &input);
                found.expect(INFALLIBLE).map(Hit::from)
            }
        }
    }

    /// Calls `found` with every match, in order of where they end.
    #[inline]
    pub fn each(&self, text: &[u8], mut found: impl FnMut(Hit)) {
        match &self.engine {
            Engine::Embedded(table) => each_match(&Table::new(table), text, found),
            Engine::Lazy(lazy) => {
                let input = Input::new(text).anchored(self.mode.anchored());
                let mut cache = lazy.caches.get();
                let mut state = hybrid::dfa::OverlappingState::start();
                loop {
                    lazy.dfa
                        .try_search_overlapping_fwd(&mut cache, &input, &mut state)
                        .expect(INFALLIBLE);
                    let Some(hit) = state.get_match() else { return };
                    found(hit.into());
                }
            }
        }
    }

    /// Like [`Matcher::each`] on each of `texts`, but faster. `found` also gets the text's index.
    #[inline]
    pub fn each_of_many(&self, texts: &[&[u8]], mut found: impl FnMut(usize, Hit)) {
        if let (Engine::Embedded(table), Anchored::No) = (&self.engine, self.mode.anchored()) {
            return each_match_of_many(&Table::new(table), texts, found);
        }
        for (index, text) in texts.iter().enumerate() {
            self.each(text, |hit| found(index, hit));
        }
    }

    /// Like [`Matcher::each`], in [`Mode::Words`]. No word may have more than `longest` bytes.
    pub fn each_word(&self, text: &[u8], longest: usize, mut found: impl FnMut(Hit)) {
        // A walk takes each match for one byte old, but a table of words reports it at once.
        let early = usize::from(matches!(self.engine, Engine::Embedded(_)));
        if text.len() <= 64 * longest.max(1) {
            return self.each(text, |hit| found(Hit { end: hit.end + early, ..hit }));
        }
        // The parts overlap, and all but the first report only what ends past the overlap.
        let stride = (text.len() - longest).div_ceil(LANES);
        let part = |at: usize| &text[at * stride..text.len().min((at + 1) * stride + longest)];
        let mut hits: [Vec<Hit>; LANES] = Default::default();
        self.each_of_many(&array::from_fn::<_, LANES, _>(part), |at, hit| {
            let end = hit.end + early;
            if at == 0 || end > longest {
                hits[at].push(Hit { end: at * stride + end, ..hit });
            }
        });
        hits.into_iter().flatten().for_each(found);
    }
}
