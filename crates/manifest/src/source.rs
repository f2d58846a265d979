//! A file's text, and places in it.

use std::fmt;
use std::fs::File;
use std::io::Read;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::Diagnostic;

const FILE_BYTES_MAX: usize = 1 << 20;

pub(crate) struct Source {
    pub(crate) path: PathBuf,
    pub(crate) text: String,
}

impl Source {
    pub(crate) fn read(path: &Path) -> Result<Arc<Self>, Diagnostic> {
        let shown = path.display();
        let mut bytes = Vec::new();
        File::open(path)
            .and_then(|file| file.take(FILE_BYTES_MAX as u64 + 1).read_to_end(&mut bytes))
            .map_err(|error| Diagnostic::error(format!("cannot read {shown}: {error}"), ""))?;
        if bytes.len() > FILE_BYTES_MAX {
            let message = format!("{shown} is larger than the limit of 1 MiB");
            return Err(Diagnostic::error(message, "check that this is the right file"));
        }
        let text = str::from_utf8(&bytes).map_err(|error| {
            let line = bytes[..error.valid_up_to()].split(|&byte| byte == b'\n').count();
            let hint = "save it as UTF-8, not as UTF-16 or in a code page";
            Diagnostic::error(format!("{shown}:{line}: the file is not UTF-8 text"), hint)
        })?;
        let text = text.strip_prefix('\u{feff}').unwrap_or(text).into();
        Ok(Arc::new(Self { path: path.into(), text }))
    }
}

/// A stretch of one line of a file. It is shown as `FILE:LINE`.
#[derive(Clone)]
pub struct Place {
    source: Arc<Source>,
    line: usize,
    column: usize,
    bytes: Range<usize>,
}

impl Place {
    pub(crate) fn new(source: &Arc<Source>, location: serde_saphyr::Location) -> Self {
        let span = location.span();
        // The parser gives some errors a place in characters only.
        let nth_char = || source.text.char_indices().nth(span.offset() as usize).map(|(at, _)| at);
        let start = span.byte_offset().map(|at| at as usize).or_else(nth_char);
        let start = source.text.floor_char_boundary(start.unwrap_or(usize::MAX));
        let end = source.text.floor_char_boundary(start + span.byte_len().unwrap_or(0) as usize);
        let [line, column] = [location.line(), location.column()].map(|at| at.max(1) as usize);
        Self { source: source.clone(), line, column, bytes: start..end }
    }

    /// The file.
    pub fn file(&self) -> &Path {
        &self.source.path
    }

    /// The line, from 1.
    pub fn line(&self) -> usize {
        self.line
    }

    /// The column in characters, from 1.
    pub fn column(&self) -> usize {
        self.column
    }

    /// The line's text, and this place within it.
    pub(crate) fn excerpt(&self) -> (&str, Range<usize>) {
        let (text, bytes) = (&self.source.text, &self.bytes);
        let start = text[..bytes.start].rfind(['\n', '\r']).map_or(0, |at| at + 1);
        let end = text[start..].find(['\n', '\r']).map_or(text.len(), |at| start + at);
        (&text[start..end], bytes.start - start..bytes.end.min(end) - start)
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.file().display(), self.line)
    }
}

impl fmt::Debug for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
