//! Goes through a spout's inputs in order, and divides them among its tasks.

use std::collections::VecDeque;
use std::fs::File;
use std::io::{self, IsTerminal};
use std::path::PathBuf;
use std::sync::Arc;
use std::task::{Poll, Waker, ready};

use rainband_topology::Context;

use super::chunker::{Chunk, Chunker, ReadError};
use super::pipe::Pipe;
use crate::status_line;

/// The lines that are one task's. Tasks take turns by line number, so they need not talk to each
/// other, wherever they run.
#[derive(Clone, Copy)]
pub(super) struct Share {
    index: u64,
    pub(super) tasks: u64,
}

impl Share {
    pub(super) const ALL: Self = Self { index: 0, tasks: 1 };

    /// The number of the share's first line that is not before `line`.
    pub(super) fn first_from(self, line: u64) -> u64 {
        line + (self.index + self.tasks - (line - 1) % self.tasks) % self.tasks
    }
}

pub(super) enum Input {
    Stdin,
    Path(PathBuf),
}

enum Open {
    File(Chunker<File>),
    Pipe(Pipe),
}

pub(super) struct Source {
    waiting: VecDeque<Input>,
    open: Option<Open>,
    share: Share,
    waker: Waker,
}

impl Source {
    pub(super) fn new(inputs: VecDeque<Input>, context: &Context) -> Self {
        let share =
            Share { index: context.task_index() as u64, tasks: context.task_count() as u64 };
        Self { waiting: inputs, open: None, share, waker: context.waker() }
    }

    /// The next chunk, with this task's share of it. The task is woken after `Pending`.
    pub(super) fn poll(&mut self) -> Poll<Option<Result<(Chunk, Share), ReadError>>> {
        loop {
            let (chunk, share) = match &mut self.open {
                Some(Open::File(chunks)) => (chunks.next(), self.share),
                Some(Open::Pipe(pipe)) => (ready!(pipe.poll()), Share::ALL),
                None => (None, self.share),
            };
            if let Some(chunk) = chunk {
                return Poll::Ready(Some(chunk.map(|chunk| (chunk, share))));
            }
            let Some(next) = self.waiting.pop_front() else { return Poll::Ready(None) };
            let input: Arc<str> = match &next {
                Input::Stdin => "<stdin>".into(),
                Input::Path(path) => path.to_string_lossy().into(),
            };
            self.open = self.start(next, input.clone()).map_err(|error| ReadError {
                input,
                line: 1,
                fault: error.into(),
            })?;
        }
    }

    /// Whether a regular file is being read, which unlike a pipe is expected to be read to its end.
    pub(super) fn is_in_file(&self) -> bool {
        matches!(self.open, Some(Open::File(_)))
    }

    fn start(&self, input: Input, name: Arc<str>) -> io::Result<Option<Open>> {
        let waker = self.waker.clone();
        Ok(Some(match input {
            Input::Path(path) if path.metadata()?.is_file() => {
                Open::File(Chunker::new(name, File::open(path)?))
            }
            // What is read from a pipe is gone, so the first task reads all of it.
            _ if self.share.index > 0 => return Ok(None),
            Input::Path(path) => Open::Pipe(Pipe::start(name, || File::open(path), waker)?),
            Input::Stdin => {
                if io::stdin().is_terminal() {
                    status_line::ban();
                }
                Open::Pipe(Pipe::start(name, || Ok(io::stdin().lock()), waker)?)
            }
        }))
    }
}
