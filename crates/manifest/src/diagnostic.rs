//! Mistakes, and how they are shown.

use std::cell::RefCell;
use std::fmt;

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};
use rainband_topology::graph::{Problem, Severity};

use crate::Place;

/// One mistake. It is shown with its place, the line in question and the likely fix.
#[derive(Clone, Debug)]
pub struct Diagnostic {
    /// Whether the topology can still run.
    pub severity: Severity,
    /// What is wrong.
    pub message: String,
    /// The likely fix, or nothing.
    pub hint: String,
    /// Where it is, if it is in a file.
    pub place: Option<Place>,
}

impl Diagnostic {
    /// An error that has no place in a file.
    pub fn error(message: impl Into<String>, hint: impl Into<String>) -> Self {
        Self { severity: Severity::Error, message: message.into(), hint: hint.into(), place: None }
    }

    pub(crate) fn at(self, place: &Place) -> Self {
        Self { place: Some(place.clone()), ..self }
    }
}

impl From<Problem> for Diagnostic {
    fn from(Problem { severity, message, hint, .. }: Problem) -> Self {
        Self { severity, message, hint, place: None }
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let level = match self.severity {
            Severity::Error => Level::ERROR,
            Severity::Warning => Level::WARNING,
        };
        let snippet = self.place.as_ref().map(|place| {
            let (line, span) = place.excerpt();
            Snippet::source(line)
                .path(place.file().to_string_lossy())
                .line_start(place.line())
                .annotation(AnnotationKind::Primary.span(span))
        });
        let hint = (!self.hint.is_empty()).then(|| Level::HELP.message(&self.hint));
        let title = Group::with_title(level.primary_title(&self.message));
        f.write_str(&Renderer::plain().render(&[title.elements(snippet).elements(hint)]))
    }
}

/// Gathers the mistakes of one file. Every reader of the file shares it.
#[derive(Default)]
pub(crate) struct Diagnostics(RefCell<Vec<Diagnostic>>);

impl Diagnostics {
    pub(crate) fn add(&self, diagnostic: Diagnostic) {
        self.0.borrow_mut().push(diagnostic);
    }

    pub(crate) fn error(&self, at: &Place, message: impl Into<String>, hint: impl Into<String>) {
        self.add(Diagnostic::error(message, hint).at(at));
    }

    /// All of them, in the order of their places.
    pub(crate) fn into_sorted(self) -> Vec<Diagnostic> {
        let mut all = self.0.into_inner();
        all.sort_by_key(|found| found.place.as_ref().map(|place| (place.line(), place.column())));
        all
    }
}
