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

/// A lane that gets a copy of a tuple.
#[derive(Clone, Copy)]
pub(crate) struct Choice {
    pub(crate) lane: usize,
    /// Whether any other lane of the same route would have done.
    pub(crate) is_flexible: bool,
}

/// One subscription, as one emitting task sees it.
pub(crate) struct Route {
    /// The bolt's tasks have consecutive lanes, from this one on.
    first_lane: usize,
    targets: Vec<TaskId>,
    rule: Rule,
}

#[repr(u8)]
enum Rule {
    /// By the field at this position.
    Key(usize),
    /// These lanes in turn.
    Turns {
        lanes: Arc<[usize]>,
        turn: usize,
        passes_full: bool,
    },
    Keys(Vec<usize>),
    PartialKey {
        positions: Vec<usize>,
        sent: Vec<u64>,
    },
    All,
    Direct,
    Custom {
        grouping: Box<dyn CustomGrouping>,
        chosen: Vec<TaskId>,
    },
}

impl Route {
    pub(crate) fn new(task: &Task, stream: &Stream, to: &Subscriber, first_lane: usize) -> Self {
        let targets = task.plan.components[to.component].tasks.clone();
        let position = |key| stream.fields.iter().position(|field| field == key);
        let positions: Vec<usize> = to.grouping.fields().iter().filter_map(position).collect();
        let turns = |lanes: Arc<[usize]>| Rule::Turns {
            // Tasks that emit little would otherwise all favour the first target.
            turn: usize::from(task.id.0) % lanes.len(),
            passes_full: task.component().settings.load_aware && lanes.len() > 1,
            lanes,
        };
        let lanes = first_lane..first_lane + targets.len();
        let is_local = |lane: &usize| task.host.is_local(targets[lane - first_lane]);
        let rule = match (&to.grouping, &positions[..]) {
            (Grouping::LocalOrShuffle, _) if lanes.clone().any(|lane| is_local(&lane)) => {
                turns(lanes.filter(is_local).collect())
            }
            (Grouping::Shuffle | Grouping::LocalOrShuffle | Grouping::None, _) => {
                turns(lanes.collect())
            }
            (Grouping::Global, _) | (Grouping::Fields(_), []) => turns([first_lane].into()),
            (Grouping::Fields(_), &[position]) => Rule::Key(position),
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
        Self { first_lane, targets, rule }
    }

    /// The one lane that is due to get `values`, under the rules that tell it cheaply.
    #[inline(always)]
    pub(crate) fn sole_lane(&self, values: &[Value]) -> Option<usize> {
        match &self.rule {
            Rule::Key(position) => {
                let hash = value_hash(values.get(*position)?);
                Some(self.first_lane + owner(hash, self.targets.len()))
            }
            Rule::Turns { lanes, turn, .. } => lanes.get(*turn).copied(),
            _ => None,
        }
    }

    /// Notes that the [sole lane](Self::sole_lane) has had its turn.
    #[inline(always)]
    pub(crate) fn take_turn(&mut self) {
        if let Rule::Turns { lanes, turn, .. } = &mut self.rule {
            *turn = if *turn + 1 == lanes.len() { 0 } else { *turn + 1 };
        }
    }

    /// Adds the lanes that get `tuple` to `choices`.
    #[inline]
    pub(crate) fn choose(
        &mut self,
        tuple: Tuple<'_>,
        direct: Option<TaskId>,
        writers: &mut [RowWriter],
        choices: &mut Vec<Choice>,
    ) -> Result {
        if direct.is_some() != matches!(self.rule, Rule::Direct) {
            return Err(misdirected(tuple.stream, direct));
        }
        if let Some(lane) = self.sole_lane(tuple.values) {
            self.take_turn();
            let is_flexible = matches!(self.rule, Rule::Turns { passes_full: true, .. });
            let is_passed = is_flexible && !writers[lane].lane.has_credit();
            let lane = if is_passed { self.next_with_room(writers) } else { lane };
            choices.push(Choice { lane, is_flexible });
            return Ok(());
        }
        let (first_lane, targets) = (self.first_lane, &self.targets);
        let mut pick =
            |offset| choices.push(Choice { lane: first_lane + offset, is_flexible: false });
        let hash = |positions: &[usize]| key_hash(positions.iter().map(|&at| &tuple.values[at]));
        match &mut self.rule {
            Rule::Key(_) | Rule::Turns { .. } => unreachable!("these have a sole lane"),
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
        let Rule::Turns { lanes, turn, .. } = &mut self.rule else {
            unreachable!("only turns pass")
        };
        let mut best = (f64::MIN, 0);
        for _ in 0..lanes.len() {
            let (lane, writer) = (lanes[*turn], &mut writers[lanes[*turn]].lane);
            *turn = (*turn + 1) % lanes.len();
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
        match &self.rule {
            Rule::Turns { lanes, .. } if lanes.contains(&lane) => Some(lanes.clone()),
            _ => None,
        }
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
