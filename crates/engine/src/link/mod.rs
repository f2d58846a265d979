//! Carries lanes over a stream of bytes, to tasks in another process.
//!
//! A producer writes to an ordinary lane whose consumer is the link's sending thread. The peer's
//! receiving thread checks each frame and writes it to an ordinary lane again. Each lane has credit
//! of its own, so a receiving thread never waits and one slow bolt stalls no other.

mod frame;
mod receiver;
mod sender;

use std::io::{self, Read, Write};
use std::net::Shutdown;
use std::os::unix::net::UnixStream;
use std::sync::Arc;
use std::thread;

use parking_lot::Mutex;
use rainband_topology::TaskId;
use rainband_topology::graph::Plan;
use rainband_topology::runtime::{AckReader, AckWriter, RowReader, RowWriter, ack_lane, row_lane};

use self::frame::LinkError;
use crate::drain::Event;
use crate::fabric::{Fabric, Mailbox};

/// One end of a connection.
pub(crate) struct Link {
    /// For the sending thread.
    mail: Mailbox<Mail>,
}

enum Mail {
    ExportRows {
        reader: RowReader,
        tasks: (TaskId, TaskId),
        seed: u64,
    },
    ExportAcks {
        reader: AckReader,
        spout: TaskId,
    },
    /// The peer has granted credit on a lane of ours.
    Granted {
        lane: usize,
        allowed: u64,
        window: u64,
    },
    /// Data has come on a lane of the peer's, which is owed credit once its consumer has room.
    Owed {
        lane: usize,
        import: Arc<Mutex<Import>>,
    },
    Close,
}

/// The local end of a lane of tuples that the peer opened.
struct Import {
    writer: RowWriter,
    received_words: u64,
    is_owed: bool,
}

impl Link {
    /// Starts the two threads of one end. They end when the connection does.
    fn start(
        fabric: &Arc<Fabric>,
        from: impl Read + Send + 'static,
        to: impl Write + Send + 'static,
    ) -> io::Result<Arc<Self>> {
        let link = Arc::new(Self { mail: Mailbox::new(Arc::default()) });
        link.spawn(fabric, "link-send", |link, fabric| sender::run(link, fabric, to))?;
        link.spawn(fabric, "link-receive", |link, fabric| receiver::run(link, fabric, from))?;
        Ok(link)
    }

    fn spawn(
        self: &Arc<Self>,
        fabric: &Arc<Fabric>,
        name: &str,
        run: impl FnOnce(&Self, &Fabric) -> Result<(), LinkError> + Send + 'static,
    ) -> io::Result<()> {
        let (link, fabric) = (self.clone(), fabric.clone());
        let thread = thread::Builder::new().name(name.into()).spawn(move || {
            if let Err(error) = run(&link, &fabric)
                && !fabric.is_halted()
            {
                fabric.events.send(Event::Fatal(format!("a link between workers broke: {error}")));
            }
            link.mail.send(Mail::Close);
        });
        thread.map(drop)
    }

    /// Opens a lane to a bolt's task beyond this link.
    pub(crate) fn export_rows(&self, plan: &Plan, tasks: (TaskId, TaskId), seed: u64) -> RowWriter {
        let (writer, reader) = row_lane(plan, tasks, seed, self.mail.doorbell.clone().into());
        self.mail.send(Mail::ExportRows { reader, tasks, seed });
        writer
    }

    /// Opens a lane to a spout's task beyond this link.
    pub(crate) fn export_acks(&self, spout: TaskId) -> AckWriter {
        let (writer, reader) = ack_lane(self.mail.doorbell.clone().into());
        self.mail.send(Mail::ExportAcks { reader, spout });
        writer
    }
}

/// A link from a worker to itself, which every lane then takes. Dropping it closes the link.
pub(crate) struct Loopback(UnixStream);

impl Loopback {
    pub(crate) fn start(fabric: &Arc<Fabric>) -> io::Result<Self> {
        let (near, far) = UnixStream::pair()?;
        let loopback = Self(near.try_clone()?);
        Link::start(fabric, far.try_clone()?, far)?;
        let link = Link::start(fabric, near.try_clone()?, near)?;
        fabric.link.get_or_init(|| link);
        Ok(loopback)
    }
}

impl Drop for Loopback {
    fn drop(&mut self) {
        let _ = self.0.shutdown(Shutdown::Both);
    }
}
