//! A company's proxy on loopback, behind which `provider.test` has a private authority's certificate.
//!
//! It plays the provider itself, and opens no connection.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, mpsc};
use std::thread;

use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivatePkcs8KeyDer};
use rustls::{ServerConfig, ServerConnection, StreamOwned};

pub const AUTHORITY: &str = include_str!("certificates/authority.pem");
const PROVIDER: &[u8] = include_bytes!("certificates/provider.pem");
/// An Ed25519 key in PKCS #8 is this and a seed. That of the provider's certificate is 32 sevens.
const KEY_HEAD: &[u8] = b"\x30\x2e\x02\x01\x00\x30\x05\x06\x03\x2b\x65\x70\x04\x22\x04\x20";
const ANSWER: &str = r#"{"choices": [{"message": {"content": "[170]"}}]}"#;

pub struct Company {
    pub port: u16,
    seen: mpsc::Receiver<String>,
}

impl Company {
    /// It speaks both CONNECT and SOCKS 5.
    pub fn start() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let (port, (tell, seen)) = (listener.local_addr().unwrap().port(), mpsc::channel());
        thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                let _ = serve(stream, &tell);
            }
        });
        Self { port, seen }
    }

    /// The tunnel and the head of each request that has reached the provider since the last call.
    pub fn seen(&self) -> String {
        self.seen.try_iter().collect()
    }
}

fn serve(mut stream: TcpStream, tell: &mpsc::Sender<String>) -> io::Result<()> {
    let mut first = [0];
    stream.peek(&mut first)?;
    let tunnel = if first == [5] { socks(&mut stream)? } else { connect(&mut stream)? };
    let key = PrivatePkcs8KeyDer::from([KEY_HEAD, &[7; 32]].concat());
    #[allow(deprecated)]
    let config =
        ServerConfig::builder_with_provider(rustls::crypto::ring::default_provider().into());
    let config = config.with_safe_default_protocol_versions().unwrap().with_no_client_auth();
    let chain = vec![CertificateDer::from_pem_slice(PROVIDER).unwrap()];
    let config = Arc::new(config.with_single_cert(chain, key.into()).unwrap());
    let mut tls = BufReader::new(StreamOwned::new(ServerConnection::new(config).unwrap(), stream));
    let request = head(&mut tls)?;
    let length = request.lines().find_map(|line| line.strip_prefix("content-length: "));
    tls.read_exact(&mut vec![0; length.map_or(0, |length| length.parse().unwrap())])?;
    let _ = tell.send(tunnel + &request);
    let length = ANSWER.len();
    write!(
        tls.get_mut(),
        "HTTP/1.1 200 OK\r\nconnection: close\r\ncontent-length: {length}\r\n\r\n{ANSWER}"
    )?;
    tls.get_mut().flush()
}

fn head(reader: &mut impl BufRead) -> io::Result<String> {
    let lines = reader.lines().take_while(|line| !line.as_ref().is_ok_and(String::is_empty));
    lines.map(|line| Ok(line? + "\n")).collect()
}

fn connect(stream: &mut TcpStream) -> io::Result<String> {
    let asked = head(&mut BufReader::new(&*stream))?;
    stream.write_all(b"HTTP/1.1 200 OK\r\n\r\n")?;
    Ok(asked)
}

fn socks(stream: &mut TcpStream) -> io::Result<String> {
    let take = |stream: &mut TcpStream, count: u8| {
        let mut bytes = vec![0; count.into()];
        stream.read_exact(&mut bytes).map(|()| bytes)
    };
    let methods = take(stream, 2)?[1];
    take(stream, methods)?;
    stream.write_all(&[5, 0])?;
    let length = take(stream, 5)?[4];
    let host = take(stream, length)?;
    take(stream, 2)?;
    stream.write_all(&[5, 0, 0, 1, 0, 0, 0, 0, 0, 0])?;
    Ok(format!("SOCKS {}\n", String::from_utf8_lossy(&host)))
}
