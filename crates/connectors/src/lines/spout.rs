//! Emits lines, and sees each through to an ack.

use std::path::PathBuf;
use std::task::Poll;

use rainband_topology::{Context, Failure, Next, Result, Spout, SpoutBuilder, SpoutOutput};

use super::cursor::{Cursor, Line};
use super::paths;
use super::source::{Input, Source};
use crate::retry::{DEAD_LETTER, Policy, RETRIES_DEFAULT, Step};

/// Reading pauses while the lines that are being retried take this much.
const RETRYING_BYTES_MAX: usize = 16 << 20;

/// What a line that is being retried takes besides its text, roughly.
const RETRY_OVERHEAD_BYTES: usize = 256;

/// Reading ends once this many lines have been given up, as the rest is unlikely to fare better.
const GIVEN_UP_MAX: u64 = 1000;

/// The spout that emits each line of files or of standard input, tracked, without its line ending.
///
/// A line that fails is retried with back-off, and then emitted on the [`DEAD_LETTER`] stream. If
/// nothing subscribes to that, the line becomes the task's [blocker](Context::set_blocker), and the
/// run fails when it ends. So does a line that cannot be read, at which the input ends.
///
/// With several tasks, each line is emitted by one of them.
///
/// ```
/// use rainband_connectors::{DEAD_LETTER, LineSpout, Print};
/// use rainband_topology::TopologyBuilder;
///
/// let mut builder = TopologyBuilder::new("rejects");
/// builder.spout("lines", || LineSpout::stdin().retries(2));
/// builder.bolt("rejects", Print::stdout).shuffle(("lines", DEAD_LETTER));
/// ```
pub struct LineSpout {
    /// A folder and a path within it, or `None` for standard input.
    files: Option<(PathBuf, PathBuf)>,
    policy: Policy,
    /// `None` before the spout is opened, and after its input has ended.
    source: Option<Source>,
    cursor: Cursor,
    retrying_bytes: usize,
    /// How many lines have been given up, and what happened to the first.
    given_up: Option<(u64, String)>,
    /// Why the input ended early.
    cut_off: Option<String>,
}

impl LineSpout {
    /// The fields of its default stream.
    pub const FIELDS: [&str; 1] = ["line"];

    /// The fields of its [`DEAD_LETTER`] stream.
    pub const DEAD_LETTER_FIELDS: [&str; 4] = ["line", "source", "line_number", "reason"];

    /// Reads a file, or in sorted order the files that match a pattern such as `logs/*.txt`.
    pub fn file(path: impl Into<PathBuf>) -> Self {
        Self::file_in("", path)
    }

    /// As [`Self::file`], for a `path` that is relative to `folder`, whose name is not a pattern.
    pub fn file_in(folder: impl Into<PathBuf>, path: impl Into<PathBuf>) -> Self {
        Self { files: Some((folder.into(), path.into())), ..Self::stdin() }
    }

    /// Reads standard input. Acks and replays go on while that is silent.
    pub fn stdin() -> Self {
        Self {
            files: None,
            policy: Policy { retries: RETRIES_DEFAULT, takes_dead_letters: false },
            source: None,
            cursor: Cursor::default(),
            retrying_bytes: 0,
            given_up: None,
            cut_off: None,
        }
    }

    /// Sets how often a line is emitted again before it is a dead letter. The default is five
    /// times, after 10 ms and then twice as long each time, up to 10 s.
    pub fn retries(mut self, retries: u32) -> Self {
        self.policy.retries = retries;
        self
    }

    #[cold]
    fn next_chunk(&mut self, context: &Context) -> Next {
        let Some(source) = &mut self.source else { return Next::End };
        if let (Some((GIVEN_UP_MAX.., _)), Some((input, line))) =
            (&self.given_up, self.cursor.place())
        {
            self.cut_off = Some(format!("reading stopped at {input}:{line}"));
        } else if self.retrying_bytes > RETRYING_BYTES_MAX {
            return Next::Idle;
        } else {
            match source.poll() {
                Poll::Pending => return Next::Asleep,
                Poll::Ready(Some(Ok((chunk, share)))) => {
                    self.cursor.load(chunk, share);
                    return Next::More;
                }
                Poll::Ready(Some(Err(error))) => self.cut_off = Some(error.to_string()),
                Poll::Ready(None) => {}
            }
        }
        // An error would stop the topology at once. This way the earlier lines are drained.
        self.source = None;
        self.show_blocker(context);
        Next::End
    }

