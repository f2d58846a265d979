//! The flags that the command and a Rust topology's executable share.

use std::ffi::OsString;
use std::path::PathBuf;
use std::time::Duration;

use clap::Args;
use rainband_manifest::{Diagnostic, Layers};
use rainband_topology::Config;

/// The command line, with any settings that precede the verb moved behind it. Storm takes them on
/// both sides, and of a flag that is on both, clap would forget those before the verb.
pub(super) fn command_line() -> Vec<OsString> {
    let mut words: Vec<_> = std::env::args_os().collect();
    let mut at = 1;
    while let Some(word) = words.get(at).map(|word| word.as_encoded_bytes()) {
        match word {
            b"-c" | b"--config" => at += 2,
            _ if word.starts_with(b"-c") || word.starts_with(b"--config=") => at += 1,
            [b'-', ..] => break,
            _ => {
                words[1..=at].rotate_right(1);
                break;
            }
        }
    }
    words
}

#[derive(Args)]
#[command(next_help_heading = "Settings")]
pub(super) struct ConfigArgs {
    /// Reads settings from this file [default: ~/.storm/storm.yaml]
    #[arg(long, global = true, value_name = "FILE")]
    config: Option<PathBuf>,
    /// Overrides a setting; VALUE is JSON, or else text
    #[arg(short = 'c', global = true, value_name = "KEY=VALUE", value_parser = pair)]
    overrides: Vec<(String, String)>,
}

impl ConfigArgs {
    pub(super) fn layers(&self) -> Result<Layers, Diagnostic> {
        let default = || Some(std::env::home_dir()?.join(".storm/storm.yaml"));
        let file = self.config.clone().or_else(|| default().filter(|file| file.exists()));
        let mut flags = Config::default();
        for (key, text) in &self.overrides {
            flags.set(key, text.parse().unwrap_or_else(|_| serde_json::Value::from(text.as_str())));
        }
        Layers::new(file.as_deref(), flags)
    }
}

#[derive(Args)]
pub(super) struct CheckArgs {
    /// Gives a topology file's ${NAME} its value
    #[arg(long, value_name = "NAME=VALUE", value_parser = pair)]
    pub(super) set: Vec<(String, String)>,
    /// Reports as JSON on standard output
    #[arg(long)]
    pub(super) json: bool,
}

#[derive(Args)]
pub(super) struct RunArgs {
    #[command(flatten)]
    pub(super) check: CheckArgs,
    /// Drains and stops after this long
    #[arg(long, value_name = "SECS", value_parser = seconds, allow_negative_numbers = true)]
    pub(super) duration: Option<Duration>,
    /// Limits the drain [default: topology.message.timeout.secs after a stop, else none]
    #[arg(short, long, value_name = "SECS", value_parser = seconds, allow_negative_numbers = true)]
    pub(super) wait: Option<Duration>,
    /// Writes each component's counts to this file as JSON
    #[arg(long, value_name = "FILE")]
    pub(super) summary: Option<PathBuf>,
}

fn pair(text: &str) -> Result<(String, String), &'static str> {
    let (name, value) = text.split_once('=').ok_or("it needs an = and a value")?;
    if name.is_empty() {
        Err("it needs a name before the =")
    } else {
        Ok((name.into(), value.into()))
    }
}

fn seconds(text: &str) -> Result<Duration, &'static str> {
    let secs = text.parse().ok().filter(|secs| (0.0..=1e9).contains(secs));
    secs.map(Duration::from_secs_f64).ok_or("it must be a number of seconds from 0 to 1e9")
}
