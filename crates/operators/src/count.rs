//! Counts tuples by key.

use rainband_topology::graph::did_you_mean;
use rainband_topology::{Bolt, Context, Error, KeyedMap, Output, Result, Tuple, Value, View};

use crate::order;

/// The bolt that counts its inputs by some of their fields. It emits those fields and the count.
///
/// With several tasks, subscribe with a fields grouping on those fields. The counts are kept in
/// memory, and an input that is replayed is counted again.
#[derive(Clone)]
pub struct Count {
    by: Vec<String>,
    is_reporting: bool,
    is_resetting: bool,
    /// Where the input at hand has the key's fields.
    positions: Vec<usize>,
    /// Whether that differs among the streams that the bolt takes.
    has_mixed_inputs: bool,
    counts: KeyedMap<u64>,
}

impl Count {
    /// Counts by these fields, and emits the key's new count for each input.
    pub fn by(fields: impl IntoIterator<Item: Into<String>>) -> Self {
        Self {
            by: fields.into_iter().map(Into::into).collect(),
            is_reporting: false,
            is_resetting: false,
            positions: Vec::new(),
            has_mixed_inputs: false,
            counts: KeyedMap::new(),
        }
    }

    /// Emits nothing for an input, and instead every count at each tick and at the end, in the
    /// order of the keys.
    pub fn in_reports(self) -> Self {
        Self { is_reporting: true, ..self }
    }

    /// As [`Self::in_reports`], and starts from nothing after each report.
    pub fn in_reports_that_reset(self) -> Self {
        Self { is_resetting: true, ..self.in_reports() }
    }

    #[inline(never)]
    fn locate_key(&mut self, source: &str, fields: &[String]) -> Result {
        self.positions.clear();
        for name in &self.by {
            self.positions.push(fields.iter().position(|field| field == name).ok_or_else(
                || {
                    let hint = did_you_mean(name, "its fields are", fields);
                    Error::new(format_args!("`{source}` has no field `{name}` to count by; {hint}"))
                },
            )?);
        }
        Ok(())
    }

    #[inline(never)]
    fn emit_running(&self, input: Tuple<'_>, count: u64, out: &mut Output) -> Result {
        match self.positions[..] {
            [position] => out.emit((&input.values()[position], count)),
            _ => emit_row(self.positions.iter().map(|&at| input.values()[at].clone()), count, out),
        }
    }

    fn report(&mut self, out: &mut Output) -> Result {
        if !self.is_reporting {
            return Ok(());
        }
        let mut rows: Vec<_> = self.counts.iter().collect();
        rows.sort_unstable_by(|(a, _), (b, _)| order::compare(a, b));
        for (key, &count) in rows {
            match key.view() {
                View::List(fields) if self.by.len() != 1 => {
                    emit_row(fields.map(|field| field.clone()), count, out)?;
                }
                _ => out.emit((key, count))?,
            }
        }
        if self.is_resetting {
            self.counts = KeyedMap::new();
        }
        Ok(())
    }
}

fn emit_row(key: impl Iterator<Item = Value>, count: u64, out: &mut Output) -> Result {
    out.emit(key.chain([count.into()]).collect::<Vec<_>>())
}

impl Bolt for Count {
    fn prepare(&mut self, context: &Context, _: &mut Output) -> Result {
        let plan = context.plan();
        let own = plan.component(context.component()).expect("a task's component is in its plan");
        let mut first = None;
        for source in own.spec.inputs.iter().map(|input| &input.source) {
            let emitter = plan.component(&source.component);
            let stream = emitter.and_then(|emitter| emitter.spec.stream(&source.stream));
            self.locate_key(&source.component, &stream.expect("a plan is valid").fields)?;
            self.has_mixed_inputs |=
                *first.get_or_insert_with(|| self.positions.clone()) != self.positions;
        }
        Ok(())
    }

    #[inline(always)]
    fn execute(&mut self, input: Tuple<'_>, out: &mut Output) -> Result {
        if self.has_mixed_inputs {
            self.locate_key(input.source_component(), input.fields())?;
        }
        let count = self.counts.entry(input.key_of(&self.positions)?);
        *count += 1;
        let count = *count;
        if self.is_reporting { Ok(()) } else { self.emit_running(input, count, out) }
    }

    fn tick(&mut self, out: &mut Output) -> Result {
        self.report(out)
    }

    fn finish(&mut self, out: &mut Output) -> Result {
        self.report(out)
    }
}
