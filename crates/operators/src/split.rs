//! Cuts text into words.

use rainband_topology::{Bolt, BoltBuilder, Output, Result, Tuple};

use crate::words;

/// The bolt that emits each [word](words) of a field that holds text. No word is empty.
#[derive(Clone, Default)]
pub struct Split {
    field: Option<String>,
    separator: Option<String>,
}

impl Split {
    /// The fields that it emits.
    pub const FIELDS: [&str; 1] = ["word"];

    /// Splits the first field at white space.
    pub fn new() -> Self {
        Self::default()
    }

    /// Splits the field of this name.
    pub fn field(self, field: impl Into<String>) -> Self {
        Self { field: Some(field.into()), ..self }
    }

    /// Splits at each occurrence of this text. An empty separator splits into characters.
    pub fn separator(self, separator: impl Into<String>) -> Self {
        Self { separator: Some(separator.into()), ..self }
    }
}

impl Bolt for Split {
    fn declare(bolt: BoltBuilder<'_>) -> BoltBuilder<'_> {
        bolt.output(Self::FIELDS)
    }

    #[inline]
    fn execute(&mut self, input: Tuple<'_>, out: &mut Output) -> Result {
        let text = match &self.field {
            Some(field) => input.str(field.as_str())?,
            None => input.str(0)?,
        };
        match &self.separator {
            Some(separator) => {
                emit_each(text.split(separator).filter(|word| !word.is_empty()), out)
            }
            None => emit_each(words(text), out),
        }
    }
}

#[inline(always)]
fn emit_each<'a>(words: impl Iterator<Item = &'a str>, out: &mut Output) -> Result {
    for word in words {
        out.emit([word])?;
    }
    Ok(())
}
