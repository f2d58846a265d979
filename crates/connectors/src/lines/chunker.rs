//! Cuts a stream of bytes into runs of whole lines that are valid UTF-8.

use std::io::{self, Read};
use std::sync::Arc;

use memchr::{memchr_iter, memrchr};

/// The most bytes that a line may take, with its line ending.
pub const LINE_BYTES_MAX: usize = 16 << 20;

/// Enough to make the system call cheap, and little enough to stay in the cache.
const READ_BYTES: usize = 64 << 10;

/// Whole lines of one input. Only the input's last line may lack a newline.
pub(super) struct Chunk {
    pub(super) input: Arc<str>,
    /// The number of its first line, from 1.
    pub(super) first_line: u64,
    pub(super) text: Box<str>,
}

/// Why an input cannot be read any further.
#[derive(Debug, thiserror::Error)]
#[error("{input}:{line}: {fault}")]
pub(super) struct ReadError {
    pub(super) input: Arc<str>,
    pub(super) line: u64,
    pub(super) fault: Fault,
}

#[derive(Debug, thiserror::Error)]
pub(super) enum Fault {
    #[error("cannot read it: {0}")]
    Io(#[from] io::Error),
    #[error("the line is longer than the limit of {} MiB", LINE_BYTES_MAX >> 20)]
    TooLong,
    #[error("byte {column} of the line (0x{byte:02X}) is not UTF-8; convert the text to UTF-8")]
    NotUtf8 { column: usize, byte: u8 },
    #[error("the text is UTF-16; convert it, as with `iconv -f UTF-16 -t UTF-8`")]
    Utf16,
}

/// Yields an input's chunks as soon as they have arrived. Nothing follows an error.
pub(super) struct Chunker<R> {
    /// `None` after the end or an error.
    reader: Option<R>,
    input: Arc<str>,
    /// Its first `filled` bytes have been read and not yet handed out.
    buffer: Vec<u8>,
    filled: usize,
    /// The number of the line that the buffer starts with.
    line: u64,
    /// What ends the input once the lines before it have been handed out.
    fault: Option<Fault>,
}

impl<R: Read> Chunker<R> {
    pub(super) fn new(input: Arc<str>, reader: R) -> Self {
        Self { reader: Some(reader), input, buffer: Vec::new(), filled: 0, line: 1, fault: None }
    }

    /// Reads until the buffer holds whole lines or the input ends, and returns their length.
    fn fill(&mut self) -> Result<usize, Fault> {
        while let Some(reader) = &mut self.reader {
            let (start, end) = (self.filled, LINE_BYTES_MAX.min(self.filled + READ_BYTES));
            if start == end {
                return Err(Fault::TooLong);
            }
            self.buffer.resize(end.max(self.buffer.len()), 0);
            match reader.read(&mut self.buffer[start..end]) {
                Ok(0) => self.reader = None,
                Ok(count) => self.filled += count,
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                Err(error) => return Err(error.into()),
            }
            if let Some(newline) = memrchr(b'\n', &self.buffer[start..self.filled]) {
                return Ok(start + newline + 1);
            }
        }
        Ok(self.filled)
    }

    /// Hands out the buffer's first `len` bytes, or those of their lines that precede a bad byte.
    fn take(&mut self, len: usize) -> Chunk {
        let bytes = &self.buffer[..len];
        let mut text = match simdutf8::compat::from_utf8(bytes) {
            Ok(text) => text,
            Err(error) => {
                let at = error.valid_up_to();
                let line_start = memrchr(b'\n', &bytes[..at]).map_or(0, |newline| newline + 1);
                let fault = match (self.line, bytes) {
                    (1, [0xff, 0xfe, ..] | [0xfe, 0xff, ..]) => Fault::Utf16,
                    _ => Fault::NotUtf8 { column: at - line_start + 1, byte: bytes[at] },
                };
                self.end_with(fault);
                return self.take(line_start);
            }
        };
        if self.line == 1 {
            text = text.strip_prefix('\u{feff}').unwrap_or(text);
        }
        let chunk = Chunk { input: self.input.clone(), first_line: self.line, text: text.into() };
        self.line += memchr_iter(b'\n', bytes).count() as u64;
        self.filled = self.filled.saturating_sub(len);
        self.buffer.copy_within(len..len + self.filled, 0);
        chunk
    }

