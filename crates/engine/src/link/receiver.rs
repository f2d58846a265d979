//! A link's receiving thread: checks the peer's frames, and delivers what they hold.

use std::io::{BufReader, Read};
use std::sync::Arc;

use parking_lot::Mutex;
use rainband_topology::TaskId;
use rainband_topology::graph::Role;
use rainband_topology::runtime::AckWriter;

use super::frame::{Frame, LinkError, damaged};
use super::{Import, Link, Mail};
use crate::fabric::Fabric;

enum Opened {
    Rows((TaskId, TaskId), Arc<Mutex<Import>>),
    Acks(TaskId, AckWriter),
}

pub(super) fn run(link: &Link, fabric: &Fabric, from: impl Read) -> Result<(), LinkError> {
    let (mut from, mut body, plan) = (BufReader::new(from), Vec::new(), &*fabric.plan);
    if Frame::read(&mut from, &mut body)? != Frame::Hello {
        return Err(damaged("the first is not a greeting"));
    }
    let mut lanes = Vec::new();
    loop {
        match Frame::read(&mut from, &mut body)? {
            Frame::Hello => return Err(damaged("it is a second greeting")),
            Frame::OpenRows { source, target, seed } => {
                let bolts = plan.component_of(source).map(|source| source.targets());
                if !plan.index_of(target).zip(bolts).is_some_and(|(bolt, all)| all.contains(&bolt))
                {
                    return Err(damaged("it opens a lane that the topology lacks"));
                }
                let writer = fabric.deliver_rows((source, target), seed);
                let import = Import { writer, received_words: 0, is_owed: false };
                lanes.push(Opened::Rows((source, target), Arc::new(Mutex::new(import))));
            }
            Frame::OpenAcks { spout } => {
                if plan.component_of(spout).is_none_or(|found| found.spec.role != Role::Spout) {
                    return Err(damaged("it opens a lane to a spout that the topology lacks"));
                }
                lanes.push(Opened::Acks(spout, fabric.deliver_acks(spout)));
            }
            Frame::Data { lane, words } => match lanes.get_mut(lane) {
                Some(Opened::Rows(tasks, shared)) => {
                    let import = &mut *shared.lock();
                    import.writer.decode(plan, *tasks, words)?;
                    import.writer.lane.release_pins();
                    import.writer.lane.flush();
                    import.received_words += words.len() as u64;
                    if !std::mem::replace(&mut import.is_owed, true) {
                        link.mail.send(Mail::Owed { lane, import: shared.clone() });
                    }
                }
                Some(Opened::Acks(spout, writer)) => {
                    writer.decode(plan, *spout, words)?;
                    writer.lane.flush();
                }
                None => return Err(damaged("it is for a lane that is not open")),
            },
            Frame::Credit { lane, allowed, window } => {
                link.mail.send(Mail::Granted { lane, allowed, window });
            }
        }
    }
}