    fn give_up(&mut self, line: &Line, failure: Failure<'_>, context: &Context) {
        let (count, _) = self.given_up.get_or_insert_with(|| {
            let tries = u64::from(self.policy.retries) + 1;
            let story = match cause_of_death(line) {
                Some(cause) => format!("{line} {cause}, and its dead letter {failure}"),
                None => format!(
                    "{line} {failure} on try {tries} of {tries}, and no bolt subscribes to the \
                     stream `{DEAD_LETTER}`"
                ),
            };
            tracing::warn!("spout `{}` gives up: {story}", context.component());
            (0, story)
        });
        *count += 1;
        self.show_blocker(context);
    }

    fn show_blocker(&self, context: &Context) {
        let given_up = self.given_up.iter().map(|(count, first)| match count {
            1 => first.clone(),
            _ => format!("{first} (the first of {count} lines that were given up)"),
        });
        let reasons: Vec<_> = given_up.chain(self.cut_off.clone()).collect();
        context.set_blocker((!reasons.is_empty()).then(|| reasons.join("; ")));
    }
}

fn cause_of_death(line: &Line) -> Option<&str> {
    line.attempts.as_ref()?.cause_of_death.as_deref()
}

/// What `line` counts toward [`RETRYING_BYTES_MAX`].
#[inline(always)]
fn retrying_bytes(line: &Line) -> usize {
    line.attempts.as_ref().map_or(0, |_| line.text().len() + RETRY_OVERHEAD_BYTES)
}

impl Spout for LineSpout {
    type Id = Line;

    fn declare(spout: SpoutBuilder<'_>) -> SpoutBuilder<'_> {
        spout.output(Self::FIELDS).stream(DEAD_LETTER, Self::DEAD_LETTER_FIELDS)
    }

    fn open(&mut self, context: &Context, _: &mut SpoutOutput<Line>) -> Result {
        let inputs = match &self.files {
            Some((folder, path)) => {
                paths::expand(folder, path)?.into_iter().map(Input::Path).collect()
            }
            None => [Input::Stdin].into(),
        };
        self.source = Some(Source::new(inputs, context));
        self.policy.takes_dead_letters = context.has_subscribers(DEAD_LETTER);
        Ok(())
    }

    #[inline]
    fn next(&mut self, out: &mut SpoutOutput<Line>) -> Result<Next> {
        let Some(line) = self.cursor.next() else { return Ok(self.next_chunk(out.context())) };
        out.emit_tracked_with(line, |line| line)?;
        Ok(Next::More)
    }

    #[inline]
    fn ack(&mut self, line: Line) -> Result {
        self.retrying_bytes -= retrying_bytes(&line);
        Ok(())
    }

    fn fail(&mut self, line: Line, failure: Failure<'_>, out: &mut SpoutOutput<Line>) -> Result {
        self.retrying_bytes -= retrying_bytes(&line);
        let mut line = line.detached();
        match self.policy.fail(line.attempts.get_or_insert_default(), failure) {
            Step::EmitAfter(delay) => {
                self.retrying_bytes += retrying_bytes(&line);
                out.replay_after(delay, line);
            }
            Step::GiveUp => {
                out.set_aside();
                self.give_up(&line, failure, out.context());
            }
        }
        Ok(())
    }

    fn replay(&mut self, line: Line, out: &mut SpoutOutput<Line>) -> Result {
        let bytes = retrying_bytes(&line);
        let emitted = match cause_of_death(&line).map(str::to_owned) {
            None => out.emit_tracked_with(line, |line| line),
            Some(cause) => {
                let letter =
                    (line.text().to_owned(), line.input().to_owned(), line.number(), cause);
                out.stream(DEAD_LETTER).emit_tracked(line, letter)
            }
        };
        // A line that could not be emitted is counted as dropped, and never comes back.
        emitted.inspect_err(|_| self.retrying_bytes -= bytes)
    }

    fn close(&mut self) -> Result {
        let is_in_file = self.source.as_ref().is_some_and(Source::is_in_file);
        if let Some((input, line)) = self.cursor.place().filter(|_| is_in_file) {
            tracing::warn!("the run was stopped before the end of its input, at {input}:{line}");
        }
        Ok(())
    }
}
