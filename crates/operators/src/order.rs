//! An order over all values, so that reports come out the same in every run.

use std::cmp::Ordering;

use rainband_topology::{Value, View};

/// Text goes by its bytes, numbers by their worth and lists item by item. Other values, and values
/// of different kinds, go in an order that is arbitrary but fixed.
pub(crate) fn compare(a: &Value, b: &Value) -> Ordering {
    if let (Some(x), Some(y)) = (a.as_f64(), b.as_f64()) {
        // Large integers can differ and yet round to the same float.
        return x.total_cmp(&y).then_with(|| a.as_i64().cmp(&b.as_i64()));
    }
    match (a.view(), b.view()) {
        (View::Text(a), View::Text(b)) => a.cmp(b),
        (View::BigInt(a), View::BigInt(b)) => a.cmp(&b),
        (View::Opaque { format: a, bytes: x }, View::Opaque { format: b, bytes: y }) => {
            (a, x).cmp(&(b, y))
        }
        (View::List(a), View::List(b)) => {
            let mut items = a.clone().zip(b.clone()).map(|(a, b)| compare(&a, &b));
            items.find(|order| order.is_ne()).unwrap_or_else(|| a.count().cmp(&b.count()))
        }
        _ => kind(a).cmp(kind(b)).then_with(|| format!("{a:?}").cmp(&format!("{b:?}"))),
    }
}

/// Integers and floats mingle, so they must be one kind to everything else.
fn kind(value: &Value) -> &'static str {
    if value.as_f64().is_some() { "a number" } else { value.kind_name() }
}
