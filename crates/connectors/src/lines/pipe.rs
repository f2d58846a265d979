//! Reads an input that may stay silent, on a thread of its own.

use std::io::{self, Read};
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, TryRecvError};
use std::task::{Poll, Waker};
use std::thread;

use super::chunker::{Chunk, Chunker, ReadError};

/// How many chunks the thread may read ahead of the spout.
const CHUNKS_AHEAD_MAX: usize = 4;

/// Dropping it ends the thread, at the latest when the read that it is in returns.
pub(super) struct Pipe(Receiver<Result<Chunk, ReadError>>);

impl Pipe {
    /// `open` runs on the new thread, since opening a named pipe waits for its writer.
    pub(super) fn start<R: Read>(
        input: Arc<str>,
        open: impl FnOnce() -> io::Result<R> + Send + 'static,
        waker: Waker,
    ) -> io::Result<Self> {
        let (sender, chunks) = mpsc::sync_channel(CHUNKS_AHEAD_MAX);
        thread::Builder::new().name("pipe".into()).spawn(move || {
            let mut send = |chunk| sender.send(chunk).map(|()| waker.wake_by_ref());
            let _spout_is_gone = match open() {
                Ok(reader) => Chunker::new(input, reader).try_for_each(&mut send),
                Err(error) => send(Err(ReadError { input, line: 1, fault: error.into() })),
            };
            drop(sender);
            waker.wake();
        })?;
        Ok(Self(chunks))
    }

    pub(super) fn poll(&self) -> Poll<Option<Result<Chunk, ReadError>>> {
        match self.0.try_recv() {
            Ok(chunk) => Poll::Ready(Some(chunk)),
            Err(TryRecvError::Empty) => Poll::Pending,
            Err(TryRecvError::Disconnected) => Poll::Ready(None),
        }
    }
}
