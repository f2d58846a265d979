//! The error that components return.

use std::backtrace::{Backtrace, BacktraceStatus};
use std::fmt::{self, Write};
use std::panic::Location;

/// The result of a component's method.
pub type Result<T = (), E = Error> = std::result::Result<T, E>;

/// Any error of a component, with the place where it was raised. `?` converts into it.
///
/// An ordinary error fails the tuple at hand and leaves the task running. A
/// [fatal](Error::fatal) one stops the topology.
pub struct Error(Box<Details>);

struct Details {
    message: String,
    fatal: bool,
    location: &'static Location<'static>,
    backtrace: Backtrace,
    trace: Option<String>,
}

impl Error {
    /// An error that fails the tuple at hand.
    #[cold]
    #[track_caller]
    pub fn new(message: impl fmt::Display) -> Self {
        Self(Box::new(Details {
            message: message.to_string(),
            fatal: false,
            location: Location::caller(),
            backtrace: Backtrace::capture(),
            trace: None,
        }))
    }

    /// An error that no retry can mend, such as a closed output. It stops the topology.
    #[cold]
    #[track_caller]
    pub fn fatal(message: impl fmt::Display) -> Self {
        Self::new(message).into_fatal()
    }

    /// The same error, made [fatal](Self::fatal).
    pub fn into_fatal(mut self) -> Self {
        self.0.fatal = true;
        self
    }

    /// Replaces the [trace](Self::trace), for an error that was raised somewhere else.
    pub fn with_trace(mut self, trace: String) -> Self {
        self.0.trace = Some(trace);
        self
    }

    /// Blames the caller's line for an error that the data path raised on its behalf.
    #[cold]
    pub(crate) fn raised_at(mut self, location: &'static Location<'static>) -> Self {
        self.0.location = location;
        self
    }

    /// Whether this error stops the topology.
    pub fn is_fatal(&self) -> bool {
        self.0.fatal
    }

    /// Where the error was raised, and the whole backtrace if `RUST_BACKTRACE` asks for it.
    pub fn trace(&self) -> String {
        match (&self.0.trace, self.0.backtrace.status()) {
            (None, BacktraceStatus::Captured) => {
                format!("at {}\n{}", self.0.location, self.0.backtrace)
            }
            (Some(trace), _) => trace.clone(),
            _ => self.brief_trace(),
        }
    }

    /// As [`Self::trace`], in one line. A backtrace takes milliseconds to spell out.
    pub fn brief_trace(&self) -> String {
        let first_line = self.0.trace.as_ref().and_then(|trace| trace.lines().next());
        first_line.map_or_else(|| format!("at {}", self.0.location), Into::into)
    }
}

impl<E: std::error::Error> From<E> for Error {
    #[cold]
    #[track_caller]
    fn from(error: E) -> Self {
        let mut message = error.to_string();
        for cause in std::iter::successors(error.source(), |cause| cause.source()) {
            let _ = write!(message, ": {cause}");
        }
        Self::new(message)
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.message)
    }
}

impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{self}\n{}", self.trace())
    }
}
