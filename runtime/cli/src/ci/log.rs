//! The job's log, masked as it comes and kept to be read again.

use std::io::{self, BufRead, BufReader, Read, Seek, Write};

use squeeze_engine::{LiveMasked, decode};
use squeeze_ruleset::RuleSet;
use squeeze_shrinker::Stream;
use tempfile::SpooledTempFile;

use super::known::KnownSecrets;

/// A longer log goes to a private temporary file.
const IN_MEMORY: usize = 32 << 20;
const BLOCK: usize = 256 << 10;

pub struct Log {
    masked: SpooledTempFile,
    /// Why its end is not kept, if so.
    pub lost: Option<io::Error>,
}

impl Log {
    /// Reads all of `input`, and writes it masked to `live` as it comes.
    ///
    /// Only `input` can make this fail: a job goes on when its log cannot be shown or kept.
    pub fn capture(
        input: impl Read,
        rules: &RuleSet,
        known: &mut KnownSecrets,
        live: &mut dyn Write,
    ) -> io::Result<Self> {
        let hidden = known.hiding(BufReader::with_capacity(BLOCK, decode(input)));
        let masked = LiveMasked::new(rules, BufReader::with_capacity(BLOCK, hidden));
        let mut masked = BufReader::with_capacity(BLOCK, masked);
        let mut log = Self { masked: SpooledTempFile::new(IN_MEMORY), lost: None };
        let mut is_line_open = false;
        while let block @ [.., last] = masked.fill_buf()? {
            let _ = live.write_all(block).and_then(|()| live.flush());
            if log.lost.is_none() {
                log.lost = log.masked.write_all(block).err();
            }
            let count = block.len();
            is_line_open = *last != b'\n';
            masked.consume(count);
        }
        if is_line_open {
            let _ = live.write_all(b"\n");
        }
        Ok(log)
    }

    /// The log, to be read from its first byte.
    pub fn rewound(&mut self) -> io::Result<&mut Self> {
        self.masked.rewind()?;
        Ok(self)
    }
}

impl Read for Log {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.masked.read(buffer)
    }
}

impl Stream for Log {}
