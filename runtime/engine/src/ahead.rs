//! Reading on another thread, so that masking overlaps with the work on lines.

use std::io::{self, BufRead, BufReader, Cursor, Read};
use std::sync::mpsc::{Receiver, SyncSender, sync_channel};

use crate::parallel;

const BLOCK: u64 = 256 << 10;
/// How many blocks may wait.
const WAITING: usize = 4;

/// What `consume` makes of `input`, which is read until it ends or fails, or `consume` returns.
pub(crate) fn read_ahead<T>(
    mut input: impl Read + Send,
    mut consume: impl FnMut(&mut (dyn BufRead + Send)) -> T,
) -> T {
    let (sender, blocks) = sync_channel(WAITING);
    let consumed = parallel::beside(
        || send_blocks(&mut input, sender),
        || consume(&mut Blocks { blocks, current: Cursor::default() }),
    );
    consumed.unwrap_or_else(|| consume(&mut BufReader::new(input)))
}

fn send_blocks(mut input: impl Read, sender: SyncSender<io::Result<Vec<u8>>>) {
    loop {
        let mut block = Vec::with_capacity(BLOCK as usize);
        let read = input.by_ref().take(BLOCK).read_to_end(&mut block);
        let is_full = read.as_ref().is_ok_and(|&len| len as u64 == BLOCK);
        if sender.send(read.map(|_| block)).is_err() || !is_full {
            break;
        }
    }
}

struct Blocks {
    blocks: Receiver<io::Result<Vec<u8>>>,
    current: Cursor<Vec<u8>>,
}

impl BufRead for Blocks {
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

impl Read for Blocks {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.fill_buf()?;
        self.current.read(buffer)
    }
}
