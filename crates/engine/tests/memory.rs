//! Memory under load. This is a program of its own, because it counts every allocation.
#![allow(unsafe_code)]

use std::alloc::{GlobalAlloc, Layout, System};
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::mpsc;
use std::time::Duration;

use rainband_engine::Worker;
use rainband_topology::*;

struct Counting;

static BYTES: AtomicUsize = AtomicUsize::new(0);
static ALLOCATIONS: AtomicUsize = AtomicUsize::new(0);

// SAFETY: Every call goes on to the system's allocator unchanged.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        BYTES.fetch_add(layout.size(), Relaxed);
        ALLOCATIONS.fetch_add(1, Relaxed);
        // SAFETY: The caller upholds the same contract.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        BYTES.fetch_sub(layout.size(), Relaxed);
        // SAFETY: The caller upholds the same contract.
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

/// Runs an unthrottled spout through a forwarding bolt into one that takes `delay` a tuple. Returns
/// the bytes in use and the allocations so far when that has had `tuples` tuples, and five times as
/// many.
fn measure(text_bytes: usize, delay: Duration, tuples: u64) -> [(usize, usize); 2] {
    let (sender, readings) = mpsc::channel();
    let mut builder = TopologyBuilder::new("memory");
    let spout = move || {
        let text = "x".repeat(text_bytes);
        spout_fn(move |out| out.emit_tracked((), (1, &text)).map(|()| Next::More))
    };
    builder.spout("source", spout).output(["n", "text"]);
    builder
        .bolt("forward", || bolt_fn(|input, out| out.emit(input)))
        .shuffle("source")
        .output(["n", "text"]);
    let last = move || {
        let (sender, mut seen) = (sender.clone(), 0);
        bolt_fn(move |_, _| {
            seen += 1;
            if seen == tuples || seen == 5 * tuples {
                sender.send((BYTES.load(Relaxed), ALLOCATIONS.load(Relaxed)))?;
            }
            std::thread::sleep(delay);
            Ok(())
        })
    };
    builder.bolt("last", last).shuffle("forward");
    let worker = Worker::start(builder.build().unwrap()).unwrap();
    let readings = [(); 2].map(|()| readings.recv_timeout(Duration::from_secs(60)).unwrap());
    assert_eq!(worker.control().snapshot().counts("source").failed, 0);
    readings
}

#[test]
fn memory_is_flat_and_the_steady_state_allocates_nothing_per_tuple() {
    let [(early, _), (late, _)] = measure(100, Duration::from_millis(50), 10);
    assert!(late < early + (64 << 10) && late < 1 << 20, "{early} bytes, then {late}");

    let [_, (late, _)] = measure(1 << 20, Duration::from_millis(1), 100);
    // Each of the two lanes may share 32 MiB, and overdraw by a few values.
    assert!(late < 96 << 20, "{late} bytes of large values");

    let [(_, early), (bytes, late)] = measure(100, Duration::ZERO, 500_000);
    assert!(late - early < 2000 && bytes < 16 << 20, "{} allocations, {bytes} bytes", late - early);
}
