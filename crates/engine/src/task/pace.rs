//! How much may wait for a bolt's task: what it gets through in a few hundredths of a second.
//!
//! So a slow bolt has a tuple or two waiting and a stop drains quickly, while a fast one gets
//! batches large enough to make waking it cheap.

use std::time::Duration;

const HORIZON: Duration = Duration::from_millis(32);

/// A batch is what the task does in this fraction of the horizon.
const BATCHES_PER_HORIZON: f64 = 32.0;

/// The most that may wait for one task, over all its lanes. More no longer fits a processor's
/// cache, and gains nothing.
const TASK_WORDS_MAX: usize = 1 << 18;

/// The most that may wait for all the tasks of a worker, unless that leaves each too little.
const WORKER_WORDS_MAX: usize = 3 << 23;
const TASK_WORDS_MIN: usize = 1 << 13;

pub(super) struct Pace {
    words_max: usize,
    /// The words read lately, fading so that they approach the rate times the horizon. It starts at
    /// zero and can at most double with each window that is read.
    recent_words: f64,
}

impl Pace {
    /// The pace of one of a worker's `tasks` tasks.
    pub(super) fn new(tasks: usize) -> Self {
        Self {
            words_max: (WORKER_WORDS_MAX / tasks).clamp(TASK_WORDS_MIN, TASK_WORDS_MAX),
            recent_words: 0.0,
        }
    }

    /// Notes that reading `words` took `elapsed`, the time spent waiting for room included.
    pub(super) fn observe(&mut self, words: u64, elapsed: Duration) {
        let fading = HORIZON.div_duration_f64(HORIZON + elapsed);
        self.recent_words = (self.recent_words + words as f64) * fading;
    }

    pub(super) fn window_words(&self, lanes: usize) -> u64 {
        let total = self.words_max.min(self.recent_words as usize);
        (total / lanes).max(1) as u64
    }

    pub(super) fn batch_words(&self) -> usize {
        // A marker and a row, at the least.
        2.max((self.recent_words / BATCHES_PER_HORIZON) as usize)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn settle(pace: &mut Pace, nanos_per_word: u64) -> u64 {
        for _ in 0..2000 {
            let words = pace.window_words(1).min(pace.batch_words() as u64);
            pace.observe(words, Duration::from_nanos(words * nanos_per_word));
        }
        pace.window_words(1)
    }

    #[test]
    fn the_window_follows_the_rate_both_ways() {
        let mut pace = Pace::new(1);
        assert_eq!(pace.window_words(1), 1);
        assert_eq!(settle(&mut pace, 5), TASK_WORDS_MAX as u64);
        assert!((30..=32).contains(&settle(&mut pace, 1_000_000)));
        assert_eq!(settle(&mut pace, 50_000_000), 1);
        assert_eq!(settle(&mut pace, 5), TASK_WORDS_MAX as u64);
    }
}
