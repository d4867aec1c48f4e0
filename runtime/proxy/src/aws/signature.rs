//! Checking a request's signature, and signing what has become of that request.

use std::time::{Duration, SystemTime};

use aws_credential_types::Credentials;
use aws_sigv4::http_request::{
    PayloadChecksumKind, SignableBody, SignableRequest, SigningInstructions, SigningSettings, sign,
};
use aws_sigv4::sign::v4::SigningParams;
use aws_smithy_types::DateTime;
use aws_smithy_types::date_time::Format;
use hyper::HeaderMap;
use hyper::header::{AUTHORIZATION, HeaderValue};
use hyper::http::request::Parts;

/// How far a signature's date may be from now. AWS allows as much.
const MAX_SKEW: Duration = Duration::from_secs(5 * 60);
const BODY_HASH: &str = "x-amz-content-sha256";
/// What a client may have signed, and does not go upstream.
const NOT_RELAYED: [&str; 8] = [
    "connection",
    "expect",
    "keep-alive",
    "proxy-authorization",
    "proxy-connection",
    "te",
    "transfer-encoding",
    "upgrade",
];

/// What a request's `Authorization` says, which anybody can write.
pub(crate) struct Claim {
    pub key_id: String,
    pub region: String,
    pub service: String,
    signed_headers: Vec<String>,
    signature: String,
}

/// The right to sign one request, which only a signature that verifies gives.
pub(crate) struct Warrant {
    claim: Claim,
    keys: Credentials,
}

impl Claim {
    pub fn of(headers: &HeaderMap) -> Option<Self> {
        let fields =
            headers.get(AUTHORIZATION)?.to_str().ok()?.strip_prefix("AWS4-HMAC-SHA256 ")?;
        let field = |name| fields.split(',').find_map(|field| field.trim().strip_prefix(name));
        let scope: Vec<_> = field("Credential=")?.split('/').collect();
        let [key_id, _day, region, service, "aws4_request"] = scope[..] else { return None };
        let mut signed_headers: Vec<_> =
            field("SignedHeaders=")?.split(';').map(str::to_ascii_lowercase).collect();
        signed_headers.sort();
        signed_headers.dedup();
        Some(Self {
            key_id: key_id.to_owned(),
            region: region.to_owned(),
            service: service.to_owned(),
            signed_headers,
            signature: field("Signature=")?.to_owned(),
        })
    }

    /// Checks that `keys` signed this very request, body and all, at about the time `now`.
    pub fn verify(
        self,
        keys: Credentials,
        head: &Parts,
        body: &[u8],
        now: SystemTime,
    ) -> Result<Warrant, &'static str> {
        let time = date_of(&head.headers).ok_or("it has no valid X-Amz-Date")?;
        if now.duration_since(time).unwrap_or_else(|ahead| ahead.duration()) > MAX_SKEW {
            return Err("its date is more than five minutes from now");
        }
        let mut settings = SigningSettings::default();
        settings.excluded_headers = None;
        // The host comes from its header. If that is not signed, this one spoils the signature.
        let url = format!("http://unsigned.invalid{}", head.uri);
        let expected = self.compute(&keys, settings, time, head, &url, body);
        // Hashes compare in constant time.
        let given = blake3::hash(self.signature.as_bytes());
        match expected.is_some_and(|(_, signature)| blake3::hash(signature.as_bytes()) == given) {
            true => Ok(Warrant { claim: self, keys }),
            false => Err("its signature does not match it"),
        }
    }

    /// The headers that sign a request to `url`, and the signature in them.
    fn compute(
        &self,
        keys: &Credentials,
        settings: SigningSettings,
        time: SystemTime,
        head: &Parts,
        url: &str,
        body: &[u8],
    ) -> Option<(SigningInstructions, String)> {
        let mut headers = Vec::new();
        for name in &self.signed_headers {
            for value in head.headers.get_all(name) {
                headers.push((name.as_str(), str::from_utf8(value.as_bytes()).ok()?));
            }
        }
        let (method, body) = (head.method.as_str(), SignableBody::Bytes(body));
        let request = SignableRequest::new(method, url, headers.into_iter(), body).ok()?;
        let identity = keys.clone().into();
        let scope = SigningParams::builder().region(&self.region).name(&self.service);
        let parameters = scope.identity(&identity).time(time).settings(settings).build().ok()?;
        Some(sign(request, &parameters.into()).ok()?.into_parts())
    }
}

