//! An emit with a stream, a target or anchors of its own.

use smallvec::SmallVec;

use super::Output;
use crate::runtime::Address;
use crate::{Hold, Result, TaskId, Values};

/// An emit of a bolt's that is being addressed.
#[must_use = "nothing is sent until `emit` is called"]
pub struct Emit<'a> {
    out: &'a mut Output,
    stream: Option<&'a str>,
    direct: Option<TaskId>,
    /// `None` for the input at hand.
    anchors: Option<SmallVec<[&'a Hold; 4]>>,
}

impl<'a> Emit<'a> {
    pub(super) fn new(out: &'a mut Output) -> Self {
        Self { out, stream: None, direct: None, anchors: None }
    }

    /// See [`Output::stream`].
    pub fn stream(self, stream: &'a str) -> Self {
        Self { stream: Some(stream), ..self }
    }

    /// See [`Output::direct`].
    pub fn direct(self, task: TaskId) -> Self {
        Self { direct: Some(task), ..self }
    }

    /// See [`Output::anchored`].
    pub fn anchored<H: AsRef<Hold> + 'a>(
        mut self,
        anchors: impl IntoIterator<Item = &'a H>,
    ) -> Self {
        self.anchors.get_or_insert_default().extend(anchors.into_iter().map(AsRef::as_ref));
        self
    }

    /// See [`Output::unanchored`].
    pub fn unanchored(self) -> Self {
        Self { anchors: Some(SmallVec::new()), ..self }
    }

    /// Sends the tuple.
    #[inline(always)]
    #[track_caller]
    pub fn emit(self, values: impl Values) -> Result {
        self.send(values, None)
    }

    /// Sends the tuple, and returns the tasks that it was sent to.
    #[track_caller]
    pub fn emit_listing(self, values: impl Values) -> Result<Vec<TaskId>> {
        let mut tasks = Vec::new();
        self.send(values, Some(&mut tasks)).map(|()| tasks)
    }

    #[inline(always)]
    #[track_caller]
    fn send(self, values: impl Values, tasks: Option<&mut Vec<TaskId>>) -> Result {
        let here = std::panic::Location::caller();
        let Self { out, stream, direct, anchors } = self;
        let address = Address { stream, direct, tasks };
        let sent = values.with_values(
            #[inline(always)]
            |values| match &anchors {
                None => out.send(address, values),
                Some(holds) => out.send_anchored(address, holds, values),
            },
        );
        let sent = sent.unwrap_or_else(|refusal| Err(out.outbox.refuse(stream, refusal)));
        sent.map_err(|error| error.raised_at(here))
    }
}
