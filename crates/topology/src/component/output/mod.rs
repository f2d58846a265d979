//! How a bolt emits, anchors and acks.

mod emit;
mod runs;

use std::sync::Arc;

use smallvec::SmallVec;

pub use self::emit::Emit;
use crate::runtime::{AckSender, Address, Edges, Measured, Outbox, Root, Verdict};
use crate::{Context, Handle, Hold, Kept, Result, TaskId, Tuple, Value, Values};

/// Where a bolt emits and acks.
///
/// ```
/// # use rainband_topology::*;
/// # fn execute(input: Tuple<'_>, out: &mut Output, earlier: Kept) -> Result {
/// out.emit(("rain", 1))?;
/// out.stream("errors").unanchored().emit(["too wet"])?;
///
/// let later = out.keep(input);
/// out.anchored([&earlier, &later]).emit(("both", 2))?;
/// out.ack(earlier);
/// out.ack(later);
/// # Ok(())
/// # }
/// ```
pub struct Output {
    outbox: Outbox,
    /// The tree of the input at hand. Inputs in a row that share it are acked as one, and that ack
    /// is sent before an input of another tree is executed, so none waits for a call that blocks.
    root: Root,
    /// The trees, if `root` is [`Root::MANY`].
    roots: Vec<Root>,
    /// The XOR of the edges that those inputs have started.
    edges: u64,
    /// The index of the first of them, among all that the task has executed.
    run_start: u64,
    /// The ids of their own edges, and of those after them in the batch.
    input_edges: Edges,
    is_executing: bool,
    acks: AckSender,
    hold_edges: Edges,
    context: Context,
    handle: Option<Handle>,
}

impl Output {
    /// Emits a tuple on the default stream. Within `execute` it is anchored to the input.
    ///
    /// This fails if the values do not match the stream's fields or cannot be sent.
    #[inline(always)]
    #[track_caller]
    pub fn emit(&mut self, values: impl Values) -> Result {
        if let Some(edge) = self.outbox.try_send(self.root, &values) {
            self.edges ^= edge;
            return Ok(());
        }
        // This is not rare, but it is a call anyway, and the hint keeps the path above straight.
        std::hint::cold_path();
        self.emit_any(values)
    }

    #[inline(never)]
    #[track_caller]
    fn emit_any(&mut self, values: impl Values) -> Result {
        Emit::new(self).emit(values)
    }

    /// Starts an emit on a named stream.
    pub fn stream<'a>(&'a mut self, stream: &'a str) -> Emit<'a> {
        Emit::new(self).stream(stream)
    }

    /// Starts an emit to one task of a bolt that subscribes with a direct grouping.
    pub fn direct(&mut self, task: TaskId) -> Emit<'_> {
        Emit::new(self).direct(task)
    }

    /// Starts an emit that is anchored to these kept tuples, and not to the input at hand.
    pub fn anchored<'a, H: AsRef<Hold> + 'a>(
        &'a mut self,
        anchors: impl IntoIterator<Item = &'a H>,
    ) -> Emit<'a> {
        Emit::new(self).anchored(anchors)
    }

    /// Starts an emit that is in no tree. If it fails, it is dropped.
    pub fn unanchored(&mut self) -> Emit<'_> {
        Emit::new(self).unanchored()
    }

    /// As [`Self::emit`], and returns the tasks that the tuple was sent to.
    #[track_caller]
    pub fn emit_listing(&mut self, values: impl Values) -> Result<Vec<TaskId>> {
        Emit::new(self).emit_listing(values)
    }

    /// Copies the input at hand and takes over its ack, so that its trees stay open after `execute`
    /// returns.
    #[track_caller]
    pub fn keep(&mut self, input: Tuple<'_>) -> Kept {
        Kept::new(input, self.hold())
    }

    /// As [`Self::keep`], without copying the values.
    #[track_caller]
    pub fn hold(&mut self) -> Hold {
        let edge = self.hold_edges.take(1);
        self.edges ^= edge;
        let (task, input) = (&self.context.0, self.is_executing.then(|| self.executed()));
        let is_counted = input.is_some_and(|input| task.withhold(input));
        let key = task.open_hold(self.root.or_listed(&self.roots), edge, is_counted);
        Hold::new(task.clone(), key, input)
    }

    /// Acks a kept tuple. If that is the input at hand, later emits of this call are unanchored.
    pub fn ack(&mut self, kept: impl Into<Hold>) {
        let mut hold = kept.into();
        hold.settle(Verdict::Ack);
        let is_ours = Arc::ptr_eq(&hold.task, &self.context.0);
        if is_ours && self.is_executing && hold.input == Some(self.executed()) {
            self.ack_run(self.executed() + 1, Root::NONE, &[]);
        }
    }

    /// Fails a kept tuple, and with it every tree that it is in.
    pub fn fail(&mut self, kept: impl Into<Hold>) {
        kept.into().fail();
    }

    /// Starts the timeout of the current call anew. A long `execute` calls this as it makes
    /// progress.
    pub fn extend_timeout(&self) {
        self.context.0.call.extend();
    }

    /// A way for other threads to emit as this task.
    pub fn handle(&mut self) -> Handle {
        self.handle.get_or_insert_with(|| Handle::new(Self::new(&self.context.0))).clone()
    }

    /// The task's context.
    pub fn context(&self) -> &Context {
        &self.context
    }

    /// Emits a tuple that is anchored to the input at hand.
    #[inline(always)]
    fn send(&mut self, address: Address<'_>, values: &[Value]) -> Result {
        self.edges ^= if address.is_plain()
            && let Some(edge) = self.outbox.try_send_values(self.root, &Measured::new(values))
        {
            edge
        } else {
            self.outbox.send(address, self.root.or_listed(&self.roots), values)?.unwrap_or(0)
        };
        Ok(())
    }

    fn send_anchored(&mut self, address: Address<'_>, holds: &[&Hold], values: &[Value]) -> Result {
        let mut trees = SmallVec::<[(Root, &Hold, usize); 4]>::new();
        for &hold in holds {
            hold.task.hold_trees(hold.key, |at, root| trees.push((root, hold, at)));
        }
        // An edge must enter a tree once. Through two anchors it would cancel itself.
        trees.sort_unstable_by_key(|tree| tree.0);
        trees.dedup_by_key(|tree| tree.0);
        let roots: SmallVec<[Root; 4]> = trees.iter().map(|tree| tree.0).collect();
        if let Some(edges) = self.outbox.send(address, &roots, values)? {
            trees.iter().for_each(|&(_, hold, at)| hold.task.anchor_to_hold(hold.key, at, edges));
        }
        Ok(())
    }
}
