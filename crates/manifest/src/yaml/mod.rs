//! YAML as a tree in which every value knows its place, and typed readers of that tree.

mod item;
mod parse;
mod table;

use serde_json::Value as Json;

pub(crate) use self::item::Item;
pub(crate) use self::parse::parse;
pub(crate) use self::table::Table;
use crate::Place;

pub(crate) struct Node {
    pub(crate) place: Place,
    pub(crate) content: Content,
}

pub(crate) enum Content {
    /// Null, a bool, a number or text, as it was written.
    Scalar(Json),
    /// Text in which placeholders have been replaced.
    Filled(Filled),
    List(Vec<Node>),
    Map(Vec<Entry>),
    /// A value whose mistake has been reported, so that nothing more needs to be said of it.
    Broken,
}

pub(crate) struct Filled {
    pub(crate) text: String,
    /// What the file says, which unlike `text` holds no secret.
    pub(crate) written: String,
    /// Whether it was one placeholder and nothing else, so that it may stand for a number or bool.
    pub(crate) is_whole: bool,
    /// Whether its start came from the command line or the environment.
    pub(crate) starts_outside: bool,
}

pub(crate) struct Entry {
    pub(crate) key: String,
    pub(crate) key_place: Place,
    pub(crate) value: Node,
}
