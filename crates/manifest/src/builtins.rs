//! The types of component that a file can name. Each is a row of [`BUILTINS`] and a function that
//! reads its options.
//!
//! Such a function asks for every option before it gives up on any, so that all mistakes are found.

use rainband_connectors::{DEAD_LETTER, LineSpout, Print};
use rainband_operators::{Count, Split};
use rainband_topology::Factory;
use rainband_topology::graph::{DEFAULT_STREAM, OutputStream, Role, keys};

use crate::wiring::Site;

/// Reads a component's options and declares its streams. After a mistake it may return `None`.
pub(crate) type Build = fn(&mut Site<'_, '_>) -> Option<Factory>;

pub(crate) const BUILTINS: &[(Role, &str, Build)] = &[
    (Role::Spout, "file", file),
    (Role::Spout, "stdin", stdin),
    (Role::Bolt, "split", split),
    (Role::Bolt, "count", count),
    (Role::Bolt, "print", print),
];

/// Types that are refused as such, and not as slips of the keyboard.
pub(crate) const UNSUPPORTED: [&str; 5] = ["python", "shell", "kafka", "socket", "file"];

fn file(site: &mut Site<'_, '_>) -> Option<Factory> {
    let path = site.options.require("path").and_then(|item| item.path());
    if let Some(follow) = site.options.get("follow").filter(|item| item.flag() == Some(true)) {
        follow.error("is not supported yet", "pipe `tail -F FILE` into a `stdin` spout");
    }
    let spout = path.map(|(folder, path)| move || LineSpout::file_in(&folder, &path));
    lines(site, spout)
}

fn stdin(site: &mut Site<'_, '_>) -> Option<Factory> {
    site.claim("standard input");
    lines(site, Some(LineSpout::stdin))
}

fn lines(
    site: &mut Site<'_, '_>,
    spout: Option<impl Fn() -> LineSpout + Send + Sync + 'static>,
) -> Option<Factory> {
    site.options.get("format").and_then(|item| item.choice(&["lines"], &["jsonl", "csv"]));
    let retries = site.options.get("retries").and_then(|item| item.whole_number());
    site.streams.push(OutputStream::new(DEFAULT_STREAM, LineSpout::FIELDS));
    site.streams.push(OutputStream::new(DEAD_LETTER, LineSpout::DEAD_LETTER_FIELDS));
    let spout = spout?;
    Some(Factory::spout(move |_| Ok(retries.into_iter().fold(spout(), LineSpout::retries))))
}

fn split(site: &mut Site<'_, '_>) -> Option<Factory> {
    let mut split = Split::new();
    if let Some(field) = site.options.get("field").and_then(|item| site.input_field(&item)) {
        split = split.field(field);
    }
    if let Some(separator) = site.options.get("separator").and_then(|item| item.some_text()) {
        split = split.separator(separator);
    }
    site.streams.push(OutputStream::new(DEFAULT_STREAM, Split::FIELDS));
    Some(Factory::bolt(move |_| Ok(split.clone())))
}

fn count(site: &mut Site<'_, '_>) -> Option<Factory> {
    let by = match site.options.get("by") {
        Some(list) => site.input_fields(&list),
        None => site.all_input_fields("by"),
    };
    let every = site.options.get("every_secs").inspect(|item| site.config.set(keys::TICK, item));
    let mut if_true = |key| site.options.get(key).filter(|item| item.flag() == Some(true));
    let (at_end, reset) = (if_true("at_end"), if_true("reset"));
    if let (Some(reset), None) = (&reset, &every) {
        reset.error("has no effect without `every_secs`", "add `every_secs`, or remove it");
    }
    let by = by?;
    if by.iter().any(|field| field == "count") {
        let hint = "list the other fields in the option `by`";
        site.options.owner.error("would emit two fields named `count`", hint);
        return None;
    }
    site.check_key(&by);
    site.streams
        .push(OutputStream::new(DEFAULT_STREAM, by.iter().map(|it| &**it).chain(["count"])));
    let count = match (every, at_end, reset) {
        (Some(_), _, Some(_)) => Count::by(by).in_reports_that_reset(),
        (Some(_), _, None) => Count::by(by).in_reports(),
        (None, Some(_), _) => {
            // Ticks that are set for the whole topology must not make it report early.
            site.config.config.set(keys::TICK, ());
            Count::by(by).in_reports()
        }
        (None, None, _) => Count::by(by),
    };
    Some(Factory::bolt(move |_| Ok(count.clone())))
}

fn print(site: &mut Site<'_, '_>) -> Option<Factory> {
    site.options.get("format").and_then(|item| item.choice(&["jsonl"], &[]));
    // A reader that stalls, as a pager does, must hold the topology up and not cause replays.
    site.config.config.0.entry(keys::ENABLE_TIMEOUTS.into()).or_insert(false.into());
    Some(Factory::bolt(|_| Ok(Print::stdout())))
}