impl Warrant {
    /// Signs `head` for `url` and `body`. A header that the client did not sign stays unsigned.
    pub fn sign(&self, head: &mut Parts, url: &str, body: &[u8], now: SystemTime) -> Option<()> {
        let mut settings = SigningSettings::default();
        settings.excluded_headers.get_or_insert_default().extend(NOT_RELAYED.map(Into::into));
        if head.headers.contains_key(BODY_HASH) {
            settings.payload_checksum_kind = PayloadChecksumKind::XAmzSha256;
        }
        head.headers.remove("host");
        let (signed, _) = self.claim.compute(&self.keys, settings, now, head, url, body)?;
        for header in signed.into_parts().0 {
            head.headers.insert(header.name(), HeaderValue::from_str(header.value()).ok()?);
        }
        Some(())
    }
}

/// The time in `X-Amz-Date`, which is written as `20150830T123600Z`.
fn date_of(headers: &HeaderMap) -> Option<SystemTime> {
    let date = headers.get("x-amz-date")?.to_str().ok().filter(|date| date.len() == 16)?;
    let [year, month, day_and_hour, minute, second] =
        [0..4, 4..6, 6..11, 11..13, 13..16].map(|part| &date[part]);
    let spelled = format!("{year}-{month}-{day_and_hour}:{minute}:{second}");
    DateTime::from_str(&spelled, Format::DateTime).ok()?.try_into().ok()
}

#[cfg(test)]
mod tests {
    use hyper::Request;

    use super::*;

    /// The example `get-vanilla` of AWS's test suite for SigV4.
    const SIGNED: &str = "AWS4-HMAC-SHA256 \
        Credential=AKIDEXAMPLE/20150830/us-east-1/service/aws4_request, \
        SignedHeaders=host;x-amz-date, \
        Signature=5fa00fa31553b73ebf1942676e86291e8372ff2a2260956d9b8aae1d763fbf31";
    const SECRET: [&str; 2] = ["wJalrXUtnFEMI/K7MDENG", "+bPxRfiCYEXAMPLEKEY"];

    fn example() -> Parts {
        let request = Request::get("/").header("host", "example.amazonaws.com");
        let request = request.header("x-amz-date", "20150830T123600Z");
        request.header(AUTHORIZATION, SIGNED).body(()).unwrap().into_parts().0
    }

    fn after(seconds: i64) -> SystemTime {
        DateTime::from_secs(1_440_938_160 + seconds).try_into().unwrap()
    }

    fn verify(head: &Parts, body: &[u8], secret: &str, seconds: i64) -> Option<Warrant> {
        let keys = Credentials::new("AKIDEXAMPLE", secret, None, None, "test");
        Claim::of(&head.headers)?.verify(keys, head, body, after(seconds)).ok()
    }

    #[test]
    fn only_the_very_request_verifies_and_only_while_it_is_fresh() {
        let secret = SECRET.concat();
        for (seconds, is_fresh) in
            [(0, true), (300, true), (-300, true), (301, false), (-301, false)]
        {
            assert_eq!(verify(&example(), b"", &secret, seconds).is_some(), is_fresh, "{seconds}");
        }
        assert!(verify(&example(), b"{}", &secret, 0).is_none());
        assert!(verify(&example(), b"", "another secret", 0).is_none());
        for (name, value) in [
            ("host", "other.amazonaws.com"),
            ("x-amz-date", "20150830T123601Z"),
            ("x-amz-date", "yesterday, at 12"),
            ("authorization", &SIGNED[..SIGNED.len() - 1]),
            ("authorization", &SIGNED.replace("us-east-1", "us-east-2")),
            ("authorization", &SIGNED.replace("host;", "")),
        ] {
            let mut head = example();
            head.headers.insert(name, value.parse().unwrap());
            assert!(verify(&head, b"", &secret, 0).is_none(), "{value}");
        }
        for uri in ["/other", "/?a=b"] {
            let mut head = example();
            head.uri = uri.parse().unwrap();
            assert!(verify(&head, b"", &secret, 0).is_none(), "{uri}");
        }
    }

    #[test]
    fn a_new_signature_is_for_the_upstream_and_the_client_s_own_headers() {
        let warrant = verify(&example(), b"", &SECRET.concat(), 0).unwrap();
        let mut head = example();
        for name in ["host", "authorization", "x-amz-date", "x-added"] {
            head.headers.insert(name, HeaderValue::from_static("other"));
        }
        warrant.sign(&mut head, "https://example.amazonaws.com/", b"", after(0)).unwrap();
        assert_eq!(head.headers[AUTHORIZATION], SIGNED);
    }
}
