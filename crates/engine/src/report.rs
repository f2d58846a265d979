//! How a run went.

use rainband_topology::graph::Role;

use crate::{ComponentSnapshot, Snapshot};

/// Why a run ended.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Ending {
    /// Every spout's input ended, and everything was drained and finished.
    InputEnded,
    /// It was told to stop, and everything that had been emitted was drained and finished.
    Stopped,
    /// The drain was not done when its time was up.
    CutShort,
    /// A component could not start or met a fatal error, for this reason.
    Failed(String),
}

/// The outcome of a run.
#[derive(Clone, Debug)]
pub struct Report {
    /// Why it ended.
    pub ending: Ending,
    /// What every task had done by then.
    pub snapshot: Snapshot,
}

impl Report {
    /// Whether the run drained and lost nothing.
    pub fn is_success(&self) -> bool {
        self.faults().is_empty()
    }

    /// A sentence for each reason why the run's results cannot be trusted.
    pub fn faults(&self) -> Vec<String> {
        let components = &self.snapshot.components;
        let mut faults = match &self.ending {
            // Whatever else was lost, this is why.
            Ending::Failed(cause) => return vec![cause.clone()],
            Ending::CutShort => {
                let spouts = components.iter().filter(|component| component.role == Role::Spout);
                let open: usize =
                    spouts.flat_map(|spout| &spout.tasks).map(|task| task.pending).sum();
                vec![format!(
                    "the drain was cut short, with {} unprocessed and {} not acked",
                    count(self.snapshot.queued(), "tuple"),
                    count(open as u64, "input"),
                )]
            }
            _ => match self.snapshot.queued() {
                0 => Vec::new(),
                late => vec![format!("{} came too late to be processed", count(late, "tuple"))],
            },
        };
        for component in components {
            let (subject, dropped) = (subject(component), component.counts().dropped);
            if dropped > 0 {
                let tuples = count(dropped, "tuple");
                faults.push(format!("{subject} dropped {tuples} that nobody will replay"));
            }
            if component.tasks.iter().any(|task| task.has_lost_memory) {
                faults.push(format!("{subject} panicked, and lost what it had in memory"));
            }
            let blockers = component.tasks.iter().filter_map(|task| task.blocker.as_ref());
            faults.extend(blockers.map(|blocker| format!("{subject} gave up: {blocker}")));
        }
        faults
    }

    /// A sentence for each thing that went wrong without a loss, such as a replay.
    pub fn warnings(&self) -> Vec<String> {
        if matches!(self.ending, Ending::Failed(_)) {
            return Vec::new();
        }
        let failing = self.snapshot.components.iter().filter(|found| found.counts().failed > 0);
        let warnings = failing.map(|component| {
            let (subject, counts) = (subject(component), component.counts());
            let timeouts = format!("{} by timeout", counts.timed_out);
            match component.role {
                Role::Bolt => {
                    format!("{subject} failed {} ({timeouts})", count(counts.failed, "tuple"))
                }
                Role::Spout => format!(
                    "{subject} had {} fail ({timeouts}); where one was replayed, parts of it may \
                     have been processed twice",
                    count(counts.failed, "tree"),
                ),
            }
        });
        let erring = self.snapshot.components.iter().filter_map(|component| {
            let errors = count(component.counts().errors, "error");
            let last = &component.last_error()?.message;
            Some(format!("{} had {errors}, the last: {last}", subject(component)))
        });
        warnings.chain(erring).collect()
    }
}

fn subject(component: &ComponentSnapshot) -> String {
    format!("{} `{}`", component.role, component.name)
}

fn count(number: u64, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}
