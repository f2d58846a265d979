//! Numbers as people read them.

use std::time::Duration;

/// As in "1 error" and "2 errors".
pub(super) fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// As in "1,234,567".
pub(super) fn grouped(number: u64) -> String {
    match number {
        ..1000 => number.to_string(),
        _ => format!("{},{:03}", grouped(number / 1000), number % 1000),
    }
}

/// As in "12" and "1.2M".
pub(super) fn rounded(number: f64) -> String {
    let scale = [(1e9, "G"), (1e6, "M"), (1e3, "k")].into_iter().find(|scale| number >= scale.0);
    scale.map_or(format!("{number:.0}"), |(size, prefix)| format!("{:.1}{prefix}", number / size))
}

/// As in "1.5ms".
pub(super) fn time(time: Duration) -> String {
    if time < Duration::from_micros(1) { format!("{time:?}") } else { format!("{time:.1?}") }
}
