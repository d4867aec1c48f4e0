//! Reading a request's body, within a limit and through its compression.

use std::io::{self, Read, Write};

use brotli_decompressor::Decompressor;
use flate2::Compression;
use flate2::bufread::{DeflateDecoder, MultiGzDecoder, ZlibDecoder};
use flate2::write::{GzEncoder, ZlibEncoder};
use http_body_util::BodyExt;
use hyper::body::{Body, Bytes, Incoming};
use hyper::header::{AUTHORIZATION, CONTENT_ENCODING, CONTENT_LENGTH};
use hyper::http::request::Parts;
use hyper::{HeaderMap, StatusCode};

use super::reply::Refusal;

/// The largest body in bytes, as sent and once decompressed.
pub const MAX_BODY: usize = 128 << 20;
/// Reserved for a body before its bytes arrive, whatever length it declares.
const MAX_RESERVED: usize = 4 << 20;
/// The headers that hold a hash of the body, and are wrong once that has changed.
const DIGESTS: [&str; 4] = ["content-md5", "digest", "content-digest", "repr-digest"];

fn too_large() -> Refusal {
    let message = format!("the request is over the limit of {} MiB", MAX_BODY >> 20);
    Refusal::new(StatusCode::PAYLOAD_TOO_LARGE, message)
}

pub(super) async fn read(body: &mut Incoming) -> Result<Vec<u8>, Refusal> {
    let declared = usize::try_from(body.size_hint().lower()).unwrap_or(usize::MAX);
    if declared > MAX_BODY {
        return Err(too_large());
    }
    let mut bytes = Vec::with_capacity(declared.min(MAX_RESERVED));
    while let Some(frame) = body.frame().await {
        let frame = frame.map_err(|_| Refusal::bad_request("the request's body broke off"))?;
        let data = frame.into_data().unwrap_or_default();
        if bytes.len() + data.len() > MAX_BODY {
            return Err(too_large());
        }
        bytes.extend_from_slice(&data);
    }
    Ok(bytes)
}

/// Reads and forgets a refused body. A client that is still sending would otherwise see its
/// connection reset, and not the reason.
pub(super) async fn discard(mut body: Incoming) {
    while let Some(Ok(_)) = body.frame().await {}
}

/// Whether a request has an AWS signature, which covers its body.
pub(super) fn is_signed(head: &Parts) -> bool {
    let mut keys = head.headers.get_all(AUTHORIZATION).iter();
    keys.any(|key| key.as_bytes().starts_with(b"AWS4-"))
        || head.uri.query().is_some_and(|query| query.contains("X-Amz-Signature="))
}

/// Why a request with an AWS signature and a secret is not sent.
pub(super) fn cannot_sign() -> Refusal {
    Refusal::bad_request(
        "the request holds a secret, and masking it would break its AWS signature (SigV4), which \
         the proxy cannot make again, so it was not sent; give the proxy the same AWS credentials, \
         or use a Bedrock API key (AWS_BEARER_TOKEN_BEDROCK)",
    )
}

/// A body on its way upstream.
pub(super) enum Outgoing {
    AsItCame(Bytes),
    Changed(Bytes, Encoding),
}

impl Outgoing {
    /// Its bytes. `headers` are made to describe them.
    pub fn into_bytes(self, headers: &mut HeaderMap) -> Bytes {
        if let Self::Changed(_, encoding) = self {
            for name in DIGESTS {
                headers.remove(name);
            }
            if matches!(encoding, Encoding::Identity) {
                headers.remove(CONTENT_ENCODING);
            }
        }
        let (Self::AsItCame(bytes) | Self::Changed(bytes, _)) = self;
        headers.insert(CONTENT_LENGTH, bytes.len().into());
        bytes
    }
}

/// A `Content-Encoding` that the proxy can read.
#[derive(Clone, Copy)]
pub(super) enum Encoding {
    Identity,
    Gzip,
    Deflate,
    Brotli,
    Zstd,
}

