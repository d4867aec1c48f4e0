//! Inputs for the benchmarks, built from the captures.

use squeeze_corpora::captures;

/// About `len` bytes of logs, in whole lines: the captures of every tool but git, over and over.
///
/// Each round shifts the digits, so that its lines do not repeat those of the nine before.
pub fn logs(len: usize) -> Vec<u8> {
    let logs = captures().filter(|it| !it.name.starts_with("git/"));
    let lines: Vec<&[u8]> =
        logs.flat_map(|it| it.output.split_inclusive(|&byte| byte == b'\n')).collect();
    let mut text = Vec::with_capacity(len);
    for (at, line) in lines.iter().cycle().enumerate() {
        if text.len() >= len {
            break;
        }
        // The digits of a colour code are not free to change.
        let shift = if line.contains(&0x1b) { 0 } else { (at / lines.len() % 10) as u8 };
        text.extend(line.iter().map(|&byte| match byte {
            b'0'..=b'9' => b'0' + (byte - b'0' + shift) % 10,
            _ => byte,
        }));
    }
    text
}
