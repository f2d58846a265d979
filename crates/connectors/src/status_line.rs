//! A line on the terminal that is redrawn in place, and gets out of the way of other output.

use std::io::{self, Write};

use parking_lot::Mutex;

#[derive(PartialEq, Eq)]
enum State {
    Absent,
    Shown,
    Banned,
}

static STATE: Mutex<State> = Mutex::new(State::Absent);

const ERASE: &str = "\r\x1b[K";

/// Draws `text` over the previous status on standard error, which must be a terminal that is wide
/// enough for it.
pub fn show(text: &str) {
    let mut state = STATE.lock();
    if *state != State::Banned {
        // The cursor goes back, so that output which knows nothing of this line starts at the left.
        draw(&format!("{ERASE}{text}\r"));
        *state = State::Shown;
    }
}

/// Erases the status, and keeps it away while `write` runs.
pub fn erase_for<R>(write: impl FnOnce() -> R) -> R {
    let mut state = STATE.lock();
    if *state == State::Shown {
        draw(ERASE);
        *state = State::Absent;
    }
    write()
}

/// Keeps the status away from now on, because it would erase what the user types.
pub fn ban() {
    *STATE.lock() = State::Banned;
}

fn draw(text: &str) {
    // A terminal that has gone away is no reason to stop a topology.
    let _ = io::stderr().write_all(text.as_bytes());
}
