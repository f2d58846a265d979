//! The only file that drives the YAML parser.

use std::fmt;
use std::path::Path;
use std::sync::Arc;

use serde::de::{Deserialize, Deserializer, MapAccess, SeqAccess, Visitor};
use serde_json::Value as Json;
use serde_saphyr::budget::BudgetBreach;
use serde_saphyr::{Error, RenderOptions, SnippetMode, Spanned, UserMessageFormatter};

use super::{Content, Entry, Node};
use crate::source::Source;
use crate::{Diagnostic, Place};

const DEPTH_MAX: usize = 32;
const VALUES_MAX: usize = 50_000;
const ALIASES_MAX: usize = 1000;
const TEXT_BYTES_MAX: usize = 4 << 20;

pub(crate) fn parse(path: &Path) -> Result<Node, Diagnostic> {
    let source = Source::read(path)?;
    let options = serde_saphyr::options! {
        // Otherwise a field named `no` or `y` would be a bool, and `010` a float.
        strict_booleans: true,
        leading_zero_numbers_as_strings: true,
        reject_unsupported_tags: true,
        with_snippet: false,
        budget: serde_saphyr::budget! {
            max_depth: DEPTH_MAX,
            max_nodes: VALUES_MAX,
            max_aliases: ALIASES_MAX,
            max_total_scalar_bytes: TEXT_BYTES_MAX,
            enforce_alias_anchor_ratio: false,
        },
    };
    match serde_saphyr::from_str_with_options(&source.text, options) {
        Ok(root) => Ok(locate(root, &source)),
        Err(error) => Err(explain(&error, &source)),
    }
}

fn explain(error: &Error, source: &Arc<Source>) -> Diagnostic {
    let place = Place::new(source, error.location().unwrap_or(serde_saphyr::Location::UNKNOWN));
    if let Some(breach) = error.budget_breach() {
        let limit = match breach {
            BudgetBreach::Depth { .. } => format!("{DEPTH_MAX} levels of nesting"),
            BudgetBreach::Aliases { .. } => format!("{ALIASES_MAX} aliases"),
            _ => format!("{VALUES_MAX} values and 4 MiB of text, with aliases written out"),
        };
        return Diagnostic::error(format!("the file is over the limit of {limit}"), "").at(&place);
    }
    let mut plainly = RenderOptions::new(&UserMessageFormatter);
    plainly.snippets = SnippetMode::Off;
    let cause = error.render_with_options(plainly);
    // The place is shown apart from the message.
    let cause = cause.rsplit_once(" at line ").map_or(&*cause, |(cause, _)| cause);
    let message = format!("this is not valid YAML: {cause}");
    let hint = match place.excerpt().0 {
        _ if cause.contains("duplicate") => "keep one of the two",
        _ if cause.contains("document") => "remove the `---` that starts the second document",
        _ if cause.contains("tab") => "indent with spaces, not tabs",
        _ if source.text.contains('\u{a0}') => "replace the file's no-break spaces by plain ones",
        line if line.contains("${") => "within [ ] or { }, a placeholder needs quotes: \"${name}\"",
        line if line.contains('\\') => "a backslash is only literal within single quotes",
        _ => "check the keys, indentation, quotes and brackets here and just above",
    };
    Diagnostic::error(message, hint).at(&place)
}

fn locate(raw: Spanned<Raw>, source: &Arc<Source>) -> Node {
    let entry = |(key, value): (Spanned<String>, _)| Entry {
        key_place: Place::new(source, key.defined),
        key: key.value,
        value: locate(value, source),
    };
    let content = match raw.value {
        Raw::Scalar(scalar) => Content::Scalar(scalar),
        Raw::List(items) => Content::List(items.into_iter().map(|it| locate(it, source)).collect()),
        Raw::Map(entries) => Content::Map(entries.into_iter().map(entry).collect()),
    };
    Node { place: Place::new(source, raw.defined), content }
}

enum Raw {
    Scalar(Json),
    List(Vec<Spanned<Raw>>),
    Map(Vec<(Spanned<String>, Spanned<Raw>)>),
}

impl<'de> Deserialize<'de> for Raw {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        from.deserialize_any(RawVisitor)
    }
}

struct RawVisitor;

macro_rules! scalars {
    ($($method:ident($type:ty)),*) => {$(
        fn $method<E>(self, value: $type) -> Result<Raw, E> {
            Ok(Raw::Scalar(value.into()))
        }
    )*};
}

impl<'de> Visitor<'de> for RawVisitor {
    type Value = Raw;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("text, a bool, a list, a map or a number of at most 64 bits")
    }

    scalars!(visit_bool(bool), visit_i64(i64), visit_u64(u64), visit_f64(f64), visit_str(&str));

    fn visit_unit<E>(self) -> Result<Raw, E> {
        Ok(Raw::Scalar(Json::Null))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Raw, A::Error> {
        let items = std::iter::from_fn(|| items.next_element().transpose());
        items.collect::<Result<_, _>>().map(Raw::List)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<Raw, A::Error> {
        let entries = std::iter::from_fn(|| entries.next_entry().transpose());
        entries.collect::<Result<_, _>>().map(Raw::Map)
    }
}
