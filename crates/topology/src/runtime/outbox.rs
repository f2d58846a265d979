//! Sends a task's emits to the tasks that its groupings choose.
//!
//! An emit does not wait for credit. It overdraws the lane and ends the task's batch, and the task
//! gets no more input until the lane has room, so its thread stays free for acks and commands. Only
//! a single call that overdraws by a great deal blocks where it is.

use std::slice;
use std::sync::Arc;
use std::task::Waker;

use super::layout::{Marker, Measured};
use super::rows::owned;
use super::stats::add;
use super::{Root, RowWriter, Tap, Task};
use crate::graph::{Stream, did_you_mean};
use crate::grouping::{Choice, Route};
use crate::value::{quick_hash, value_hash};
use crate::{
    DEFAULT_STREAM, Error, Result, TUPLE_BYTES_MAX, TaskId, Tuple, Value, ValueError, Values,
};

/// How far one call may overdraw a lane before it blocks.
const OVERDRAFT_WORDS: i64 = 1 << 14;

/// A cycle's backlog is checked each time that one of its lanes has grown by this much.
const CYCLE_CHECK_WORDS: u64 = 1 << 12;

/// After writing this much over this many lanes, a task leaves their consumers to wake from their
/// naps. Waking each of them would cost more than the work that they are woken for.
const BULK_LANES: u64 = 8;
const BULK_WORDS: u64 = 1 << 9;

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
    /// One lane for each task that this one feeds, whatever the stream.
    lanes: Vec<RowWriter>,
    exits: Vec<Exit>,
    streams: Vec<Arc<Stream>>,
    outlets: Vec<Outlet>,
    default_outlet: Option<usize>,
    shortcut: Shortcut,
    tap: Option<Tap>,
    /// Each overdrawn lane, with the lanes of which any would do for the next emit.
    congested: Vec<(usize, Arc<[usize]>)>,
    choices: Vec<Choice>,
    /// The counts since they were last published, the second as its excess over the first.
    emitted: u64,
    extra_copies: i64,
}

