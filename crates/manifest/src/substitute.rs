//! Fills in placeholders. It works on parsed values, so a value stays one value whatever it holds.

use std::collections::{BTreeMap, BTreeSet};

use rainband_topology::graph::did_you_mean;
use serde_json::Value as Json;

use crate::diagnostic::Diagnostics;
use crate::yaml::{Content, Filled, Node};
use crate::{Diagnostic, Secrets};

/// What a topology file's placeholders stand for.
#[derive(Clone, Default)]
pub struct Variables {
    /// The values of `${NAME}`. Each must be used by the file.
    pub set: BTreeMap<String, String>,
    /// The values of `${ENV-NAME}`, which are [secrets](Secrets).
    pub environment: BTreeMap<String, String>,
}

/// Fills in all of `root`, and returns the secrets that went into it.
pub(crate) fn substitute(root: &mut Node, from: &Variables, diagnostics: &Diagnostics) -> Secrets {
    let mut filler =
        Filler { from, diagnostics, used: BTreeSet::new(), secrets: Secrets::default() };
    filler.visit(root);
    let used: Vec<_> = filler.used.iter().collect();
    for name in from.set.keys().filter(|name| !filler.used.contains(*name)) {
        let message = format!("`--set {name}` has no effect, as the file has no `${{{name}}}`");
        diagnostics.add(Diagnostic::error(message, did_you_mean(name, "it takes", &used)));
    }
    filler.secrets
}

struct Filler<'a> {
    from: &'a Variables,
    diagnostics: &'a Diagnostics,
    used: BTreeSet<String>,
    secrets: Secrets,
}

impl<'a> Filler<'a> {
    fn visit(&mut self, node: &mut Node) {
        match &mut node.content {
            Content::List(items) => items.iter_mut().for_each(|item| self.visit(item)),
            Content::Map(entries) => entries.iter_mut().for_each(|it| self.visit(&mut it.value)),
            Content::Scalar(Json::String(written)) if written.contains("${") => {
                let mut mistakes = Vec::new();
                let filled = self.fill(written, &mut mistakes);
                node.content =
                    if mistakes.is_empty() { Content::Filled(filled) } else { Content::Broken };
                mistakes.into_iter().for_each(|found| self.diagnostics.add(found.at(&node.place)));
            }
            _ => {}
        }
    }

    fn fill(&mut self, written: &str, mistakes: &mut Vec<Diagnostic>) -> Filled {
        let (mut text, mut rest) = (String::new(), written);
        let (mut is_whole, mut starts_outside) = (false, false);
        while let Some((before, after)) = rest.split_once("${") {
            if let Some(before) = before.strip_suffix('$') {
                text.extend([before, "${"]);
                rest = after;
                continue;
            }
            let Some((inner, after)) = after.split_once('}').filter(|it| !it.0.contains("${"))
            else {
                let hint = "placeholders do not nest; for a literal `${`, write `$${`";
                mistakes.push(Diagnostic::error("a `${` is not closed by a `}`", hint));
                break;
            };
            let (name, default) =
                inner.split_once(":-").map_or((inner, None), |it| (it.0, Some(it.1)));
            let given = self.look_up(name);
            text.push_str(before);
            is_whole = written.len() == inner.len() + "${}".len();
            starts_outside |= text.is_empty() && given.is_some_and(|value| !value.is_empty());
            match given.or(default) {
                Some(value) => text.push_str(value),
                None => mistakes.push(unset(name)),
            }
            rest = after;
        }
        Filled { text: text + rest, written: written.into(), is_whole, starts_outside }
    }

    fn look_up(&mut self, name: &str) -> Option<&'a str> {
        let value = match name.strip_prefix("ENV-") {
            Some(key) => self.from.environment.get(key).inspect(|it| self.secrets.add(name, it)),
            None => {
                self.used.insert(name.into());
                self.from.set.get(name)
            }
        };
        value.map(String::as_str)
    }
}

fn unset(name: &str) -> Diagnostic {
    let fix = match name.strip_prefix("ENV-") {
        Some(key) => format!("set {key} in the environment"),
        None => format!("pass `--set {name}=VALUE`"),
    };
    let hint = format!("{fix}, or give it a default: `${{{name}:-VALUE}}`");
    Diagnostic::error(format!("`${{{name}}}` has no value"), hint)
}
