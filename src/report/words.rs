//! Counts and ages, as a sentence holds them.

use std::time::Duration;

const MINUTE: u64 = 60;
const HOUR: u64 = 60 * MINUTE;
const DAY: u64 = 24 * HOUR;

/// `1 file`, `2 files`.
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// In whole days, hours or minutes.
pub fn ago(age: Duration) -> String {
    let seconds = age.as_secs();
    let Some(unit) = [DAY, HOUR, MINUTE].into_iter().find(|unit| seconds >= *unit) else {
        return "just now".to_owned();
    };
    format!("{} ago", humantime::format_duration(Duration::from_secs(seconds / unit * unit)))
}
