//! An endpoint on loopback, and an output to ask it about.

use std::collections::HashMap;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};
use std::thread;

use serde_json::{Value, json};
use squeeze_engine::{Budget, Engine, MemoryStore, Options};
use squeeze_model::{Failure, Model, RequestKey};
use squeeze_settings::{ModelApi, Named, Settings, Within};

pub struct Request {
    pub path: String,
    pub headers: HashMap<String, String>,
    pub body: Value,
}

pub enum Reply {
    /// The model says this, in the protocol that the path names.
    Says(&'static str),
    /// A status line with any further headers, and a body.
    Raw(String, &'static str),
    /// These bytes, and then nothing until the client hangs up.
    Stalls(&'static str),
}

pub struct Mock {
    pub url: String,
    requests: Arc<Mutex<Vec<Request>>>,
}

impl Mock {
    pub fn new(reply: impl Fn(&Request) -> Reply + Send + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        let requests = Arc::<Mutex<Vec<Request>>>::default();
        let log = requests.clone();
        thread::spawn(move || {
            for mut stream in listener.incoming().flatten() {
                let Some(request) = read(&stream) else { continue };
                let (reply, path) = (reply(&request), request.path.clone());
                log.lock().unwrap().push(request);
                let (status, body) = match reply {
                    Reply::Says(text) => ("200 OK".to_owned(), wrapped(&path, text).to_string()),
                    Reply::Raw(status, body) => (status, body.to_owned()),
                    Reply::Stalls(start) => {
                        let _ = stream.write_all(start.as_bytes());
                        let _ = stream.read(&mut [0]);
                        continue;
                    }
                };
                let head = format!("connection: close\r\ncontent-length: {}", body.len());
                let _ = write!(stream, "HTTP/1.1 {status}\r\n{head}\r\n\r\n{body}");
            }
        });
        Self { url, requests }
    }

    pub fn saying(text: &'static str) -> Self {
        Self::new(move |_| Reply::Says(text))
    }

    /// The requests since the last call.
    pub fn requests(&self) -> Vec<Request> {
        std::mem::take(&mut self.requests.lock().unwrap())
    }

    /// Settings under which the output is one window.
    pub fn settings(&self, api: ModelApi) -> Settings {
        let mut settings = Settings::default();
        settings.model.value = Named(Some("tiny".into()));
        settings.model_url.value = Named(Some(self.url.clone()));
        settings.model_api.value = api;
        settings.model_window.value = Within(20_000);
        settings
    }

    pub fn model(&self) -> Model {
        uncached(&self.settings(ModelApi::OpenAi))
    }
}

pub fn uncached(settings: &Settings) -> Model {
    Model::new(settings, None).unwrap().unwrap()
}

fn read(stream: &TcpStream) -> Option<Request> {
    let mut reader = BufReader::new(stream);
    let mut lines = reader.by_ref().lines().map_while(Result::ok).take_while(|it| !it.is_empty());
    let path = lines.next()?.split(' ').nth(1)?.to_owned();
    let header = |line: String| line.split_once(": ").map(|(a, b)| (a.to_owned(), b.to_owned()));
    let headers: HashMap<_, _> = lines.filter_map(header).collect();
    let body = reader.take(headers.get("content-length")?.parse().ok()?);
    Some(Request { path, headers, body: serde_json::from_reader(body).ok()? })
}

fn wrapped(path: &str, text: &str) -> Value {
    if path.ends_with("/chat/completions") {
        json!({ "choices": [{ "message": { "role": "assistant", "content": text } }] })
    } else if path.ends_with("/messages") {
        let thinking = json!({ "type": "thinking", "thinking": "[1]" });
        json!({ "content": [thinking, { "type": "text", "text": text }] })
    } else {
        let parts = json!([{ "thought": true, "text": "[1]" }, { "text": text }]);
        json!({ "candidates": [{ "content": { "parts": parts } }] })
    }
}

/// A line that the ranker alone leaves out.
pub const LINE_170: &str = "gauge 170 reads 1190 units";

/// Fits 400 lines that no rule knows into 200 tokens.
pub fn shrink_with(model: Option<&Model>, key: Option<&RequestKey>) -> (String, Option<Failure>) {
    let input: String = (1..=400).map(|n| format!("gauge {n} reads {} units\n", n * 7)).collect();
    let (store, mut text) = (MemoryStore::default(), Vec::new());
    let (engine, picker) =
        (Engine::new(squeeze_rules::built_in(), &store), model.map(|it| it.picker(key)));
    let engine = engine.with_picker(picker.as_ref().map(|it| it as _));
    let options = Options { budget: Budget::Tokens(200), ..Options::default() };
    engine.apply(input.as_bytes(), &mut text, &options).unwrap();
    (String::from_utf8(text).unwrap(), picker.and_then(|it| it.failure().cloned()))
}

#[track_caller]
pub fn assert_picks_170(model: &Model) {
    let (text, failure) = shrink_with(Some(model), None);
    assert_eq!(failure, None);
    assert!(text.contains(LINE_170), "{text}");
}

/// The result must be that of the rules alone.
#[track_caller]
pub fn failure_of(model: &Model) -> Failure {
    let (text, failure) = shrink_with(Some(model), None);
    assert_eq!(text, shrink_with(None, None).0);
    assert!(!text.contains(LINE_170));
    failure.expect("the model fails")
}
