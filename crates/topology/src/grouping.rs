//! Chooses which of a bolt's tasks get a tuple.

use std::sync::Arc;

use crate::graph::{Stream, Subscriber};
use crate::runtime::{RowWriter, Task};
use crate::value::{fold, value_hash};
use crate::{Error, Grouping, KEY_GROUPS, Result, TaskId, Tuple, Value, key_group, key_hash};

/// A grouping of your own. It runs in the emitting task, inside `emit`.
///
/// A closure with the arguments of [`choose`](Self::choose) is one too.
pub trait CustomGrouping: Send {
    /// Adds to `chosen` those of `targets`, the bolt's tasks in order, that get `tuple`. An error
    /// is returned from the `emit`, and then no task gets the tuple.
    fn choose(&mut self, tuple: Tuple<'_>, targets: &[TaskId], chosen: &mut Vec<TaskId>) -> Result;
}

impl<F> CustomGrouping for F
where
    F: FnMut(Tuple<'_>, &[TaskId], &mut Vec<TaskId>) -> Result + Send,
{
    fn choose(&mut self, tuple: Tuple<'_>, targets: &[TaskId], chosen: &mut Vec<TaskId>) -> Result {
        self(tuple, targets, chosen)
    }
}

/// In a load-aware shuffle, a lane's turn lasts one row for this many words of its window.
const WINDOW_WORDS_PER_STINT_ROW: u64 = 64;

/// A lane that gets a copy of a tuple.
#[derive(Clone, Copy)]
pub(crate) struct Choice {
    pub(crate) lane: usize,
    /// Whether any other lane of the same route would have done.
    pub(crate) is_flexible: bool,
}

/// One subscription, as one emitting task sees it.
///
/// The two commonest rules are plain fields, so that an emit tells them apart by checks that it has
/// to make anyway.
pub(crate) struct Route {
    /// The bolt's tasks have consecutive lanes, from this one on.
    first_lane: usize,
    targets: Vec<TaskId>,
    /// The position of the field that is the key, or none that a tuple has.
    key: usize,
    /// The lanes that take turns, or none.
    turns: Arc<[usize]>,
    turn: usize,
    /// How many more tuples the lane whose turn it is gets.
    stint: u64,
    /// Whether turns follow the lanes' load: one without credit misses its turn, and one whose
    /// task is fast gets many tuples in a row, so that fewer tasks are woken for the same work.
    is_load_aware: bool,
    /// The rule, if it is neither of those.
    other: Option<Rule>,
}

enum Rule {
    Keys(Vec<usize>),
    PartialKey { positions: Vec<usize>, sent: Vec<u64> },
    All,
    Direct,
    Custom { grouping: Box<dyn CustomGrouping>, chosen: Vec<TaskId> },
}

impl Route {
    pub(crate) fn nowhere() -> Self {
        let (targets, turns) = (Vec::new(), Arc::default());
        Self {
            first_lane: 0,
            targets,
            key: usize::MAX,
            turns,
            turn: 0,
            stint: 0,
            is_load_aware: false,
            other: None,
        }
    }

    pub(crate) fn new(task: &Task, stream: &Stream, to: &Subscriber, first_lane: usize) -> Self {
        let targets = &task.plan.components[to.component].tasks;
        let position = |key| stream.fields.iter().position(|field| field == key);
        let positions: Vec<usize> = to.grouping.fields().iter().filter_map(position).collect();
        let route = Self { first_lane, targets: targets.clone(), ..Self::nowhere() };
        let in_turn = |turns: Arc<[usize]>, route| Self {
            // Tasks that emit little would otherwise all favour the first target.
            turn: usize::from(task.id.0) % turns.len(),
            is_load_aware: task.component().settings.load_aware && turns.len() > 1,
            turns,
            ..route
        };
        let lanes = first_lane..first_lane + targets.len();
        let is_local = |lane: &usize| task.host.is_local(targets[lane - first_lane]);
        let rule = match (&to.grouping, &positions[..]) {
            (Grouping::LocalOrShuffle, _) if lanes.clone().any(|lane| is_local(&lane)) => {
                return in_turn(lanes.filter(is_local).collect(), route);
            }
            (Grouping::Shuffle | Grouping::LocalOrShuffle | Grouping::None, _) => {
                return in_turn(lanes.collect(), route);
            }
            (Grouping::Global, _) | (Grouping::Fields(_), []) => {
                return in_turn([first_lane].into(), route);
            }
            (Grouping::Fields(_), &[key]) => return Self { key, ..route },
            (Grouping::Fields(_), _) => Rule::Keys(positions),
            (Grouping::PartialKey(_), _) => {
                let all = || (0..stream.fields.len()).collect();
                let positions = if positions.is_empty() { all() } else { positions };
                Rule::PartialKey { positions, sent: vec![0; targets.len()] }
            }
            (Grouping::All, _) => Rule::All,
            (Grouping::Direct, _) => Rule::Direct,
            (Grouping::Custom(name), _) => {
                Rule::Custom { grouping: task.host.custom_grouping(name), chosen: Vec::new() }
            }
        };
        Self { other: Some(rule), ..route }
    }

    /// Offers `take` the one lane that is due to get `values`, under the two rules that tell it
    /// cheaply. If `hash` or `take` declines, the same lane is due next time.
    #[inline(always)]
    pub(crate) fn try_sole_lane<R>(
        &mut self,
        values: &[Value],
        writers: &mut [RowWriter],
        hash: impl FnOnce(&Value) -> Option<u64>,
        mut take: impl FnMut(usize, &mut RowWriter) -> Option<R>,
    ) -> Option<R> {
        if let Some(key) = values.get(self.key) {
            let lane = self.first_lane + owner(hash(key)?, self.targets.len());
            return take(lane, writers.get_mut(lane)?);
        }
        if self.stint == 0 {
            std::hint::cold_path();
            self.next_turn(writers)?;
        }
        let lane = *self.turns.get(self.turn)?;
        let taken = take(lane, writers.get_mut(lane)?)?;
        self.stint -= 1;
        Some(taken)
    }

    /// Gives the next lane its turn, and returns it.
    #[inline]
    fn next_turn(&mut self, writers: &[RowWriter]) -> Option<usize> {
        self.turn = if self.turn + 1 >= self.turns.len() { 0 } else { self.turn + 1 };
        let lane = *self.turns.get(self.turn)?;
        self.stint = match self.turns.len() {
            1 => u64::MAX,
            _ if self.is_load_aware => 1 + writers[lane].lane.window() / WINDOW_WORDS_PER_STINT_ROW,
            _ => 1,
        };
        Some(lane)
    }

    /// Moves on to the next lane, so that a trickle is spread evenly.
    pub(crate) fn end_stint(&mut self) {
        self.stint = 0;
    }

    /// Adds the lanes that get `tuple` to `choices`.
    #[inline(always)]
    pub(crate) fn choose(
        &mut self,
        tuple: Tuple<'_>,
        direct: Option<TaskId>,
        writers: &mut [RowWriter],
        choices: &mut Vec<Choice>,
    ) -> Result {
        if direct.is_some() != matches!(self.other, Some(Rule::Direct)) {
            return Err(misdirected(tuple.stream, direct));
        }
        let Some(mut lane) = self.try_sole_lane(
            tuple.values,
            writers,
            |key| Some(value_hash(key)),
            |lane, _| Some(lane),
        ) else {
            return self.choose_otherwise(tuple, direct, choices);
        };
        if self.is_load_aware && !writers[lane].lane.has_credit() {
            lane = self.next_with_room(writers);
        }
        choices.push(Choice { lane, is_flexible: self.is_load_aware });
        Ok(())
    }

    #[inline(never)]
    fn choose_otherwise(
        &mut self,
        tuple: Tuple<'_>,
        direct: Option<TaskId>,
        choices: &mut Vec<Choice>,
    ) -> Result {
        let (first_lane, targets) = (self.first_lane, &self.targets);
        let mut pick =
            |offset| choices.push(Choice { lane: first_lane + offset, is_flexible: false });
        let hash = |positions: &[usize]| key_hash(positions.iter().map(|&at| &tuple.values[at]));
        match self.other.as_mut().expect("a route with no sole lane has another rule") {
            Rule::Keys(positions) => pick(owner(hash(positions), targets.len())),
            Rule::PartialKey { positions, sent } => {
                let (hash, count) = (hash(positions), targets.len());
                let first = owner(hash, count);
                let second = (first + 1 + owner(fold(hash, !hash), count - 1)) % count;
                let lighter = if sent[second] < sent[first] { second } else { first };
                sent[lighter] += 1;
                pick(lighter);
            }
            Rule::All => (0..targets.len()).for_each(pick),
            Rule::Direct => {
                direct.iter().filter_map(|task| targets.binary_search(task).ok()).for_each(pick);
            }
            Rule::Custom { grouping, chosen } => {
                chosen.clear();
                grouping.choose(tuple, targets, chosen)?;
                for task in chosen {
                    let Ok(offset) = targets.binary_search(task) else {
                        let message = format!("a custom grouping chose task {task}, not a target");
                        return Err(Error::new(message));
                    };
                    pick(offset);
                }
            }
        }
        Ok(())
    }

    /// The next lane in turn that has credit, or else the one that is least overdrawn for its rate.
    #[inline(never)]
    fn next_with_room(&mut self, writers: &mut [RowWriter]) -> usize {
        let mut best = (f64::MIN, 0);
        for _ in 0..self.turns.len() {
            let lane = self.next_turn(writers).expect("there are lanes");
            let writer = &mut writers[lane].lane;
            self.stint -= 1;
            if writer.has_credit() {
                return lane;
            }
            let room = (writer.credit() - 1) as f64 / writer.window() as f64;
            if room > best.0 {
                best = (room, lane);
            }
        }
        best.1
    }

    /// The lanes that take turns with `lane` on this route.
    pub(crate) fn alternatives(&self, lane: usize) -> Option<Arc<[usize]>> {
        self.turns.contains(&lane).then(|| self.turns.clone())
    }
}

/// The index, among `tasks` tasks, of the one that owns the key with this hash.
#[inline(always)]
fn owner(hash: u64, tasks: usize) -> usize {
    key_group(hash) * tasks / KEY_GROUPS
}

#[cold]
fn misdirected(stream: &Stream, direct: Option<TaskId>) -> Error {
    Error::new(match direct {
        Some(_) => format!("a direct emit on {stream} needs subscribers with a direct grouping"),
        None => format!("{stream} has a direct subscriber, so each emit must name a task"),
    })
}
