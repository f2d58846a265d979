//! Sends `tracing`'s events to standard error, one message each.

use std::fmt::{self, Write};

use tracing::field::Field;
use tracing::level_filters::LevelFilter;
use tracing::{Event, Level, Metadata, Subscriber, span};

use super::{Failed, Outcome, console};

const LEVEL_VARIABLE: &str = "RAINBAND_LOG";

pub(super) fn install() -> Outcome {
    let level = std::env::var(LEVEL_VARIABLE).map_or(Ok(LevelFilter::INFO), |level| level.parse());
    let level = level.map_err(|_| {
        let levels = "off, error, warn, info, debug or trace";
        Failed::Usage.because(format_args!("{LEVEL_VARIABLE} must be {levels}"))
    })?;
    // A program that has installed a subscriber of its own keeps it.
    let _ = tracing::subscriber::set_global_default(Log(level));
    Ok(())
}

struct Log(LevelFilter);

impl Subscriber for Log {
    fn enabled(&self, metadata: &Metadata<'_>) -> bool {
        metadata.is_event() && *metadata.level() <= self.0
    }

    fn max_level_hint(&self) -> Option<LevelFilter> {
        Some(self.0)
    }

    fn event(&self, event: &Event<'_>) {
        let mut line = match *event.metadata().level() {
            Level::WARN => "warning:".into(),
            level => level.as_str().to_lowercase() + ":",
        };
        event.record(&mut |field: &Field, value: &dyn fmt::Debug| {
            let _ = match field.name() {
                "message" => write!(line, " {value:?}"),
                name => write!(line, " {name}={value:?}"),
            };
        });
        console::say(&line);
    }

    // Spans are never enabled, so these are not called.
    fn new_span(&self, _: &span::Attributes<'_>) -> span::Id {
        span::Id::from_u64(1)
    }
    fn record(&self, _: &span::Id, _: &span::Record<'_>) {}
    fn record_follows_from(&self, _: &span::Id, _: &span::Id) {}
    fn enter(&self, _: &span::Id) {}
    fn exit(&self, _: &span::Id) {}
}
