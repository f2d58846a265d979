//! `run`: a topology on this machine, from its start to its report.

use std::fs::File;
use std::io::{self, Write};
use std::panic::{self, AssertUnwindSafe};
use std::path::Path;
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::thread;
use std::time::{Duration, Instant};

use rainband_engine::{Control, Report, StartError, Worker};
use rainband_manifest::Loaded;
use rainband_topology::Topology;
use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::iterator::Signals;

use super::args::RunArgs;
use super::progress::Progress;
use super::{Failed, Outcome, console, log, summary, table, validate};

enum Event {
    Signal,
    /// With the report, or with the panic of the engine's own thread.
    Ended(thread::Result<Report>),
}

pub(super) fn run(loaded: Loaded, args: &RunArgs) -> Outcome {
    log::install()?;
    let topology = validate::accept(loaded)?;
    // A path that cannot be written must not come to light after hours of running.
    let create = |path| File::create(path).map_err(|error| unwritable(Failed::Usage, path, &error));
    let summary_file = args.summary.as_deref().map(create).transpose()?;
    let report = supervise(topology, args).map_err(|error| Failed::WhileRunning.because(error))?;

    let (warnings, mut faults) = (report.warnings(), report.faults());
    // Tasks that read the same file meet the same bad line.
    faults.dedup();
    console::show(&table::render(&report));
    warnings.iter().for_each(|warning| console::say(&format!("warning: {warning}")));
    faults.iter().for_each(|fault| console::say(&format!("error: {fault}")));

    let summary = summary::of(&report, &warnings, &faults);
    if let Some((path, mut file)) = args.summary.as_deref().zip(summary_file) {
        file.write_all(format!("{summary:#}\n").as_bytes())
            .map_err(|error| unwritable(Failed::WhileRunning, path, &error))?;
    }
    if args.check.json {
        console::result(summary)?;
    }
    if faults.is_empty() { Ok(()) } else { Err(Failed::WhileRunning) }
}

fn unwritable(failed: Failed, path: &Path, error: &io::Error) -> Failed {
    failed.because(format_args!("cannot write the summary to {}: {error}", path.display()))
}

/// Runs the topology to its end. This thread sleeps until an event, the deadline or a redraw.
fn supervise(topology: Topology, args: &RunArgs) -> Result<Report, StartError> {
    let (sender, events) = mpsc::channel();
    let signals = Signals::new([SIGINT, SIGTERM])?;
    // The worker registers a memory barrier, which is slow once a process has a second thread.
    let worker = Worker::start(topology)?;
    forward_signals(signals, sender.clone())?;
    let control = worker.control();
    args.wait.inspect(|&limit| control.limit_final_drain(limit));
    thread::Builder::new().name("join".into()).spawn(move || {
        let _ = sender.send(Event::Ended(panic::catch_unwind(AssertUnwindSafe(|| worker.join()))));
    })?;

    let mut stop_at = args.duration.map(|duration| Instant::now() + duration);
    let mut progress = Progress::on_terminal();
    let (mut is_draining, mut is_signalled) = (false, false);
    loop {
        let wake_at = stop_at.into_iter().chain(progress.as_ref().map(Progress::due)).min();
        let timeout = wake_at.map_or(Duration::MAX, |at| at.duration_since(Instant::now()));
        match events.recv_timeout(timeout) {
            Ok(Event::Ended(ended)) => {
                return Ok(ended.unwrap_or_else(|bug| panic::resume_unwind(bug)));
            }
            Ok(Event::Signal) if is_signalled => control.stop_within(Duration::ZERO),
            Ok(Event::Signal) => {
                (is_draining, is_signalled) = (true, true);
                drain(&control, args);
                tracing::info!("draining; a second Ctrl-C or SIGTERM cuts that short");
            }
            Err(RecvTimeoutError::Timeout) => {
                if stop_at.take_if(|at| *at <= Instant::now()).is_some() {
                    is_draining = true;
                    drain(&control, args);
                } else if let Some(progress) = &mut progress {
                    progress.draw(control.snapshot(), is_draining);
                }
            }
            Err(RecvTimeoutError::Disconnected) => unreachable!("the signals' thread never ends"),
        }
    }
}

fn drain(control: &Control, args: &RunArgs) {
    match args.wait {
        Some(limit) => control.stop_within(limit),
        None => control.stop(),
    }
}

/// Turns the first two signals into events. A third, or one that comes after the run, ends the
/// process as usual, so that nothing can make it deaf to Ctrl-C.
fn forward_signals(mut signals: Signals, events: Sender<Event>) -> io::Result<()> {
    let forward = move || {
        for (earlier, signal) in signals.forever().enumerate() {
            if earlier >= 2 || events.send(Event::Signal).is_err() {
                let _ = signal_hook::low_level::emulate_default_handler(signal);
            }
        }
    };
    thread::Builder::new().name("signals".into()).spawn(forward).map(drop)
}
