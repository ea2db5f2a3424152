//! The VLANs that a trunk allows.

use std::fmt;
use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};

const LAST_VLAN: u16 = 4094;

/// Shown and stored as ranges: `1-10,20`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct VlanSet(Vec<RangeInclusive<u16>>);

impl VlanSet {
    /// Takes ranges, `all` and `none`.
    pub fn parse(text: &str) -> Option<Self> {
        let text: String = text.split_whitespace().collect();
        let range = |part: &str| {
            let (first, last) = part.split_once('-').unwrap_or((part, part));
            Some(first.parse().ok()?..=last.parse().ok()?)
        };
        match text.to_ascii_lowercase().as_str() {
            "all" => Some(Self::of([1..=LAST_VLAN])),
            "none" => Some(Self::default()),
            list => list.split(',').map(range).collect::<Option<Vec<_>>>().map(Self::of),
        }
    }

    pub fn of(ranges: impl IntoIterator<Item = RangeInclusive<u16>>) -> Self {
        let usable = ranges.into_iter().map(|it| *it.start().max(&1)..=*it.end().min(&LAST_VLAN));
        let mut ranges: Vec<_> = usable.filter(|it| !it.is_empty()).collect();
        ranges.sort_by_key(|it| *it.start());
        let mut joined: Vec<RangeInclusive<u16>> = Vec::new();
        for range in ranges {
            match joined.last_mut().filter(|last| *range.start() <= last.end() + 1) {
                Some(last) => *last = *last.start()..=*last.end().max(range.end()),
                None => joined.push(range),
            }
        }
        Self(joined)
    }

    pub fn contains(&self, vlan: u16) -> bool {
        self.0.iter().any(|range| range.contains(&vlan))
    }

    pub fn count(&self) -> usize {
        self.0.iter().map(ExactSizeIterator::len).sum()
    }

    pub fn is_all(&self) -> bool {
        self.0 == [1..=LAST_VLAN]
    }

    pub fn iter(&self) -> impl Iterator<Item = u16> {
        self.0.iter().cloned().flatten()
    }
}

impl FromIterator<u16> for VlanSet {
    fn from_iter<I: IntoIterator<Item = u16>>(vlans: I) -> Self {
        Self::of(vlans.into_iter().map(|vlan| vlan..=vlan))
    }
}

impl fmt::Display for VlanSet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let written = |it: &RangeInclusive<u16>| match it.len() {
            1 => it.start().to_string(),
            _ => format!("{}-{}", it.start(), it.end()),
        };
        match self.0.is_empty() {
            true => f.write_str("none"),
            false => f.write_str(&self.0.iter().map(written).collect::<Vec<_>>().join(",")),
        }
    }
}

impl From<VlanSet> for String {
    fn from(set: VlanSet) -> Self {
        set.to_string()
    }
}

impl TryFrom<String> for VlanSet {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        Self::parse(&text).ok_or("not a list of VLANs")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_spelling_of_a_set_gives_the_same() {
        let written = |text| VlanSet::parse(text).map(String::from);
        for (text, expected) in
            [("ALL", "1-4094"), ("1-4095", "1-4094"), ("NONE", "none"), ("30,10-11, 12,\n 11", "10-12,30")]
        {
            assert_eq!(written(text).as_deref(), Some(expected));
        }
        assert_eq!([written(""), written("10,x"), written("70000")], [None, None, None]);
    }
}
