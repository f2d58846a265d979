//! One entry of `topology`, as far as it can be read without looking at the others.

use rainband_topology::graph::{Component, Part, Role, keys};

use crate::builtins::{BUILTINS, Build, UNSUPPORTED};
use crate::config::PlacedConfig;
use crate::groupings;
use crate::yaml::{Item, Table};

/// A component whose options have not been read, so that its streams are not known.
pub(crate) struct Draft<'a> {
    pub(crate) component: Component,
    /// Its settings, and the places of all its parts.
    pub(crate) placed: PlacedConfig,
    /// Its keys, which are still to be checked for unknown ones.
    pub(crate) table: Table<'a>,
    pub(crate) build: Option<Build>,
    /// Whether it has subscriptions that could not be read.
    pub(crate) has_broken_inputs: bool,
}

impl<'a> Draft<'a> {
    /// Reads the entry at `index`.
    pub(crate) fn read(item: &Item<'a>, index: usize) -> Option<Self> {
        let entry = item.variant(&["spout", "bolt"], "bolt: {name: NAME, type: TYPE}")?;
        let role = if entry.key == "spout" { Role::Spout } else { Role::Bolt };
        let mut table = item.child(entry).named(format!("the {role}")).table()?;
        let name_item = table.require("name");
        let name = name_item.as_ref().and_then(Item::text);
        let name = name.map_or_else(|| format!("#{}", index + 1), Into::into);
        table.owner.name = format!("{role} `{name}`");

        let build = find_type(&mut table, role);
        let mut placed = PlacedConfig::of(&mut table, &[("tick_freq_secs", keys::TICK)]);
        placed.places.insert(Part::Whole, entry.key_place.clone());
        placed.places.extend(name_item.map(|item| (Part::Name, item.place().clone())));
        let mut count = |key, part| {
            let item = table.get(key)?;
            placed.places.insert(part, item.place().clone());
            item.whole_number()
        };
        let component = Component {
            parallelism: count("parallelism_hint", Part::Parallelism).unwrap_or(1),
            tasks: count("tasks", Part::Tasks),
            ..Component::new(&name, role, index.to_string())
        };
        let mut draft = Self { component, placed, table, build, has_broken_inputs: false };
        draft.read_groupings();
        Some(draft)
    }

    fn read_groupings(&mut self) {
        let Some(list) = self.table.get("groupings") else { return };
        let (items, inputs) = (list.list(), &mut self.component.inputs);
        for item in items.iter().flatten() {
            if let Some((input, place)) = groupings::read(item, &self.table.owner.name) {
                self.placed.places.insert(Part::Input(inputs.len()), place);
                inputs.push(input);
            }
        }
        self.has_broken_inputs = items.is_none_or(|items| items.len() > inputs.len());
    }
}

fn find_type(table: &mut Table<'_>, role: Role) -> Option<Build> {
    let builtins = || BUILTINS.iter().filter(|builtin| builtin.0 == role);
    let names: Vec<_> = builtins().map(|builtin| builtin.1).collect();
    let hint = format!("the types of {role} are `{}`", names.join("`, `"));
    let foreign = [("module", "Python"), ("command", "shell")].map(|(key, language)| {
        let fault = format!("makes it a {language} component, and those are not supported yet");
        table.refuse(&[key], &fault, &hint)
    });
    if foreign.contains(&true) {
        table.excuse(|key| ["type", "serializer", "output_fields"].contains(&key));
        return None;
    }
    let item = table.require("type")?;
    let name = item.text()?;
    let is_other_role = BUILTINS.iter().any(|builtin| builtin.1 == name) && !names.contains(&name);
    if is_other_role && !UNSUPPORTED.contains(&name) {
        item.error(&format!("is `{name}`, which is not a {role}"), hint);
        return None;
    }
    item.choice(&names, &UNSUPPORTED)?;
    table.refuse(&["output_fields"], "cannot be set", "a built-in type declares its own fields");
    builtins().find(|builtin| builtin.1 == name).map(|builtin| builtin.2)
}
