//! The progress line.

use std::io::{self, IsTerminal};
use std::time::{Duration, Instant};

use rainband_connectors::status_line;
use rainband_engine::{ComponentSnapshot, Snapshot};
use rainband_topology::graph::Role;
use rustix::fs::{FileType, fstat};
use unicode_width::UnicodeWidthChar;

use super::console;
use super::numbers::{grouped, rounded};

const PERIOD: Duration = Duration::from_millis(250);
const COLUMNS_DEFAULT: usize = 80;

pub(super) struct Progress {
    due: Instant,
    previous: Option<Snapshot>,
}

impl Progress {
    /// `None` unless standard error is a terminal that can redraw a line. A program that reads our
    /// results may write to that terminal too, and would garble the line.
    pub(super) fn on_terminal() -> Option<Self> {
        let is_dumb = std::env::var_os("TERM").is_some_and(|terminal| terminal == "dumb");
        let progress = Self { due: Instant::now() + PERIOD, previous: None };
        let is_piped =
            fstat(io::stdout()).is_ok_and(|stat| FileType::from_raw_mode(stat.st_mode).is_fifo());
        (io::stderr().is_terminal() && !is_dumb && !is_piped).then_some(progress)
    }

    pub(super) fn due(&self) -> Instant {
        self.due
    }

    pub(super) fn draw(&mut self, snapshot: Snapshot, is_draining: bool) {
        let state = if is_draining { "draining" } else { "running" };
        let mut parts = vec![format!("{state} {}s", snapshot.elapsed.as_secs())];
        // Trouble comes first, so that a narrow terminal does not cut it off.
        let spouts = snapshot.components.iter().filter(|found| found.role == Role::Spout);
        let failed = spouts.map(|spout| spout.counts().failed).sum();
        parts.extend((failed > 0).then(|| format!("{} failed", grouped(failed))));
        let mut tasks = snapshot.components.iter().flat_map(|component| &component.tasks);
        parts.extend(tasks.any(|task| task.blocker.is_some()).then(|| "input given up".into()));

        let previous = self.previous.as_ref();
        let period = snapshot.elapsed - previous.map_or(Duration::ZERO, |earlier| earlier.elapsed);
        for (index, component) in snapshot.components.iter().enumerate() {
            let total = tuples(component);
            let added = total - previous.map_or(0, |earlier| tuples(&earlier.components[index]));
            let (total, rate) =
                (rounded(total as f64), rounded(added as f64 / period.as_secs_f64()));
            parts.push(format!("{} {total} ({rate}/s)", component.name));
        }
        status_line::show(&fit(&console::harmless(&parts.join(" | "))));
        *self = Self { due: Instant::now() + PERIOD, previous: Some(snapshot) };
    }
}

fn tuples(component: &ComponentSnapshot) -> u64 {
    match component.role {
        Role::Spout => component.counts().emitted,
        Role::Bolt => component.counts().executed,
    }
}

/// As much of `line` as fits the terminal, since a line that wraps cannot be erased.
fn fit(line: &str) -> String {
    let columns = rustix::termios::tcgetwinsize(io::stderr()).map_or(0, |size| size.ws_col.into());
    let columns = if columns == 0 { COLUMNS_DEFAULT } else { columns };
    let mut width = 0;
    let fits = |letter: &char| {
        width += letter.width().unwrap_or(0);
        width < columns
    };
    line.chars().take_while(fits).collect()
}
