//! The protocols, windows and the cache.

use std::fs;

use squeeze_model::Model;
use squeeze_settings::{ModelApi, Named, Within};

use crate::mock::{LINE_170, Mock, Reply, assert_picks_170, shrink_with, uncached};

#[test]
fn each_protocol_is_spoken_at_its_address() {
    let (chat, gemini) = ("/messages/1/content", "/contents/0/parts/0/text");
    for (api, base, path, question) in [
        (ModelApi::OpenAi, "", "/v1/chat/completions", chat),
        (ModelApi::OpenAi, "/v1/", "/v1/chat/completions", chat),
        (ModelApi::OpenAi, "/v1beta/openai", "/v1beta/openai/chat/completions", chat),
        (ModelApi::Anthropic, "", "/v1/messages", "/messages/0/content"),
        (ModelApi::Anthropic, "/gate/v1", "/gate/v1/messages", "/messages/0/content"),
        (ModelApi::Gemini, "", "/v1beta/models/tiny:generateContent", gemini),
    ] {
        let mock = Mock::saying(r#"{"lines": [170]}"#);
        let mut settings = mock.settings(api);
        settings.model_url.value = Named(Some(mock.url.clone() + base));
        assert_picks_170(&uncached(&settings));
        let [request] = &mock.requests()[..] else { panic!("one window is one request") };
        assert_eq!(request.path, path);
        assert_eq!(request.headers.contains_key("anthropic-version"), api == ModelApi::Anthropic);
        let question = request.body.pointer(question).unwrap().as_str().unwrap();
        assert!(question.contains(&format!("\n170: {LINE_170}\n")));
    }
}

#[test]
fn numbers_are_read_through_chatter_which_is_never_shown() {
    let plain = shrink_with(Some(&Mock::saying("[170]").model()), None);
    assert!(plain.0.contains(LINE_170));
    for answer in [
        "All is well [really]!\n```json\n{\"lines\": [170, 170]}\n```",
        "<think>perhaps [3]</think> [ 170 ]",
        "[170, 9999]",
    ] {
        assert_eq!(shrink_with(Some(&Mock::saying(answer).model()), None), plain, "{answer}");
    }
}

#[test]
fn a_server_that_knows_no_schema_is_asked_without_one() {
    let mock = Mock::new(|request| match request.body.get("response_format") {
        Some(_) => Reply::Raw("400 Bad Request".into(), "{}"),
        None => Reply::Says("[170]"),
    });
    assert_picks_170(&mock.model());
    assert_eq!(mock.requests().len(), 2);
}

#[test]
fn a_model_is_sent_only_the_parameters_that_it_takes() {
    for (api, name, takes_temperature) in [
        (ModelApi::OpenAi, "gpt-5.4-mini", false),
        (ModelApi::OpenAi, "openai/o4-mini", false),
        (ModelApi::OpenAi, "gpt-oss:20b", true),
        (ModelApi::OpenAi, "qwen2.5-coder", true),
        (ModelApi::Anthropic, "claude-opus-4-7", false),
        (ModelApi::Anthropic, "claude-haiku-4-5", true),
        (ModelApi::Gemini, "gemini-3-flash", false),
    ] {
        let mock = Mock::saying("[170]");
        let mut settings = mock.settings(api);
        settings.model.value = Named(Some(name.into()));
        assert_picks_170(&uncached(&settings));
        let body = &mock.requests()[0].body;
        assert_eq!(body.to_string().contains("\"temperature\""), takes_temperature, "{name}");
        let has_limit = takes_temperature || api == ModelApi::Anthropic;
        assert_eq!(body.get("max_tokens").is_some(), has_limit, "{name}");
    }
}

#[test]
fn long_output_goes_in_a_bounded_number_of_windows() {
    let mock = Mock::new(|it| {
        Reply::Says(if it.body.to_string().contains(LINE_170) { "[170]" } else { "[]" })
    });
    let lines_asked = || -> Vec<usize> {
        mock.requests().iter().map(|it| it.body.to_string().matches(" reads ").count()).collect()
    };
    let mut settings = mock.settings(ModelApi::OpenAi);
    settings.model_window.value = Within(1000);
    assert_picks_170(&uncached(&settings));
    let lines = lines_asked();
    assert!(lines.iter().all(|&it| it < 100), "{lines:?}");
    assert_eq!(lines.iter().sum::<usize>(), 400);

    settings.model_windows.value = Within(2);
    shrink_with(Some(&uncached(&settings)), None);
    assert!(matches!(lines_asked()[..], [50..100, 50..100]));
}

#[test]
fn an_answer_is_paid_for_once_per_model() {
    let (mock, state) = (Mock::saying("[170]"), tempfile::tempdir().unwrap());
    let mut settings = mock.settings(ModelApi::OpenAi);
    let requests_of = |settings: &_| {
        assert_picks_170(&Model::new(settings, Some(state.path())).unwrap().unwrap());
        mock.requests().len()
    };
    assert_eq!([requests_of(&settings), requests_of(&settings)], [1, 0]);

    let file = fs::read_dir(state.path().join("model/v1")).unwrap().next().unwrap().unwrap();
    assert!(!fs::read_to_string(file.path()).unwrap().contains("gauge"));
    fs::write(file.path(), "[\"damaged").unwrap();
    assert_eq!([requests_of(&settings), requests_of(&settings)], [1, 0]);

    settings.model.value = Named(Some("other".into()));
    assert_eq!(requests_of(&settings), 1);
}

#[test]
fn a_cache_that_cannot_be_written_loses_no_answer() {
    let (mock, file) = (Mock::saying("[170]"), tempfile::NamedTempFile::new().unwrap());
    let model = Model::new(&mock.settings(ModelApi::OpenAi), Some(file.path()));
    assert_picks_170(&model.unwrap().unwrap());
}
