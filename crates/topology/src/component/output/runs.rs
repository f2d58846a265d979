//! The engine's side of an output: it executes a batch, and acks each run of inputs in one tree.

use std::sync::Arc;
use std::sync::atomic::Ordering::{Relaxed, Release};

use super::Output;
use crate::runtime::{AckSender, Batch, Edges, Outbox, Outcome, Root, Task};
use crate::{Error, FailureKind, Result, Tuple};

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
    pub(super) fn executed(&self) -> u64 {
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
    pub(super) fn ack_run(&mut self, end: u64, root: Root, roots: &[Root]) {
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
