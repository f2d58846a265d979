//! Gathers words into the batches that cross the exchange.

use compact_str::CompactString;
use timely::container::{ContainerBuilder, LengthPreservingContainerBuilder, PushInto};

const BATCH_WORDS: usize = 1024;

/// Stands in for timely's own builder, whose smaller batches and call per word slow the count.
#[derive(Default)]
pub struct Batches {
    filling: Vec<CompactString>,
    leaving: Vec<CompactString>,
}

impl PushInto<CompactString> for Batches {
    #[inline]
    fn push_into(&mut self, word: CompactString) {
        self.filling.push(word);
    }
}

impl ContainerBuilder for Batches {
    type Container = Vec<CompactString>;

    #[inline]
    fn extract(&mut self) -> Option<&mut Self::Container> {
        if self.filling.len() < BATCH_WORDS {
            return None;
        }
        self.finish()
    }

    fn finish(&mut self) -> Option<&mut Self::Container> {
        if self.filling.is_empty() {
            return None;
        }
        std::mem::swap(&mut self.filling, &mut self.leaving);
        self.filling.clear();
        self.filling.reserve(BATCH_WORDS);
        Some(&mut self.leaving)
    }
}

impl LengthPreservingContainerBuilder for Batches {}
