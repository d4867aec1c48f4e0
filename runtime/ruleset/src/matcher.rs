//! One interface over DFAs serialised at build time and lazy DFAs made from users' rules.

use std::array;
use std::sync::OnceLock;

use regex_automata::dfa::{Automaton, dense, sparse};
use regex_automata::nfa::thompson::{self, NFA, WhichCaptures};
use regex_automata::util::{pool::Pool, primitives::StateID, syntax};
use regex_automata::{Anchored, HalfMatch, Input, MatchKind, hybrid};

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
    /// One lookup per byte, for the matchers that see every line.
    Dense,
    /// A tenth of the size and a few times slower, for those of one rule.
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
const INFALLIBLE: &str = "a matcher's search cannot fail";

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
        let input = Input::new(text).anchored(Anchored::Yes);
        match &self.engine {
            Engine::Dense(bytes, dfa) => load(bytes, dfa).try_search_fwd(&input),
            Engine::Sparse(bytes, dfa) => load_sparse(bytes, dfa).try_search_fwd(&input),
            Engine::Lazy(lazy) => lazy.dfa.try_search_fwd(&mut lazy.caches.get(), &input),
        }
        .expect(INFALLIBLE)
        .map(Hit::from)
    }

    /// Calls `found` with every match, in order of where they end.
    #[inline]
    pub fn each(&self, text: &[u8], mut found: impl FnMut(Hit)) {
        let input = Input::new(text).anchored(self.mode.anchored());
        match &self.engine {
            Engine::Dense(bytes, dfa) => each_match(load(bytes, dfa), &input, found),
            Engine::Sparse(bytes, dfa) => each_match(load_sparse(bytes, dfa), &input, found),
            Engine::Lazy(lazy) => {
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

    /// Like [`Matcher::each`], but faster on a long text, for literal patterns of at most `longest`
    /// bytes in [`Mode::Anywhere`].
    pub fn each_literal(&self, text: &[u8], longest: usize, found: impl FnMut(Hit)) {
        match &self.engine {
            Engine::Dense(bytes, dfa) if text.len() > 64 * longest => {
                matches_in_lanes(load(bytes, dfa), text, longest).into_iter().for_each(found);
            }
            _ => self.each(text, found),
        }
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

/// Walks `dfa` over `text` from `state`, reporting matches at offsets from `base`. Gives the state
/// reached, unless it is dead.
#[inline]
fn walk(
    dfa: &impl Automaton,
    mut state: StateID,
    text: &[u8],
    base: usize,
    found: &mut impl FnMut(Hit),
) -> Option<StateID> {
    for (at, &byte) in text.iter().enumerate() {
        state = dfa.next_state(state, byte);
        if dfa.is_special_state(state) {
            if dfa.is_dead_state(state) {
                return None;
            }
            report(dfa, state, base + at, found);
        }
    }
    Some(state)
}

/// A DFA reports a match one byte after its end.
#[inline]
fn report(dfa: &impl Automaton, state: StateID, end: usize, found: &mut impl FnMut(Hit)) {
    if dfa.is_match_state(state) {
        for index in 0..dfa.match_len(state) {
            found(Hit { pattern: dfa.match_pattern(state, index).as_usize(), end });
        }
    }
}

#[inline]
fn each_match(dfa: &impl Automaton, input: &Input<'_>, mut found: impl FnMut(Hit)) {
    let (start, text) = (dfa.start_state_forward(input).expect(INFALLIBLE), input.haystack());
    if let Some(state) = walk(dfa, start, text, 0, &mut found) {
        report(dfa, dfa.next_eoi_state(state), text.len(), &mut found);
    }
}

/// How many stretches of a text are walked side by side. Each step of a DFA waits for the last
/// one's lookup, so one walk leaves the processor idle.
const LANES: usize = 6;

/// The matches of patterns that are at most `longest` bytes long and do not look around.
fn matches_in_lanes(dfa: &impl Automaton, text: &[u8], longest: usize) -> Vec<Hit> {
    // Lanes overlap, and all but the first report only what ends past the overlap.
    let stride = (text.len() - longest) / LANES;
    let lanes: [&[u8]; LANES] = array::from_fn(|lane| &text[lane * stride..][..stride + longest]);
    let mut states = [dfa.start_state_forward(&Input::new(text)).expect(INFALLIBLE); LANES];
    let mut hits = Vec::new();
    for at in 0..stride + longest {
        let bytes = lanes.map(|lane| lane[at]);
        states = array::from_fn(|lane| dfa.next_state(states[lane], bytes[lane]));
        if states.iter().fold(false, |any, &state| any | dfa.is_special_state(state)) {
            let reporting = if at >= longest { LANES } else { 1 };
            for (lane, state) in states.into_iter().enumerate().take(reporting) {
                report(dfa, state, lane * stride + at, &mut |hit| hits.push(hit));
            }
        }
    }
    let (done, found) = (LANES * stride + longest, &mut |hit| hits.push(hit));
    if let Some(state) = walk(dfa, states[LANES - 1], &text[done..], done, found) {
        report(dfa, dfa.next_eoi_state(state), text.len(), found);
    }
    hits.sort_by_key(|hit| hit.end);
    hits
}
