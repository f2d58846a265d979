//! Reads one value as the type that is needed there.

use std::path::{Path, PathBuf};

use crate::diagnostic::Diagnostic;
use rainband_topology::graph::{Severity, did_you_mean};
use serde_json::Value as Json;

use super::{Content, Entry, Node, Table};
use crate::Place;
use crate::diagnostic::Diagnostics;

/// A value with what messages call it. A reader that returns `None` has reported why.
#[derive(Clone)]
pub(crate) struct Item<'a> {
    pub(crate) node: &'a Node,
    pub(crate) name: String,
    pub(crate) diagnostics: &'a Diagnostics,
}

impl<'a> Item<'a> {
    pub(crate) fn place(&self) -> &'a Place {
        &self.node.place
    }

    /// The same value, which messages call something else.
    pub(crate) fn named(&self, name: impl Into<String>) -> Self {
        Self { name: name.into(), ..*self }
    }

    /// Reports a sentence that starts with this value's name.
    pub(crate) fn error(&self, fault: &str, hint: impl Into<String>) {
        if !matches!(self.node.content, Content::Broken) {
            self.diagnostics.error(self.place(), format!("{} {fault}", self.name), hint);
        }
    }

    pub(crate) fn warn(&self, fault: &str, hint: impl Into<String>) {
        let error = Diagnostic::error(format!("{} {fault}", self.name), hint).at(self.place());
        self.diagnostics.add(Diagnostic { severity: Severity::Warning, ..error });
    }

    fn mismatch<T>(&self, expected: &str, hint: impl Into<String>) -> Option<T> {
        let found = match &self.node.content {
            Content::Scalar(Json::Null) | Content::Broken => "empty".into(),
            Content::Scalar(Json::String(text)) => format!("the text {text:?}"),
            Content::Scalar(scalar) => scalar.to_string(),
            Content::Filled(filled) => format!("the value of `{}`", filled.written),
            Content::List(_) => "a list".into(),
            Content::Map(_) => "a map".into(),
        };
        self.error(&format!("must be {expected}, but it is {found}"), hint);
        None
    }

    pub(crate) fn is_null(&self) -> bool {
        matches!(self.node.content, Content::Scalar(Json::Null))
    }

    pub(crate) fn is_map(&self) -> bool {
        matches!(self.node.content, Content::Map(_))
    }

    pub(crate) fn text(&self) -> Option<&'a str> {
        match &self.node.content {
            Content::Scalar(Json::String(text)) => Some(text),
            Content::Filled(filled) => Some(&filled.text),
            Content::Scalar(_) => self.mismatch("text", "write it in quotes"),
            _ => self.mismatch("text", "give one value"),
        }
    }

    /// Text that is not empty.
    pub(crate) fn some_text(&self) -> Option<&'a str> {
        let text = self.text()?;
        if text.is_empty() {
            self.error("is empty", "give it a value");
        }
        Some(text).filter(|text| !text.is_empty())
    }

    /// One of `known`. Those in `unsupported` exist, but cannot be used.
    pub(crate) fn choice(&self, known: &[&str], unsupported: &[&str]) -> Option<&'a str> {
        let text = self.text()?;
        let hint = did_you_mean(text, "the choices are", known);
        if known.contains(&text) {
            return Some(text);
        } else if unsupported.contains(&text) {
            self.error(&format!("is `{text}`, which is not supported yet"), hint);
        } else {
            self.error(&format!("cannot be `{text}`"), hint);
        }
        None
    }

    /// A path, after the folder that it is relative to.
    pub(crate) fn path(&self) -> Option<(PathBuf, PathBuf)> {
        let folder = match &self.node.content {
            Content::Filled(filled) if filled.starts_outside => None,
            _ => self.place().file().parent(),
        };
        Some((folder.unwrap_or(Path::new("")).into(), self.some_text()?.into()))
    }

    /// The value as JSON. If `is_typed`, a lone placeholder is the number or bool that it spells.
    pub(crate) fn json(&self, is_typed: bool) -> Json {
        let inner = |node| Self { node, name: String::new(), ..*self }.json(is_typed);
        match &self.node.content {
            Content::Scalar(scalar) => scalar.clone(),
            Content::Filled(filled) => match filled.text.parse() {
                Ok(typed @ (Json::Number(_) | Json::Bool(_))) if is_typed && filled.is_whole => {
                    typed
                }
                _ => filled.text.as_str().into(),
            },
            Content::List(items) => items.iter().map(inner).collect(),
            Content::Map(entries) => {
                entries.iter().map(|entry| (&entry.key, inner(&entry.value))).collect()
            }
            Content::Broken => Json::Null,
        }
    }

    fn typed<T>(&self, expected: &str, read: impl Fn(&Json) -> Option<T>) -> Option<T> {
        let json = self.json(true);
        read(&json).or_else(|| {
            let unquoted = json.as_str().and_then(|text| read(&text.parse().ok()?));
            let is_quoted = unquoted.is_some() && matches!(self.node.content, Content::Scalar(_));
            self.mismatch(expected, if is_quoted { "remove the quotes" } else { "" })
        })
    }

    pub(crate) fn flag(&self) -> Option<bool> {
        self.typed("true or false", Json::as_bool)
    }

    pub(crate) fn whole_number<T: TryFrom<u64>>(&self) -> Option<T> {
        self.typed("a whole number", |json| json.as_u64()?.try_into().ok())
    }

    /// The values of a list.
    pub(crate) fn list(&self) -> Option<Vec<Self>> {
        let example = match &self.node.content {
            Content::List(nodes) => {
                let name = format!("an entry in {}", self.name);
                return Some(nodes.iter().map(|node| Self { node, ..self.named(&name) }).collect());
            }
            Content::Scalar(Json::String(text)) => format!("write it in brackets: [{text}]"),
            _ => "start each entry with `- `".into(),
        };
        self.mismatch("a list", example)
    }

    /// The entries of a map whose keys are the user's. An empty value is a map without entries.
    pub(crate) fn entries(&self) -> Option<&'a [Entry]> {
        match &self.node.content {
            Content::Map(entries) => Some(entries),
            Content::Scalar(Json::Null) => Some(&[]),
            _ => self.mismatch("a map", "write each entry as `key: value`"),
        }
    }

    /// The value of one of this map's entries.
    pub(crate) fn child(&self, entry: &'a Entry) -> Self {
        Self { node: &entry.value, name: format!("`{}` of {}", entry.key, self.name), ..*self }
    }

    /// A map whose keys are ours.
    pub(crate) fn table(&self) -> Option<Table<'a>> {
        Some(Table::new(self.clone(), self.entries()?, "key"))
    }

    /// The entry of a map with one key, which is one of `kinds`.
    pub(crate) fn variant(&self, kinds: &[&str], example: &str) -> Option<&'a Entry> {
        let Content::Map(entries) = &self.node.content else {
            return self.mismatch(&format!("a map such as `{example}`"), "");
        };
        let Some(found) = entries.iter().find(|entry| kinds.contains(&&*entry.key)) else {
            let Some(first) = entries.first() else {
                self.error("is empty", format!("write it as `{example}`"));
                return None;
            };
            let message = format!("{} cannot be `{}`", self.name, first.key);
            let hint = did_you_mean(&first.key, "the choices are", kinds);
            self.diagnostics.error(&first.key_place, message, hint);
            return None;
        };
        let Some(stray) = entries.iter().find(|entry| entry.key != found.key) else {
            return Some(found);
        };
        let message = format!("{} has `{}` beside `{}`", self.name, stray.key, found.key);
        let hint = format!("indent it under `{}`, or start a new entry with `- `", found.key);
        self.diagnostics.error(&stray.key_place, message, hint);
        None
    }
}
