//! From what several commands said to one row for one thing, under its full names.

use std::collections::{BTreeMap, HashMap};

use super::row::Row;
use super::scope::DEFAULT_VRF;
use crate::interface::InterfaceNames;

/// How an OS names its interfaces and VRFs.
pub struct Naming {
    pub interfaces: InterfaceNames,
    /// How the names of the VRFs start that the OS makes for its own use. Their addresses are the same on every device.
    pub internal_vrfs: &'static [&'static str],
}

impl Naming {
    pub fn is_internal_vrf(&self, vrf: &str) -> bool {
        self.internal_vrfs.iter().any(|start| vrf.starts_with(start))
    }
}

/// `vrfs` has the VRF of each interface that is outside the default one.
pub(super) fn tidy<R: Row>(rows: &mut Vec<R>, naming: &Naming, vrfs: &BTreeMap<String, String>) {
    if rows.is_empty() {
        return;
    }
    let names = &naming.interfaces;
    let vrfs: HashMap<String, &str> = vrfs.iter().map(|(name, vrf)| (names.identity(name), &**vrf)).collect();
    let (mut full_names, mut places) = (HashMap::new(), HashMap::new());
    for mut row in std::mem::take(rows) {
        for name in row.interfaces_mut() {
            name.clone_from(full_names.entry(name.clone()).or_insert_with_key(|name| names.full_name(name)));
        }
        if let Some((vrf, interface)) = row.vrf_mut() {
            if vrf.is_empty() {
                vrf.push_str(
                    interface.and_then(|name| vrfs.get(&names.identity(name))).unwrap_or(&DEFAULT_VRF),
                );
            }
            if naming.is_internal_vrf(vrf) {
                continue;
            }
        }
        let place = *places.entry(row.key()).or_insert(rows.len());
        match rows.get_mut(place) {
            Some(first) => first.merge(row),
            None => rows.push(row),
        }
    }
    rows.retain_mut(Row::finish);
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::state::Address;

    #[test]
    fn a_vrf_is_found_however_its_interface_is_abbreviated() {
        let mut rows = vec![Address { interface: "TwoGigabitEthernet1/0/1".into(), ..Address::default() }];
        let naming = Naming { interfaces: InterfaceNames::abbreviated(&[], &[]), internal_vrfs: &[] };
        tidy(&mut rows, &naming, &[("Tw1/0/1".to_owned(), "red".to_owned())].into());
        assert_eq!(rows[0].vrf, "red");
    }
}