impl Encoding {
    /// Refuses any other encoding, and several at once: what cannot be read cannot be masked.
    pub fn of(headers: &HeaderMap) -> Result<Self, Refusal> {
        let values = headers.get_all(CONTENT_ENCODING).iter();
        let names = values.flat_map(|value| value.as_bytes().split(|&byte| byte == b','));
        let mut names: Vec<_> = names.map(|name| name.trim_ascii().to_ascii_lowercase()).collect();
        names.retain(|name| !matches!(&name[..], b"" | b"identity"));
        match &names.join(&b',')[..] {
            b"" => Ok(Self::Identity),
            b"gzip" | b"x-gzip" => Ok(Self::Gzip),
            b"deflate" => Ok(Self::Deflate),
            b"br" => Ok(Self::Brotli),
            b"zstd" => Ok(Self::Zstd),
            _ => Err(Refusal::new(
                StatusCode::UNSUPPORTED_MEDIA_TYPE,
                "the request's Content-Encoding is not one of gzip, deflate, br and zstd, so it \
                 cannot be masked and was not sent",
            )),
        }
    }

    /// The plain bytes. Damaged ones are refused, since upstream might read a part of them.
    pub fn decode(self, bytes: &Bytes) -> Result<Bytes, Refusal> {
        let mut rest = &bytes[..];
        let plain = match self {
            Self::Identity => return Ok(bytes.clone()),
            Self::Gzip => read_past_limit(MultiGzDecoder::new(&mut rest)),
            // Some clients leave out the zlib wrapper that HTTP asks for.
            Self::Deflate => read_past_limit(ZlibDecoder::new(&mut rest)).or_else(|_| {
                rest = bytes;
                read_past_limit(DeflateDecoder::new(&mut rest))
            }),
            Self::Brotli => read_brotli(std::mem::take(&mut rest)),
            Self::Zstd => zstd::Decoder::with_buffer(&mut rest).and_then(read_past_limit),
        };
        match plain {
            Ok(plain) if plain.len() > MAX_BODY => Err(too_large()),
            Ok(plain) if rest.is_empty() => Ok(plain.into()),
            _ => Err(Refusal::bad_request(
                "the request's body is not valid in its Content-Encoding, so it cannot be masked \
                 and was not sent",
            )),
        }
    }

    /// A changed body in this encoding. In place of Brotli, it goes uncompressed.
    pub fn encode(self, plain: Bytes) -> io::Result<Outgoing> {
        let packed = match self {
            Self::Identity | Self::Brotli => return Ok(Outgoing::Changed(plain, Self::Identity)),
            Self::Gzip => {
                let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
                encoder.write_all(&plain)?;
                encoder.finish()?
            }
            Self::Deflate => {
                let mut encoder = ZlibEncoder::new(Vec::new(), Compression::fast());
                encoder.write_all(&plain)?;
                encoder.finish()?
            }
            Self::Zstd => zstd::bulk::compress(&plain, 1)?,
        };
        Ok(Outgoing::Changed(packed.into(), self))
    }
}

/// The decoder ignores bytes after the stream, which show in that the last is not needed.
fn read_brotli(bytes: &[u8]) -> io::Result<Vec<u8>> {
    let read = |bytes| read_past_limit(Decompressor::new(bytes, 1 << 16));
    let plain = read(bytes)?;
    match plain.len() <= MAX_BODY && read(&bytes[..bytes.len().saturating_sub(1)]).is_ok() {
        true => Err(io::ErrorKind::InvalidData.into()),
        false => Ok(plain),
    }
}

/// Reads to the end, or to one byte past the limit.
fn read_past_limit(decoder: impl Read) -> io::Result<Vec<u8>> {
    let mut plain = Vec::new();
    decoder.take(MAX_BODY as u64 + 1).read_to_end(&mut plain)?;
    Ok(plain)
}
