//! A line's shape: its tokens, with a wildcard for each that is a value on the face of it.

use squeeze_ruleset::RuleSet;

use super::header::header_len;
use super::token::{
    FAILED_STATUS, MIN_CONSTANTS, Role, Shown, Token, WILDCARD, constants, key_of,
    punctuation_token, push_punctuation, push_wildcard, text_token,
};
use super::words::{Word, Words, hash_of};

/// Past this many tokens, only outcomes are added to a shape.
const MAX_TOKENS: usize = 128;
/// How many of those.
const MAX_LATE_OUTCOMES: usize = 8;

/// The lengths of an address such as `fe80::1`, in bytes.
const MIN_ADDRESS: usize = 7;
const MAX_ADDRESS: usize = 128;

/// A line, as its template sees it.
#[derive(Clone, Copy)]
pub(super) struct Shape<'t> {
    pub header: &'t [Token],
    /// The message, after a token for what counts in the header.
    pub tokens: &'t [Token],
}

/// The shape of a declared template, which merges with no other.
pub(super) fn declared(template: &str) -> [Token; 1] {
    [Token { hash: !hash_of(template.as_bytes()), role: Role::Outcome, ..Token::ANY }]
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
    header: Vec<Token>,
    tokens: Vec<Token>,
}

impl<'r> Shaper<'r> {
    pub fn new(rules: &'r RuleSet) -> Self {
        Self { words: Words::new(rules), header: Vec::new(), tokens: Vec::new() }
    }

    /// The shape of `line` from `at` on. The line is shorter than 64 KiB.
    pub fn shape(&mut self, line: &[u8], mut at: usize) -> Shape<'_> {
        self.tokens.clear();
        let is_stamped = at > 0;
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
                Byte::Punctuation if self.tokens.len() >= MAX_TOKENS => {}
                Byte::Punctuation => {
                    let ends_key = byte == b'='
                        && !is_spaced
                        && self.tokens.last().is_some_and(Token::is_constant);
                    push_punctuation(&mut self.tokens, punctuation_token(byte, start, is_spaced));
                    if ends_key && is_empty_value(&line[at..]) {
                        self.push_value(Token { is_spaced: false, ..Token::ANY });
                    }
                }
                Byte::Word => {
                    at += word_len(&line[at..]);
                    let may_be_address = at - start <= 4 && line.get(at) == Some(&b':');
                    let (hash, word) = match may_be_address.then(|| address_len(&line[start..])) {
                        Some(Some(len)) => {
                            at = start + len;
                            (0, Word::Value)
                        }
                        _ => self.words.look_up(&line[start..at]),
                    };
                    let token = text_token(hash, start, at, is_spaced);
                    self.add_word(token, word, line.get(at).copied(), &mut context);
                }
            }
            is_spaced = false;
        }
        self.split_off_header(line, is_stamped);
        Shape { header: &self.header, tokens: &self.tokens }
    }

    #[inline]
    fn add_word(&mut self, token: Token, word: Word, next: Option<u8>, context: &mut Context) {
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
            _ if previous == Word::BeforeMessage && self.opens_value(token) => {
                self.push(Token { role: Role::State, ..token });
            }
            _ if self.is_assigned(token, next) => self.push_value(token),
            Word::State if !self.opens_value(token) => {
                self.push(Token { role: Role::State, ..token })
            }
            _ if previous == Word::BeforeName => self.push(Token { role: Role::Name, ..token }),
            Word::Compound => self.push(Token { role: Role::Name, ..token }),
            _ => self.push(token),
        }
        match word {
            Word::BeforeStatus => context.status_within = 2,
            Word::ValueBeforeStatus => context.status_within = 1,
            Word::Request => context.blanks_to_status = Some(2),
            _ => {}
        }
    }

    /// Whether `token` opens the value of `key=value`, `key="value"` or `"key": "value"`.
    fn opens_value(&self, token: Token) -> bool {
        !token.is_spaced
            && match self.tokens.as_slice() {
                [.., sign] if sign.is(b'=') => true,
                [.., sign, quote] if sign.is(b'=') => quote.is(b'"'),
                [.., key_end, colon, quote] => key_end.is(b'"') && colon.is(b':') && quote.is(b'"'),
                _ => false,
            }
    }

    /// Whether `token`, before the byte `next`, is all of a key's value. Several words in quotes
    /// may be a message.
    fn is_assigned(&self, token: Token, next: Option<u8>) -> bool {
        self.opens_value(token)
            && (next != Some(b' ') || self.tokens.last().is_some_and(|last| last.is(b'=')))
    }

    #[inline]
    fn push_value(&mut self, token: Token) {
        if self.tokens.len() < MAX_TOKENS {
            push_wildcard(&mut self.tokens, token.widened());
        }
    }

    /// Moves the header out of the tokens, and leaves one in its place for what counts in it.
    fn split_off_header(&mut self, line: &[u8], is_stamped: bool) {
        let len = header_len(&self.tokens, line, is_stamped);
        self.header.clear();
        self.header.extend(&self.tokens[..len]);
        // A word or none, such as `started`, means little without its source.
        let is_short = len > 0 && constants(&self.tokens[len..]) < MIN_CONSTANTS;
        let hash =
            key_of(self.header.iter().filter(|token| is_short || token.role == Role::Outcome));
        let stand_in =
            (hash != key_of(&[])).then_some(Token { hash, role: Role::Header, ..Token::ANY });
        self.tokens.splice(..len, stand_in);
    }

    #[inline]
    fn push(&mut self, token: Token) {
        let spare = if token.role == Role::Outcome { MAX_LATE_OUTCOMES } else { 0 };
        if self.tokens.len() < MAX_TOKENS + spare {
            self.tokens.push(token);
        }
    }
}

/// Whether a key's value is empty, given the `rest` of the line after its `=`.
fn is_empty_value(rest: &[u8]) -> bool {
    match rest {
        [] | [b',' | b';' | b')' | b']' | b'}', ..] => true,
        [b' ', ..] => {
            let next = rest.trim_ascii_start();
            next.get(word_len(next)) == Some(&b'=')
        }
        _ => false,
    }
}

#[inline]
fn word_len(text: &[u8]) -> usize {
    text.iter().take_while(|&&byte| BYTES[usize::from(byte)] == Byte::Word).count()
}

/// The length of the hardware or IPv6 address that opens `text`. Some of its groups, such as `ab`,
/// would pass for words.
fn address_len(text: &[u8]) -> Option<usize> {
    let is_in_address = |byte: &&u8| byte.is_ascii_hexdigit() || **byte == b':';
    let len = text.iter().take(MAX_ADDRESS).take_while(is_in_address).count();
    let address = text[..len].strip_suffix(b":").unwrap_or(&text[..len]);
    if address.len() < MIN_ADDRESS || text.get(len).is_some_and(u8::is_ascii_alphanumeric) {
        return None;
    }
    let groups = || address.split(|&byte| byte == b':');
    let is_shortened = groups().any(<[u8]>::is_empty) && address.iter().any(u8::is_ascii_digit);
    (is_shortened || groups().count() >= 6)
        .then(|| address.len() + word_len(&text[address.len()..]))
}
