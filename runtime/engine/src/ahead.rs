//! Reading on another thread, so that masking overlaps with the work on lines.

use std::io::{self, BufRead, Cursor, Read};
use std::sync::mpsc::{Receiver, sync_channel};
use std::thread::Scope;

const BLOCK: u64 = 256 << 10;
/// How many blocks may wait.
const WAITING: usize = 8;

pub(crate) struct ReadAhead {
    blocks: Receiver<io::Result<Vec<u8>>>,
    current: Cursor<Vec<u8>>,
}

impl ReadAhead {
    /// Reads `input` until it ends or fails, or the result is dropped.
    pub fn spawn<'s>(scope: &'s Scope<'s, '_>, mut input: impl Read + Send + 's) -> Self {
        let (sender, blocks) = sync_channel(WAITING);
        scope.spawn(move || {
            loop {
                let mut block = Vec::with_capacity(BLOCK as usize);
                let read = input.by_ref().take(BLOCK).read_to_end(&mut block);
                let is_full = read.as_ref().is_ok_and(|&len| len as u64 == BLOCK);
                if sender.send(read.map(|_| block)).is_err() || !is_full {
                    break;
                }
            }
        });
        Self { blocks, current: Cursor::default() }
    }
}

impl BufRead for ReadAhead {
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        if self.current.fill_buf()?.is_empty()
            && let Ok(block) = self.blocks.recv()
        {
            self.current = Cursor::new(block?);
        }
        self.current.fill_buf()
    }

    fn consume(&mut self, amount: usize) {
        self.current.consume(amount);
    }
}

impl Read for ReadAhead {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.fill_buf()?;
        self.current.read(buffer)
    }
}
