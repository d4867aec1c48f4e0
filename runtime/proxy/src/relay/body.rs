//! Reading a request's body, within a limit and through its compression.

use std::borrow::Cow;
use std::io::{self, Read, Write};

use flate2::Compression;
use flate2::read::MultiGzDecoder;
use flate2::write::GzEncoder;
use http_body_util::BodyExt;
use hyper::body::{Body, Incoming};
use hyper::header::CONTENT_ENCODING;
use hyper::{HeaderMap, StatusCode};

use super::reply::Refusal;

/// The largest conversation in bytes, as sent and once decompressed.
pub const MAX_BODY: usize = 128 << 20;
/// Reserved for a body before its bytes arrive, whatever length it declares.
const MAX_RESERVED: usize = 4 << 20;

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

/// A `Content-Encoding` that the proxy can read and write.
#[derive(Clone, Copy)]
pub(super) enum Encoding {
    Identity,
    Gzip,
    Zstd,
}

impl Encoding {
    pub fn of(headers: &HeaderMap) -> Option<Self> {
        let mut values = headers.get_all(CONTENT_ENCODING).iter();
        let Some(value) = values.next() else { return Some(Self::Identity) };
        match &*value.as_bytes().to_ascii_lowercase() {
            _ if values.next().is_some() => None,
            b"" | b"identity" => Some(Self::Identity),
            b"gzip" | b"x-gzip" => Some(Self::Gzip),
            b"zstd" => Some(Self::Zstd),
            _ => None,
        }
    }

    /// The plain bytes, or `None` if they are damaged, which is for upstream to say.
    pub fn decode(self, bytes: &[u8]) -> Result<Option<Cow<'_, [u8]>>, Refusal> {
        let plain = match self {
            Self::Identity => return Ok(Some(bytes.into())),
            Self::Gzip => read_past_limit(MultiGzDecoder::new(bytes)),
            Self::Zstd => zstd::Decoder::with_buffer(bytes).and_then(read_past_limit),
        };
        match plain {
            Ok(plain) if plain.len() > MAX_BODY => Err(too_large()),
            plain => Ok(plain.ok().map(Cow::Owned)),
        }
    }

    pub fn encode(self, plain: Vec<u8>) -> io::Result<Vec<u8>> {
        match self {
            Self::Identity => Ok(plain),
            Self::Gzip => {
                let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
                encoder.write_all(&plain)?;
                encoder.finish()
            }
            Self::Zstd => zstd::bulk::compress(&plain, 1),
        }
    }
}

/// Reads to the end, or to one byte past the limit.
fn read_past_limit(decoder: impl Read) -> io::Result<Vec<u8>> {
    let mut plain = Vec::new();
    decoder.take(MAX_BODY as u64 + 1).read_to_end(&mut plain)?;
    Ok(plain)
}