    fn end_with(&mut self, fault: Fault) {
        (self.reader, self.filled, self.fault) = (None, 0, Some(fault));
    }
}

impl<R: Read> Iterator for Chunker<R> {
    type Item = Result<Chunk, ReadError>;

    fn next(&mut self) -> Option<Self::Item> {
        match self.fill() {
            Ok(0) => {}
            Ok(len) => return Some(Ok(self.take(len))),
            Err(fault) => self.end_with(fault),
        }
        let fault = self.fault.take()?;
        Some(Err(ReadError { input: self.input.clone(), line: self.line, fault }))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::lines::cursor::Cursor;
    use crate::lines::source::Share;

    /// Hands its bytes out in pieces of random sizes, and is sometimes interrupted.
    struct Trickle<'a>(&'a [u8], fastrand::Rng);

    impl Read for Trickle<'_> {
        fn read(&mut self, into: &mut [u8]) -> io::Result<usize> {
            match self.1.usize(..20).min(into.len()) {
                0 => Err(io::ErrorKind::Interrupted.into()),
                len => self.0.read(&mut into[..len]),
            }
        }
    }

    /// The numbered lines, then the line and column of the first bad byte.
    type Reading = (Vec<(u64, String)>, Option<(u64, usize)>);

    fn model(bytes: &[u8]) -> Reading {
        let mut lines = Vec::new();
        for (number, line) in (1..).zip(bytes.split_inclusive(|&byte| byte == b'\n')) {
            let line = match str::from_utf8(line) {
                Ok(line) if number == 1 => line.strip_prefix('\u{feff}').unwrap_or(line),
                Ok(line) => line,
                Err(error) => return (lines, Some((number, error.valid_up_to() + 1))),
            };
            lines.extend(line.lines().map(|line| (number, line.into())));
        }
        (lines, None)
    }

    fn read(reader: impl Read) -> Reading {
        let (mut cursor, mut reading) = (Cursor::default(), Reading::default());
        for chunk in Chunker::new("input".into(), reader) {
            assert_eq!(reading.1, None, "nothing follows an error");
            match chunk {
                Ok(chunk) => cursor.load(chunk, Share::ALL),
                Err(ReadError { line, fault: Fault::NotUtf8 { column, .. }, .. }) => {
                    reading.1 = Some((line, column));
                }
                Err(error) => panic!("{error}"),
            }
            reading.0.extend(cursor.by_ref().map(|line| (line.number(), line.text().into())));
        }
        reading
    }

    #[test]
    fn equals_a_plain_model_however_the_bytes_arrive() {
        let pieces = ["a", "rain", " ", "\n", "\n", "\r\n", "\r", "é", "雨", "\u{feff}", "\0"];
        for seed in 0..3000 {
            let mut random = fastrand::Rng::with_seed(seed);
            let len = random.usize(..60);
            let text: String = (0..len).filter_map(|_| random.choice(pieces)).collect();
            let mut bytes = text.into_bytes();
            if random.bool() {
                bytes.insert(random.usize(..=bytes.len()), random.u8(0x80..0xfe));
            }
            assert_eq!(read(Trickle(&bytes, random)), model(&bytes), "seed {seed}");
            assert_eq!(read(&bytes[..]), model(&bytes), "seed {seed}");
        }
    }

    #[test]
    fn takes_a_line_at_the_limit_and_refuses_an_endless_one() {
        let longest = io::repeat(b'x').take(LINE_BYTES_MAX as u64 - 1).chain(&b"\n"[..]);
        let mut chunker = Chunker::new("input".into(), longest.chain(io::repeat(b'y')));
        assert_eq!(chunker.next().unwrap().unwrap().text.len(), LINE_BYTES_MAX);
        let error = chunker.next().unwrap().err().unwrap();
        assert_eq!(error.to_string(), "input:2: the line is longer than the limit of 16 MiB");
        assert_eq!(chunker.buffer.len(), LINE_BYTES_MAX);
    }
}
