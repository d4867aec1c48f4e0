//! Fetching a model by its name.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::sync::mpsc::{Receiver, channel};

use bstr::ByteSlice;

use super::tiny::{ANSWER, Files, log, thesaurus};
use crate::sandbox::{Run, Sandbox, assert_has};

/// Serves `files` as acme/tiny, each by a redirect as the hub does.
struct Hub {
    address: String,
    asked: Receiver<String>,
}

impl Hub {
    /// The weights lack their last `lost` bytes.
    fn serving(files: Files, lost: usize) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let address = format!("http://{}/", listener.local_addr().unwrap());
        let (log, asked) = channel();
        std::thread::spawn(move || {
            for mut stream in listener.incoming().flatten() {
                let (mut reader, mut request) = (BufReader::new(&stream), String::new());
                while reader.read_line(&mut request).unwrap() > 2 {}
                let path = request.split(' ').nth(1).unwrap();
                let file = files.iter().find(|it| path.strip_prefix("/blobs/") == Some(it.0));
                let (head, body) = match (path.strip_prefix("/acme/tiny/resolve/main/"), file) {
                    (Some(name), _) => (format!("302 Found\r\nlocation: /blobs/{name}"), &[][..]),
                    (_, Some((name, body))) => {
                        log.send(name.to_string()).unwrap();
                        let sent = body.len() - if name.starts_with("model") { lost } else { 0 };
                        (format!("200 OK\r\ncontent-length: {}", body.len()), &body[..sent])
                    }
                    _ => ("404 Not Found".to_owned(), &[][..]),
                };
                write!(stream, "HTTP/1.1 {head}\r\nconnection: close\r\n\r\n").unwrap();
                stream.write_all(body).unwrap();
            }
        });
        Self { address, asked }
    }

    fn ask(&self, sandbox: &Sandbox, name: &str) -> Run {
        let mut command = sandbox.command(&["apply", "--query", "attic"]);
        command.env("HF_ENDPOINT", &self.address).env("SQUEEZE_ENCODER", name);
        Run::of(&mut command, log().as_bytes())
    }
}

#[test]
fn a_model_is_fetched_once_and_a_folder_of_its_name_does_not_stand_in() {
    let (hub, sandbox) = (Hub::serving(thesaurus(), 0), Sandbox::new());
    sandbox.write("acme/tiny/config.json", "{}");
    let first = hub.ask(&sandbox, "acme/tiny");
    assert_has(&first.stderr, &["fetching acme/tiny from http://127.0.0.1"]);
    assert!(first.stdout.contains_str(ANSWER), "{}", first.stderr);
    assert_eq!(hub.ask(&sandbox, "acme/tiny").bytes(), first.stdout);
    assert_eq!(hub.asked.try_iter().count(), 3);

    sandbox.write("home/encoders/v1/acme/tiny/model.safetensors", "damaged");
    hub.ask(&sandbox, "acme/tiny").assert_fails(2, "remove it to fetch it again");
}

#[test]
fn a_failed_download_leaves_nothing() {
    let (hub, sandbox) = (Hub::serving(thesaurus(), 100), Sandbox::new());
    hub.ask(&sandbox, "acme/tiny").assert_fails(2, "model.safetensors: the download broke off");
    hub.ask(&sandbox, "acme/other").assert_fails(2, "no such public model or file (404");
    assert_eq!(sandbox.path("home/encoders/v1").read_dir().unwrap().count(), 0);
}

#[test]
fn an_unsupported_model_is_refused_before_its_weights_come() {
    let mut files = thesaurus();
    files[0].1 = files[0].1.replace("\"bert\"", "\"mpnet\"");
    let hub = Hub::serving(files, 0);
    hub.ask(&Sandbox::new(), "acme/tiny").assert_fails(2, "only \"bert\" is supported");
    assert_eq!(hub.asked.try_iter().collect::<Vec<_>>(), ["config.json"]);
}
