//! Keeps values from the environment out of messages.

use std::cmp::Reverse;

/// Replacing anything shorter would garble messages, and give the value away by the gaps it left.
const SECRET_BYTES_MIN: usize = 4;

/// The values that a topology file took from the environment.
#[derive(Clone, Default)]
pub struct Secrets {
    /// Each spelling of a value with its placeholder, longest first, as one may contain another.
    spellings: Vec<(String, String)>,
}

impl Secrets {
    pub(crate) fn add(&mut self, name: &str, value: &str) {
        let quoted = [serde_json::Value::from(value).to_string(), format!("{value:?}")];
        let escaped = quoted.iter().map(|quoted| &quoted[1..quoted.len() - 1]);
        for spelling in escaped.chain([value]).filter(|_| value.len() >= SECRET_BYTES_MIN) {
            if self.spellings.iter().all(|(known, _)| known != spelling) {
                self.spellings.push((spelling.into(), format!("${{{name}}}")));
            }
        }
        self.spellings.sort_by_key(|(spelling, _)| Reverse(spelling.len()));
    }

    /// `text` with each secret of four bytes or more replaced by its placeholder.
    pub fn redact(&self, text: &str) -> String {
        let replace = |text: String, (secret, name): &(String, String)| text.replace(secret, name);
        self.spellings.iter().fold(text.into(), replace)
    }
}
