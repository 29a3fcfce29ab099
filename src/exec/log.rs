use std::collections::VecDeque;
use std::fs::File;
use std::io::{self, Read, Write};
use std::path::Path;

/// A check's output on disk. Past a size, only its head and its tail are kept.
///
/// No verdict is read from it, so a log that cannot be written costs nothing but the log.
#[derive(Debug, Default)]
pub struct Log {
    file: Option<File>,
    written: usize,
    tail: VecDeque<u8>,
    left_out: u64,
}

impl Log {
    const HEAD: usize = 8 << 20;
    const TAIL: usize = 1 << 20;

    /// Replaces whatever is at `path`, without following a link.
    pub fn create(path: &Path) -> Self {
        let _ = std::fs::remove_file(path);
        Self { file: File::create_new(path).ok(), ..Self::default() }
    }

    pub fn append(&mut self, bytes: &[u8]) {
        let (head, rest) = bytes.split_at(bytes.len().min(Self::HEAD - self.written));
        self.written += head.len();
        self.write(head);
        let excess = (self.tail.len() + rest.len()).saturating_sub(Self::TAIL);
        let from_tail = excess.min(self.tail.len());
        self.tail.drain(..from_tail);
        self.tail.extend(&rest[excess - from_tail..]);
        self.left_out += excess as u64;
    }

    pub fn is_empty(&self) -> bool {
        self.written == 0
    }

    /// `source`, with all that is read from it logged.
    pub fn recording<R: Read>(&mut self, source: R) -> impl Read {
        Recording { source, log: self }
    }

    /// Writes the tail, with `findings` in the place of what was left out. Tells if the log exists.
    pub fn close(mut self, findings: impl Iterator<Item = String>) -> bool {
        if self.left_out > 0 {
            self.write(format!("\n[verify: {} bytes left out]\n", self.left_out).as_bytes());
            for finding in findings {
                self.write(format!("[verify: found {finding}]\n").as_bytes());
            }
        }
        let tail = Vec::from(std::mem::take(&mut self.tail));
        self.write(&tail);
        self.file.is_some()
    }

    fn write(&mut self, bytes: &[u8]) {
        if let Some(file) = &mut self.file {
            let _ = file.write_all(bytes);
        }
    }
}

struct Recording<'a, R> {
    source: R,
    log: &'a mut Log,
}

impl<R: Read> Read for Recording<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.source.read(buffer)?;
        self.log.append(&buffer[..count]);
        Ok(count)
    }
}
