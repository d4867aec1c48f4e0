//! HTTP/1.1 on a bare socket, so that a test sees and decides every byte.

use std::io::{BufRead, BufReader, ErrorKind, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::thread::sleep;
use std::time::{Duration, Instant};

use bstr::{BString, ByteSlice};

/// Only there so that a broken proxy fails a test and does not hang it.
const PATIENCE: Duration = Duration::from_secs(60);

/// A request or a response.
#[derive(Debug)]
pub struct Message {
    pub head: String,
    pub body: BString,
}

impl Message {
    pub fn first_line(&self) -> &str {
        self.head.lines().next().unwrap()
    }

    pub fn status(&self) -> u16 {
        self.head.split(' ').nth(1).unwrap().parse().unwrap()
    }

    pub fn header(&self, wanted: &str) -> Option<&str> {
        let mut headers = self.head.lines().filter_map(|it| it.split_once(": "));
        headers.find(|(name, _)| name.eq_ignore_ascii_case(wanted)).map(|it| it.1)
    }

    pub fn json(&self) -> serde_json::Value {
        serde_json::from_slice(&self.body).unwrap()
    }

    #[track_caller]
    pub fn assert_refusal(&self, status: u16, reason: &str) {
        assert_eq!(self.status(), status, "{self:?}");
        assert!(self.json()["error"]["message"].as_str().unwrap().contains(reason), "{self:?}");
    }
}

pub struct Wire(BufReader<TcpStream>);

impl Wire {
    pub fn new(stream: TcpStream) -> Self {
        stream.set_nonblocking(false).unwrap();
        stream.set_read_timeout(Some(PATIENCE)).unwrap();
        Self(BufReader::new(stream))
    }

    pub fn write(&mut self, bytes: impl AsRef<[u8]>) {
        self.0.get_mut().write_all(bytes.as_ref()).unwrap();
    }

    /// Sends a whole message. `head` is its lines, without the length.
    pub fn send(&mut self, head: &[&str], body: &[u8]) {
        let head = format!("{}\r\ncontent-length: {}\r\n\r\n", head.join("\r\n"), body.len());
        self.write([head.as_bytes(), body].concat());
    }

    /// Reads a head, and the body if its length is declared.
    pub fn receive(&mut self) -> Message {
        let mut message = Message { head: self.read_through("\r\n\r\n"), body: "".into() };
        let length = message.header("content-length").map_or(0, |it| it.parse().unwrap());
        message.body.resize(length, 0);
        self.0.read_exact(&mut message.body).unwrap();
        message
    }

    pub fn read_through(&mut self, end: &str) -> String {
        let mut bytes = Vec::new();
        while !bytes.ends_with(end.as_bytes()) {
            assert_ne!(self.0.read_until(b'\n', &mut bytes).unwrap(), 0, "{}", bytes.as_bstr());
        }
        String::from_utf8(bytes).unwrap()
    }

    /// Waits for the other side to hang up, and gives what it sent until then.
    #[track_caller]
    pub fn rest(mut self) -> BString {
        let mut bytes = Vec::new();
        if let Err(error) = self.0.read_to_end(&mut bytes) {
            assert_eq!(error.kind(), ErrorKind::ConnectionReset);
        }
        bytes.into()
    }
}

/// An upstream.
pub struct Mock(TcpListener);

impl Mock {
    pub fn new() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        listener.set_nonblocking(true).unwrap();
        Self(listener)
    }

    pub fn port(&self) -> u16 {
        self.0.local_addr().unwrap().port()
    }

    pub fn url(&self) -> String {
        format!("http://127.0.0.1:{}", self.port())
    }

    pub fn accept(&self) -> Wire {
        Wire::new(wait_for(|| self.0.accept().ok()).0)
    }

    /// Answers one request with 200, and gives it.
    pub fn answer(&self) -> Message {
        let mut wire = self.accept();
        let request = wire.receive();
        wire.send(&["HTTP/1.1 200 OK", "connection: close"], b"{}");
        request
    }

    #[track_caller]
    pub fn assert_untouched(&self) {
        assert_eq!(self.0.accept().unwrap_err().kind(), ErrorKind::WouldBlock);
    }
}

#[track_caller]
pub fn wait_for<T>(mut attempt: impl FnMut() -> Option<T>) -> T {
    let start = Instant::now();
    loop {
        if let Some(value) = attempt() {
            return value;
        }
        assert!(start.elapsed() < PATIENCE, "it never happened");
        sleep(Duration::from_millis(2));
    }
}
