//! A run's report as JSON.

use std::collections::BTreeMap;

use rainband_engine::{ComponentSnapshot, Ending, Metric, Report};
use serde_json::{Value as Json, json};

use super::console::redact;

pub(super) fn of(report: &Report, warnings: &[String], faults: &[String]) -> Json {
    let components = report.snapshot.components.iter();
    let sentences = |all: &[String]| all.iter().map(|sentence| redact(sentence)).collect::<Json>();
    json!({
        "seconds": report.snapshot.elapsed.as_secs_f64(),
        "ending": match report.ending {
            Ending::InputEnded => "input_ended",
            Ending::Stopped => "stopped",
            Ending::CutShort => "cut_short",
            Ending::Failed(_) => "failed",
        },
        "components": components.map(|it| (redact(&it.name), component(it))).collect::<Json>(),
        "warnings": sentences(warnings),
        "faults": sentences(faults),
    })
}

fn component(component: &ComponentSnapshot) -> Json {
    let reading = |metric| match metric {
        Metric::Counter(total) => json!(total),
        Metric::Gauge(value) => json!(value),
        Metric::Histogram(values) => {
            let (p50, p99) = (values.quantile(0.5), values.quantile(0.99));
            json!({"count": values.count(), "p50": p50, "p99": p99})
        }
    };
    let mut object = json!(component.counts());
    object["tasks"] = component.tasks.len().into();
    object["metrics"] = metrics(component).into_iter().map(|it| (it.0, reading(it.1))).collect();
    object
}

/// A component's own metrics over all its tasks. Counters and gauges are summed.
pub(super) fn metrics(component: &ComponentSnapshot) -> BTreeMap<&str, Metric> {
    let mut merged = BTreeMap::new();
    for (name, metric) in component.tasks.iter().flat_map(|task| &task.metrics) {
        match (merged.get_mut(name.as_str()), metric) {
            (Some(Metric::Counter(sum)), Metric::Counter(more)) => *sum = more.saturating_add(*sum),
            (Some(Metric::Gauge(sum)), Metric::Gauge(more)) => *sum += more,
            (Some(Metric::Histogram(all)), Metric::Histogram(more)) => all.merge(more),
            _ => drop(merged.insert(name.as_str(), metric.clone())),
        }
    }
    merged
}
