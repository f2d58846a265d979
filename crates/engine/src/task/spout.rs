//! A spout's task: takes in acks, runs replays, and asks for tuples while there is room.

use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use rainband_topology::Next;
use rainband_topology::runtime::{AckReader, Polled, SpoutDriver};

use super::life::Backoff;
use super::{Life, Runnable};
use crate::drain::{Command, Event};
use crate::fabric::Mail;
use crate::panics::guard;
use crate::rest::Pass;
use crate::timesheet::State;

/// A spout that had nothing is left alone for at least this long, unless it is woken. Without
/// that, one that paces itself finely would keep a core busy.
const POLL_INTERVAL_MIN: Duration = Duration::from_micros(200);
const IDLE_DELAY: Backoff = Backoff::new(POLL_INTERVAL_MIN, Duration::from_millis(10));
const ERROR_DELAY: Backoff = Backoff::new(Duration::from_millis(10), Duration::from_secs(1));
const CYCLE_DELAY: Duration = Duration::from_millis(1);

/// Calls of `next` come in bursts that take about this long, with acks handled between them.
const BURST: Duration = Duration::from_micros(100);
const BURST_CALLS_MAX: u32 = 4096;

/// When `next` is to be called.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Due {
    Now,
    At(Duration),
    WhenWoken,
    /// As `WhenWoken`, and the topology may drain.
    Ended,
}

pub(crate) struct SpoutTask {
    life: Life,
    driver: Box<dyn SpoutDriver>,
    acks: Vec<AckReader>,
    due: Due,
    burst_calls: u32,
    idle_delay: Backoff,
    error_delay: Backoff,
    /// The number of its emits when it was last idle.
    emitted: u64,
    should_be_active: bool,
    is_active: bool,
    is_stopped: bool,
    has_ended: bool,
    is_probed: bool,
}

impl SpoutTask {
    pub(crate) fn new(life: Life, driver: Box<dyn SpoutDriver>) -> Self {
        Self {
            life,
            driver,
            acks: Vec::new(),
            due: Due::Now,
            burst_calls: 1,
            idle_delay: IDLE_DELAY,
            error_delay: ERROR_DELAY,
            emitted: 0,
            should_be_active: false,
            is_active: false,
            is_stopped: false,
            has_ended: false,
            is_probed: false,
        }
    }

    fn read_mail(&mut self) {
        for mail in self.life.port().mail.take() {
            match mail {
                Mail::Acks(lane) => self.acks.push(lane),
                Mail::Command(Command::SetActive(is_active)) => self.should_be_active = is_active,
                Mail::Command(Command::Stop) => {
                    self.is_stopped = true;
                    self.driver.stop();
                }
                Mail::Command(Command::Probe) => self.is_probed = true,
                Mail::Command(Command::Finish) | Mail::Rows(_) => unreachable!("these go to bolts"),
            }
        }
    }

    /// Runs the spout's code, which may panic. Returns the state that the task is left in, or
    /// `None` if it has more to do.
    fn work(&mut self, pass: &mut Pass) -> Option<State> {
        let should_be_active = self.should_be_active && !self.is_stopped;
        if std::mem::replace(&mut self.is_active, should_be_active) != should_be_active {
            self.driver.set_active(should_be_active);
        }
        let now = self.life.now();
        for acks in &mut self.acks {
            let tail = acks.lane.tail();
            while acks.lane.head() < tail {
                pass.has_read = true;
                if self.driver.receive(acks, now) {
                    self.due = Due::Now;
                }
            }
        }
        if !self.driver.outbox().poll_room(&self.life.port().waker) {
            return Some(State::Blocked);
        }
        if self.life.fabric.are_cycles_full() {
            pass.wake_at(now + CYCLE_DELAY);
            return Some(State::Blocked);
        }
        self.life.task.resume();
        let has_run = self.driver.run_queued(now, self.is_active || self.is_stopped);
        self.driver.next_replay().inspect(|&due| pass.wake_at(due));
        if self.life.task.take_woken() || matches!(self.due, Due::At(due) if now >= due) {
            self.due = Due::Now;
        }
        if self.is_active && self.due == Due::Now && !self.poll() {
            return (!has_run).then_some(State::Blocked);
        }
        match self.due {
            _ if has_run => return None,
            Due::Now if self.is_active => return None,
            Due::At(due) if self.is_active => pass.wake_at(due),
            _ => {}
        }
        if (self.is_stopped || self.due == Due::Ended) && std::mem::take(&mut self.is_probed) {
            self.driver.outbox().flush();
            self.life.answer(self.driver.unsettled());
        }
        Some(State::Idle)
    }

