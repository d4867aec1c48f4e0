//! AWS's signature and framing, written from its reference and without its crates.

use jiff::{SignedDuration, Timestamp};
use serde_json::Value;
use sha2::{Digest, Sha256};

use super::wire::Message;

pub const KEY_ID: &str = "AKIDEXAMPLE";
pub const SECRET: &str = "dummy-secret";

/// What a client signs with.
#[derive(Clone, Copy)]
pub struct Signer {
    pub key_id: &'static str,
    pub secret: &'static str,
    pub service: &'static str,
    pub minutes_ago: i64,
}

pub const USER: Signer =
    Signer { key_id: KEY_ID, secret: SECRET, service: "bedrock", minutes_ago: 0 };

impl Signer {
    /// The header lines that sign `request`, such as `GET /?a=b`, for a port on loopback.
    pub fn headers(self, request: &str, port: u16, body: &str) -> Vec<String> {
        let time = Timestamp::now() - SignedDuration::from_mins(self.minutes_ago);
        let date = time.strftime("%Y%m%dT%H%M%SZ").to_string();
        let (host, length) = (format!("127.0.0.1:{port}"), body.len().to_string());
        let body_hash = hex(&Sha256::digest(body));
        let signed = [
            ("content-length", &*length),
            ("host", &*host),
            ("x-amz-content-sha256", &*body_hash),
            ("x-amz-date", &*date),
        ];
        vec![
            format!("authorization: {}", self.authorization(request, &signed, body.as_bytes())),
            format!("x-amz-content-sha256: {body_hash}"),
            format!("x-amz-date: {date}"),
        ]
    }

    /// Checks what AWS would check.
    #[track_caller]
    pub fn assert_signed(self, request: &Message) {
        let given = request.header("authorization").unwrap();
        let names = given.split_once("SignedHeaders=").unwrap().1.split_once(',').unwrap().0;
        let signed: Vec<_> =
            names.split(';').map(|name| (name, request.header(name).unwrap())).collect();
        let line = request.first_line().trim_end_matches(" HTTP/1.1");
        assert_eq!(given, self.authorization(line, &signed, &request.body));
        assert!(names.contains("host"));
        assert_eq!(
            request.header("x-amz-content-sha256"),
            Some(&*hex(&Sha256::digest(&request.body)))
        );
    }

    fn authorization(self, request: &str, signed: &[(&str, &str)], body: &[u8]) -> String {
        let (method, target) = request.split_once(' ').unwrap();
        let (path, query) = target.split_once('?').unwrap_or((target, ""));
        let path = path.replace('%', "%25").replace(':', "%3A");
        let lines: String =
            signed.iter().map(|(name, value)| format!("{name}:{value}\n")).collect();
        let names = signed.iter().map(|(name, _)| *name).collect::<Vec<_>>().join(";");
        let canonical =
            [method, &path, query, &lines, &names, &hex(&Sha256::digest(body))].join("\n");
        let date = signed.iter().find(|(name, _)| *name == "x-amz-date").unwrap().1;
        let scope = format!("{}/eu-west-1/{}/aws4_request", &date[..8], self.service);
        let text =
            format!("AWS4-HMAC-SHA256\n{date}\n{scope}\n{}", hex(&Sha256::digest(canonical)));
        let secret = format!("AWS4{}", self.secret).into_bytes();
        let signature = hex(&scope.split('/').chain([&*text]).fold(secret, hmac));
        let credential = format!("Credential={}/{scope}", self.key_id);
        format!("AWS4-HMAC-SHA256 {credential}, SignedHeaders={names}, Signature={signature}")
    }
}

fn hmac(mut key: Vec<u8>, text: &str) -> Vec<u8> {
    key.resize(64, 0);
    let padded =
        |pad: u8| Sha256::new_with_prefix(Vec::from_iter(key.iter().map(|byte| byte ^ pad)));
    padded(0x5c).chain_update(padded(0x36).chain_update(text).finalize()).finalize().to_vec()
}

fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}

/// One message of an event stream.
pub fn event(kind: &str, payload: &Value) -> Vec<u8> {
    let header = |(name, value): (&str, &str)| {
        [&[name.len() as u8], name.as_bytes(), &[7, 0, value.len() as u8], value.as_bytes()]
            .concat()
    };
    let headers = [(":event-type", kind), (":message-type", "event")].map(header).concat();
    let payload = payload.to_string().into_bytes();
    let lengths = [16 + headers.len() + payload.len(), headers.len()];
    let prelude = lengths.map(|length| (length as u32).to_be_bytes()).concat();
    with_checksum([with_checksum(prelude), headers, payload].concat())
}

pub fn with_checksum(mut bytes: Vec<u8>) -> Vec<u8> {
    let mut checksum = flate2::Crc::new();
    checksum.update(&bytes);
    bytes.extend(checksum.sum().to_be_bytes());
    bytes
}
