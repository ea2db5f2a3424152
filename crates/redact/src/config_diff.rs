//! What differs between two readings of a configuration.

use crate::Masked;
use crate::fold::changed_lines;

/// A configuration's lines, without those that hold only a time, a size or a comment.
pub fn statements(text: &str) -> Vec<&str> {
    const MOVING: [&str; 6] = [
        "!",
        "#",
        "Building configuration",
        "Current configuration",
        "ntp clock-period",
        "Last configuration",
    ];
    // IOS XR starts each reply with its time: `Mon Jan  2 16:12:20.544 UTC`. IOS can, with its load too.
    let is_a_time = |line: &str| {
        let has_clock = line.split_whitespace().nth(3).is_some_and(|word| word.matches(':').count() == 2);
        let is_stamp =
            ["Load for five", "Time source is", "No time source"].iter().any(|it| line.starts_with(it));
        line.is_empty() || is_stamp || (line.starts_with(char::is_uppercase) && has_clock)
    };
    let lines = text.lines().skip_while(|line| is_a_time(line));
    lines
        .filter(|line| {
            !line.trim().is_empty() && !MOVING.iter().any(|start| line.trim_start().starts_with(start))
        })
        .collect()
}

/// None where they mean the same.
pub fn compare_configs(before: &Masked, after: &Masked) -> Option<Masked> {
    let changes = changed_lines(&statements(before.as_str()), &statements(after.as_str()));
    (!changes.is_empty()).then(|| Masked::derived(changes))
}
