//! Bodies and uploaded files of any kind: JSON, a form, several parts, or plain bytes.

use std::borrow::Cow;
use std::ops::Range;

use memchr::memmem;

use super::spelling::{Encoding, Spelling};
use super::{Format, Request, Role, Text, media, shape};

/// The longest line that may part a body: two dashes and 70 characters (RFC 2046, section 5.1.1).
const MAX_DELIMITER: usize = 72;
/// From this part or field on, the rest of a body is read as one.
const MAX_PARTS: usize = 1 << 16;

pub fn read(format: Option<Format>, body: &[u8]) -> Request {
    match multipart(body).or_else(|| form(body)) {
        Some(texts) => Request { texts, ..Request::default() },
        None => file(format, body),
    }
}

fn file(format: Option<Format>, bytes: &[u8]) -> Request {
    let start = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes).trim_ascii_start();
    if matches!(start.first(), Some(b'{' | b'[')) {
        return shape::read(format, &as_text(bytes));
    }
    let has_text = !start.is_empty() && !media::is_opaque(bytes);
    let texts = has_text.then(|| bare(0..bytes.len(), Encoding::Plain)).into_iter().collect();
    Request { texts, ..Request::default() }
}

/// `bytes` with a question mark for each that is not UTF-8, so that all others keep their places.
fn as_text(bytes: &[u8]) -> Cow<'_, str> {
    simdutf8::basic::from_utf8(bytes).map(Cow::from).unwrap_or_else(|_| {
        let chunks = bytes.utf8_chunks();
        chunks.flat_map(|chunk| [chunk.valid(), &"???"[..chunk.invalid().len()]]).collect()
    })
}

fn bare(span: Range<usize>, encoding: Encoding) -> Text {
    Text::new(Role::Attachment, span, Spelling::Bare(encoding))
}

/// The texts of a multipart body, which is known by its first line coming again.
fn multipart(body: &[u8]) -> Option<Vec<Text>> {
    let first_line = body.trim_ascii_start();
    first_line.starts_with(b"--").then_some(())?;
    let length =
        first_line.iter().take(MAX_DELIMITER + 1).position(|byte| b"\r\n".contains(byte))?;
    let delimiter = [b"\n", &first_line[..length]].concat();
    memmem::find(body, &[&delimiter[..], b"--"].concat())?;

    let (mut texts, mut start) = (Vec::new(), body.len() - first_line.len() + length);
    let ends: Vec<usize> =
        memmem::find_iter(body, &delimiter).filter(|&end| end >= start).take(MAX_PARTS).collect();
    for end in ends.into_iter().chain([body.len()]) {
        let part = body[start..end].strip_suffix(b"\r").unwrap_or(&body[start..end]);
        let blank_line = |line: &str| Some(memmem::find(part, line.as_bytes())? + line.len());
        let head = ["\n\r\n", "\n\n"].into_iter().filter_map(blank_line).min().unwrap_or(0);
        let (headers, content) = (part[..head].to_ascii_lowercase(), start + head);
        texts.push(bare(start..content, Encoding::Plain));
        let is_base64 = memmem::find(&headers, b"transfer-encoding: base64").is_some();
        match is_base64.then(|| Encoding::Base64.decode(&part[head..])).flatten() {
            Some(bytes) if media::is_opaque(&bytes) => {}
            Some(_) => texts.push(bare(content..start + part.len(), Encoding::Base64)),
            None => texts.extend(file(None, &part[head..]).only_masked().texts.into_iter().map(
                |text| Text { span: content + text.span.start..content + text.span.end, ..text },
            )),
        }
        start = end + delimiter.len();
    }
    Some(texts)
}

/// The texts of a URL-encoded form that has something to decode. Any other reads as plain text.
fn form(body: &[u8]) -> Option<Vec<Text>> {
    let is_allowed = |byte: &u8| byte.is_ascii_graphic() && !b"\"{}[]".contains(byte);
    (body.iter().all(is_allowed) && body.contains(&b'=') && body.contains(&b'%')).then_some(())?;
    let mut start = 0;
    let mut texts = Vec::new();
    for field in body.splitn(MAX_PARTS, |&byte| byte == b'&') {
        let end = start + field.len();
        // A value is read with its name, which may show that it is a secret.
        texts.push(bare(start..end, Encoding::Form));
        start = end + 1;
    }
    Some(texts)
}
