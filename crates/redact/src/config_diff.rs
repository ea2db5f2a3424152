//! What differs between two readings of a configuration.

use std::ops::Range;
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};
use similar::{Algorithm, DiffTag, capture_diff_slices_deadline};

use crate::Masked;
use crate::fold::changed_lines;

/// After this, a comparison settles for edits that are longer than they need be.
const MOST_DIFF_TIME: Duration = Duration::from_secs(2);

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

/// How to get an earlier reading of a configuration back from the next, and the difference as a person reads it.
#[derive(Clone, Serialize, Deserialize)]
pub struct ConfigDelta {
    pub difference: Masked,
    /// Lines of the later text, each with what stood in their place.
    undo: Vec<(Range<usize>, String)>,
}

impl ConfigDelta {
    pub fn between(before: &Masked, after: &Masked) -> Self {
        let [old, new] = [before, after].map(|it| it.as_str().split_inclusive('\n').collect::<Vec<_>>());
        let edits =
            capture_diff_slices_deadline(Algorithm::Myers, &old, &new, Some(Instant::now() + MOST_DIFF_TIME));
        // Only the lengths are taken, since the empty range of a deletion need not be in order with the others.
        let (mut undo, mut place) = (Vec::new(), 0);
        for edit in edits {
            let lines = place..place + edit.new_range().len();
            place = lines.end;
            undo.extend((edit.tag() != DiffTag::Equal).then(|| (lines, old[edit.old_range()].concat())));
        }
        Self { difference: compare_configs(before, after).unwrap_or_default(), undo }
    }

    pub fn undone(&self, after: &Masked) -> Masked {
        let lines: Vec<&str> = after.as_str().split_inclusive('\n').collect();
        let (mut text, mut place) = (String::new(), 0);
        for (replaced, earlier) in &self.undo {
            text.extend(lines.get(place..replaced.start).unwrap_or_default().iter().copied());
            text.push_str(earlier);
            place = replaced.end;
        }
        text.extend(lines.get(place..).unwrap_or_default().iter().copied());
        Masked::derived(text)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_delta_gives_the_earlier_text_back() {
        let mut random = fastrand::Rng::with_seed(20);
        let mut text = || {
            let lines = (0..random.usize(..12)).map(|_| ["a", " b", "!", "", "c"][random.usize(..5)]);
            Masked::derived(lines.collect::<Vec<_>>().join("\n"))
        };
        for _ in 0..3000 {
            let (before, after) = (text(), text());
            assert_eq!(ConfigDelta::between(&before, &after).undone(&after), before, "{after:?}");
        }
    }
}
