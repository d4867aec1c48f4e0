//! The responses that the proxy reads: a reply that it guards, and a refusal that it explains.

use std::error::Error;
use std::pin::Pin;
use std::task::{Context, Poll, ready};

use http_body_util::{BodyExt, Limited};
use hyper::body::{Bytes, Frame};
use hyper::header::{ACCEPT_ENCODING, CONTENT_ENCODING, CONTENT_LENGTH, CONTENT_TYPE, HeaderValue};
use hyper::http::response::Parts;
use hyper::{HeaderMap, Response, StatusCode};
use reqwest::Body;
use serde_json::Value;
use tokio::task::block_in_place;

use super::body::MAX_BODY;
use super::inflate::Inflater;
use super::reply::{self, Refusal};
use crate::history::Oversight;
use crate::reply::Watch;

/// Follows the provider's own words, by which Claude Code knows to drop its thinking and go on.
const SIGNED_HISTORY: &str = "(squeeze: a secret was masked in an earlier result, and the model's \
    signed thinking is bound to that result as it was. Start a new conversation, or compact this \
    one, or rewind it to before that result.)";

type Failure = Box<dyn Error + Send + Sync>;
/// Is told why a reply was ended.
type Report = Box<dyn Fn(&str) + Send + Sync>;

/// What is to be read in the response to one request.
#[derive(Default)]
pub(super) struct Inspection {
    pub oversight: Option<Oversight>,
    pub has_masked_signed_history: bool,
}

impl Inspection {
    /// Keeps upstream from answering in an encoding that cannot be read.
    pub fn prepare(&self, request: &mut HeaderMap) {
        if self.oversight.is_some() || self.has_masked_signed_history {
            request.insert(ACCEPT_ENCODING, HeaderValue::from_static("identity"));
        }
    }

    /// The response for the client. `path` is that of the request.
    pub async fn apply(
        self,
        response: Response<Body>,
        path: &str,
        report: Report,
    ) -> Result<Response<Body>, Refusal> {
        let (head, body) = response.into_parts();
        let inspected = match self.oversight.map(Watch::new) {
            Some(watch) if head.status.is_success() => match is_streamed(&head.headers, path) {
                true => guard_stream(head, body, watch, report),
                false => guard_whole(head, body, watch, report).await,
            },
            _ if self.has_masked_signed_history && head.status.is_client_error() => {
                explain(head, body, SIGNED_HISTORY).await
            }
            _ => Ok(Response::from_parts(head, body)),
        };
        inspected.map_err(unreadable)
    }
}

pub(super) fn unreadable(cause: Failure) -> Refusal {
    Refusal::new(StatusCode::BAD_GATEWAY, format!("cannot read the reply: {cause}"))
}

fn is_streamed(headers: &HeaderMap, path: &str) -> bool {
    let media_type = headers.get(CONTENT_TYPE).and_then(|value| value.to_str().ok());
    // Gemini may stream a JSON array.
    !media_type.is_some_and(|name| name.starts_with("application/json"))
        || path.ends_with(":streamGenerateContent")
}

async fn collect(body: Body) -> Result<Bytes, Failure> {
    Ok(Limited::new(body, MAX_BODY).collect().await?.to_bytes())
}

/// For a body that is no longer the one that came.
fn forget_encoding(head: &mut Parts) {
    head.headers.remove(CONTENT_ENCODING);
    head.headers.remove(CONTENT_LENGTH);
}

async fn guard_whole(
    head: Parts,
    body: Body,
    mut watch: Watch<Oversight>,
    report: Report,
) -> Result<Response<Body>, Failure> {
    let bytes = collect(body).await?;
    block_in_place(|| {
        watch.push(&Inflater::of(&head.headers)?.push(&bytes)?);
        watch.finish();
        watch.refusal().inspect(|refusal| report(refusal));
        let Some(mut error) = watch.error() else {
            return Ok(Response::from_parts(head, bytes.into()));
        };
        // AWS's clients look for the cause and its kind in places of their own.
        let is_from_aws = head.headers.contains_key("x-amzn-requestid");
        if is_from_aws {
            error["message"] = watch.refusal().into();
        }
        let mut response = reply::json(&error);
        if is_from_aws {
            let kind = HeaderValue::from_static("ValidationException");
            response.headers_mut().insert("x-amzn-errortype", kind);
        }
        *response.status_mut() = StatusCode::BAD_REQUEST;
        Ok(response)
    })
}

fn guard_stream(
    mut head: Parts,
    body: Body,
    watch: Watch<Oversight>,
    report: Report,
) -> Result<Response<Body>, Failure> {
    let inflater = Inflater::of(&head.headers)?;
    forget_encoding(&mut head);
    let guarded = Guarded { upstream: Some(body), inflater, watch, report };
    Ok(Response::from_parts(head, Body::wrap(guarded)))
}

/// A streamed reply, decompressed, as far as its watch lets it through.
struct Guarded {
    /// `None` once the reply has ended. To drop it is to cancel the request.
    upstream: Option<Body>,
    inflater: Inflater,
    watch: Watch<Oversight>,
    report: Report,
}

impl hyper::body::Body for Guarded {
    type Data = Bytes;
    type Error = Failure;

    fn poll_frame(
        self: Pin<&mut Self>,
        context: &mut Context<'_>,
    ) -> Poll<Option<Result<Frame<Bytes>, Failure>>> {
        let this = self.get_mut();
        while let Some(upstream) = &mut this.upstream {
            let frame = ready!(Pin::new(upstream).poll_frame(context)).transpose()?;
            let has_ended = frame.is_none();
            let plain = match frame.and_then(|frame| frame.into_data().ok()) {
                Some(bytes) => this.inflater.push(&bytes)?,
                None => Vec::new(),
            };
            // The guard may read files, which must not hold up the streams of other clients.
            let relayed = block_in_place(|| match has_ended {
                true => this.watch.finish(),
                false => this.watch.push(&plain),
            });
            let refusal = this.watch.refusal().inspect(|refusal| (this.report)(refusal));
            if has_ended || refusal.is_some() {
                this.upstream = None;
            }
            if !relayed.is_empty() {
                return Poll::Ready(Some(Ok(Frame::data(relayed.into()))));
            }
        }
        Poll::Ready(None)
    }
}

/// Adds `note` to a refusal over a signature. Any other stays as it came.
pub(super) async fn explain(
    mut head: Parts,
    body: Body,
    note: &str,
) -> Result<Response<Body>, Failure> {
    let bytes = collect(body).await?;
    let plain = Inflater::of(&head.headers).and_then(|mut inflater| inflater.push(&bytes));
    let Some(explained) = plain.ok().and_then(|plain| explained(&plain, note)) else {
        return Ok(Response::from_parts(head, bytes.into()));
    };
    forget_encoding(&mut head);
    Ok(Response::from_parts(head, explained.into()))
}

fn explained(error: &[u8], note: &str) -> Option<String> {
    let mut error: Value = serde_json::from_slice(error).ok()?;
    let places = ["/error/message", "/0/error/message", "/message", "/error"];
    let place = places.iter().find(|place| error.pointer(place).is_some_and(Value::is_string))?;
    let message = error.pointer_mut(place)?;
    let own = message.as_str()?;
    let lowered = own.to_ascii_lowercase();
    ["signature", "thinking"].iter().find(|word| lowered.contains(**word))?;
    *message = format!("{own} {note}").into();
    Some(error.to_string())
}