struct Exit {
    target: TaskId,
    /// For a lane that closes a cycle, the position at which to check the backlog next.
    cycle_check_at: Option<u64>,
    is_congested: bool,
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
        let (plan, component) = (&task.plan, task.component());
        let (mut lanes, mut exits) = (Vec::new(), Vec::new());
        let mut first_lanes = vec![0; plan.components.len()];
        for bolt in component.targets() {
            first_lanes[bolt] = lanes.len();
            for &target in &plan.components[bolt].tasks {
                lanes.push(task.host.connect_rows(target));
                let cycle_check_at = plan.cycle_closed_by(task.id, target).map(|_| 0);
                exits.push(Exit { target, cycle_check_at, is_congested: false });
            }
        }
        let tap = task.host.tap();
        let mut outlets = Vec::new();
        let mut shortcut =
            Shortcut { marker: Marker::NONE, fields: usize::MAX, route: Route::nowhere() };
        for (index, stream) in component.streams.iter().enumerate() {
            let routes = stream.subscribers.iter().map(|subscriber| {
                Route::new(task, stream, subscriber, first_lanes[subscriber.component])
            });
            let (fields, mut routes) = (stream.fields.len(), routes.collect::<Vec<_>>());
            let marker = Marker::new(index, fields);
            if stream.name == DEFAULT_STREAM && routes.len() == 1 && tap.is_none() {
                shortcut = Shortcut { marker, fields, route: routes.remove(0) };
            }
            outlets.push(Outlet { marker, routes });
        }
        Self {
            task: task.clone(),
            lanes,
            exits,
            streams: component.streams.clone(),
            outlets,
            default_outlet: component.streams.iter().position(|found| found.name == DEFAULT_STREAM),
            shortcut,
            tap,
            congested: Vec::new(),
            choices: Vec::new(),
            emitted: 0,
            extra_copies: 0,
        }
    }

    /// Emits on the default stream if that takes no more than appending a plain row to one lane.
    /// Returns the row's edge id. Otherwise nothing has happened, and [`Self::send`] must do it.
    #[inline(always)]
    pub(crate) fn try_send(&mut self, root: Root, values: &impl Values) -> Option<u64> {
        let Self { shortcut: Shortcut { marker, fields, route }, lanes, .. } = self;
        let edge = values.with_inline(
            #[inline(always)]
            |values| {
                if values.len() != *fields {
                    return None;
                }
                route.try_sole_lane(
                    values,
                    lanes,
                    quick_hash,
                    #[inline(always)]
                    |_, lane| lane.try_push(*marker, root, values),
                )
            },
        )?;
        self.emitted += 1;
        Some(edge)
    }

    /// As [`Self::try_send`], for values of any size and kind. It is small enough to be twice as
    /// fast as [`Self::send`].
    #[inline(never)]
    pub(crate) fn try_send_values(&mut self, root: Root, row: &Measured<'_>) -> Option<u64> {
        let Self { shortcut: Shortcut { marker, fields, route }, lanes, .. } = self;
        let values = row.values();
        if values.len() != *fields || row.content_bytes() > TUPLE_BYTES_MAX {
            return None;
        }
        let hash = |key: &Value| Some(value_hash(key));
        let lane = route
            .try_sole_lane(values, lanes, hash, |at, rows| rows.lane.has_credit().then_some(at))?;
        self.emitted += 1;
        Some(lanes[lane].push(*marker, root.or_listed(&[]), *row))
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
            route.choose(tuple, address.direct, &mut self.lanes, &mut self.choices)?;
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
            tasks.extend(self.choices.iter().map(|choice| self.exits[choice.lane].target));
        }
        let shared;
        if row.has_large_borrowed() && self.choices.len() > 1 {
            shared = owned(values);
            row = Measured::new(&shared);
        }
        self.emitted += 1;
        self.extra_copies += self.choices.len() as i64 - 1;
        let mut edges = 0;
        for at in 0..self.choices.len() {
            let lane = &mut self.lanes[self.choices[at].lane];
            edges ^= lane.push(marker, roots, row);
            if !lane.lane.has_credit() {
                self.overdrawn(index, self.choices[at])?;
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

    #[cold]
    fn overdrawn(&mut self, outlet: usize, choice: Choice) -> Result {
        let (exit, lane) = (&mut self.exits[choice.lane], &mut self.lanes[choice.lane].lane);
        if let Some(check_at) = &mut exit.cycle_check_at {
            if lane.position() < *check_at {
                return Ok(());
            }
            *check_at = lane.position() + CYCLE_CHECK_WORDS;
            return self.task.host.check_cycle(exit.target);
        }
        let is_deep = lane.credit() < -OVERDRAFT_WORDS;
        if !exit.is_congested {
            let routes = self.outlets[outlet].routes(&mut self.shortcut).iter();
            let mut flexible = routes.filter(|_| choice.is_flexible);
            let usable = flexible.find_map(|route| route.alternatives(choice.lane));
            let usable = usable.unwrap_or_else(|| [choice.lane].into());
            if usable.iter().any(|&lane| self.lanes[lane].lane.has_credit()) {
                return Ok(());
            }
            exit.is_congested = true;
            self.congested.push((choice.lane, usable));
        }
        self.task.interrupt();
        if is_deep { self.wait_for_room() } else { Ok(()) }
    }

    /// Blocks the calling thread until the outbox has room.
    pub(crate) fn wait_for_room(&mut self) -> Result {
        if self.congested.is_empty() {
            return Ok(());
        }
        self.flush();
        self.task.host.clone().block_until(&mut |waker| self.poll_room(waker))
    }

    /// Whether the task may be given more to do. If not, `waker` is woken when it may.
    pub fn poll_room(&mut self, waker: &Waker) -> bool {
        self.congested.retain(|(overdrawn, usable)| {
            let is_congested = !usable.iter().any(|&lane| self.lanes[lane].lane.poll_credit(waker));
            self.exits[*overdrawn].is_congested = is_congested;
            is_congested
        });
        self.congested.is_empty()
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
        let unflushed = self.lanes.iter().map(|rows| rows.lane.unflushed_words());
        let (lanes, words) = unflushed
            .fold((0, 0), |(lanes, all), words| (lanes + u64::from(words > 0), all + words));
        let is_bulk = lanes > BULK_LANES && words > BULK_WORDS;
        for rows in &mut self.lanes {
            if is_bulk { rows.lane.skip_flush() } else { rows.lane.flush() }
        }
        let routes = self.outlets.iter_mut().flat_map(|outlet| &mut outlet.routes);
        routes.chain([&mut self.shortcut.route]).for_each(Route::end_stint);
    }

    /// Lets go of the large values that lanes still keep alive.
    pub fn release_pins(&mut self) {
        self.lanes.iter_mut().for_each(|lane| lane.lane.release_pins());
    }
}

#[cold]
fn check(stream: &Stream, values: &[Value]) -> Result {
    if values.len() != stream.fields.len() {
        let (count, fields) = (values.len(), stream.fields.join(", "));
        let message = format!("{stream} has the fields [{fields}], but was given {count} values");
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
