//! Filling the holes of a sample, so that the repository holds nothing that a scanner would flag.

use std::sync::LazyLock;

use fastrand::Rng;
use regex::{Captures, Regex};

const BASE62: &str = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz";

/// A letter that names an alphabet and a length, as in `<h40>`, or the name of a fixed part.
static HOLE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"<([aAbdhHlpUw])([0-9]+)>|<(uuid|begin|end|key|example)>").expect("a valid regex")
});

/// `shape` with its holes filled. A final `<crc>` is the checksum of what follows the first `_`.
pub fn fill(shape: &str, rng: &mut Rng) -> String {
    let text = HOLE.replace_all(shape, |hole: &Captures<'_>| match &hole[0] {
        "<uuid>" => fill("<h8>-<h4>-4<h3>-a<h3>-<h12>", rng),
        "<begin>" => "-----BEGIN ".to_owned(),
        "<end>" => "-----END ".to_owned(),
        "<key>" => "PRIVATE KEY-----".to_owned(),
        "<example>" => "EXAMPLE".to_owned(),
        _ => {
            let (alphabet, len) = (alphabet(&hole[1]), hole[2].parse().expect("a short number"));
            (0..len)
                .map(|_| char::from(alphabet[rng.u32(..alphabet.len() as u32) as usize]))
                .collect()
        }
    });
    match text.strip_suffix("<crc>").and_then(|it| it.split_once('_')) {
        Some((prefix, body)) => format!("{prefix}_{body}{}", checksum(body)),
        None => text.into_owned(),
    }
}

fn alphabet(name: &str) -> Vec<u8> {
    let (digits, upper, lower) = (&BASE62[..10], &BASE62[10..36], &BASE62[36..]);
    let parts = match name {
        "A" => [upper, lower],
        "b" => [BASE62, "+/"],
        "d" => [digits, ""],
        "h" => [digits, "abcdef"],
        "H" => [digits, "ABCDEF"],
        "l" => [digits, lower],
        "p" => [BASE62, "!@#%^*-_+"],
        "U" => [upper, "234567"],
        "w" => [BASE62, "-_"],
        _ => [BASE62, ""],
    };
    parts.concat().into_bytes()
}

fn checksum(body: &str) -> String {
    let mut crc = flate2::Crc::new();
    crc.update(body.as_bytes());
    let digit = |place| BASE62.as_bytes()[(crc.sum() / 62_u32.pow(place) % 62) as usize];
    (0..6).rev().map(digit).map(char::from).collect()
}
