//! A link's sending thread: our lanes' contents, and credit for the peer's.

use std::io::Write;
use std::sync::Arc;
use std::task::Waker;

use parking_lot::Mutex;
use rainband_topology::runtime::{AckReader, RowReader};

use super::frame::{self, Frame, Kind, LinkError, damaged};
use super::{Import, Link, Mail};
use crate::fabric::Fabric;
use crate::rest::{Pass, Rest};

/// One lane's turn, so that the others do not wait long behind it.
const TURN_WORDS_MAX: u64 = 1 << 14;

enum Export {
    Rows { reader: RowReader, sent: u64, allowed: u64, window: u64 },
    Acks(AckReader),
}

#[derive(Default)]
struct Sender {
    exports: Vec<Export>,
    owed: Vec<(usize, Arc<Mutex<Import>>)>,
    frames: Vec<u64>,
}

pub(super) fn run(link: &Link, fabric: &Fabric, mut to: impl Write) -> Result<(), LinkError> {
    let doorbell = &link.mail.doorbell;
    let (mut rest, waker) = (Rest::new(doorbell.clone()), Waker::from(doorbell.clone()));
    let mut sender = Sender::default();
    Frame::Hello.append(&mut sender.frames);
    loop {
        for mail in link.mail.take() {
            if !sender.read_mail(mail)? {
                return Ok(());
            }
        }
        sender.grant(&waker);
        let pass = sender.export();
        to.write_all(bytemuck::cast_slice(&sender.frames))?;
        sender.frames.clear();
        rest.after(pass, &fabric.clock, || sender.prepare_to_sleep());
    }
}

impl Sender {
    /// Returns whether the link is still open.
    fn read_mail(&mut self, mail: Mail) -> Result<bool, LinkError> {
        match mail {
            Mail::ExportRows { reader, tasks: (source, target), seed } => {
                Frame::OpenRows { source, target, seed }.append(&mut self.frames);
                let window = reader.lane.window();
                self.exports.push(Export::Rows { reader, sent: 0, allowed: window, window });
            }
            Mail::ExportAcks { reader, spout } => {
                Frame::OpenAcks { spout }.append(&mut self.frames);
                self.exports.push(Export::Acks(reader));
            }
            Mail::Granted { lane, allowed: new_allowed, window: new_window } => {
                let Some(Export::Rows { allowed, window, .. }) = self.exports.get_mut(lane) else {
                    return Err(damaged("it grants credit on a lane that takes none"));
                };
                (*allowed, *window) = (new_allowed, new_window.min(TURN_WORDS_MAX * 4));
            }
            Mail::Owed { lane, import } => self.owed.push((lane, import)),
            Mail::Close => return Ok(false),
        }
        Ok(true)
    }

    fn grant(&mut self, waker: &Waker) {
        self.owed.retain(|(lane, import)| {
            let import = &mut *import.lock();
            let writer = &mut import.writer.lane;
            import.is_owed = !writer.poll_credit(waker);
            if !import.is_owed {
                let allowed = import.received_words + writer.credit().max(1) as u64;
                Frame::Credit { lane: *lane, allowed, window: writer.window() }
                    .append(&mut self.frames);
            }
            import.is_owed
        });
    }

    fn export(&mut self) -> Pass {
        let mut pass = Pass::default();
        for (lane, export) in self.exports.iter_mut().enumerate() {
            let mut append = |fill: &mut dyn FnMut(&mut Vec<u64>)| {
                pass.has_read = true;
                frame::append(&mut self.frames, Kind::Data, lane, fill) as u64
            };
            match export {
                Export::Rows { reader, sent, allowed, window }
                    if *sent < *allowed && !reader.lane.is_empty() =>
                {
                    let (tail, words_max) =
                        (reader.lane.tail(), TURN_WORDS_MAX.min(*allowed - *sent));
                    *sent += append(&mut |to| reader.encode(words_max as usize, to));
                    reader.lane.grant(*window);
                    pass.has_more |= reader.lane.head() < tail;
                }
                Export::Acks(reader) if !reader.lane.is_empty() => {
                    let tail = reader.lane.tail();
                    append(&mut |to| reader.encode(to));
                    pass.has_more |= reader.lane.head() < tail;
                }
                _ => {}
            }
        }
        pass
    }

    fn prepare_to_sleep(&self) -> bool {
        self.exports.iter().fold(false, |is_news, export| match export {
            Export::Rows { sent, allowed, .. } if sent >= allowed => is_news,
            Export::Rows { reader, .. } => reader.lane.wake_on_write() | is_news,
            Export::Acks(reader) => reader.lane.wake_on_write() | is_news,
        })
    }
}
