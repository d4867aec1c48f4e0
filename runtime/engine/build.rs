//! Lays out the o200k_base vocabulary and its splitting pattern as tables that need no loading.

use std::error::Error;
use std::path::PathBuf;
use std::{env, fs};

use regex_automata::Anchored;
use regex_automata::dfa::{StartKind, dense};
use squeeze_ruleset::table_of;

#[path = "src/tokens/slot.rs"]
mod slot;

/// The ranks below this are ordinary tokens.
const VOCABULARY: u32 = 199_998;

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=build.rs");
    let out = PathBuf::from(env::var("OUT_DIR")?);

    let tokenizer = tiktoken_rs::o200k_base()?;
    let mut slots = vec![0_u32; slot::SLOTS];
    let mut records = Vec::new();
    let decode = |rank| tokenizer.decode_bytes(&[rank]).map(|token| (rank, token));
    let tokens = (0..VOCABULARY).map(decode).collect::<Result<Vec<_>, _>>()?;
    let (ascii, others): (Vec<_>, Vec<_>) =
        tokens.into_iter().partition(|(_, token)| token.is_ascii());
    for (rank, token) in ascii.into_iter().chain(others) {
        let (mut index, tag) = slot::locate(&token);
        while slots[index] != 0 {
            index = (index + 1) % slot::SLOTS;
        }
        assert!(records.len() <= slot::PLACE as usize);
        slots[index] = tag | records.len() as u32;
        records.extend((rank << 8 | u32::from(u8::try_from(token.len())?)).to_le_bytes());
        records.extend(token);
    }
    let slots: Vec<u8> = slots.into_iter().flat_map(u32::to_le_bytes).collect();
    fs::write(out.join("slots.bin"), slots)?;
    fs::write(out.join("records.bin"), records)?;

    // A DFA cannot look ahead, so the counter handles `\s+(?!\S)` itself, as pattern 1.
    let words = tiktoken_rs::O200K_BASE_PAT_STR
        .strip_suffix(r"|\s+(?!\S)|\s+")
        .ok_or("the o200k_base pattern has changed")?;
    let config = dense::Config::new().start_kind(StartKind::Anchored);
    let splitter = dense::Builder::new().configure(config).build_many(&[words, r"\s+"])?;
    let splitter = table_of(&splitter, Anchored::Yes).ok_or("the splitter has too many states")?;
    Ok(fs::write(out.join("splitter.bin"), splitter)?)
}
