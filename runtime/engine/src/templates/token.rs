//! The tokens that shapes are made of.

/// The constant words that a shape must keep.
pub(super) const MIN_CONSTANTS: usize = 2;

pub(super) const WILDCARD: u64 = 0x2545_f491_4f6c_dd1d;
pub(super) const FAILED_STATUS: u64 = 0x9e6c_63d0_676a_9a99;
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
    /// It stands for what counts in the line's header, and is not shown.
    Header,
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
    /// Its byte if it is punctuation, and otherwise zero.
    pub punctuation: u8,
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
        punctuation: 0,
    };

    pub fn widened(self) -> Self {
        Self { is_spaced: self.is_spaced, ..Self::ANY }
    }

    pub fn is(&self, punctuation: u8) -> bool {
        self.punctuation == punctuation
    }

    pub fn is_wildcard(&self) -> bool {
        self.role == Role::Wildcard
    }

    pub fn is_constant(&self) -> bool {
        !matches!(self.role, Role::Wildcard | Role::Punctuation | Role::Header)
    }

    /// Its text in the line that it comes from. A wildcard has none.
    pub fn text<'l>(&self, line: &'l [u8]) -> &'l [u8] {
        &line[self.start.into()..self.end.into()]
    }
}

pub(super) fn key_of<'t>(tokens: impl IntoIterator<Item = &'t Token>) -> u64 {
    tokens.into_iter().fold(1, |key, token| key.wrapping_mul(BASE).wrapping_add(token.hash))
}

/// The template that `tokens` make of the `line` that they come from.
pub(super) fn text_of<'t>(tokens: impl Iterator<Item = &'t Token>, line: &[u8]) -> String {
    let mut text = Vec::new();
    for token in tokens.filter(|token| token.role != Role::Header) {
        text.extend((token.is_spaced && !text.is_empty()).then_some(b' '));
        text.extend(match token.shown {
            Shown::Text => token.text(line),
            Shown::Wildcard => b"<*>",
            Shown::FailedStatus => b"<error-status>",
        });
    }
    String::from_utf8_lossy(&text).into_owned()
}

pub(super) fn text_token(hash: u64, start: usize, end: usize, is_spaced: bool) -> Token {
    let (start, end) = (start as u16, end as u16);
    Token { hash, start, end, role: Role::Word, shown: Shown::Text, is_spaced, ..Token::ANY }
}

pub(super) fn punctuation_token(byte: u8, at: usize, is_spaced: bool) -> Token {
    let hash = u64::from(byte).wrapping_mul(FAILED_STATUS).rotate_left(29);
    Token { role: Role::Punctuation, punctuation: byte, ..text_token(hash, at, at + 1, is_spaced) }
}

pub(super) fn constants(tokens: &[Token]) -> usize {
    tokens.iter().filter(|token| token.is_constant()).count()
}

/// Adds a wildcard. A run or a list of values makes one, so that its length does not matter.
#[inline]
pub(super) fn push_wildcard(tokens: &mut Vec<Token>, wildcard: Token) {
    match tokens.as_slice() {
        [.., last] if last.is_wildcard() => {}
        [.., value, last] if value.is_wildcard() && b",:=".contains(&last.punctuation) => {
            tokens.pop();
        }
        _ => tokens.push(wildcard),
    }
}

/// Adds punctuation, but drops an aside that only restates the value before it:
/// `2048 (2 KB)`, `10.0.0.1 (example.com)`, `10.0.0.2 ()`.
#[inline]
pub(super) fn push_punctuation(tokens: &mut Vec<Token>, punctuation: Token) {
    let opens_aside = |value: &Token, bracket: &Token| value.is_wildcard() && bracket.is(b'(');
    let aside = match tokens.as_slice() {
        _ if !punctuation.is(b')') => 0,
        [.., value, bracket] if opens_aside(value, bracket) => 1,
        [.., value, bracket, inner] if opens_aside(value, bracket) && inner.is_wildcard() => 2,
        _ => 0,
    };
    match aside {
        0 => tokens.push(punctuation),
        _ => tokens.truncate(tokens.len() - aside),
    }
}
