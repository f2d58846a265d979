//! Settings by key, and the typed form of those that the engine reads.

use std::collections::BTreeMap;
use std::time::Duration;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value as Json;

use crate::{Error, Result};

/// The keys that the engine reads. Where Storm has the setting, the key is Storm's.
pub mod keys {
    /// Seconds for which a task may hold a tuple, or stay in one call.
    pub const MESSAGE_TIMEOUT: &str = "topology.message.timeout.secs";
    /// Whether tuples time out at all.
    pub const ENABLE_TIMEOUTS: &str = "topology.enable.message.timeouts";
    /// The most open trees that a spout's task may have when it is asked for more.
    pub const MAX_SPOUT_PENDING: &str = "topology.max.spout.pending";
    /// Zero turns tracking off. Any other number only reserves task ids, as Storm's ackers take.
    pub const ACKERS: &str = "topology.acker.executors";
    /// The number of worker processes on a cluster.
    pub const WORKERS: &str = "topology.workers";
    /// Seconds between a bolt's ticks.
    pub const TICK: &str = "topology.tick.tuple.freq.secs";
    /// The number of a component's tasks.
    pub const TASKS: &str = "topology.tasks";
    /// A cap on the number of a component's tasks.
    pub const MAX_TASK_PARALLELISM: &str = "topology.max.task.parallelism";
    /// Makes shuffle take strict turns, even if that means waiting for a slow task.
    pub const DISABLE_LOAD_AWARE: &str = "topology.disable.loadaware.messaging";
    /// Logs every emit.
    pub const DEBUG: &str = "topology.debug";
    /// Sends every tuple and ack through a socket, as if each task were in a worker of its own.
    pub const ALWAYS_SERIALIZE: &str = "topology.testing.always.try.serialize";
    /// The backlog on edges that close cycles above which spouts pause.
    pub const CYCLE_PAUSE_BYTES: &str = "topology.cycle.pause.bytes";
    /// The backlog on edges that close cycles at which the topology stops.
    pub const CYCLE_STOP_BYTES: &str = "topology.cycle.stop.bytes";

    pub(crate) const ALL: [&str; 13] = [
        MESSAGE_TIMEOUT,
        ENABLE_TIMEOUTS,
        MAX_SPOUT_PENDING,
        ACKERS,
        WORKERS,
        TICK,
        TASKS,
        MAX_TASK_PARALLELISM,
        DISABLE_LOAD_AWARE,
        DEBUG,
        ALWAYS_SERIALIZE,
        CYCLE_PAUSE_BYTES,
        CYCLE_STOP_BYTES,
    ];
}

/// Settings by key: Storm's, Rainband's and the user's own.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Config(pub BTreeMap<String, Json>);

impl Config {
    /// Sets `key`.
    pub fn set(&mut self, key: impl Into<String>, value: impl Into<Json>) {
        self.0.insert(key.into(), value.into());
    }

    /// The setting as a `T`, or `None` if it is unset or null.
    #[track_caller]
    pub fn get<T: DeserializeOwned>(&self, key: &str) -> Result<Option<T>> {
        match Option::deserialize(self.0.get(key).unwrap_or(&Json::Null)) {
            Ok(value) => Ok(value),
            Err(error) => Err(Error::new(format_args!("the setting `{key}` is wrong: {error}"))),
        }
    }

    /// These settings, with those of `overrides` winning.
    pub fn overridden_by(&self, overrides: &Self) -> Self {
        let mut merged = self.clone();
        merged.0.extend(overrides.0.clone());
        merged
    }
}

