//! A bolt's task: reads its lanes in batches, and runs its ticks, flushes and finish between them.

use std::sync::Arc;
use std::time::Duration;

use rainband_topology::runtime::{BoltDriver, Hook, RowReader};
use rainband_topology::{Context, Output, Result};

use super::pace::Pace;
use super::{Life, Runnable};
use crate::drain::Command;
use crate::fabric::Mail;
use crate::panics::guard;
use crate::rest::Pass;
use crate::timesheet::State;

type Make = Arc<dyn Fn(&Context) -> Result<Box<dyn BoltDriver>> + Send + Sync>;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Progress {
    Running,
    Draining,
    Finished,
}

pub(crate) struct BoltTask {
    life: Life,
    make: Make,
    bolt: Option<Box<dyn BoltDriver>>,
    out: Output,
    lanes: Vec<RowReader>,
    /// The lane that was read last.
    turn: usize,
    pace: Pace,
    /// Since when it has been waiting for room, if it was when last looked at.
    blocked_since: Option<Duration>,
    tick_at: Option<Duration>,
    /// The probe or finish that waits for the lanes to be empty.
    command: Option<Command>,
    progress: Progress,
    has_executed_since_tick: bool,
    has_executed_since_flush: bool,
}

impl BoltTask {
    pub(crate) fn new(life: Life, make: Make) -> Self {
        Self {
            out: Output::new(&life.task),
            pace: Pace::new(
                life.fabric.plan.components.iter().map(|found| found.tasks.len()).sum(),
            ),
            life,
            make,
            bolt: None,
            lanes: Vec::new(),
            turn: 0,
            blocked_since: None,
            tick_at: None,
            command: None,
            progress: Progress::Running,
            has_executed_since_tick: false,
            has_executed_since_flush: false,
        }
    }

    fn start(&mut self) {
        self.life.enter(State::Busy);
        let context = self.life.task.context();
        let made = guard(|| {
            let mut bolt = (self.make)(&context)?;
            bolt.call(Hook::Prepare, &mut self.out).map(|()| bolt)
        });
        self.life.started(made.flatten().map(|bolt| self.bolt = Some(bolt)));
        self.tick_at = self.life.task.component().settings.tick.map(|tick| self.life.now() + tick);
    }

    fn crash(&mut self) {
        let bolt = self.bolt.take();
        self.life.crashed(bolt.as_deref().is_some_and(|bolt| size_of_val(bolt) > 0));
        self.life.task.fail_holds();
        let _ = guard(|| drop(bolt));
    }

    fn call(&mut self, hook: Hook) {
        let Some(bolt) = self.bolt.as_deref_mut() else { return };
        self.life.enter(State::Busy);
        let result = self.life.task.watched(|| guard(|| bolt.call(hook, &mut self.out)));
        self.out.outbox().publish_counts();
        let has_panicked = result.is_err();
        if let Err(error) = result.flatten() {
            // These are never tried again, so their failure is the run's.
            let is_last = matches!(hook, Hook::Finish | Hook::Cleanup);
            self.life.task.report(&if is_last { error.into_fatal() } else { error }, None);
        }
        if has_panicked {
            self.crash();
        }
    }

    fn tick(&mut self) {
        let (Some(due), Some(period)) = (self.tick_at, self.life.task.component().settings.tick)
        else {
            return;
        };
        if self.life.now() < due {
            return;
        }
        // Ticks that emit could keep a drain from ever ending, so there only a bolt with something
        // new to report or with kept tuples gets them.
        let has_work = self.has_executed_since_tick || self.life.task.open_holds() > 0;
        if self.progress == Progress::Running || self.progress == Progress::Draining && has_work {
            self.has_executed_since_tick = false;
            self.call(Hook::Tick);
        }
        // The next is the first on the original schedule that is still ahead.
        let into_period = (self.life.now() - due).as_nanos() % period.as_nanos();
        self.tick_at = Some(self.life.now() + period - Duration::from_nanos(into_period as u64));
    }

