//! Sends a task's emits to the tasks that its groupings choose.

use std::slice;
use std::sync::Arc;
use std::task::Waker;

use super::layout::{Marker, Measured};
use super::rows::owned;
use super::stats::add;
use super::{Exits, Root, Tap, Task};
use crate::graph::{Stream, did_you_mean};
use crate::grouping::{Choice, Route};
use crate::value::{Inline, quick_hash, value_hash};
use crate::{
    DEFAULT_STREAM, Error, Result, TUPLE_BYTES_MAX, TaskId, Tuple, Value, ValueError, Values,
};

/// Where an emit goes, and whether the emitter wants to hear which tasks got it.
#[derive(Default)]
pub(crate) struct Address<'a> {
    pub(crate) stream: Option<&'a str>,
    pub(crate) direct: Option<TaskId>,
    pub(crate) tasks: Option<&'a mut Vec<TaskId>>,
}

impl Address<'_> {
    /// Whether it is the default stream and no more, so that the outbox's shortcut may do.
    #[inline(always)]
    pub(crate) fn is_plain(&self) -> bool {
        matches!(self, Self { stream: None, direct: None, tasks: None })
    }
}

/// The sending side of one task, or of its handles.
pub struct Outbox {
    pub(crate) task: Arc<Task>,
    pub(crate) exits: Exits,
    streams: Vec<Arc<Stream>>,
    outlets: Vec<Outlet>,
    default_outlet: Option<usize>,
    shortcut: Shortcut,
    tap: Option<Tap>,
    choices: Vec<Choice>,
    /// The counts since they were last published, the second as its excess over the first.
    emitted: u64,
    extra_copies: i64,
}

struct Outlet {
    marker: Marker,
    /// Its routes, unless the shortcut has the only one.
    routes: Vec<Route>,
}

impl Outlet {
    #[inline]
    fn routes<'a>(&'a mut self, shortcut: &'a mut Shortcut) -> &'a mut [Route] {
        if shortcut.marker == self.marker {
            slice::from_mut(&mut shortcut.route)
        } else {
            &mut self.routes
        }
    }
}

/// The default stream's route, if it has only one and no tap, as is usual. Otherwise this matches no
/// marker and no number of fields, which saves each emit a test.
struct Shortcut {
    marker: Marker,
    fields: usize,
    route: Route,
}

impl Outbox {
    pub(crate) fn new(task: &Arc<Task>) -> Self {
        let component = task.component();
        let tap = task.host.tap();
        let mut outlets = Vec::new();
        let mut shortcut =
            Shortcut { marker: Marker::NONE, fields: usize::MAX, route: Route::default() };
        for (index, stream) in component.streams.iter().enumerate() {
            let routes = stream.subscribers.iter().map(|bolt| Route::new(task, stream, bolt));
            let (fields, mut routes) = (stream.fields.len(), routes.collect::<Vec<_>>());
            let marker = Marker::new(index, fields);
            if stream.name == DEFAULT_STREAM && routes.len() == 1 && tap.is_none() {
                shortcut = Shortcut { marker, fields, route: routes.remove(0) };
            }
            outlets.push(Outlet { marker, routes });
        }
        Self {
            task: task.clone(),
            exits: Exits::new(task),
            streams: component.streams.clone(),
            outlets,
            default_outlet: component.streams.iter().position(|found| found.name == DEFAULT_STREAM),
            shortcut,
            tap,
            choices: Vec::new(),
            emitted: 0,
            extra_copies: 0,
        }
    }

    /// Emits on the default stream if that takes no more than appending a plain row to one lane.
    /// Returns the row's edge id. Otherwise nothing has happened, and [`Self::send`] must do it.
    #[inline(always)]
    pub(crate) fn try_send(&mut self, root: Root, values: &impl Values) -> Option<u64> {
        let Self { shortcut: Shortcut { marker, fields, route }, exits, .. } = self;
        let edge = values.with_inline(
            #[inline(always)]
            |cells| {
                let values = Inline::as_values(cells);
                if values.len() != *fields {
                    return None;
                }
                route.try_sole_target(
                    values,
                    exits,
                    quick_hash,
                    #[inline(always)]
                    |target, exits| exits.get(target)?.try_push(*marker, root, cells),
                )
            },
        )?;
        self.emitted += 1;
        Some(edge)
    }

    /// As [`Self::try_send`], for values of any size and kind. It is small enough to inline, and
    /// twice as fast as [`Self::send`].
    #[inline(always)]
    pub(crate) fn try_send_values(&mut self, root: Root, row: &Measured<'_>) -> Option<u64> {
        let Self { shortcut: Shortcut { marker, fields, route }, exits, .. } = self;
        let values = row.values();
        if values.len() != *fields || row.content_bytes() > TUPLE_BYTES_MAX {
            return None;
        }
        let hash = |key: &Value| Some(value_hash(key));
        let has_credit =
            |target, exits: &mut Exits| exits.get(target)?.lane.has_credit().then_some(target);
        let target = route.try_sole_target(values, exits, hash, has_credit)?;
        self.emitted += 1;
        Some(exits.get(target)?.push(*marker, root.or_listed(&[]), *row))
    }