/// The engine's [settings](keys) for a topology or a component, with their defaults filled in.
#[derive(Clone, Debug, PartialEq)]
pub struct Settings {
    /// See [`keys::MESSAGE_TIMEOUT`]. It also limits the drain of a stop.
    pub message_timeout: Duration,
    /// See [`keys::ENABLE_TIMEOUTS`].
    pub timeouts_enabled: bool,
    /// See [`keys::MAX_SPOUT_PENDING`].
    pub spout_pending_max: Option<usize>,
    /// See [`keys::ACKERS`].
    pub ackers: usize,
    /// See [`keys::TICK`].
    pub tick: Option<Duration>,
    /// See [`keys::TASKS`].
    pub tasks: Option<usize>,
    /// See [`keys::MAX_TASK_PARALLELISM`].
    pub tasks_max: Option<usize>,
    /// The opposite of [`keys::DISABLE_LOAD_AWARE`].
    pub load_aware: bool,
    /// See [`keys::DEBUG`].
    pub debug: bool,
    /// See [`keys::ALWAYS_SERIALIZE`].
    pub always_serialize: bool,
    /// See [`keys::CYCLE_PAUSE_BYTES`].
    pub cycle_pause_bytes: usize,
    /// See [`keys::CYCLE_STOP_BYTES`].
    pub cycle_stop_bytes: usize,
}

/// A key whose value is wrong, and what it should be.
pub(super) type Mistake = (&'static str, &'static str);

impl Settings {
    /// Reads `config`. A wrong value is listed, and its default is used.
    pub(super) fn read(config: &Config) -> (Self, Vec<Mistake>) {
        let mut reader = Reader { config, mistakes: Vec::new() };
        let workers = reader.count(keys::WORKERS).unwrap_or(1);
        let ackers = reader.read(keys::ACKERS, "a whole number", |value| value.as_u64());
        let settings = Self {
            message_timeout: reader.secs(keys::MESSAGE_TIMEOUT).unwrap_or(Duration::from_secs(30)),
            timeouts_enabled: reader.flag(keys::ENABLE_TIMEOUTS).unwrap_or(true),
            spout_pending_max: reader.count(keys::MAX_SPOUT_PENDING),
            ackers: ackers.map_or(workers, |ackers| ackers as usize),
            tick: reader.secs(keys::TICK),
            tasks: reader.count(keys::TASKS),
            tasks_max: reader.count(keys::MAX_TASK_PARALLELISM),
            load_aware: !reader.flag(keys::DISABLE_LOAD_AWARE).unwrap_or(false),
            debug: reader.flag(keys::DEBUG).unwrap_or(false),
            always_serialize: reader.flag(keys::ALWAYS_SERIALIZE).unwrap_or(false),
            cycle_pause_bytes: reader.count(keys::CYCLE_PAUSE_BYTES).unwrap_or(8 << 20),
            cycle_stop_bytes: reader.count(keys::CYCLE_STOP_BYTES).unwrap_or(512 << 20),
        };
        (settings, reader.mistakes)
    }

    /// How long a task may hold a tuple, if there is a limit.
    pub fn timeout(&self) -> Option<Duration> {
        self.timeouts_enabled.then_some(self.message_timeout)
    }
}

struct Reader<'a> {
    config: &'a Config,
    mistakes: Vec<Mistake>,
}

impl Reader<'_> {
    fn read<T>(
        &mut self,
        key: &'static str,
        expected: &'static str,
        parse: impl FnOnce(&Json) -> Option<T>,
    ) -> Option<T> {
        let parsed = parse(self.config.0.get(key).filter(|value| !value.is_null())?);
        if parsed.is_none() {
            self.mistakes.push((key, expected));
        }
        parsed
    }

    fn flag(&mut self, key: &'static str) -> Option<bool> {
        self.read(key, "true or false", Json::as_bool)
    }

    fn count(&mut self, key: &'static str) -> Option<usize> {
        self.read(key, "a whole number above 0", |value| {
            value.as_u64().filter(|&count| count > 0).map(|count| count as usize)
        })
    }

    fn secs(&mut self, key: &'static str) -> Option<Duration> {
        self.read(key, "a number of seconds from 0.001 to 1e9", |value| {
            value.as_f64().filter(|secs| (0.001..=1e9).contains(secs)).map(Duration::from_secs_f64)
        })
    }
}
