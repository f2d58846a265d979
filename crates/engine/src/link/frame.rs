//! The frames that a link carries.
//!
//! A frame is little-endian 64-bit words. The first holds the kind in its top byte, a lane's number
//! in the next three, and the number of words that follow in the low four.

use std::io::{self, Read};

use rainband_topology::runtime::WireError;
use rainband_topology::{TUPLE_BYTES_MAX, TaskId};

const MAGIC: u64 = u64::from_le_bytes(*b"RAINBAND");
const VERSION: u64 = 1;

/// Room for the largest tuple, with its roots and the rows before it.
const BODY_WORDS_MAX: usize = 2 * TUPLE_BYTES_MAX / 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    Hello = 1,
    OpenRows,
    OpenAcks,
    Data,
    Credit,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Frame<'a> {
    /// The first frame in each direction. It names the format and its version.
    Hello,
    /// Opens the next lane for tuples. Each side numbers the lanes that it opens from zero.
    OpenRows { source: TaskId, target: TaskId, seed: u64 },
    /// Opens the next lane for acks.
    OpenAcks { spout: TaskId },
    /// Rows or outcomes, in the layout that they have in a lane.
    Data { lane: usize, words: &'a [u64] },
    /// The receiver allows `allowed` words of data on the lane since it was opened, and a row that
    /// starts within them may run over. `window` is what its consumer grants.
    Credit { lane: usize, allowed: u64, window: u64 },
}

/// Why a link was closed.
#[derive(Debug, thiserror::Error)]
pub(super) enum LinkError {
    #[error(transparent)]
    Io(#[from] io::Error),
    #[error("the peer speaks version {0} of the wire format, and this worker version {VERSION}")]
    Version(u64),
    #[error("a frame is damaged: {0}")]
    Damaged(#[from] WireError),
}

pub(super) fn damaged(fault: &'static str) -> LinkError {
    WireError::Layout(fault).into()
}

/// Appends a frame whose body `fill` appends, and returns the size of that body.
pub(super) fn append(
    to: &mut Vec<u64>,
    kind: Kind,
    lane: usize,
    fill: impl FnOnce(&mut Vec<u64>),
) -> usize {
    let start = to.len();
    to.push(0);
    fill(to);
    let words = to.len() - start - 1;
    assert!(lane < 1 << 24, "a link has at most 2^24 lanes");
    to[start] = (kind as u64) << 56 | (lane as u64) << 32 | words as u64;
    words
}

impl<'a> Frame<'a> {
    pub(super) fn append(self, to: &mut Vec<u64>) {
        let (kind, lane, body): (_, _, &[u64]) = match self {
            Self::Hello => (Kind::Hello, 0, &[MAGIC, VERSION]),
            Self::OpenRows { source, target, seed } => {
                (Kind::OpenRows, 0, &[source.0.into(), target.0.into(), seed])
            }
            Self::OpenAcks { spout } => (Kind::OpenAcks, 0, &[spout.0.into()]),
            Self::Data { lane, words } => (Kind::Data, lane, words),
            Self::Credit { lane, allowed, window } => (Kind::Credit, lane, &[allowed, window]),
        };
        append(to, kind, lane, |to| to.extend_from_slice(body));
    }

    /// Reads the next frame, keeping its body in `body`.
    pub(super) fn read(from: &mut impl Read, body: &'a mut Vec<u64>) -> Result<Self, LinkError> {
        let mut header = [0; 8];
        from.read_exact(&mut header)?;
        let header = u64::from_le_bytes(header);
        let (lane, words) = ((header >> 32 & 0xff_ffff) as usize, header as u32 as usize);
        let kinds = [Kind::Hello, Kind::OpenRows, Kind::OpenAcks, Kind::Data, Kind::Credit];
        let kind = kinds.into_iter().find(|&kind| kind as u64 == header >> 56);
        let kind = kind.ok_or(damaged("its kind is unknown"))?;
        if words > if kind == Kind::Data { BODY_WORDS_MAX } else { 3 } {
            return Err(damaged("it is larger than the limit"));
        }
        body.resize(words, 0);
        from.read_exact(bytemuck::cast_slice_mut(body))?;
        let task =
            |word| u16::try_from(word).map(TaskId).or(Err(damaged("a task id is too large")));
        Ok(match (kind, &body[..]) {
            (Kind::Hello, &[MAGIC, VERSION]) => Self::Hello,
            (Kind::Hello, &[MAGIC, version, ..]) => return Err(LinkError::Version(version)),
            (Kind::OpenRows, &[source, target, seed]) => {
                Self::OpenRows { source: task(source)?, target: task(target)?, seed }
            }
            (Kind::OpenAcks, &[spout]) => Self::OpenAcks { spout: task(spout)? },
            (Kind::Data, words) => Self::Data { lane, words },
            (Kind::Credit, &[allowed, window]) => Self::Credit { lane, allowed, window },
            _ => return Err(damaged("its body does not fit its kind")),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const FRAMES: [Frame<'_>; 5] = [
        Frame::Hello,
        Frame::OpenRows { source: TaskId(2), target: TaskId(300), seed: u64::MAX },
        Frame::OpenAcks { spout: TaskId(2) },
        Frame::Data { lane: 70_000, words: &[1, 2, 3, 4] },
        Frame::Credit { lane: 1, allowed: 99, window: 16 },
    ];

    fn encoded() -> Vec<u8> {
        let mut words = Vec::new();
        FRAMES.iter().for_each(|frame| frame.append(&mut words));
        bytemuck::cast_slice(&words).to_vec()
    }

    #[test]
    fn frames_read_back_as_they_were_written() {
        let bytes = encoded();
        assert_eq!(bytes[..24], *b"\x02\0\0\0\0\0\0\x01RAINBAND\x01\0\0\0\0\0\0\0");
        let mut rest = &bytes[..];
        for frame in FRAMES {
            assert_eq!(Frame::read(&mut rest, &mut Vec::new()).unwrap(), frame);
        }
        assert!(rest.is_empty());
    }

    #[test]
    fn another_version_is_refused_by_number() {
        let mut bytes = encoded();
        bytes[16] = 7;
        let error = Frame::read(&mut &bytes[..], &mut Vec::new()).unwrap_err();
        assert!(error.to_string().contains("speaks version 7"), "{error}");
    }

    #[test]
    fn damaged_bytes_end_in_an_error_and_never_in_a_huge_buffer() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..500 {
            let mut bytes = encoded();
            let at = random.usize(..bytes.len());
            bytes[at] ^= 1 << random.u8(..8);
            let (mut rest, mut body, mut frames) = (&bytes[..], Vec::new(), 0);
            while Frame::read(&mut rest, &mut body).is_ok() {
                frames += 1;
            }
            assert!(frames <= FRAMES.len() + 1 && body.len() <= BODY_WORDS_MAX);
        }
    }
}
