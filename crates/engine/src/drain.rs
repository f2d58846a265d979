//! Decides when a topology starts, drains, finishes and ends. It is handed time and events, and
//! hands back commands; it knows nothing of threads, nor of where a task runs.
//!
//! ```text
//! Starting -> Running -> Probing <-> Waiting
//!                        Probing <-> Finishing     once for each bolt, upstream first
//!                        Probing  -> Ended
//! ```
//!
//! A round probes the components upstream first. A task answers once it has nothing left to read
//! and has flushed. The topology is settled when two rounds in a row give the same totals, in which
//! every tuple that was sent has been executed and nothing is open. One round is not enough, as a
//! task may be given more after its answer.

use std::time::Duration;

use rainband_topology::TaskId;
use rainband_topology::graph::{Plan, Role};

use crate::Ending;

const RETRY_MIN: Duration = Duration::from_millis(1);
const RETRY_MAX: Duration = Duration::from_millis(64);

/// What a task is told.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Command {
    /// A spout is to be asked for tuples, or not.
    SetActive(bool),
    /// A spout is never to be asked again, as if its input had ended.
    Stop,
    /// Answer when idle.
    Probe,
    /// A bolt is to finish, and then answer.
    Finish,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Event {
    /// A task has been opened or prepared for the first time.
    Started,
    /// A spout's input has ended for the first time.
    InputEnded,
    Answer(Tally),
    SetActive(bool),
    /// Drain, for this long at most.
    Stop(Duration),
    /// Whenever a drain starts, let it take this long at most.
    Limit(Duration),
    Fatal(String),
}

/// A task's answer to a probe, or the sum of a round's.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Tally {
    pub(crate) sent: u64,
    pub(crate) executed: u64,
    /// Open trees, waiting replays and kept tuples.
    pub(crate) open: u64,
}

