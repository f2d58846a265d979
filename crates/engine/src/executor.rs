//! The tasks of one thread.

use std::sync::Arc;

use rainband_topology::{Factory, TaskId};

use crate::doorbell::Doorbell;
use crate::fabric::Fabric;
use crate::monitor::Tasks;
use crate::rest::{Pass, Rest};
use crate::task::{BoltTask, Life, Runnable, SpoutTask};

pub(crate) struct Executor {
    fabric: Arc<Fabric>,
    pub(crate) doorbell: Arc<Doorbell>,
    tasks: Vec<Box<dyn Runnable>>,
}

impl Executor {
    /// Sets up the tasks with these `ids` on the calling thread, which they never leave.
    pub(crate) fn new(tasks: &Tasks, ids: &[TaskId]) -> Self {
        let fabric = tasks.fabric.clone();
        let new = |&id: &TaskId| -> Box<dyn Runnable> {
            let task = tasks.get(id);
            let life = Life::new(fabric.clone(), task.clone());
            match &fabric.factories.components[&task.component().spec.factory] {
                Factory::Spout(make) => Box::new(SpoutTask::new(life, make(task))),
                Factory::Bolt(make) => Box::new(BoltTask::new(life, make.clone())),
            }
        };
        let doorbell = fabric.port(ids[0]).mail.doorbell.clone();
        Self { tasks: ids.iter().map(new).collect(), doorbell, fabric }
    }

    /// Gives each task one turn.
    pub(crate) fn pass(&mut self) -> Pass {
        let mut pass = Pass::default();
        self.tasks.iter_mut().for_each(|task| task.step(&mut pass));
        pass
    }

    /// Runs the tasks until the worker halts.
    pub(crate) fn run(mut self) {
        let mut rest = Rest::new(self.doorbell.clone());
        while !self.fabric.is_halted() {
            let pass = self.pass();
            rest.after(pass, &self.fabric.clock, || {
                self.tasks.iter_mut().fold(false, |is_news, task| task.prepare_to_sleep() | is_news)
            });
        }
        self.close();
    }

    pub(crate) fn close(mut self) {
        self.tasks.iter_mut().for_each(|task| task.close());
    }
}
