//! One interface over DFAs serialised at build time and lazy DFAs made from users' rules.

use std::array;
use std::sync::OnceLock;

use regex_automata::dfa::{dense, sparse};
use regex_automata::nfa::thompson::{self, NFA, WhichCaptures};
use regex_automata::util::{pool::Pool, syntax};
use regex_automata::{Anchored, HalfMatch, Input, MatchKind, hybrid};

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
}

impl Mode {
    /// The semantics that a DFA for this mode is built with.
    pub fn match_kind(self) -> MatchKind {
        match self {
            Self::First => MatchKind::LeftmostFirst,
            Self::Every | Self::Anywhere => MatchKind::All,
        }
    }

    /// Where a search in this mode may start.
    pub fn anchored(self) -> Anchored {
        match self {
            Self::First | Self::Every => Anchored::Yes,
            Self::Anywhere => Anchored::No,
        }
    }
}

/// How a DFA is serialised.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    /// One lookup per byte, for the matchers that see many lines.
    Dense,
    /// A tenth of the size and a few times slower, for the others.
    Sparse,
}

/// A match of one pattern.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Hit {
    /// The pattern's index in its matcher.
    pub pattern: usize,
    /// The offset just past the match.
    pub end: usize,
}

impl From<HalfMatch> for Hit {
    fn from(found: HalfMatch) -> Self {
        Self { pattern: found.pattern().as_usize(), end: found.offset() }
    }
}

/// Embedded bytes at the alignment that a serialised DFA needs.
#[repr(C, align(8))]
pub struct Aligned<B: ?Sized>(pub B);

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
    Dense(&'static [u8], OnceLock<Box<dense::DFA<&'static [u32]>>>),
    Sparse(&'static [u8], OnceLock<Box<sparse::DFA<&'static [u8]>>>),
    Lazy(Box<Lazy>),
}

/// A set of patterns that are tried together, in one pass over the text.
pub struct Matcher {
    mode: Mode,
    engine: Engine,
}

/// Searches fail only on quit bytes or an unsupported start, and the compiler builds neither.
pub(crate) const INFALLIBLE: &str = "a matcher's search cannot fail";

impl Matcher {
    /// Wraps a DFA that was serialised at build time. It is not touched until its first search.
    ///
    /// # Safety
    ///
    /// `bytes` must be what `regex_automata` serialised for this target from a DFA of this form.
    /// Validating them would read every page of every DFA at each start of the program.
    #[allow(unsafe_code)]
    pub unsafe fn serialised(mode: Mode, form: Form, bytes: &'static [u8]) -> Self {
        let engine = match form {
            Form::Dense => Engine::Dense(bytes, OnceLock::new()),
            Form::Sparse => Engine::Sparse(bytes, OnceLock::new()),
        };
        Self { mode, engine }
    }

    /// Makes a lazy DFA, which builds only the states that the text visits.
    pub fn lazy<P: AsRef<str>>(mode: Mode, patterns: &[P]) -> Result<Self, String> {
        let nfa = nfa_of(patterns).map_err(|error| error.to_string())?;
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

    /// The winning match at the start of `text`; in [`Mode::Every`], the longest.
    #[inline]
    pub fn first(&self, text: &[u8]) -> Option<Hit> {
        match &self.engine {
            Engine::Dense(bytes, dfa) => last_match(load(bytes, dfa), text),
            Engine::Sparse(bytes, dfa) => last_match(load_sparse(bytes, dfa), text),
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
        let mode = self.mode;
        match &self.engine {
            Engine::Dense(bytes, dfa) => each_match(load(bytes, dfa), mode, text, found),
            Engine::Sparse(bytes, dfa) => each_match(load_sparse(bytes, dfa), mode, text, found),
            Engine::Lazy(lazy) => {
                let input = Input::new(text).anchored(mode.anchored());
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
        if let (Engine::Dense(bytes, dfa), Mode::Anywhere) = (&self.engine, self.mode) {
            return each_match_of_many(load(bytes, dfa), texts, found);
        }
        for (index, text) in texts.iter().enumerate() {
            self.each(text, |hit| found(index, hit));
        }
    }

    /// Like [`Matcher::each`], but faster on a long text, for literal patterns of at most `longest`
    /// bytes in [`Mode::Anywhere`].
    pub fn each_literal(&self, text: &[u8], longest: usize, found: impl FnMut(Hit)) {
        if text.len() <= 64 * longest.max(1) {
            return self.each(text, found);
        }
        // The parts overlap, and all but the first report only what ends past the overlap.
        let stride = (text.len() - longest).div_ceil(LANES);
        let part = |at: usize| &text[at * stride..text.len().min((at + 1) * stride + longest)];
        let mut hits: [Vec<Hit>; LANES] = Default::default();
        self.each_of_many(&array::from_fn::<_, LANES, _>(part), |at, hit| {
            if at == 0 || hit.end > longest {
                hits[at].push(Hit { end: at * stride + hit.end, ..hit });
            }
        });
        hits.into_iter().flatten().for_each(found);
    }

    /// Checks a serialised DFA in full, which [`Matcher::serialised`] leaves out.
    pub fn validate(&self) -> Result<(), String> {
        match &self.engine {
            Engine::Dense(bytes, _) => {
                dense::DFA::from_bytes(bytes).map(drop).map_err(|error| error.to_string())
            }
            Engine::Sparse(bytes, _) => {
                sparse::DFA::from_bytes(bytes).map(drop).map_err(|error| error.to_string())
            }
            Engine::Lazy(_) => Ok(()),
        }
    }
}

#[inline]
#[allow(unsafe_code)]
fn load<'a>(
    bytes: &'static [u8],
    loaded: &'a OnceLock<Box<dense::DFA<&'static [u32]>>>,
) -> &'a dense::DFA<&'static [u32]> {
    loaded.get_or_init(|| {
        // SAFETY: the caller of `Matcher::serialised` vouches for the bytes.
        let read = unsafe { dense::DFA::from_bytes_unchecked(bytes) };
        Box::new(read.expect("the compiler serialised this DFA").0)
    })
}

#[inline]
#[allow(unsafe_code)]
fn load_sparse<'a>(
    bytes: &'static [u8],
    loaded: &'a OnceLock<Box<sparse::DFA<&'static [u8]>>>,
) -> &'a sparse::DFA<&'static [u8]> {
    loaded.get_or_init(|| {
        // SAFETY: the caller of `Matcher::serialised` vouches for the bytes.
        let read = unsafe { sparse::DFA::from_bytes_unchecked(bytes) };
        Box::new(read.expect("the compiler serialised this DFA").0)
    })
}