    /// The shortcut takes one root, so it must be turned off while emits go into several trees. That
    /// is cheaper than a test in each emit.
    pub(crate) fn allow_shortcut(&mut self, is_allowed: bool) {
        let Shortcut { marker, fields, .. } = &mut self.shortcut;
        *fields = if is_allowed && *marker != Marker::NONE { marker.fields() } else { usize::MAX };
    }

    /// Emits a tuple into the trees of `roots`, which are distinct. Returns the XOR of its copies'
    /// edge ids, or `None` if it has no subscriber.
    #[inline(never)]
    pub(crate) fn send(
        &mut self,
        address: Address<'_>,
        roots: &[Root],
        values: &[Value],
    ) -> Result<Option<u64>> {
        let index = self.outlet(address.stream)?;
        let (stream, marker) = (&self.streams[index], self.outlets[index].marker);
        let mut row = Measured::new(values);
        if values.len() != marker.fields() || row.content_bytes() > TUPLE_BYTES_MAX {
            check(stream, values)?;
        }
        let routes = self.outlets[index].routes(&mut self.shortcut);
        let tuple = Tuple::new(values, stream, self.task.id);
        self.choices.clear();
        for route in routes.iter_mut() {
            route.choose(tuple, address.direct, &mut self.exits, &mut self.choices)?;
        }
        if let (Some(task), true, false) =
            (address.direct, self.choices.is_empty(), routes.is_empty())
        {
            return Err(Error::new(format_args!("task {task} does not subscribe to {stream}")));
        }
        if let Some(tap) = &self.tap {
            tap(tuple);
        }
        if let Some(tasks) = address.tasks {
            tasks.extend(self.choices.iter().map(|choice| choice.target));
        }
        let shared;
        if row.has_large_borrowed() && self.choices.len() > 1 {
            shared = owned(values);
            row = Measured::new(&shared);
        }
        self.emitted += 1;
        self.extra_copies += self.choices.len() as i64 - 1;
        let mut edges = 0;
        for &Choice { target, is_flexible } in &self.choices {
            let rows = self.exits.to(target);
            edges ^= rows.push(marker, roots, row);
            if !rows.lane.has_credit() {
                let mut flexible = routes.iter().filter(|_| is_flexible);
                self.exits
                    .overdrawn(target, || flexible.find_map(|route| route.alternatives(target)))?;
            }
        }
        Ok((!self.choices.is_empty()).then_some(edges))
    }

    #[inline(always)]
    fn outlet(&self, stream: Option<&str>) -> Result<usize> {
        let index = match stream {
            None => self.default_outlet,
            Some(name) => self.streams.iter().position(|stream| stream.name == name),
        };
        index.ok_or_else(|| self.undeclared(stream.unwrap_or(DEFAULT_STREAM)))
    }

    #[cold]
    fn undeclared(&self, name: &str) -> Error {
        let known: Vec<_> = self.streams.iter().map(|stream| &stream.name).collect();
        let hint = did_you_mean(name, "the streams that it declares are", &known);
        let component = &self.task.component().spec.name;
        Error::new(format_args!("`{component}` emitted on the undeclared stream `{name}`; {hint}"))
    }

    /// The error for an emit on `stream` whose value for the field at `index` cannot be made.
    #[cold]
    pub(crate) fn refuse(
        &self,
        stream: Option<&str>,
        (index, error): (usize, ValueError),
    ) -> Error {
        match self.outlet(stream) {
            Ok(outlet) => unsendable(&self.streams[outlet], index, &error),
            Err(error) => error,
        }
    }

    /// Whether the task may be given more to do. If not, `waker` is woken when it may.
    pub fn poll_room(&mut self, waker: &Waker) -> bool {
        self.exits.poll_room(waker)
    }

    /// Adds what was emitted to the task's counts.
    pub fn publish_counts(&mut self) {
        let emitted = std::mem::take(&mut self.emitted);
        if emitted > 0 {
            let copies = emitted.saturating_add_signed(std::mem::take(&mut self.extra_copies));
            add(&self.task.stats.emitted, emitted);
            add(&self.task.stats.transferred, copies);
        }
    }

    /// Wakes every task that was sent something, since no more is coming for now.
    pub fn flush(&mut self) {
        self.publish_counts();
        self.exits.flush();
        let routes = self.outlets.iter_mut().flat_map(|outlet| &mut outlet.routes);
        routes.chain([&mut self.shortcut.route]).for_each(Route::end_stint);
    }

    /// Lets go of the large values that lanes still keep alive.
    pub fn release_pins(&mut self) {
        self.exits.release_pins();
    }
}

#[cold]
fn check(stream: &Stream, values: &[Value]) -> Result {
    if values.len() != stream.fields.len() {
        let (count, fields) = (values.len(), stream.fields.join(", "));
        let message = format!("{stream} has the fields [{fields}], but the tuple has {count}");
        return Err(Error::new(message));
    }
    let mut bytes = 0;
    for (index, value) in values.iter().enumerate().filter(|(_, value)| value.is_indirect()) {
        bytes += value.content().len();
        if bytes > TUPLE_BYTES_MAX {
            return Err(unsendable(stream, index, &ValueError::TooLarge(bytes)));
        }
    }
    Ok(())
}

#[cold]
fn unsendable(stream: &Stream, index: usize, error: &ValueError) -> Error {
    let field = stream.fields.get(index).cloned().unwrap_or_else(|| index.to_string());
    Error::new(format_args!("field `{field}` of {stream} cannot be sent: {error}"))
}
