//! A line's header: the time, severity, host, thread and logger before its message.
//!
//! Only a header's outcomes decide a template. The rest is shown where all its lines agree.

use super::token::{Role, Shown, Token, push_wildcard};

/// How many of the `tokens` of `line` are its header. `is_stamped` says that a prefix, such as a
/// timestamp, came before them.
pub(super) fn header_len(tokens: &[Token], line: &[u8], is_stamped: bool) -> usize {
    if !is_stamped && !opens_with_stamp(tokens, line) {
        return 0;
    }
    let mut len = 0;
    loop {
        let mut field = first_field(&tokens[len..]);
        if !is_header_field(field, line) {
            // A plain word is a host if a program follows it: `gateway sshd[81]:`.
            let program = first_field(&tokens[len + field.len()..]);
            if field.len() != 1 || field[0].role != Role::Word || !is_program(program) {
                return len;
            }
            (len, field) = (len + 1, program);
        }
        len += field.len();
        if matches!(field, [.., source, colon] if colon.is(b':') && source.role != Role::Wildcard) {
            return len;
        }
    }
}

/// Whether a time of day, or a value and a severity, come before the first word.
fn opens_with_stamp(tokens: &[Token], line: &[u8]) -> bool {
    let lead = tokens.iter().take_while(|token| !has_letters(token, line)).count();
    if !tokens[..lead].iter().any(Token::is_wildcard) && !tokens.iter().take(2).any(is_outcome) {
        return false;
    }
    let first_word = tokens.iter().find(|token| has_letters(token, line) && !is_outcome(token));
    let text = &line[..first_word.map_or(line.len(), |word| word.start.into())];
    let is_clock = |bytes: &[u8]| {
        matches!(bytes, [b':', b'0'..=b'5', b'0'..=b'9', b':'] | [b':', b'0'..=b'9', b':', _])
    };
    text.windows(4).any(is_clock) || tokens.get(lead).is_some_and(|next| is_severity(next, line))
}

/// The tokens up to the first blank or bar outside brackets.
fn first_field(tokens: &[Token]) -> &[Token] {
    let mut depth = 0_usize;
    for (at, token) in tokens.iter().enumerate() {
        if at > 0 && depth == 0 && (token.is_spaced || tokens[at - 1].is(b'|')) {
            return &tokens[..at];
        }
        depth = depth_after(token, depth);
    }
    if depth == 0 { tokens } else { &[] }
}

fn depth_after(token: &Token, depth: usize) -> usize {
    match token.punctuation {
        b'[' | b'(' => depth + 1,
        b']' | b')' => depth.saturating_sub(1),
        _ => depth,
    }
}

/// Whether a field has only values, names and severities outside its brackets.
fn is_header_field(field: &[Token], line: &[u8]) -> bool {
    let is_tag = field.last().is_some_and(|last| last.is(b':') || last.is(b'|'));
    let mut depth = 0;
    let fits = |token: &Token| {
        depth = depth_after(token, depth);
        match token.role {
            _ if depth > 0 => true,
            Role::Punctuation => !b"={\"".contains(&token.punctuation),
            Role::Outcome => is_severity(token, line),
            Role::Word if is_tag => token.text(line)[1..].iter().any(u8::is_ascii_uppercase),
            Role::Word => !has_letters(token, line),
            Role::Name | Role::Wildcard => true,
            Role::State | Role::Header => false,
        }
    };
    !field.is_empty() && (field.iter().all(fits) || is_program(field))
}

/// Whether a field is like `sshd[81]:`.
fn is_program(field: &[Token]) -> bool {
    matches!(field, [_, .., open, process, close, colon]
        if open.is(b'[') && process.is_wildcard() && close.is(b']') && colon.is(b':'))
}

fn is_outcome(token: &Token) -> bool {
    token.role == Role::Outcome
}

fn is_severity(token: &Token, line: &[u8]) -> bool {
    is_outcome(token)
        && token.shown == Shown::Text
        && token.text(line).iter().all(u8::is_ascii_uppercase)
}

fn has_letters(token: &Token, line: &[u8]) -> bool {
    token.text(line).iter().any(|byte| byte.is_ascii_alphabetic() || !byte.is_ascii())
}

/// Puts a wildcard in `header` where `other`, which has the same outcomes, differs from it.
pub(super) fn widen_to_cover(header: &mut Vec<Token>, other: &[Token]) {
    let is_same = |(ours, theirs): &(&Token, &Token)| ours.hash == theirs.hash;
    if header.len() == other.len() && header.iter().zip(other).all(|pair| is_same(&pair)) {
        return;
    }
    let mut widened = Vec::with_capacity(header.len() + 1);
    let mut outcomes = header.iter().filter(|token| is_outcome(token));
    for (ours, theirs) in header.split(is_outcome).zip(other.split(is_outcome)) {
        let before = ours.iter().zip(theirs).take_while(is_same).count();
        let (rest, their_rest) = (&ours[before..], &theirs[before..]);
        let after = rest.iter().rev().zip(their_rest.iter().rev()).take_while(is_same).count();
        widened.extend(&ours[..before]);
        if after < rest.len().max(their_rest.len()) {
            push_wildcard(&mut widened, rest.first().map_or(Token::ANY, |first| first.widened()));
        }
        for &token in &rest[rest.len() - after..] {
            match token.role {
                Role::Wildcard => push_wildcard(&mut widened, token),
                _ => widened.push(token),
            }
        }
        widened.extend(outcomes.next());
    }
    *header = widened;
}
