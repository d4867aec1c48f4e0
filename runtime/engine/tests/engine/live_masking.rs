//! Masking as output comes gives what masking it whole does, and holds back no more than it must.

use std::io::{self, BufReader, Read};

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use squeeze_engine::{LiveMasked, Masked};
use squeeze_rules::built_in;

use crate::secrets::{filler, private_key, secrets};

fn assert_masked_alike(text: &[u8], chunk: usize) {
    let (mut whole, mut live) = (Vec::new(), Vec::new());
    Masked::new(built_in(), text).read_to_end(&mut whole).unwrap();
    let chunks = BufReader::with_capacity(chunk, text);
    LiveMasked::new(built_in(), chunks).read_to_end(&mut live).unwrap();
    assert_eq!(String::from_utf8_lossy(&live), String::from_utf8_lossy(&whole));
}

/// What comes through of `text` while its writer is silent.
fn shown_so_far(text: &str) -> String {
    struct Silent;
    impl Read for Silent {
        fn read(&mut self, _: &mut [u8]) -> io::Result<usize> {
            Err(io::ErrorKind::WouldBlock.into())
        }
    }
    let (input, mut shown) = (BufReader::new(text.as_bytes().chain(Silent)), Vec::new());
    LiveMasked::new(built_in(), input).read_to_end(&mut shown).unwrap_err();
    String::from_utf8(shown).unwrap()
}

#[test]
fn a_secret_is_masked_wherever_the_reads_end() {
    let key = private_key().join("\n");
    let encoded = STANDARD.encode(format!("{}\n{key}\n", "some words ".repeat(20)));
    let wrapped = Vec::from_iter(encoded.as_bytes().chunks(76)).join(&b'\n');
    let mut texts = Vec::from_iter(secrets().iter().map(|secret| secret.line()));
    texts.extend([
        key.replace('\n', "\x1b[0m\r\n"),
        key,
        String::from_utf8(wrapped).unwrap(),
        format!("data:\n  one: {}\n  two: {}\nkind: Secret", filler(12), filler(16)),
    ]);
    for text in texts {
        let text = format!("before\n{text}\nafter");
        assert_ne!(squeeze_engine::mask(built_in(), &text), text);
        [1, 7, 100].into_iter().for_each(|chunk| assert_masked_alike(text.as_bytes(), chunk));
    }
}

#[test]
fn real_output_and_an_endless_line_are_masked_alike() {
    squeeze_corpora::captures().for_each(|capture| assert_masked_alike(capture.output, 4001));
    let line = Vec::from_iter(secrets().iter().map(|secret| secret.line())).join(" ");
    assert_masked_alike(line.repeat(400_000 / line.len()).as_bytes(), 5003);
}

#[test]
fn only_lines_in_doubt_wait() {
    assert_eq!(shown_so_far("ready\nhalf a li"), "ready\n");
    assert_eq!(shown_so_far("ready\ndata:\n  one: c2VjcmV0\n"), "ready\n");
    assert_eq!(shown_so_far("data:\n  one: two\ndone\n"), "data:\n  one: two\ndone\n");
    assert_eq!(shown_so_far("checking the token\n"), "checking the token\n");
    let key = private_key().join("\n");
    assert!(shown_so_far(&format!("{key}\nready\n")).ends_with("[REDACTED:private-key]\nready\n"));
}
