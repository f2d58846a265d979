//! Turns a component's panic into an error with its place.

use std::backtrace::{Backtrace, BacktraceStatus};
use std::cell::Cell;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Once;

use rainband_topology::{Error, Result};

thread_local! {
    static IS_GUARDED: Cell<bool> = const { Cell::new(false) };
    static TRACE: Cell<String> = const { Cell::new(String::new()) };
}

/// Makes guarded panics leave their trace for [`guard`] instead of printing it. Others go on to
/// the hook that was there before.
pub(crate) fn install_hook() {
    static INSTALL: Once = Once::new();
    INSTALL.call_once(|| {
        let previous = panic::take_hook();
        panic::set_hook(Box::new(move |info| {
            let Some(place) = info.location().filter(|_| IS_GUARDED.get()) else {
                return previous(info);
            };
            let backtrace = Backtrace::capture();
            TRACE.set(match backtrace.status() {
                BacktraceStatus::Captured => format!("at {place}\n{backtrace}"),
                _ => format!("at {place}"),
            });
        }));
    });
}

/// Runs a component's code. After an error from this, the component must be dropped.
pub(crate) fn guard<R>(call: impl FnOnce() -> R) -> Result<R> {
    let was_guarded = IS_GUARDED.replace(true);
    let result = panic::catch_unwind(AssertUnwindSafe(call));
    IS_GUARDED.set(was_guarded);
    result.map_err(|payload| {
        let text = payload.downcast_ref::<String>().map(String::as_str);
        let message = text.or(payload.downcast_ref().copied()).unwrap_or("no message");
        Error::new(format_args!("panicked: {message}")).with_trace(TRACE.take())
    })
}