    /// Reads one batch from each lane that has any. Returns whether all are read to the end.
    fn read_lanes(&mut self, pass: &mut Pass) -> bool {
        // Pausing the spouts is not enough, as what they have already sent could overfill a cycle.
        let only_cycles = self.lanes.iter().any(|rows| rows.closes_cycle && !rows.lane.is_empty())
            && self.life.fabric.are_cycles_full();
        let (mut is_done, mut start, mut words, mut tuples) = (!only_cycles, None, 0, 0);
        for _ in 0..self.lanes.len() {
            self.turn = if self.turn + 1 == self.lanes.len() { 0 } else { self.turn + 1 };
            let RowReader { lane, closes_cycle, .. } = &self.lanes[self.turn];
            let (head, tail) = (lane.head(), lane.tail());
            if head >= tail || only_cycles && !closes_cycle {
                continue;
            }
            start.get_or_insert_with(|| self.life.now());
            tuples += self.execute_batch();
            let read_to = self.lanes[self.turn].lane.head();
            words += read_to - head;
            is_done &= read_to >= tail;
            if self.bolt.is_none() || self.life.task.is_interrupted() {
                is_done = false;
                break;
            }
        }
        let Some(start) = start else { return true };
        pass.has_read = true;
        self.life.task.record_execute(self.life.now() - start, tuples);
        if tuples > 0 {
            (self.has_executed_since_tick, self.has_executed_since_flush) = (true, true);
            self.call(Hook::EndBatch);
        }
        self.pace.observe(words, self.life.now() - self.blocked_since.take().unwrap_or(start));
        is_done
    }

    /// Executes a batch of the lane whose turn it is, and returns the number of its tuples.
    fn execute_batch(&mut self) -> u64 {
        self.life.enter(State::Busy);
        let Some(bolt) = self.bolt.as_deref_mut() else { return 0 };
        let window = self.pace.window_words(self.lanes.len());
        let reader = &mut self.lanes[self.turn];
        let (tuples, has_survived) = reader.read(self.pace.batch_words(), |batch| {
            self.life.task.watched(|| {
                self.out.run_batch(batch, |batch, out| guard(|| bolt.execute_batch(batch, out)))
            })
        });
        reader.lane.grant(window);
        if !has_survived {
            self.crash();
        }
        tuples
    }

    fn obey(&mut self, command: Command) {
        if command == Command::Finish {
            self.progress = Progress::Finished;
            self.call(Hook::Finish);
        } else if std::mem::take(&mut self.has_executed_since_flush)
            || self.life.task.open_holds() > 0
        {
            self.call(Hook::Flush);
        }
        self.out.flush();
        self.life.answer(self.life.task.open_holds());
    }

    fn has_room(&mut self) -> bool {
        self.out.outbox().poll_room(&self.life.port().waker)
    }

    /// Does what it can, and returns the state that it is left in, or `None` if it has more to do.
    fn work(&mut self, pass: &mut Pass) -> Option<State> {
        if self.bolt.is_none() {
            if !self.life.is_start_due(pass) {
                return Some(State::Idle);
            }
            self.start();
            return None;
        }
        if !self.has_room() {
            self.blocked_since.get_or_insert_with(|| self.life.now());
            return Some(State::Blocked);
        }
        self.life.task.resume();
        self.tick();
        if !self.read_lanes(pass) || self.bolt.is_none() || !self.has_room() {
            return None;
        }
        self.blocked_since = None;
        if let Some(command) = self.command.take() {
            self.obey(command);
            return None;
        }
        self.tick_at.inspect(|&due| pass.wake_at(due));
        Some(State::Idle)
    }
}

impl Runnable for BoltTask {
    fn step(&mut self, pass: &mut Pass) {
        for mail in self.life.port().mail.take() {
            match mail {
                Mail::Rows(lane) => self.lanes.push(lane),
                Mail::Command(command) => {
                    self.command = Some(command);
                    self.progress = self.progress.max(Progress::Draining);
                }
                Mail::Acks(_) => unreachable!("acks go to spouts"),
            }
        }
        pass.lanes += self.lanes.len();
        let state = self.work(pass);
        pass.has_more |= state.is_none();
        if state.is_some() {
            self.out.flush();
        }
        self.life.enter(state.unwrap_or(State::Idle));
    }

    fn prepare_to_sleep(&mut self) -> bool {
        self.out.outbox().release_pins();
        let would_read = self.life.is_up() && !self.life.is_blocked();
        would_read
            && self.lanes.iter().fold(false, |is_news, rows| rows.lane.wake_on_write() | is_news)
    }

    fn close(&mut self) {
        self.call(Hook::Cleanup);
        let _ = guard(|| drop(self.bolt.take()));
        self.life.enter(State::Idle);
    }
}
