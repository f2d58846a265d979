//! A hash map keyed by a tuple's values.

mod key;

use std::hash::{BuildHasher, RandomState};

pub use self::key::Key;
use self::key::Source;
use crate::Value;
use crate::runtime::prefetch;
use crate::value::fold;

/// A fast map from values to `V`, for a bolt's counts and other state.
///
/// A short key is stored in its slot and compared as two words, so a look-up touches one cache
/// line. Keys that are equal as values are one key, kept in canonical form: 1.0 is stored as 1.
/// The order of iteration is arbitrary.
///
/// ```
/// use rainband_topology::KeyedMap;
///
/// let mut counts = KeyedMap::<u64>::new();
/// for word in ["rain", "band", "rain"] {
///     *counts.entry(word) += 1;
/// }
/// assert_eq!(counts.get("rain"), Some(&2));
/// ```
#[derive(Clone)]
pub struct KeyedMap<V> {
    /// Linear probing over a power of two of slots, at most half of them full.
    slots: Vec<Option<(Value, V)>>,
    len: usize,
    /// Random, since keys come from outside.
    seeds: [u64; 2],
    /// Counts look-ups that found their key away from home.
    detours: u8,
}

const SLOTS_MIN: usize = 8;

impl<V> KeyedMap<V> {
    /// An empty map.
    pub fn new() -> Self {
        let random = RandomState::new();
        let seeds = [random.hash_one(0), random.hash_one(1)];
        Self { slots: vacant(SLOTS_MIN), len: 0, seeds, detours: 0 }
    }