    /// Runs a burst of calls to `next`. Returns false if it has too many open trees for more.
    fn poll(&mut self) -> bool {
        let start = self.life.now();
        let polled = self.driver.poll(self.burst_calls, (self.burst_calls > 1).then_some(start));
        let now = self.life.now();
        let fitting = f64::from(self.burst_calls) * BURST.div_duration_f64(now - start);
        self.burst_calls = (fitting as u32).clamp(1, BURST_CALLS_MAX.min(self.burst_calls * 2));
        let next = match polled {
            Polled::Full => return false,
            Polled::Failed => Next::IdleFor(self.error_delay.take()),
            Polled::Next(next) => {
                self.error_delay.reset();
                next
            }
        };
        self.due = match next {
            Next::More => return true,
            Next::Idle => Due::At(now + self.idle_delay()),
            Next::IdleUntil(time) => Due::At(time.max(start + POLL_INTERVAL_MIN)),
            Next::IdleFor(delay) => Due::At(now.saturating_add(delay.max(POLL_INTERVAL_MIN))),
            Next::Asleep => Due::WhenWoken,
            Next::End => Due::Ended,
        };
        if self.due == Due::Ended && !std::mem::replace(&mut self.has_ended, true) {
            self.life.fabric.events.send(Event::InputEnded);
        }
        true
    }

    fn idle_delay(&mut self) -> Duration {
        self.driver.outbox().publish_counts();
        let emitted = self.life.task.counts().emitted;
        if std::mem::replace(&mut self.emitted, emitted) != emitted {
            self.idle_delay.reset();
        }
        self.idle_delay.take()
    }

    fn discard(&mut self) {
        let _ = guard(|| self.driver.discard());
        (self.is_active, self.due) = (false, Due::Now);
    }

    fn start(&mut self) {
        let opened = guard(|| self.driver.open()).flatten();
        if opened.is_err() {
            self.discard();
        }
        if self.is_stopped {
            self.driver.stop();
        }
        self.life.started(opened);
    }
}

impl Runnable for SpoutTask {
    fn step(&mut self, pass: &mut Pass) {
        self.read_mail();
        if !self.life.is_up() && !self.life.is_start_due(pass) {
            return;
        }
        self.life.enter(State::Busy);
        let state = if self.life.is_up() {
            guard(|| self.work(pass)).unwrap_or_else(|panic| {
                self.life.task.report(&panic, None);
                self.discard();
                self.life.crashed(true);
                None
            })
        } else {
            self.start();
            None
        };
        match state {
            Some(_) => self.driver.outbox().flush(),
            None => self.driver.outbox().publish_counts(),
        }
        self.life.port().unsettled.store(self.driver.unsettled(), Relaxed);
        self.life.enter(state.unwrap_or(State::Idle));
        pass.has_more |= state.is_none();
    }

    fn prepare_to_sleep(&mut self) -> bool {
        self.driver.outbox().release_pins();
        self.life.is_up()
            && self.acks.iter().fold(false, |is_news, acks| acks.lane.wake_on_write() | is_news)
    }

    fn close(&mut self) {
        let closed = guard(|| {
            if self.is_active {
                self.driver.set_active(false);
            }
            self.driver.close();
        });
        if let Err(panic) = closed {
            self.life.task.report(&panic.into_fatal(), None);
            self.discard();
        }
        self.driver.outbox().publish_counts();
    }
}
