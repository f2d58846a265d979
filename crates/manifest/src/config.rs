//! Settings, each with the place where it was made.

use std::collections::HashMap;

use rainband_topology::Config;
use rainband_topology::graph::Part;

use crate::Place;
use crate::yaml::{Item, Table};

/// Where the parts of a topology, or of one of its components, were written.
pub(crate) type Places = HashMap<Part, Place>;

#[derive(Clone, Default)]
pub(crate) struct PlacedConfig {
    pub(crate) config: Config,
    pub(crate) places: Places,
}

impl PlacedConfig {
    /// Reads a map from keys to any values.
    pub(crate) fn read(map: &Item<'_>) -> Self {
        let mut read = Self::default();
        for entry in map.entries().unwrap_or_default() {
            read.insert(&entry.key, &map.child(entry), &entry.key_place);
        }
        read
    }

    /// Reads the `config` of `table`, and the keys of its own that are short for a setting.
    pub(crate) fn of(table: &mut Table<'_>, shorthands: &[(&'static str, &str)]) -> Self {
        let mut read = table.get("config").map(|map| Self::read(&map)).unwrap_or_default();
        for (shorthand, key) in shorthands {
            table.get(shorthand).inspect(|item| read.set(key, item));
        }
        read
    }

    /// Sets `key` to the value of a shorthand for it.
    pub(crate) fn set(&mut self, key: &str, item: &Item<'_>) {
        if let Some(other) = self.places.get(&Part::Config(key.into())) {
            item.error(&format!("sets `{key}`, as line {} does", other.line()), "remove one");
        }
        self.insert(key, item, item.place());
    }

    fn insert(&mut self, key: &str, item: &Item<'_>, place: &Place) {
        // Only Storm's keys are known to need numbers. A password of digits must stay text.
        self.config.set(key, item.json(key.starts_with("topology.")));
        self.places.insert(Part::Config(key.into()), place.clone());
    }
}