    /// The number of keys.
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether there are no keys.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// The value of `key`, which starts as `V::default()`.
    #[inline(always)]
    pub fn entry<'k>(&mut self, key: impl Into<Key<'k>>) -> &mut V
    where
        V: Default,
    {
        self.entry_or(key, V::default)
    }

    /// The value of `key`, which starts as `first()`.
    #[inline(always)]
    pub fn entry_or<'k>(&mut self, key: impl Into<Key<'k>>, first: impl FnOnce() -> V) -> &mut V {
        let key = key.into();
        match self.at_home(&key) {
            Some(at) => self.value_at(at),
            None => self.find_or_add(key, first),
        }
    }

    #[inline(always)]
    fn value_at(&mut self, at: usize) -> &mut V {
        &mut self.slots[at].as_mut().expect("the slot was found or filled").1
    }

    /// The value of `key`, if it has one.
    #[inline]
    pub fn get<'k>(&self, key: impl Into<Key<'k>>) -> Option<&V> {
        Some(&self.slots[self.locate(key.into())?].as_ref()?.1)
    }

    /// The value of `key` to change, if it has one.
    #[inline]
    pub fn get_mut<'k>(&mut self, key: impl Into<Key<'k>>) -> Option<&mut V> {
        let at = self.locate(key.into())?;
        Some(&mut self.slots[at].as_mut()?.1)
    }

    /// Sets the value of `key`, and returns the one it had.
    pub fn insert<'k>(&mut self, key: impl Into<Key<'k>>, value: V) -> Option<V> {
        let mut value = Some(value);
        let slot = self.entry_or(key, || value.take().expect("the value is taken once"));
        Some(std::mem::replace(slot, value?))
    }

    /// Removes `key`, and returns the value it had.
    pub fn remove<'k>(&mut self, key: impl Into<Key<'k>>) -> Option<V> {
        let mut gap = self.locate(key.into())?;
        let (_, removed) = self.slots[gap].take()?;
        self.len -= 1;
        // Later keys of the same run move back, so that no look-up stops early at the gap.
        let mask = self.slots.len() - 1;
        let mut at = (gap + 1) & mask;
        while let Some((key, _)) = &self.slots[at] {
            if at.wrapping_sub(self.home(key)) & mask >= at.wrapping_sub(gap) & mask {
                self.slots.swap(gap, at);
                gap = at;
            }
            at = (at + 1) & mask;
        }
        Some(removed)
    }

    /// Keeps only the keys for which `keep` returns true.
    pub fn retain(&mut self, mut keep: impl FnMut(&Value, &mut V) -> bool) {
        for slot in &mut self.slots {
            if slot.take_if(|(key, value)| !keep(key, value)).is_some() {
                self.len -= 1;
            }
        }
        self.rebuild();
    }

    /// Every key with its value.
    pub fn iter(&self) -> impl Iterator<Item = (&Value, &V)> {
        self.slots.iter().flatten().map(|(key, value)| (key, value))
    }

    /// Every key with its value to change.
    pub fn iter_mut(&mut self) -> impl Iterator<Item = (&Value, &mut V)> {
        self.slots.iter_mut().flatten().map(|(key, value)| (&*key, value))
    }

    /// Takes every key and value, leaving the map empty.
    pub fn drain(&mut self) -> impl Iterator<Item = (Value, V)> + use<V> {
        std::mem::take(self).slots.into_iter().flatten()
    }

    #[inline(always)]
    fn cell_home(&self, [low, high]: [u64; 2]) -> usize {
        fold(low ^ self.seeds[0], high ^ self.seeds[1]) as usize & (self.slots.len() - 1)
    }

    #[inline(always)]
    fn home(&self, key: &Value) -> usize {
        if key.is_indirect() {
            let state = foldhash::fast::SeedableRandomState::with_seed(
                self.seeds[0],
                foldhash::SharedSeed::global_random(),
            );
            state.hash_one(key.content()) as usize & (self.slots.len() - 1)
        } else {
            self.cell_home(key.bits())
        }
    }

    /// The slot of `key`, if it is a cell that lies where it hashes to. Most look-ups end here.
    #[inline(always)]
    fn at_home(&self, key: &Key<'_>) -> Option<usize> {
        let cell = match &key.0 {
            Source::Borrowed { value, ahead } => {
                if let Some(&ahead) = *ahead {
                    prefetch(self.slots.as_ptr().wrapping_add(self.cell_home(ahead)));
                }
                value.bits()
            }
            Source::Made(value) => value.bits(),
            Source::Fields { .. } => return None,
        };
        let at = self.cell_home(cell);
        let [low, high] = self.slots[at].as_ref()?.0.bits();
        (low == cell[0] && high == cell[1]).then_some(at)
    }

    #[inline(always)]
    fn locate(&self, key: Key<'_>) -> Option<usize> {
        self.at_home(&key).or_else(|| key.canonical(|key| Some(self.find(key).ok()?.1)))
    }

    #[cold]
    #[inline(never)]
    fn find_or_add(&mut self, key: Key<'_>, first: impl FnOnce() -> V) -> &mut V {
        let at = key.canonical(|key| match self.find(key) {
            Ok((home, at)) => self.promote(home, at),
            Err(at) => self.add(at, key, first()),
        });
        self.value_at(at)
    }

    /// Now and then swaps a key that was found away from home with the one there, so that the
    /// frequent keys of a skewed stream end up where the first probe finds them.
    fn promote(&mut self, home: usize, at: usize) -> usize {
        self.detours = self.detours.wrapping_add(1);
        if !self.detours.is_multiple_of(16) {
            return at;
        }
        self.slots.swap(home, at);
        home
    }

    /// The home of the canonical `key` and the slot that holds it, or else the empty one where it belongs.
    #[inline(always)]
    fn find(&self, key: &Value) -> Result<(usize, usize), usize> {
        let home = self.home(key);
        let mut at = home;
        while let Some((other, _)) = &self.slots[at] {
            if key.is_identical(other) {
                return Ok((home, at));
            }
            at = (at + 1) & (self.slots.len() - 1);
        }
        Err(at)
    }

    #[cold]
    #[inline(never)]
    fn add(&mut self, at: usize, key: &Value, value: V) -> usize {
        self.slots[at] = Some((key.clone(), value));
        self.len += 1;
        if self.len * 2 <= self.slots.len() {
            return at;
        }
        self.rebuild();
        self.find(key).expect("the key was just added").1
    }

    fn rebuild(&mut self) {
        let slots = vacant((self.len * 2).next_power_of_two().max(SLOTS_MIN));
        for (key, value) in std::mem::replace(&mut self.slots, slots).into_iter().flatten() {
            let at = self.find(&key).expect_err("keys are distinct");
            self.slots[at] = Some((key, value));
        }
    }
}

fn vacant<T>(slots: usize) -> Vec<Option<T>> {
    std::iter::repeat_with(|| None).take(slots).collect()
}

impl<V> Default for KeyedMap<V> {
    fn default() -> Self {
        Self::new()
    }
}

impl<V: std::fmt::Debug> std::fmt::Debug for KeyedMap<V> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_map().entries(self.iter()).finish()
    }
}
