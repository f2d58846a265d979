//! Lanes' contents as they cross a link. What arrives is checked here, once.

use smallvec::SmallVec;

use super::layout::{MARKER, Marker, Measured, Medium, RawRow};
use super::{AckReader, AckWriter, Outcome, Root, RowReader, RowWriter};
use crate::graph::{Plan, Role};
use crate::value::{Kind, Parts};
use crate::{TaskId, ValueError, ValueRef};

/// Why words from a link were refused.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum WireError {
    /// They do not follow the layout, or name something that the topology lacks.
    #[error("{0}")]
    Layout(&'static str),
    /// A value is damaged.
    #[error(transparent)]
    Value(#[from] ValueError),
}

impl RowReader {
    /// Moves about `words_max` words of rows to the end of `frame`, starting with a marker.
    pub fn encode(&mut self, words_max: usize, frame: &mut Vec<u64>) {
        let full = frame.len().saturating_add(words_max);
        let mut marker = Marker::NONE;
        self.read(usize::MAX, |batch| {
            while frame.len() < full {
                let mut trees = (Root::NONE, &[][..]);
                let Some(row) = batch.peek(Root::NONE, |root, roots| trees = (root, roots)) else {
                    break;
                };
                if std::mem::replace(&mut marker, batch.marker) != marker {
                    frame.push(marker.0);
                }
                let (roots, measured) =
                    (trees.0.or_listed(trees.1), Measured::new(row.tuple.values));
                let start = frame.len();
                frame.resize(start + measured.words(Medium::Wire, roots), 0);
                measured.write(Medium::Wire, roots, &mut frame[start..]);
                batch.pass(&row);
            }
        });
    }
}

impl RowWriter {
    /// Appends the rows that [`RowReader::encode`] made of a lane from `source` to `target`.
    pub fn decode(
        &mut self,
        plan: &Plan,
        (source, target): (TaskId, TaskId),
        mut frame: &[u64],
    ) -> Result<(), WireError> {
        let mut marker = Marker::NONE;
        let mut values = SmallVec::<[ValueRef<'_>; 16]>::new();
        while let Some((&header, rest)) = frame.split_first() {
            if header & MARKER != 0 {
                (marker, frame) = (Marker(header), rest);
                check_marker(plan, (source, target), marker)?;
                continue;
            }
            require(marker != Marker::NONE, "a row has no stream")?;
            let row = RawRow::parse(frame, marker.fields());
            let row = row.ok_or(WireError::Layout("a row is cut short"))?;
            let roots = row.root.or_listed(row.roots);
            require(row.root != Root::MANY || roots.len() > 1, "a row lacks its roots")?;
            require(roots.iter().all(|root| is_root(plan, *root)), "a root has no spout")?;
            values.clear();
            for cell in row.cells.as_chunks().0 {
                values.push(decode_cell(cell, bytemuck::cast_slice(row.content))?);
            }
            self.push(marker, roots, Measured::new(ValueRef::as_values(&values)));
            frame = &frame[row.words..];
        }
        Ok(())
    }
}

fn check_marker(plan: &Plan, tasks: (TaskId, TaskId), marker: Marker) -> Result<(), WireError> {
    let stream = plan.component_of(tasks.0).and_then(|source| source.streams.get(marker.stream()));
    let is_known = stream.is_some_and(|stream| {
        marker == Marker::new(marker.stream(), stream.fields.len())
            && stream.subscribers.iter().any(|bolt| Some(bolt.component) == plan.index_of(tasks.1))
    });
    require(is_known, "a marker names a stream that the target does not take")
}

fn decode_cell<'a>(cell: &'a [u64; 2], content: &'a [u8]) -> Result<ValueRef<'a>, WireError> {
    let [low, high] = *cell;
    let tag = (high >> 56) as u8;
    let parts = match Kind::of_tag(tag) {
        None => Parts::Scalar(tag, low),
        Some(kind) if tag < 0x80 => {
            Parts::Content(kind, &bytemuck::cast_slice(cell)[..usize::from(tag & 0x0f)])
        }
        Some(kind) => {
            let len = (high << 8 >> 8) as usize;
            let bytes = content.get(low as usize..).and_then(|rest| rest.get(..len));
            Parts::Content(kind, bytes.ok_or(WireError::Layout("a value lies outside its row"))?)
        }
    };
    Ok(ValueRef::checked(parts)?)
}

impl AckReader {
    /// Moves the next outcomes to the end of `frame`.
    pub fn encode(&mut self, frame: &mut Vec<u64>) {
        self.read(|outcomes| frame.extend_from_slice(outcomes.as_flattened()));
    }
}

impl AckWriter {
    /// Appends the outcomes that [`AckReader::encode`] made of a lane to `spout`.
    pub fn decode(&mut self, plan: &Plan, spout: TaskId, frame: &[u64]) -> Result<(), WireError> {
        let (records, rest) = frame.as_chunks();
        require(rest.is_empty(), "an outcome is cut short")?;
        for &record in records {
            let decoded = Outcome::decode(record).filter(|(root, outcome)| {
                root.spout() == spout
                    && !matches!(*outcome, Outcome::Failed(_, task) if plan.index_of(task).is_none())
            });
            let (root, outcome) = decoded.ok_or(WireError::Layout("an outcome is damaged"))?;
            self.push(root, outcome);
        }
        Ok(())
    }
}

fn is_root(plan: &Plan, root: Root) -> bool {
    let spout = plan.component_of(root.spout());
    root.0 >> Root::BITS == 0 && spout.is_some_and(|spout| spout.spec.role == Role::Spout)
}

fn require(holds: bool, fault: &'static str) -> Result<(), WireError> {
    holds.then_some(()).ok_or(WireError::Layout(fault))
}
