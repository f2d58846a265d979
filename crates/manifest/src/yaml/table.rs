//! Reads a map whose keys are known, and reports those that nobody asked for.

use rainband_topology::graph::did_you_mean;

use super::{Entry, Item};

/// A key is known by being asked for, so no list of keys can go stale.
pub(crate) struct Table<'a> {
    pub(crate) owner: Item<'a>,
    entries: &'a [Entry],
    /// What messages call a key.
    noun: &'static str,
    known: Vec<&'static str>,
    /// Keys that have been dealt with, and are never suggested.
    excused: Vec<&'a str>,
    missing: Vec<&'static str>,
}

impl<'a> Table<'a> {
    pub(crate) fn new(owner: Item<'a>, entries: &'a [Entry], noun: &'static str) -> Self {
        Self { owner, entries, noun, known: Vec::new(), excused: Vec::new(), missing: Vec::new() }
    }

    /// The value of `key`. An empty value is as good as none.
    pub(crate) fn get(&mut self, key: &'static str) -> Option<Item<'a>> {
        if !self.known.contains(&key) {
            self.known.push(key);
        }
        let entry = self.entries.iter().find(|entry| entry.key == key)?;
        Some(self.owner.child(entry)).filter(|item| !item.is_null())
    }

    /// As [`Self::get`]; [`Self::finish`] reports it if there is none.
    pub(crate) fn require(&mut self, key: &'static str) -> Option<Item<'a>> {
        let item = self.get(key);
        self.missing.extend(item.is_none().then_some(key));
        item
    }

    /// Takes the entries with such keys out of consideration.
    pub(crate) fn excuse(&mut self, is_excused: impl Fn(&str) -> bool) -> Vec<&'a Entry> {
        let found: Vec<_> = self.entries.iter().filter(|entry| is_excused(&entry.key)).collect();
        self.excused.extend(found.iter().map(|entry| entry.key.as_str()));
        found
    }

    /// Reports each of `keys` that is there, and returns whether any is.
    pub(crate) fn refuse(&mut self, keys: &[&str], fault: &str, hint: &str) -> bool {
        let found = self.excuse(|key| keys.contains(&key));
        for entry in &found {
            let message = format!("{} {fault}", self.owner.child(entry).name);
            self.owner.diagnostics.error(&entry.key_place, message, hint);
        }
        !found.is_empty()
    }

    /// Reports the keys that are unknown or missing, and returns those that are known.
    pub(crate) fn finish(mut self) -> Vec<&'static str> {
        let (owner, noun) = (&self.owner, self.noun);
        for entry in self.entries {
            if self.known.contains(&&*entry.key) || self.excused.contains(&&*entry.key) {
                continue;
            }
            let hint = did_you_mean(&entry.key, &format!("its {noun}s are"), &self.known);
            // A misspelt key is one mistake, not two.
            self.missing.retain(|key| !hint.ends_with(&format!("`{key}`?")));
            let message = format!("{} has no {noun} `{}`", owner.name, entry.key);
            owner.diagnostics.error(&entry.key_place, message, hint);
        }
        for key in &self.missing {
            owner.error(&format!("needs the {noun} `{key}`"), format!("add `{key}: ...`"));
        }
        self.known
    }
}
