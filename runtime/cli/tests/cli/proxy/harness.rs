//! Running the proxy, and conversations to send through it.

use std::io::{self, BufRead, BufReader};
use std::net::TcpStream;
use std::process::{Child, Command};

use serde_json::json;

use super::wire::{Message, Mock, Wire};
use crate::sandbox::Sandbox;

pub struct Proxy {
    pub child: Child,
    pub port: u16,
}

impl Proxy {
    /// Starts a proxy that sends everything to `mock`.
    pub fn start(sandbox: &Sandbox, mock: &Mock, options: &[&str]) -> Self {
        Self::spawn(
            sandbox.command(&["proxy", "--port", "0", "--upstream", &mock.url()]).args(options),
        )
    }

    pub fn spawn(command: &mut Command) -> Self {
        let (mut child, mut url) = (command.spawn().unwrap(), String::new());
        BufReader::new(child.stdout.as_mut().unwrap()).read_line(&mut url).unwrap();
        match url.trim_end().strip_prefix("http://127.0.0.1:") {
            Some(port) => Self { child, port: port.parse().unwrap() },
            None => panic!("it did not start: {}", Self { child, port: 0 }.kill()),
        }
    }

    pub fn connect(&self) -> Wire {
        Wire::new(TcpStream::connect(("127.0.0.1", self.port)).unwrap())
    }

    /// Sends `request`, such as `GET /`, and leaves the response to be read.
    pub fn send(&self, request: &str, headers: &[&str], body: impl AsRef<[u8]>) -> Wire {
        let (line, host) =
            (format!("{request} HTTP/1.1"), format!("host: 127.0.0.1:{}", self.port));
        let mut wire = self.connect();
        wire.send(&[&[&*line, &*host], headers].concat(), body.as_ref());
        wire
    }

    pub fn get(&self, path: &str, headers: &[&str]) -> Message {
        self.send(&format!("GET {path}"), headers, "").receive()
    }

    /// What `mock` gets for a POST.
    pub fn relay(
        &self,
        mock: &Mock,
        path: &str,
        headers: &[&str],
        body: impl AsRef<[u8]>,
    ) -> Message {
        let mut client = self.send(&format!("POST {path}"), headers, body);
        let request = mock.answer();
        assert_eq!(client.receive().status(), 200);
        request
    }

    /// Ends it without warning, and gives what it printed on standard error.
    pub fn kill(mut self) -> String {
        self.child.kill().unwrap();
        io::read_to_string(self.child.stderr.take().unwrap()).unwrap()
    }
}

impl Drop for Proxy {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

/// A request for Anthropic's Messages, in which each command has been run and gave its output.
/// Its spacing, numbers and escapes are such that a JSON library would write them otherwise.
pub fn conversation(runs: &[(&str, &str)]) -> String {
    let mut body = r#"{ "model":"m",  "temperature":1.0, "novel":[1e2],
      "tools":[{"name":"Bash","input_schema":{"properties":{"command":{"type":"string"}}}}],
      "messages":[{"role":"user","content":"caf\u00e9 \/"}"#
        .to_owned();
    for (index, (command, output)) in runs.iter().enumerate() {
        let id = format!("toolu_{index}");
        let thought = json!({"type": "thinking", "thinking": "Hm.", "signature": "c2lnbmVk"});
        let call =
            json!({"type": "tool_use", "id": id, "name": "Bash", "input": {"command": command}});
        let result = json!({"type": "tool_result", "tool_use_id": id, "content": output});
        body += &format!(r#", {{"role":"assistant","content":[{thought},{call}]}}"#);
        body += &format!(r#", {{"role":"user","content":[{result}]}}"#);
    }
    body + "]}"
}

/// The text of the last result in a [`conversation`].
pub fn last_result(body: &[u8]) -> String {
    let body: serde_json::Value = serde_json::from_slice(body).unwrap();
    let message = body["messages"].as_array().unwrap().last().unwrap();
    message["content"][0]["content"].as_str().unwrap().to_owned()
}
