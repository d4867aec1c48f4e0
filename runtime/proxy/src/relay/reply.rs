//! The responses that the proxy writes itself.

use hyper::header::{
    CACHE_CONTROL, CONTENT_TYPE, HeaderValue, RETRY_AFTER, WWW_AUTHENTICATE, X_CONTENT_TYPE_OPTIONS,
};
use hyper::{Response, StatusCode};
use reqwest::Body;
use serde_json::json;

/// Why a request got no further. The message never holds a key or a query.
#[derive(Debug)]
pub(super) struct Refusal {
    pub status: StatusCode,
    pub message: String,
}

impl Refusal {
    pub fn new(status: StatusCode, message: impl Into<String>) -> Self {
        Self { status, message: message.into() }
    }

    pub fn bad_request(message: impl Into<String>) -> Self {
        Self::new(StatusCode::BAD_REQUEST, message)
    }

    /// An error in a shape that Anthropic's, OpenAI's, Google's and AWS's clients all show to the user.
    pub fn into_response(self) -> Response<Body> {
        let kind =
            if self.status.is_server_error() { "api_error" } else { "invalid_request_error" };
        let message = format!("squeeze: {}", self.message);
        let error = json!({ "type": kind, "code": self.status.as_u16(), "message": message });
        let mut response = json(&json!({ "type": "error", "error": error, "message": message }));
        *response.status_mut() = self.status;
        let hint = match self.status {
            StatusCode::TOO_MANY_REQUESTS | StatusCode::SERVICE_UNAVAILABLE => {
                Some((RETRY_AFTER, "2"))
            }
            StatusCode::UNAUTHORIZED => Some((WWW_AUTHENTICATE, "Basic realm=\"squeeze\"")),
            _ => None,
        };
        response
            .headers_mut()
            .extend(hint.map(|(name, value)| (name, HeaderValue::from_static(value))));
        response
    }
}

pub(super) fn json(value: &serde_json::Value) -> Response<Body> {
    content("application/json", format!("{value}\n").into())
}

pub(super) fn content(media_type: &'static str, bytes: Vec<u8>) -> Response<Body> {
    let mut response = Response::new(Body::from(bytes));
    response.headers_mut().extend([
        (CONTENT_TYPE, HeaderValue::from_static(media_type)),
        (CACHE_CONTROL, HeaderValue::from_static("no-store")),
        (X_CONTENT_TYPE_OPTIONS, HeaderValue::from_static("nosniff")),
    ]);
    response
}
