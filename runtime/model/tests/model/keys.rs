//! Where the key of an agent's request may go.

use squeeze_model::RequestKey;
use squeeze_settings::ModelApi::{self, Anthropic, Gemini, OpenAi};
use squeeze_settings::{Named, Settings};

use crate::mock::{Mock, shrink_with, uncached};

const KEYS: [(ModelApi, &str, &str); 3] = [
    (OpenAi, "authorization", "Bearer sk-dummy"),
    (Anthropic, "x-api-key", "sk-ant-api03-dummy"),
    (Gemini, "x-goog-api-key", "dummy"),
];

fn key(api: ModelApi, upstream: &str, name: &str, value: &str) -> Option<RequestKey> {
    RequestKey::of(api, upstream, |it| (it == name).then_some(value))
}

/// The headers with a dummy key that reach `mock`.
fn sent(mock: &Mock, settings: &Settings, key: Option<RequestKey>) -> Vec<(String, String)> {
    shrink_with(Some(&uncached(settings)), Some(&key.unwrap()));
    mock.requests().remove(0).headers.into_iter().filter(|it| it.1.contains("dummy")).collect()
}

#[test]
fn a_key_is_reused_only_when_told_to() {
    for (api, name, value) in KEYS {
        let mock = Mock::saying("[]");
        let (mut settings, key) = (mock.settings(api), key(api, &mock.url, name, value));
        assert_eq!(sent(&mock, &settings, key.clone()), []);
        settings.model_reuse_key.value = true;
        assert_eq!(sent(&mock, &settings, key), [(name.to_owned(), value.to_owned())]);
    }
}

#[test]
fn a_key_goes_only_to_its_own_provider() {
    let (mock, other) = (Mock::saying("[]"), Mock::saying("[]"));
    let mut settings = mock.settings(OpenAi);
    settings.model_reuse_key.value = true;
    settings.model_url.value = Named(Some(format!("{}/acme-two/v1", mock.url)));
    let (_, name, value) = KEYS[0];
    for upstream in [other.url, format!("{}/acme", mock.url)] {
        assert_eq!(sent(&mock, &settings, key(OpenAi, &upstream, name, value)), []);
    }
    assert_eq!(sent(&mock, &settings, key(Gemini, &mock.url, KEYS[2].1, KEYS[2].2)), []);
}

#[test]
fn a_login_token_is_not_a_key() {
    let url = Mock::saying("[]").url;
    for (api, name, value) in [
        (Anthropic, "authorization", "Bearer dummy"),
        (Anthropic, "x-api-key", "sk-ant-oat01-dummy"),
        (OpenAi, "authorization", "Bearer sk-ant-oat01-dummy"),
        (OpenAi, "authorization", "Bearer eyJdummy.dummy.dummy"),
        (OpenAi, "authorization", "Bearer opaque-dummy"),
        (Gemini, "authorization", "Bearer ya29.dummy"),
    ] {
        assert!(key(api, &url, name, value).is_none(), "{value}");
    }
}
