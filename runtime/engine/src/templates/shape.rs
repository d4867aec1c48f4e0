//! A line's shape: its tokens, with a wildcard for each that is a value on the face of it.

use squeeze_ruleset::RuleSet;

use super::words::{Word, Words, hash_of};

/// Past this many tokens, only outcomes are added to a shape.
const MAX_TOKENS: usize = 128;
/// How many of those.
const MAX_LATE_OUTCOMES: usize = 8;

pub(super) const WILDCARD: u64 = 0x2545_f491_4f6c_dd1d;
const FAILED_STATUS: u64 = 0x9e6c_63d0_676a_9a99;
/// Shapes are hashed as polynomials in this, so that a part can be replaced in constant time.
pub(super) const BASE: u64 = 0x9e37_79b9_7f4a_7c15;

/// How readily a token gives way to a wildcard.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Role {
    Wildcard,
    /// Likely a name: two of them in one place make a wildcard.
    Name,
    /// It takes several.
    Word,
    /// It joins a wildcard, but is no evidence for one.
    State,
    Punctuation,
    /// It never does.
    Outcome,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Token {
    pub hash: u64,
    /// Where it stands in the line.
    pub start: u16,
    pub end: u16,
    pub role: Role,
    /// What a template prints in place of its text.
    pub shown: Shown,
    /// Whether a blank comes before it.
    pub is_spaced: bool,
    pub is_equals_sign: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Shown {
    Text,
    Wildcard,
    FailedStatus,
}

impl Token {
    pub const ANY: Self = Self {
        hash: WILDCARD,
        start: 0,
        end: 0,
        role: Role::Wildcard,
        shown: Shown::Wildcard,
        is_spaced: true,
        is_equals_sign: false,
    };

    pub fn widened(self) -> Self {
        Self { is_spaced: self.is_spaced, ..Self::ANY }
    }
}

pub(super) fn key_of(tokens: &[Token]) -> u64 {
    tokens.iter().fold(1, |key, token| key.wrapping_mul(BASE).wrapping_add(token.hash))
}

/// The shape of a declared template, which merges with no other.
pub(super) fn declared(template: &str) -> [Token; 1] {
    [Token { hash: !hash_of(template.as_bytes()), role: Role::Outcome, ..Token::ANY }]
}

/// The template that `tokens` make of the `line` that they come from.
pub(super) fn text_of(tokens: &[Token], line: &[u8]) -> String {
    let mut text = Vec::new();
    for token in tokens {
        text.extend((token.is_spaced && !text.is_empty()).then_some(b' '));
        text.extend(match token.shown {
            Shown::Text => &line[token.start.into()..token.end.into()],
            Shown::Wildcard => b"<*>",
            Shown::FailedStatus => b"<error-status>",
        });
    }
    String::from_utf8_lossy(&text).into_owned()
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Byte {
    Word,
    Blank,
    Punctuation,
}

static BYTES: [Byte; 256] = {
    let (mut table, punctuation, mut at) = ([Byte::Word; 256], b"=,;:()[]{}\"|", 0);
    while at < punctuation.len() {
        table[punctuation[at] as usize] = Byte::Punctuation;
        at += 1;
    }
    (table[b' ' as usize], table[b'\t' as usize]) = (Byte::Blank, Byte::Blank);
    table
};

/// What the words so far say about the next ones.
#[derive(Default)]
struct Context {
    previous: Word,
    /// A number within this many words is a status.
    status_within: u8,
    /// A number after this many more blanks is a request's status.
    blanks_to_status: Option<u8>,
    /// The last word, if it is a zero that stands alone: its token, and that token's index.
    zero: Option<(Token, usize)>,
}

pub(super) struct Shaper<'r> {
    words: Words<'r>,
    tokens: Vec<Token>,
}

impl<'r> Shaper<'r> {
    pub fn new(rules: &'r RuleSet) -> Self {
        Self { words: Words::new(rules), tokens: Vec::new() }
    }

    /// The shape of `line` from `at` on. The line is shorter than 64 KiB.
    pub fn shape(&mut self, line: &[u8], mut at: usize) -> &[Token] {
        self.tokens.clear();
        let (mut context, mut is_spaced) = (Context::default(), true);
        if self.words.opens_with_level(&line[at..]) {
            let letter = text_token(hash_of(&line[at..=at]), at, at + 1, true);
            self.tokens.push(Token { role: Role::Outcome, ..letter });
            (at, is_spaced) = (at + 1, false);
        }
        while let Some(&byte) = line.get(at) {
            let start = at;
            at += 1;
            match BYTES[usize::from(byte)] {
                Byte::Blank => {
                    if !std::mem::replace(&mut is_spaced, true) {
                        context.blanks_to_status =
                            context.blanks_to_status.and_then(|it| it.checked_sub(1));
                    }
                    continue;
                }
                Byte::Punctuation if byte == b')' && self.ends_in_aside() => {
                    self.tokens.truncate(self.tokens.len() - 2);
                }
                Byte::Punctuation => self.push(Token {
                    role: Role::Punctuation,
                    is_equals_sign: byte == b'=',
                    ..text_token(punctuation_hash(byte), start, at, is_spaced)
                }),
                Byte::Word => {
                    let is_in_word = |it: &&u8| BYTES[usize::from(**it)] == Byte::Word;
                    at += line[at..].iter().take_while(is_in_word).count();
                    let (hash, word) = self.words.look_up(&line[start..at]);
                    self.add_word(text_token(hash, start, at, is_spaced), word, &mut context);
                }
            }
            is_spaced = false;
        }
        &self.tokens
    }

    #[inline]
    fn add_word(&mut self, token: Token, word: Word, context: &mut Context) {
        let previous = std::mem::replace(&mut context.previous, word);
        let is_status = context.status_within > 0 || context.blanks_to_status == Some(0);
        let zero_before = context.zero.take();
        context.status_within = context.status_within.saturating_sub(1);
        let outcome = Token { role: Role::Outcome, ..token };
        match word {
            Word::Zero | Word::Number | Word::ErrorStatus => {
                context.status_within = 0;
                if word == Word::ErrorStatus && is_status {
                    self.push(Token { hash: FAILED_STATUS, shown: Shown::FailedStatus, ..outcome });
                } else if word == Word::Zero && (is_status || previous == Word::Tally) {
                    self.push(outcome);
                } else {
                    self.push_value(token);
                    let stands_alone = word == Word::Zero && token.is_spaced;
                    context.zero = stands_alone.then_some((outcome, self.tokens.len()));
                }
            }
            Word::Outcome => self.push(outcome),
            Word::Tally => {
                if let Some((zero, _)) = zero_before.filter(|it| it.1 == self.tokens.len()) {
                    self.tokens.pop();
                    self.push(zero);
                }
                self.push(outcome);
            }
            Word::ValueWithOutcome(hash) => {
                self.push(Token { hash: u64::from(hash).wrapping_mul(WILDCARD), ..outcome });
            }
            Word::Value | Word::ValueBeforeStatus => self.push_value(token),
            Word::Unit if self.tokens.last().is_some_and(|it| it.role == Role::Wildcard) => {}
            _ if self.is_assigned(token) => self.push_value(token),
            _ if previous == Word::BeforeName => self.push(Token { role: Role::Name, ..token }),
            Word::Compound => self.push(Token { role: Role::Name, ..token }),
            Word::State => self.push(Token { role: Role::State, ..token }),
            _ => self.push(token),
        }
        match word {
            Word::BeforeStatus => context.status_within = 2,
            Word::ValueBeforeStatus => context.status_within = 1,
            Word::Request => context.blanks_to_status = Some(2),
            _ => {}
        }
    }

    /// Whether a bracket would close a value that only restates the one before: `2048 (2 KB)`.
    fn ends_in_aside(&self) -> bool {
        matches!(self.tokens.as_slice(), [.., value, bracket, aside]
            if [value.hash, bracket.hash, aside.hash] == [WILDCARD, punctuation_hash(b'('), WILDCARD])
    }

    /// Whether `token` is the value of `key=value` or `key="value"`.
    fn is_assigned(&self, token: Token) -> bool {
        !token.is_spaced
            && match self.tokens.as_slice() {
                [.., sign] if sign.is_equals_sign => true,
                [.., sign, quote] => sign.is_equals_sign && quote.hash == punctuation_hash(b'"'),
                _ => false,
            }
    }

    /// A run or a list of values makes one wildcard, so that its length does not matter.
    #[inline]
    fn push_value(&mut self, token: Token) {
        let separators = [punctuation_hash(b','), punctuation_hash(b':'), punctuation_hash(b'=')];
        match self.tokens.as_slice() {
            [.., last] if last.role == Role::Wildcard => {}
            [.., value, last]
                if value.role == Role::Wildcard && separators.contains(&last.hash) =>
            {
                self.tokens.pop();
            }
            _ => self.push(token.widened()),
        }
    }

    #[inline]
    fn push(&mut self, token: Token) {
        let spare = if token.role == Role::Outcome { MAX_LATE_OUTCOMES } else { 0 };
        if self.tokens.len() < MAX_TOKENS + spare {
            self.tokens.push(token);
        }
    }
}

fn text_token(hash: u64, start: usize, end: usize, is_spaced: bool) -> Token {
    let (start, end) = (start as u16, end as u16);
    Token { hash, start, end, role: Role::Word, shown: Shown::Text, is_spaced, ..Token::ANY }
}

fn punctuation_hash(byte: u8) -> u64 {
    u64::from(byte).wrapping_mul(FAILED_STATUS).rotate_left(29)
}
