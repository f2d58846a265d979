use std::sync::mpsc::{self, Receiver, Sender};
use std::time::{Duration, Instant};

use rainband_engine::testing::TestKit;
use rainband_engine::{Control, Report, Snapshot, Worker};
use rainband_topology::*;

/// How long a test waits for something that should happen at once.
pub const PATIENCE: Duration = Duration::from_secs(60);

pub fn secs(secs: f64) -> Duration {
    Duration::from_secs_f64(secs)
}

/// A topology whose spout `numbers` emits the field `n`, from 0 to `count`.
pub fn numbers(count: i64) -> TopologyBuilder {
    with_spout(move || spout_iter((0..count).map(|n| [n])))
}

pub fn with_spout<S: Spout + 'static>(
    make: impl Fn() -> S + Send + Sync + 'static,
) -> TopologyBuilder {
    let mut builder = TopologyBuilder::new("test");
    builder.spout("numbers", make).output(["n"]);
    builder
}

pub fn sink() -> impl Bolt {
    bolt_fn(|_, _| Ok(()))
}

pub fn forward() -> impl Bolt {
    bolt_fn(|input, out| out.emit(input))
}

/// A bolt that keeps every input for ever.
pub fn hoard() -> impl Bolt {
    let mut kept = Vec::new();
    bolt_fn(move |input, out| {
        kept.push(out.keep(input));
        Ok(())
    })
}

pub fn kit(builder: TopologyBuilder) -> TestKit {
    TestKit::new(builder.build().unwrap())
}

pub fn each(numbers: impl IntoIterator<Item = i64>) -> Vec<Vec<Value>> {
    numbers.into_iter().map(|n| vec![n.into()]).collect()
}

pub fn start(builder: TopologyBuilder) -> Worker {
    Worker::start(builder.build().unwrap()).unwrap()
}

/// Waits for the end of a run, and cuts short one that hangs.
pub fn join(worker: Worker) -> Report {
    let (control, (done, is_done)) = (worker.control(), mpsc::channel::<()>());
    std::thread::spawn(move || {
        let _ = is_done.recv_timeout(PATIENCE);
        control.stop_within(Duration::ZERO);
    });
    let report = worker.join();
    drop(done);
    report
}

pub fn run(builder: TopologyBuilder) -> Report {
    join(start(builder))
}

#[track_caller]
pub fn assert_success(report: &Report) {
    assert_eq!(report.faults(), [""; 0]);
}

/// Watches a running topology until `holds`.
#[track_caller]
pub fn wait_until(control: &Control, holds: impl Fn(&Snapshot) -> bool) -> Snapshot {
    let deadline = Instant::now() + PATIENCE;
    loop {
        let snapshot = control.snapshot();
        if holds(&snapshot) {
            return snapshot;
        }
        assert!(Instant::now() < deadline, "it never happened: {:?}", snapshot.counts("numbers"));
        std::thread::sleep(Duration::from_millis(1));
    }
}

/// What components tell a test.
pub struct Log<T>(Sender<T>, Receiver<T>);

impl<T> Log<T> {
    pub fn new() -> Self {
        let (sender, receiver) = mpsc::channel();
        Self(sender, receiver)
    }

    pub fn sender(&self) -> Sender<T> {
        self.0.clone()
    }

    #[track_caller]
    pub fn next(&self) -> T {
        self.1.recv_timeout(PATIENCE).expect("nothing was logged")
    }

    pub fn all(&self) -> Vec<T> {
        self.1.try_iter().collect()
    }
}

/// Blocks components until a test opens it.
#[derive(Clone, Default)]
pub struct Latch(std::sync::Arc<std::sync::OnceLock<()>>);

impl Latch {
    pub fn wait(&self) {
        self.0.wait();
    }

    pub fn open(&self) {
        self.0.get_or_init(|| ());
    }
}
