//! The `rainband` command, and the same verbs for a Rust topology's own executable.

mod args;
mod command;
mod console;
mod delegate;
mod entry;
mod log;
mod new;
mod numbers;
mod progress;
mod run;
mod summary;
mod table;
mod validate;

use std::process::ExitCode;

pub use self::command::command;
pub use self::entry::main;

/// Why a verb did not succeed. It has said so on standard error.
#[derive(Clone, Copy)]
enum Failed {
    WhileRunning = 1,
    /// Bad usage, or an invalid topology.
    Usage = 2,
}

impl Failed {
    /// Says what went wrong.
    fn because(self, message: impl std::fmt::Display) -> Self {
        console::say(&format!("error: {message}"));
        self
    }
}

type Outcome<T = ()> = Result<T, Failed>;

fn exit_code(outcome: Outcome) -> ExitCode {
    outcome.map_or_else(|failed| (failed as u8).into(), |()| ExitCode::SUCCESS)
}
