//! The table at the end of a run.

use std::time::Duration;

use rainband_engine::{ComponentSnapshot, Ending, Metric, Report};
use unicode_width::UnicodeWidthStr;

use super::console::harmless;
use super::numbers::{grouped, time};
use super::summary;

const HEADINGS: [&str; 12] = [
    "component",
    "tasks",
    "emitted",
    "executed",
    "acked",
    "failed",
    "timed out",
    "dropped",
    "p50",
    "p99",
    "busy",
    "blocked",
];

pub(super) fn render(report: &Report) -> String {
    let components = &report.snapshot.components;
    let rows: Vec<_> =
        [HEADINGS.map(String::from)].into_iter().chain(components.iter().map(row)).collect();
    let widths: [usize; HEADINGS.len()] =
        std::array::from_fn(|at| rows.iter().map(|row| row[at].width()).max().unwrap_or(0));
    let mut lines: Vec<String> = rows.iter().map(|row| align(row, &widths)).collect();
    for component in components {
        let metrics = summary::metrics(component).into_iter();
        lines.extend(metrics.map(|(name, metric)| {
            harmless(&format!("{}.{name}: {}", component.name, reading(&metric)))
        }));
    }
    let ending = match report.ending {
        Ending::InputEnded if !report.is_success() => "ended",
        Ending::InputEnded => "the input ended",
        Ending::Stopped => "stopped",
        Ending::CutShort => "cut short",
        Ending::Failed(_) => "failed",
    };
    lines.push(format!("{ending} after {}", time(report.snapshot.elapsed)));
    lines.join("\n")
}

fn row(component: &ComponentSnapshot) -> [String; HEADINGS.len()] {
    let (counts, times, latency) = (component.counts(), component.times(), component.latency());
    let quantile = |fraction| match latency.count() {
        0 => "-".into(),
        _ => time(Duration::from_nanos(latency.quantile(fraction))),
    };
    let whole = (times.busy + times.idle + times.blocked).max(Duration::from_nanos(1));
    let share = |part: Duration| format!("{:.0}%", 100.0 * part.div_duration_f64(whole));
    [
        harmless(&component.name),
        component.tasks.len().to_string(),
        grouped(counts.emitted),
        grouped(counts.executed),
        grouped(counts.acked),
        grouped(counts.failed.saturating_sub(counts.timed_out)),
        grouped(counts.timed_out),
        grouped(counts.dropped),
        quantile(0.5),
        quantile(0.99),
        share(times.busy),
        share(times.blocked),
    ]
}

/// Puts the first cell to the left of its column, and the others to the right.
fn align(cells: &[String], widths: &[usize]) -> String {
    let padded = cells.iter().zip(widths).enumerate().map(|(column, (cell, width))| {
        let gap = " ".repeat(width - cell.width());
        if column == 0 { format!("{cell}{gap}") } else { format!("  {gap}{cell}") }
    });
    padded.collect()
}

fn reading(metric: &Metric) -> String {
    match metric {
        Metric::Counter(total) => grouped(*total),
        Metric::Gauge(value) => value.to_string(),
        Metric::Histogram(values) => {
            let [count, p50, p99] =
                [values.count(), values.quantile(0.5), values.quantile(0.99)].map(grouped);
            format!("count {count}, p50 {p50}, p99 {p99}")
        }
    }
}
