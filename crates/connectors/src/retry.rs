//! What a built-in spout does about an input that fails. This only decides; the spout acts.

use std::time::Duration;

/// The stream on which a built-in spout emits an input that keeps failing.
pub const DEAD_LETTER: &str = "dead_letter";

pub(crate) const RETRIES_DEFAULT: u32 = 5;
const DELAY_FIRST: Duration = Duration::from_millis(10);
const DELAY_MAX: Duration = Duration::from_secs(10);

/// How often one input has failed. It is counted anew once the input is a dead letter.
#[derive(Debug, Default)]
pub(crate) struct Attempts {
    failures: u32,
    /// Why it is a dead letter, if it is.
    pub(crate) cause_of_death: Option<String>,
}

#[derive(Debug, PartialEq, Eq)]
pub(crate) enum Step {
    EmitAfter(Duration),
    GiveUp,
}

pub(crate) struct Policy {
    pub(crate) retries: u32,
    pub(crate) takes_dead_letters: bool,
}

impl Policy {
    /// Notes one more failure, and says what follows it.
    pub(crate) fn fail(&self, attempts: &mut Attempts, cause: impl ToString) -> Step {
        if attempts.failures < self.retries {
            let delay = DELAY_FIRST.saturating_mul(2u32.saturating_pow(attempts.failures));
            attempts.failures += 1;
            Step::EmitAfter(delay.min(DELAY_MAX))
        } else if self.takes_dead_letters && attempts.cause_of_death.is_none() {
            *attempts = Attempts { failures: 0, cause_of_death: Some(cause.to_string()) };
            Step::EmitAfter(Duration::ZERO)
        } else {
            Step::GiveUp
        }
    }
}
