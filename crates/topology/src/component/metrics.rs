//! Metrics that components register through their [context](crate::Context).

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use parking_lot::Mutex;

use crate::runtime::{Distribution, Metric};

/// A total that only goes up. The default one is not reported anywhere.
#[derive(Clone, Default)]
pub struct Counter(Arc<AtomicU64>);

impl Counter {
    /// Adds `amount`.
    #[inline]
    pub fn add(&self, amount: u64) {
        self.0.fetch_add(amount, Relaxed);
    }
}

/// A value that goes up and down. The default one is not reported anywhere.
#[derive(Clone, Default)]
pub struct Gauge(Arc<AtomicU64>);

impl Gauge {
    /// Replaces the value.
    #[inline]
    pub fn set(&self, value: f64) {
        self.0.store(value.to_bits(), Relaxed);
    }
}

/// A distribution of values, kept to two significant digits. The default one is not reported
/// anywhere.
#[derive(Clone, Default)]
pub struct Histogram(Arc<Mutex<Distribution>>);

impl Histogram {
    /// Records one value.
    pub fn record(&self, value: u64) {
        self.0.lock().record(value, 1);
    }
}

#[derive(Default)]
pub(crate) struct UserMetrics {
    pub(super) counters: Mutex<BTreeMap<String, Counter>>,
    pub(super) gauges: Mutex<BTreeMap<String, Gauge>>,
    pub(super) histograms: Mutex<BTreeMap<String, Histogram>>,
}

impl UserMetrics {
    pub(crate) fn read(&self) -> BTreeMap<String, Metric> {
        let mut readings = BTreeMap::new();
        for (name, counter) in &*self.counters.lock() {
            readings.insert(name.clone(), Metric::Counter(counter.0.load(Relaxed)));
        }
        for (name, gauge) in &*self.gauges.lock() {
            readings.insert(name.clone(), Metric::Gauge(f64::from_bits(gauge.0.load(Relaxed))));
        }
        for (name, histogram) in &*self.histograms.lock() {
            readings.insert(name.clone(), Metric::Histogram(histogram.0.lock().clone()));
        }
        readings
    }
}