impl Tally {
    fn plus(self, other: Self) -> Self {
        Self {
            sent: self.sent + other.sent,
            executed: self.executed + other.executed,
            open: self.open + other.open,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Phase {
    Starting,
    Running,
    /// The component at this place in the order is being probed.
    Probing(usize),
    /// The last round made no progress, and the next starts at this time.
    Waiting(Duration),
    Finishing(usize),
}

pub(crate) struct Drain {
    /// Each component's tasks, upstream first.
    order: Vec<Vec<TaskId>>,
    spouts: Vec<TaskId>,
    phase: Phase,
    /// How many tasks the phase still waits to hear from.
    awaited: usize,
    unended_spouts: usize,
    /// The place in the order of the next bolt to finish.
    next_to_finish: usize,
    /// The latest answers of each component in the order, and those that are coming in.
    tallies: Vec<Tally>,
    incoming: Tally,
    last_round: Option<Tally>,
    retry: Duration,
    is_active: bool,
    is_stopping: bool,
    limit: Option<Duration>,
    stop_at: Option<Duration>,
    ending: Option<Ending>,
    commands: Vec<(TaskId, Command)>,
}

impl Drain {
    pub(crate) fn new(plan: &Plan) -> Self {
        let ordered = || plan.upstream_first.iter().map(|&index| &plan.components[index]);
        let spouts = || ordered().filter(|component| component.spec.role == Role::Spout);
        let spout_tasks: Vec<_> = spouts().flat_map(|spout| spout.tasks.to_vec()).collect();
        Self {
            order: ordered().map(|component| component.tasks.to_vec()).collect(),
            phase: Phase::Starting,
            awaited: ordered().map(|component| component.tasks.len()).sum(),
            unended_spouts: spout_tasks.len(),
            spouts: spout_tasks,
            next_to_finish: spouts().count(),
            tallies: vec![Tally::default(); plan.components.len()],
            incoming: Tally::default(),
            last_round: None,
            retry: RETRY_MIN,
            is_active: true,
            is_stopping: false,
            limit: None,
            stop_at: None,
            ending: None,
            commands: Vec::new(),
        }
    }

    /// How the run ended, once it has.
    pub(crate) fn ending(&self) -> Option<&Ending> {
        self.ending.as_ref()
    }

    /// Whether the drain has been making no progress for a tenth of a second or more.
    pub(crate) fn is_stalled(&self) -> bool {
        self.retry == RETRY_MAX
    }

    /// When [`Self::advance`] next has something to do without an event.
    pub(crate) fn deadline(&self) -> Option<Duration> {
        let retry_at = if let Phase::Waiting(until) = self.phase { Some(until) } else { None };
        retry_at.into_iter().chain(self.stop_at).min()
    }

    /// Takes in `events`, and returns what tasks are to be told.
    pub(crate) fn advance(
        &mut self,
        events: impl IntoIterator<Item = Event>,
        now: Duration,
    ) -> Vec<(TaskId, Command)> {
        events.into_iter().for_each(|event| self.note(event, now));
        if self.ending.is_none() {
            self.proceed(now);
        }
        if self.stop_at.is_some_and(|stop_at| now >= stop_at) {
            self.ending.get_or_insert(Ending::CutShort);
        }
        std::mem::take(&mut self.commands)
    }

    fn note(&mut self, event: Event, now: Duration) {
        match event {
            Event::Started => self.awaited -= 1,
            Event::InputEnded => self.unended_spouts -= 1,
            Event::Answer(tally) => {
                self.awaited -= 1;
                self.incoming = self.incoming.plus(tally);
            }
            Event::SetActive(is_active) => {
                self.is_active = is_active;
                if self.phase != Phase::Starting {
                    self.tell_spouts(Command::SetActive(is_active));
                }
            }
            Event::Stop(limit) => {
                self.is_stopping = true;
                self.end_by(now.saturating_add(limit));
                self.tell_spouts(Command::Stop);
            }
            Event::Limit(limit) => self.limit = Some(limit),
            Event::Fatal(cause) => drop(self.ending.get_or_insert(Ending::Failed(cause))),
        }
    }

    fn end_by(&mut self, time: Duration) {
        self.stop_at = Some(self.stop_at.map_or(time, |earlier| earlier.min(time)));
    }

    fn proceed(&mut self, now: Duration) {
        if self.unended_spouts == 0
            && let Some(limit) = self.limit.take()
        {
            self.end_by(now.saturating_add(limit));
        }
        if self.awaited > 0 {
            return;
        }
        let answers = std::mem::take(&mut self.incoming);
        match self.phase {
            Phase::Starting => {
                self.tell_spouts(Command::SetActive(self.is_active));
                self.phase = Phase::Running;
                self.proceed(now);
            }
            Phase::Running if self.unended_spouts > 0 && !self.is_stopping => {}
            Phase::Waiting(until) if now < until => {}
            // A finish that emitted nothing leaves the topology as settled as it was.
            Phase::Finishing(at) if answers == self.tallies[at] && at + 1 < self.order.len() => {
                self.finish_next();
            }
            Phase::Running | Phase::Waiting(_) | Phase::Finishing(_) => self.probe(0),
            Phase::Probing(at) => {
                self.tallies[at] = answers;
                if at + 1 < self.order.len() { self.probe(at + 1) } else { self.end_round(now) }
            }
        }
    }

    fn end_round(&mut self, now: Duration) {
        let round = self.tallies.iter().copied().fold(Tally::default(), Tally::plus);
        if self.last_round.replace(round) != Some(round) {
            self.retry = RETRY_MIN;
            self.probe(0);
        } else if round.open > 0 || round.sent != round.executed {
            self.phase = Phase::Waiting(now + self.retry);
            self.retry = RETRY_MAX.min(self.retry * 2);
        } else if self.next_to_finish < self.order.len() {
            self.finish_next();
        } else {
            let is_stopped = self.unended_spouts > 0;
            self.ending = Some(if is_stopped { Ending::Stopped } else { Ending::InputEnded });
        }
    }

    fn probe(&mut self, at: usize) {
        self.ask(at, Command::Probe, Phase::Probing(at));
    }

    fn finish_next(&mut self) {
        self.ask(self.next_to_finish, Command::Finish, Phase::Finishing(self.next_to_finish));
        self.next_to_finish += 1;
    }

    fn ask(&mut self, at: usize, command: Command, phase: Phase) {
        self.commands.extend(self.order[at].iter().map(|&task| (task, command)));
        (self.awaited, self.phase) = (self.order[at].len(), phase);
    }

    fn tell_spouts(&mut self, command: Command) {
        self.commands.extend(self.spouts.iter().map(|&task| (task, command)));
    }
}
