//! How a bolt emits, anchors and acks.

use std::sync::Arc;
use std::sync::atomic::Ordering::{Relaxed, Release};

use smallvec::SmallVec;

use crate::runtime::{
    AckSender, Address, Batch, Edges, Measured, Outbox, Outcome, Root, Task, Verdict,
};
use crate::{
    Context, Error, FailureKind, Handle, Hold, Kept, Result, TaskId, Tuple, Value, Values,
};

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

/// What the engine calls.
#[doc(hidden)]
impl Output {
    pub fn new(task: &Arc<Task>) -> Self {
        Self {
            outbox: Outbox::new(task),
            root: Root::NONE,
            roots: Vec::new(),
            edges: 0,
            run_start: 0,
            input_edges: Edges::random(),
            is_executing: false,
            acks: AckSender::default(),
            hold_edges: Edges::random(),
            context: task.context(),
            handle: None,
        }
    }

    pub fn outbox(&mut self) -> &mut Outbox {
        &mut self.outbox
    }

    /// Wakes every task that was sent a tuple or an ack.
    pub fn flush(&mut self) {
        self.outbox.flush();
        self.acks.flush();
        self.context.0.flush_holds();
    }

    /// Runs `execute`, which hands `batch` to a bolt and returns the panic that ended it, if one
    /// did. Returns how many tuples were executed, and whether the bolt survived.
    pub fn run_batch(
        &mut self,
        batch: &mut Batch<'_>,
        execute: impl FnOnce(&mut Batch<'_>, &mut Self) -> Result,
    ) -> (u64, bool) {
        let before = self.executed();
        (self.is_executing, self.input_edges) = (true, batch.edges);
        let panic = execute(batch, self).err();
        if let Some(panic) = &panic {
            self.fail_input(FailureKind::Crashed, batch, panic);
            let row = batch.current().expect("the tuple that caused the panic was not passed");
            batch.pass(&row);
            self.context.0.stats.executed.fetch_add(1, Release);
        }
        self.ack_run(self.executed(), Root::NONE, &[]);
        (self.is_executing, batch.edges) = (false, self.input_edges);
        self.outbox.publish_counts();
        (self.executed() - before, panic.is_none())
    }

    /// Hands `execute` each tuple of `batch`, until that ends or the task is interrupted.
    #[inline(always)]
    pub(crate) fn for_each(
        &mut self,
        batch: &mut Batch<'_>,
        mut execute: impl FnMut(Tuple<'_>, &mut Self) -> Result,
    ) {
        let task = self.context.0.clone();
        let mut executed = self.executed();
        while let Some(row) = batch.peek(
            self.root,
            #[inline(always)]
            |root, roots| {
                if root != self.root || root == Root::MANY {
                    self.ack_run(executed, root, roots);
                }
            },
        ) {
            if let Err(error) = execute(row.tuple, self) {
                self.fail_input(FailureKind::Failed, batch, &error);
            }
            batch.pass(&row);
            executed += 1;
            task.stats.executed.store(executed, Release);
            if task.is_interrupted() {
                break;
            }
        }
    }

    /// How many inputs have been executed, which is the index of the one at hand.
    fn executed(&self) -> u64 {
        self.context.0.stats.executed.load(Relaxed)
    }

    #[cold]
    fn fail_input(&mut self, kind: FailureKind, batch: &mut Batch<'_>, error: &Error) {
        let task = &*self.context.0;
        if task.withhold(self.executed()) {
            task.stats.count_failure(kind, self.root == Root::NONE);
        }
        task.report(error, batch.current().map(|row| row.tuple));
        let outcome = Outcome::Failed(kind, task.id);
        self.end_run(self.executed() + 1, |_| outcome, Root::NONE, &[]);
    }

    #[inline(always)]
    fn ack_run(&mut self, end: u64, root: Root, roots: &[Root]) {
        self.end_run(end, Outcome::Acked, root, roots);
    }

    /// Reports on the run of inputs that ends before the index `end`, and starts one in other trees.
    #[inline(always)]
    fn end_run(
        &mut self,
        end: u64,
        outcome: impl FnOnce(u64) -> Outcome,
        root: Root,
        roots: &[Root],
    ) {
        let task = &*self.context.0;
        if self.root != Root::NONE {
            let outcome = outcome(self.edges ^ self.input_edges.take(end - self.run_start));
            match self.root {
                Root::MANY => {
                    self.outbox.allow_shortcut(true);
                    self.acks.send_to_each(&*task.host, &self.roots, outcome);
                }
                done => self.acks.send(&*task.host, done, outcome),
            }
        }
        (self.root, self.edges, self.run_start) = (root, 0, end);
        if root == Root::MANY {
            std::hint::cold_path();
            self.outbox.allow_shortcut(false);
            roots.clone_into(&mut self.roots);
        }
        task.call.show(root, roots);
    }
}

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
    fn new(out: &'a mut Output) -> Self {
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
