//! Reading the usage out of a reply as it passes.

use memchr::memmem;

use super::frames::{Frames, Framing};
use crate::Usage;

/// An event that is longer than this many bytes is not read.
const MAX_EVENT: usize = 16 << 20;

/// The usage that a reply has stated so far, streamed or not.
#[derive(Default)]
pub struct UsageMeter {
    frames: Frames,
    usage: Usage,
}

impl UsageMeter {
    /// Takes more of the reply, decompressed.
    pub fn push(&mut self, bytes: &[u8]) {
        for frame in self.frames.push(bytes) {
            let has = |word: &&str| memmem::find(&frame, word.as_bytes()).is_some();
            // Base64 may hide the words.
            let is_binary = self.frames.framing == Some(Framing::EventStream);
            if is_binary || ["\"usage", "eval_count\""].iter().any(has) {
                self.usage.update(&self.frames.content(&frame));
            }
        }
        if self.frames.rest.len() > MAX_EVENT {
            self.frames.rest.clear();
        }
    }

    /// `None` if the reply has stated no input.
    pub fn usage(&self) -> Option<Usage> {
        Some(self.usage).filter(|usage| usage.input() > 0)
    }
}
