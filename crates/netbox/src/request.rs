//! What a request may name: a path within the API, and parameters that stay text.

use std::borrow::Cow;

/// A path below `/api/`, with no slash at either end.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Endpoint(Cow<'static, str>);

impl Endpoint {
    pub(crate) const ROOT: Self = Self::fixed("");
    pub const DEVICES: Self = Self::fixed("dcim/devices");
    pub const INTERFACES: Self = Self::fixed("dcim/interfaces");
    pub const VIRTUAL_CHASSIS: Self = Self::fixed("dcim/virtual-chassis");
    pub const VM_INTERFACES: Self = Self::fixed("virtualization/interfaces");
    pub const PREFIXES: Self = Self::fixed("ipam/prefixes");
    pub const ADDRESSES: Self = Self::fixed("ipam/ip-addresses");
    pub const RANGES: Self = Self::fixed("ipam/ip-ranges");
    pub const VLANS: Self = Self::fixed("ipam/vlans");
    pub const CHANGES: Self = Self::fixed("core/object-changes");
    pub const CHANGES_BEFORE_4_1: Self = Self::fixed("extras/object-changes");

    const fn fixed(path: &'static str) -> Self {
        Self(Cow::Borrowed(path))
    }

    /// None unless `segment` is a plain name or number.
    pub(crate) fn join(&self, segment: &str) -> Option<Self> {
        let is_plain =
            !segment.is_empty() && segment.bytes().all(|b| b.is_ascii_alphanumeric() || b"-_".contains(&b));
        is_plain.then(|| Self(format!("{}/{segment}", self.0).trim_start_matches('/').to_owned().into()))
    }

    pub(crate) fn available_addresses(prefix_id: u64) -> Self {
        Self(format!("ipam/prefixes/{prefix_id}/available-ips").into())
    }

    pub(crate) fn available_prefixes(prefix_id: u64) -> Self {
        Self(format!("ipam/prefixes/{prefix_id}/available-prefixes").into())
    }

    /// The order of a list that is given none. It ends in `id`: NetBox's own may leave ties, which fall
    /// differently for each page, so that one row comes twice and another never.
    pub(crate) fn ordering(&self) -> &'static str {
        if *self == Self::PREFIXES {
            // Only a descending order puts the global table, which is null, first.
            "-vrf,prefix,id"
        } else if *self == Self::ADDRESSES {
            "address,id"
        } else if *self == Self::DEVICES {
            "name,id"
        } else if *self == Self::CHANGES || *self == Self::CHANGES_BEFORE_4_1 {
            "-time,id"
        } else {
            "id"
        }
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

#[derive(Clone, Debug, Default)]
pub struct Query(Vec<(String, String)>);

impl Query {
    pub fn of(name: &str, value: impl ToString) -> Self {
        Self::default().and(name, value)
    }

    pub fn and(mut self, name: &str, value: impl ToString) -> Self {
        self.0.push((name.to_owned(), value.to_string()));
        self
    }

    pub fn pairs(&self) -> &[(String, String)] {
        &self.0
    }
}
