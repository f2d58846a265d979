//! The open trees of one spout task.
//!
//! Trees are numbered in sequence. A number's low bits are its slot and the rest its generation, so
//! a late outcome for an earlier tenant of the slot matches nothing. The sequence starts at random,
//! so neither does one for an earlier life of the task.

use super::{Outcome, Root};
use crate::TaskId;

pub(crate) struct Ledger<Id> {
    spout: TaskId,
    /// A power of two of slots, at most half of them in use.
    slots: Vec<Slot<Id>>,
    next: u64,
    open: usize,
}

struct Slot<Id> {
    root: Root,
    /// The XOR of every edge that was started or finished. It is zero when all are both.
    edges: u64,
    tree: Option<Tree<Id>>,
}

pub(crate) struct Tree<Id> {
    pub(crate) id: Id,
    pub(crate) emitted_nanos: u64,
}

impl<Id> Ledger<Id> {
    pub(crate) fn new(spout: TaskId) -> Self {
        Self { spout, slots: vacant(16), next: fastrand::u64(..1 << Root::NUMBER_BITS), open: 0 }
    }

    pub(crate) fn len(&self) -> usize {
        self.open
    }

    #[inline(always)]
    fn slot(&mut self, number: u64) -> &mut Slot<Id> {
        let mask = self.slots.len() - 1;
        &mut self.slots[number as usize & mask]
    }

    /// A root that has not been used, for [`Self::open`].
    #[inline(always)]
    pub(crate) fn next_root(&mut self) -> Root {
        loop {
            self.next += 1;
            if self.slot(self.next).root == Root::NONE {
                return Root::new(self.spout, self.next);
            }
        }
    }

    /// Opens the tree of the latest root, whose first tuples have these `edges`.
    #[inline(always)]
    pub(crate) fn open(&mut self, root: Root, edges: u64, tree: Tree<Id>) {
        *self.slot(root.0) = Slot { root, edges, tree: Some(tree) };
        self.open += 1;
        if self.open * 2 > self.slots.len() {
            self.grow();
        }
    }

    #[cold]
    fn grow(&mut self) {
        let slots = vacant(self.slots.len() * 2);
        for slot in std::mem::replace(&mut self.slots, slots) {
            if slot.root != Root::NONE {
                let number = slot.root.0;
                *self.slot(number) = slot;
            }
        }
    }

    /// Applies an outcome, and returns the tree if that completed or failed it.
    #[inline(always)]
    pub(crate) fn apply(&mut self, root: Root, outcome: Outcome) -> Option<Tree<Id>> {
        let slot = self.slot(root.0);
        if slot.root != root {
            return None;
        }
        if let Outcome::Acked(edges) = outcome {
            slot.edges ^= edges;
            if slot.edges != 0 {
                return None;
            }
        }
        slot.root = Root::NONE;
        let tree = slot.tree.take();
        self.open -= 1;
        tree
    }
}

fn vacant<Id>(slots: usize) -> Vec<Slot<Id>> {
    std::iter::repeat_with(|| Slot { root: Root::NONE, edges: 0, tree: None }).take(slots).collect()
}
