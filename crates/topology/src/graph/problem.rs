//! What can be wrong with a topology.

use std::fmt;

/// Whether a problem keeps the topology from running.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Severity {
    /// It does.
    Error,
    /// It does not, but it is probably a mistake.
    Warning,
}

/// The part of a topology or component that a problem is about, so that a file's loader can point
/// to its line.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Part {
    /// All of it.
    Whole,
    /// Its name.
    Name,
    /// The setting with this key.
    Config(String),
    /// The number of executors.
    Parallelism,
    /// The number of tasks.
    Tasks,
    /// The declared stream at this index.
    Stream(usize),
    /// The subscription at this index.
    Input(usize),
}

/// One mistake in a topology.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Problem {
    /// Whether the topology can still run.
    pub severity: Severity,
    /// The index of the component at fault, or `None` for the topology itself.
    pub component: Option<usize>,
    /// The part at fault.
    pub part: Part,
    /// What is wrong, in a sentence that names the component.
    pub message: String,
    /// The likely fix.
    pub hint: String,
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}; {}", self.message, self.hint)
    }
}

/// Every problem of a topology that has at least one error.
#[derive(Clone, PartialEq, Eq)]
pub struct InvalidTopology(pub Vec<Problem>);

impl fmt::Display for InvalidTopology {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("the topology is invalid:")?;
        self.0.iter().try_for_each(|problem| write!(f, "\n  {problem}"))
    }
}

impl fmt::Debug for InvalidTopology {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for InvalidTopology {}

/// The known name that `given` is at most `edits_max` slips of the keyboard away from.
pub(super) fn nearest<'a>(
    given: &str,
    known: impl IntoIterator<Item = &'a str>,
    edits_max: usize,
) -> Option<&'a str> {
    let given = given.to_lowercase();
    let close = known.into_iter().filter(|name| name.len().abs_diff(given.len()) <= edits_max);
    let edits = close.map(|name| (strsim::osa_distance(&given, &name.to_lowercase()), name));
    edits.filter(|(edits, _)| *edits <= edits_max).min().map(|(_, name)| name)
}

/// A hint for an unknown name: the `known` name that it resembles, or else `listing` followed by
/// the known names.
pub fn did_you_mean(given: &str, listing: &str, known: &[impl AsRef<str>]) -> String {
    const LISTED_MAX: usize = 20;
    let names = || known.iter().map(AsRef::as_ref);
    let completed = || names().find(|name| given.len() > 2 && name.starts_with(given));
    if let Some(name) = nearest(given, names(), (given.len() / 3).clamp(1, 4)).or_else(completed) {
        return format!("did you mean `{name}`?");
    }
    let mut listed: Vec<_> = names().take(LISTED_MAX).map(|name| format!("`{name}`")).collect();
    match known.len() {
        0 => listed.push("none".into()),
        1..=LISTED_MAX => {}
        _ => listed.push("...".into()),
    }
    format!("{listing} {}", listed.join(", "))
}
