//! The latest errors of a task.

use std::collections::VecDeque;
use std::fmt::{self, Write};
use std::time::Duration;

use rainband_topology::{Error, Tuple};

const KEPT_MAX: usize = 10;
const LOGGED_PER_INTERVAL_MAX: u32 = 5;
const LOG_INTERVAL: Duration = Duration::from_secs(10);
const TUPLE_BYTES_MAX: usize = 400;

/// An error or a panic of a component.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ErrorRecord {
    /// When it happened, since the topology started.
    pub time: Duration,
    /// What happened.
    pub message: String,
    /// Where it was raised.
    pub trace: String,
    /// The start of the tuple that was being executed, if one was.
    pub tuple: Option<String>,
}

impl fmt::Display for ErrorRecord {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)?;
        let tuple = self.tuple.iter().map(|tuple| format!("on the tuple {tuple}"));
        tuple.chain(self.trace.lines().map(Into::into)).try_for_each(|line| write!(f, "\n  {line}"))
    }
}

/// A tuple as text, cut short without formatting the rest of it.
pub(crate) fn abridge(tuple: Tuple<'_>) -> String {
    struct Bounded(String);

    impl Write for Bounded {
        fn write_str(&mut self, text: &str) -> fmt::Result {
            let fits = text.floor_char_boundary(TUPLE_BYTES_MAX - self.0.len());
            self.0.push_str(&text[..fits]);
            if fits == text.len() { Ok(()) } else { Err(fmt::Error) }
        }
    }

    let mut text = Bounded(String::new());
    match write!(text, "{tuple:?}") {
        Ok(()) => text.0,
        Err(fmt::Error) => text.0 + "...",
    }
}

#[derive(Default)]
pub(crate) struct Errors {
    pub(crate) latest: VecDeque<ErrorRecord>,
    interval_start: Duration,
    logged: u32,
}

impl Errors {
    /// Keeps `error`, and returns its record if that should be logged too. A flood of errors is not.
    pub(crate) fn keep(
        &mut self,
        time: Duration,
        error: &Error,
        tuple: Option<Tuple<'_>>,
    ) -> Option<ErrorRecord> {
        if time >= self.interval_start + LOG_INTERVAL {
            (self.interval_start, self.logged) = (time, 0);
        }
        self.logged = self.logged.saturating_add(1);
        let is_logged = self.logged <= LOGGED_PER_INTERVAL_MAX;
        let trace = if self.logged == 1 { error.trace() } else { error.brief_trace() };
        if self.latest.len() == KEPT_MAX {
            self.latest.pop_front();
        }
        let (message, tuple) = (error.to_string(), tuple.map(abridge));
        let record = self.latest.push_back_mut(ErrorRecord { time, message, trace, tuple });
        is_logged.then(|| record.clone())
    }
}
