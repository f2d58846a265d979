//! Checks that a consumer never sleeps for good on an unread write, under every interleaving with
//! up to three preemptions, or as many as `LOOM_MAX_PREEMPTIONS` says.
//!
//! `membarrier` promises that the producer acts as if it ran a fence where its compiler fence is,
//! so that is how it is modelled.

use loom::sync::Arc;
use loom::sync::atomic::Ordering::SeqCst;
use loom::sync::atomic::{AtomicBool, fence};

#[path = "../../src/runtime/gate.rs"]
#[allow(dead_code)]
mod real;

mod sync {
    pub use loom::sync::atomic::AtomicU64;

    pub fn producer_fence() {
        super::fence(super::SeqCst);
    }
}

const WRITES: u64 = 2;

/// The producer writes and then blocks for ever, without a flush.
fn check(consumer_fences: bool) {
    let mut model = loom::model::Builder::new();
    model.preemption_bound.get_or_insert(3);
    model.check(move || {
        let (gate, is_rung) = (Arc::new(real::Gate::new()), Arc::new(AtomicBool::new(false)));
        gate.arm(WRITES + 1);
        let producer = loom::thread::spawn({
            let (gate, is_rung) = (gate.clone(), is_rung.clone());
            move || {
                for tail in 1..=WRITES {
                    if gate.publish(tail) {
                        gate.disarm();
                        is_rung.swap(true, SeqCst);
                    }
                }
            }
        });
        let mut head = 0;
        loop {
            let tail = gate.tail();
            if tail > head {
                head = tail;
                gate.arm(head + 2);
            } else if gate.arm(0) {
                if consumer_fences {
                    fence(SeqCst);
                }
            } else if !is_rung.swap(false, SeqCst) {
                break;
            }
        }
        producer.join().unwrap();
        assert!(head == WRITES || is_rung.load(SeqCst), "a write was missed");
    });
}

#[test]
fn no_write_is_missed() {
    check(true);
}

#[test]
#[should_panic(expected = "a write was missed")]
fn the_model_notices_a_missing_fence() {
    check(false);
}
