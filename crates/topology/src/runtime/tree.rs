//! The names of tuple trees and their edges, and what bolts report about them.

use crate::value::fold;
use crate::{FailureKind, TaskId};

/// Names a tuple tree: its spout's task in 15 bits, then a 47-bit number in that task's ledger.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(transparent)]
pub(crate) struct Root(pub(super) u64);

impl Root {
    /// The tuple is in no tree.
    pub(crate) const NONE: Self = Self(0);
    /// The tuple is in several trees, which are listed elsewhere. No task has the id 0.
    pub(crate) const MANY: Self = Self(1);
    pub(super) const BITS: u32 = 62;
    pub(super) const NUMBER_BITS: u32 = 47;

    #[inline(always)]
    pub(super) fn new(spout: TaskId, number: u64) -> Self {
        Self(u64::from(spout.0) << Self::NUMBER_BITS | number & ((1 << Self::NUMBER_BITS) - 1))
    }

    /// The trees that this stands for, given the list that goes with [`Self::MANY`].
    #[inline(always)]
    pub(crate) fn or_listed<'a>(&'a self, listed: &'a [Self]) -> &'a [Self] {
        match *self {
            Self::NONE => &[],
            Self::MANY => listed,
            _ => std::slice::from_ref(self),
        }
    }

    #[inline(always)]
    pub(super) fn spout(self) -> TaskId {
        TaskId((self.0 >> Self::NUMBER_BITS) as u16)
    }
}

/// A sequence of edge ids. Both ends of a lane run the same one, so ids are never stored or sent.
///
/// An id is the XOR of two neighbours in a random sequence. The XOR of a run of ids therefore takes
/// only its two ends, and a bolt pays for each run of tuples in one tree, not for each tuple.
///
/// A tree is complete when the XOR of its edges is zero, so ids must not cancel by accident. Hence
/// each sequence has a random seed, and both factors of the multiply depend on the position.
#[derive(Clone, Copy)]
pub(crate) struct Edges {
    state: u64,
    last: u64,
}

impl Edges {
    pub(super) fn new(seed: u64) -> Self {
        let mut edges = Self { state: seed, last: 0 };
        edges.take(0);
        edges
    }

    pub(crate) fn random() -> Self {
        Self::new(fastrand::u64(..))
    }

    /// The XOR of the next `count` ids.
    #[inline(always)]
    pub(crate) fn take(&mut self, count: u64) -> u64 {
        self.state = self.state.wrapping_add(count.wrapping_mul(0x2d35_8dcc_aa6c_78a5));
        let next = fold(self.state, self.state ^ 0x8bb8_4b93_962e_acc9);
        std::mem::replace(&mut self.last, next) ^ next
    }
}

/// What a bolt reports about a tree.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Outcome {
    /// The XOR of the edges that it has finished and of those that it has started.
    Acked(u64),
    Failed(FailureKind, TaskId),
}

const FAILED: u64 = 1 << 63;
const KINDS: [FailureKind; 3] = [FailureKind::Failed, FailureKind::TimedOut, FailureKind::Crashed];

impl Outcome {
    #[inline(always)]
    pub(super) fn encode(self, root: Root) -> [u64; 2] {
        match self {
            Self::Acked(edges) => [root.0, edges],
            Self::Failed(kind, task) => [root.0 | FAILED, (kind as u64) << 16 | u64::from(task.0)],
        }
    }

    #[inline(always)]
    pub(super) fn decode([first, second]: [u64; 2]) -> Option<(Root, Self)> {
        let outcome = match first & FAILED {
            0 => Self::Acked(second),
            _ => Self::Failed(*KINDS.get((second >> 16) as usize)?, TaskId(second as u16)),
        };
        Some((Root(first & !FAILED), outcome))
    }
}
