//! A client and a mock that do next to nothing, so that the time measured is the proxy's.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{Ipv4Addr, TcpListener, TcpStream};
use std::thread;

use anyhow::{Result, ensure};

/// Starts an upstream that answers each request with the length of its body. Gives its port.
pub fn start_mock() -> Result<u16> {
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?;
    let port = listener.local_addr()?.port();
    let serve = |stream| -> Result<()> {
        let mut connection = Connection::new(stream)?;
        loop {
            let length = connection.receive()?.1.len();
            connection
                .send("HTTP/1.1 200 OK\r\ncontent-type: application/json", &length.to_string())?;
        }
    };
    thread::spawn(move || {
        for stream in listener.incoming().flatten() {
            thread::spawn(move || serve(stream));
        }
    });
    Ok(port)
}

pub struct Client {
    connection: Connection,
    head: String,
}

impl Client {
    /// `token` is for a gateway.
    pub fn connect(port: u16, token: &str) -> Result<Self> {
        let connection = Connection::new(TcpStream::connect((Ipv4Addr::LOCALHOST, port))?)?;
        let head =
            format!("POST /v1/messages HTTP/1.1\r\nhost: 127.0.0.1\r\nx-squeeze-token: {token}");
        Ok(Self { connection, head })
    }

    /// Gives the number of bytes that reached the mock.
    pub fn post(&mut self, body: &str) -> Result<usize> {
        self.connection.send(&self.head, body)?;
        let (head, body) = self.connection.receive()?;
        let body = String::from_utf8(body)?;
        ensure!(head.starts_with("HTTP/1.1 200"), "a request failed: {head}{body}");
        Ok(body.parse()?)
    }
}

struct Connection(BufReader<TcpStream>);

impl Connection {
    fn new(stream: TcpStream) -> Result<Self> {
        stream.set_nodelay(true)?;
        Ok(Self(BufReader::new(stream)))
    }

    fn send(&mut self, head: &str, body: &str) -> Result<()> {
        let message = format!("{head}\r\ncontent-length: {}\r\n\r\n{body}", body.len());
        Ok(self.0.get_mut().write_all(message.as_bytes())?)
    }

    fn receive(&mut self) -> Result<(String, Vec<u8>)> {
        let mut head = String::new();
        while !head.ends_with("\r\n\r\n") {
            ensure!(self.0.read_line(&mut head)? > 0, "the connection closed");
        }
        let length = head.lines().find_map(|it| it.strip_prefix("content-length: "));
        let mut body = vec![0; length.unwrap_or("0").parse()?];
        self.0.read_exact(&mut body)?;
        Ok((head, body))
    }
}
