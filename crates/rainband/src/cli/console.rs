//! The one way out to the user. Nothing here panics on a closed stream.

use std::fmt::Display;
use std::io::{self, Write};
use std::sync::OnceLock;

use rainband_connectors::status_line;
use rainband_manifest::Secrets;

use super::{Failed, Outcome};

static SECRETS: OnceLock<Secrets> = OnceLock::new();

/// Keeps `secrets` out of all that is said from now on.
pub(super) fn hide(secrets: Secrets) {
    SECRETS.get_or_init(|| secrets);
}

pub(super) fn redact(text: &str) -> String {
    SECRETS.get().map_or_else(|| text.into(), |secrets| secrets.redact(text))
}

/// `text` as one line without secrets, in which nothing can steer a terminal.
pub(super) fn harmless(text: &str) -> String {
    escape(&redact(text))
}

fn escape(text: &str) -> String {
    let mut escaped = String::new();
    for letter in text.chars() {
        let turns_text_round = matches!(letter, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
        if letter.is_control() || turns_text_round {
            escaped.extend(letter.escape_default());
        } else {
            escaped.push(letter);
        }
    }
    escaped
}

/// Writes a message to standard error. Its further lines are indented, so that a user's text cannot
/// pass for a message of its own.
pub(super) fn say(message: &str) {
    show(&redact(message).replace("\n  ", "\n").replace('\n', "\n  "));
}

/// Writes lines that hold no secrets to standard error, as they are laid out.
pub(super) fn show(lines: &str) {
    let text: String = lines.split('\n').map(|line| escape(line) + "\n").collect();
    // If standard error is gone, there is nowhere to say so.
    let _ = status_line::erase_for(|| io::stderr().write_all(text.as_bytes()));
}

/// Writes a verb's result to standard output.
pub(super) fn result(text: impl Display) -> Outcome {
    writeln!(io::stdout(), "{text}").map_err(|error| {
        Failed::WhileRunning.because(format_args!("cannot write to standard output: {error}"))
    })
}
