//! Chooses which of a bolt's tasks get a tuple.

use std::sync::Arc;

use crate::graph::{Stream, Subscriber};
use crate::runtime::{Exits, Task};
use crate::value::value_hash;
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

/// In a load-aware shuffle, a task's turn lasts one row for this many words of its lane's window.
const WINDOW_WORDS_PER_STINT_ROW: u64 = 64;

/// A task that gets a copy of a tuple.
#[derive(Clone, Copy)]
pub(crate) struct Choice {
    pub(crate) target: TaskId,
    /// Whether any other task of the same route would have done.
    pub(crate) is_flexible: bool,
}

/// One subscription, as one emitting task sees it.
///
/// The two commonest rules are plain fields, so that an emit tells them apart by checks that it has
/// to make anyway.
#[derive(Default)]
pub(crate) struct Route {
    /// The bolt's tasks, whose ids are consecutive from `first_target` on.
    targets: Arc<[TaskId]>,
    first_target: usize,
    /// The position of the field that is the key, or one that no tuple has.
    key: usize,
    /// The tasks that take turns, or none.
    turns: Arc<[TaskId]>,
    turn: usize,
    /// How many more tuples the task whose turn it is gets.
    stint: u64,
    /// Whether turns follow the load: a task without credit misses its turn, and a fast one gets
    /// many tuples in a row, so that fewer are woken for the same work.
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
    pub(crate) fn new(task: &Task, stream: &Stream, to: &Subscriber) -> Self {
        let targets = &task.plan.components[to.component].tasks;
        let position = |key| stream.fields.iter().position(|field| field == key);
        let positions: Vec<usize> = to.grouping.fields().iter().filter_map(position).collect();
        let (first_target, key) = (targets[0].index(), usize::MAX);
        let route = Self { targets: targets.clone(), first_target, key, ..Self::default() };
        let in_turn = |turns: Arc<[TaskId]>, route| Self {
            // Tasks that emit little would otherwise all favour the first target.
            turn: task.id.index() % turns.len(),
            is_load_aware: task.component().settings.load_aware && turns.len() > 1,
            turns,
            ..route
        };
        let local = || targets.iter().copied().filter(|&target| task.host.is_local(target));
        let rule = match (&to.grouping, &positions[..]) {
            (Grouping::LocalOrShuffle, _) if local().next().is_some() => {
                return in_turn(local().collect(), route);
            }
            (Grouping::Shuffle | Grouping::LocalOrShuffle | Grouping::None, _) => {
                return in_turn(targets.clone(), route);
            }
            (Grouping::Global, _) | (Grouping::Fields(_), []) => {
                return in_turn([targets[0]].into(), route);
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

    /// Offers `take` the id of the one task that is due to get `values`, under the two rules that
    /// tell it cheaply. If `hash` or `take` declines, the same task is due next time.
    #[inline(always)]
    pub(crate) fn try_sole_target<R>(
        &mut self,
        values: &[Value],
        exits: &mut Exits,
        hash: impl FnOnce(&Value) -> Option<u64>,
        mut take: impl FnMut(usize, &mut Exits) -> Option<R>,
    ) -> Option<R> {
        if let Some(key) = values.get(self.key) {
            return take(self.first_target + owner(hash(key)?, self.targets.len()), exits);
        }
        if self.stint == 0 {
            self.next_turn(exits)?;
        }
        let taken = take(self.turns.get(self.turn)?.index(), exits)?;
        self.stint -= 1;
        Some(taken)
    }

    /// Gives the next task its turn, and returns it.
    #[inline(never)]
    fn next_turn(&mut self, exits: &mut Exits) -> Option<TaskId> {
        self.turn = if self.turn + 1 >= self.turns.len() { 0 } else { self.turn + 1 };
        let target = *self.turns.get(self.turn)?;
        self.stint = match self.turns.len() {
            1 => u64::MAX,
            _ if self.is_load_aware => {
                1 + exits.to(target).lane.window() / WINDOW_WORDS_PER_STINT_ROW
            }
            _ => 1,
        };
        Some(target)
    }

    /// Moves on to the next task, so that a trickle is spread evenly.
    pub(crate) fn end_stint(&mut self) {
        self.stint = 0;
    }

    /// Adds the tasks that get `tuple` to `choices`.
    #[inline(always)]
    pub(crate) fn choose(
        &mut self,
        tuple: Tuple<'_>,
        direct: Option<TaskId>,
        exits: &mut Exits,
        choices: &mut Vec<Choice>,
    ) -> Result {
        if direct.is_some() != matches!(self.other, Some(Rule::Direct)) {
            return Err(misdirected(tuple.stream, direct));
        }
        let (hash, take) =
            (|key: &Value| Some(value_hash(key)), |id, _: &mut Exits| Some(TaskId(id as u16)));
        let Some(mut target) = self.try_sole_target(tuple.values, exits, hash, take) else {
            return self.choose_otherwise(tuple, direct, choices);
        };
        if self.is_load_aware && !exits.to(target).lane.has_credit() {
            target = self.next_with_room(exits);
        }
        choices.push(Choice { target, is_flexible: self.is_load_aware });
        Ok(())
    }

    #[inline(never)]
    fn choose_otherwise(
        &mut self,
        tuple: Tuple<'_>,
        direct: Option<TaskId>,
        choices: &mut Vec<Choice>,
    ) -> Result {
        let targets = &*self.targets;
        let is_target =
            |task: &TaskId| task.index().wrapping_sub(self.first_target) < targets.len();
        let mut pick = |target| choices.push(Choice { target, is_flexible: false });
        let hash = |positions: &[usize]| key_hash(positions.iter().map(|&at| &tuple.values[at]));
        match self.other.as_mut().expect("a route with no sole target has another rule") {
            Rule::Keys(positions) => pick(targets[owner(hash(positions), targets.len())]),
            Rule::PartialKey { positions, sent } => {
                let (hash, count) = (hash(positions), targets.len());
                let first = owner(hash, count);
                // The key group took the hash's top bits, so the second choice takes its low ones.
                let second = (first + 1 + owner(hash.swap_bytes(), count - 1)) % count;
                let lighter = if sent[second] < sent[first] { second } else { first };
                sent[lighter] += 1;
                pick(targets[lighter]);
            }
            Rule::All => targets.iter().copied().for_each(pick),
            Rule::Direct => direct.into_iter().filter(is_target).for_each(pick),
            Rule::Custom { grouping, chosen } => {
                chosen.clear();
                grouping.choose(tuple, targets, chosen)?;
                if let Some(task) = chosen.iter().find(|task| !is_target(task)) {
                    let message = format!("a custom grouping chose task {task}, not a target");
                    return Err(Error::new(message));
                }
                chosen.iter().copied().for_each(pick);
            }
        }
        Ok(())
    }

    /// The next task in turn that has credit, or else the one that is least overdrawn for its rate.
    #[inline(never)]
    fn next_with_room(&mut self, exits: &mut Exits) -> TaskId {
        let mut best = (f64::MIN, self.turns[0]);
        for _ in 0..self.turns.len() {
            let target = self.next_turn(exits).expect("there are tasks");
            let lane = &mut exits.to(target).lane;
            self.stint -= 1;
            if lane.has_credit() {
                return target;
            }
            let room = (lane.credit() - 1) as f64 / lane.window() as f64;
            if room > best.0 {
                best = (room, target);
            }
        }
        best.1
    }

    /// The tasks that take turns with `target` on this route.
    pub(crate) fn alternatives(&self, target: TaskId) -> Option<Arc<[TaskId]>> {
        self.turns.binary_search(&target).is_ok().then(|| self.turns.clone())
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
