//! A bolt's subscriptions.

use rainband_topology::graph::Input;
use rainband_topology::{DEFAULT_STREAM, Grouping};

use crate::Place;
use crate::yaml::Item;

enum Kind {
    Plain(Grouping),
    Keyed(fn(Vec<String>) -> Grouping),
}

static KINDS: [(&str, Kind); 8] = [
    ("shuffle_grouping", Kind::Plain(Grouping::Shuffle)),
    ("fields_grouping", Kind::Keyed(Grouping::Fields)),
    ("global_grouping", Kind::Plain(Grouping::Global)),
    ("all_grouping", Kind::Plain(Grouping::All)),
    ("none_grouping", Kind::Plain(Grouping::None)),
    ("local_or_shuffle_grouping", Kind::Plain(Grouping::LocalOrShuffle)),
    ("partial_key_grouping", Kind::Keyed(Grouping::PartialKey)),
    ("direct_grouping", Kind::Plain(Grouping::Direct)),
];

/// Reads one entry of `groupings`, which belongs to the bolt that messages call `bolt`.
pub(crate) fn read(item: &Item<'_>, bolt: &str) -> Option<(Input, Place)> {
    let entry =
        item.variant(&KINDS.each_ref().map(|kind| kind.0), "shuffle_grouping: COMPONENT")?;
    let (name, kind) = KINDS.iter().find(|(name, _)| *name == entry.key)?;
    let body = item.named(bolt).child(entry);
    let input = match kind {
        _ if body.is_map() => in_full(&body, kind)?,
        Kind::Plain(grouping) => Input { source: body.text()?.into(), grouping: grouping.clone() },
        Kind::Keyed(_) => {
            let hint = format!("write `{name}: {{component: {}, fields: [FIELD]}}`", body.text()?);
            body.error("names no fields", hint);
            return None;
        }
    };
    Some((input, entry.key_place.clone()))
}

fn in_full(body: &Item<'_>, kind: &Kind) -> Option<Input> {
    let mut table = body.table()?;
    let component = table.require("component").and_then(|item| item.text());
    let stream = table.get("stream").map_or(Some(DEFAULT_STREAM), |item| item.text());
    let grouping = match kind {
        Kind::Plain(grouping) => Some(grouping.clone()),
        Kind::Keyed(make) => table.require("fields").and_then(|list| fields(&list)).map(make),
    };
    table.finish();
    Some(Input { source: (component?, stream?).into(), grouping: grouping? })
}

fn fields(list: &Item<'_>) -> Option<Vec<String>> {
    let items = list.list()?;
    if items.is_empty() {
        list.error("is empty", "name a field, or use `global_grouping`");
    }
    Some(items.iter().filter_map(Item::text).map(Into::into).collect())
}
