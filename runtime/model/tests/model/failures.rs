//! Whatever goes wrong, the result is that of the rules alone.

use std::time::Duration;

use squeeze_model::Failure;
use squeeze_settings::{ModelApi, Within};

use crate::mock::{LINE_170, Mock, Reply, failure_of, uncached};

#[test]
fn a_silent_endpoint_times_out() {
    for start in ["", "HTTP/1.1 200 OK\r\ncontent-length: 99\r\n\r\n{"] {
        let mut settings = Mock::new(move |_| Reply::Stalls(start)).settings(ModelApi::OpenAi);
        settings.model_timeout.value = Duration::from_millis(200);
        assert_eq!(failure_of(&uncached(&settings)), Failure::TimedOut);
    }
}

#[test]
fn after_a_429_the_endpoint_is_left_alone() {
    let mock = Mock::new(|_| Reply::Raw("429 Too Many Requests".into(), "{}"));
    let model = mock.model();
    assert_eq!([failure_of(&model), failure_of(&model)], [Failure::Refused(429), Failure::Resting]);
    assert_eq!(mock.requests().len(), 1);
}

#[test]
fn nonsense_is_not_used() {
    for answer in
        ["", "170 things failed", "[-170]", "[1.5]", "[170, 900, 901]", "{\"lines\": [170"]
    {
        assert_eq!(failure_of(&Mock::saying(answer).model()), Failure::Nonsense, "{answer}");
    }
    for body in ["<html>", "{}", "{\"choices\": []}"] {
        let mock = Mock::new(move |_| Reply::Raw("200 OK".into(), body));
        assert_eq!(failure_of(&mock.model()), Failure::Nonsense, "{body}");
    }
}

#[test]
fn one_failed_window_voids_the_others() {
    let mock = Mock::new(|it| match it.body.to_string().contains(LINE_170) {
        true => Reply::Says("[170]"),
        false => Reply::Raw("503 Service Unavailable".into(), ""),
    });
    let mut settings = mock.settings(ModelApi::OpenAi);
    settings.model_window.value = Within(3000);
    assert_eq!(failure_of(&uncached(&settings)), Failure::Refused(503));
    assert_eq!(mock.requests().len(), 2);
}

#[test]
fn a_redirect_is_not_followed() {
    let other = Mock::saying("[170]");
    let status = format!("307 Temporary Redirect\r\nlocation: {}/v1/chat/completions", other.url);
    let mock = Mock::new(move |_| Reply::Raw(status.clone(), ""));
    assert_eq!(failure_of(&mock.model()), Failure::Refused(307));
    assert!(other.requests().is_empty());
}

#[test]
fn a_server_that_does_not_speak_http_is_unreachable() {
    let mock = Mock::new(|_| Reply::Stalls("hello\r\n\r\n"));
    assert!(matches!(failure_of(&mock.model()), Failure::Unreachable(_)));
}
