//! Losses in what is counted and not listed: the routes of EVPN and BGP's other families, and VTEPs.

use std::collections::BTreeMap;

use netsextant_model::state::{BgpPeer, BgpState, DEFAULT_VRF, FamilyCount};

use super::{Kind, Lost, Tracked, session, shortfall};
use crate::DeviceState;

/// By VRF, peer and family. Junos has several tables for one family.
fn counts(device: &DeviceState) -> BTreeMap<[&str; 3], u64> {
    let mut counts = BTreeMap::<_, u64>::new();
    for it in &device.state.details.families {
        let count = counts.entry([&*it.vrf, &it.peer, &it.family]).or_default();
        *count = count.saturating_add(it.prefixes);
    }
    counts
}

/// Any fall is a loss, since nothing shows which routes went. `readings` are two before the change and one after.
pub(super) fn fallen_families(readings: [&DeviceState; 3]) -> Vec<Lost> {
    let [first, second, now] = readings.map(counts);
    let fall = |(key, &was): (&[&str; 3], &u64)| {
        let [vrf, peer, family] = *key;
        // A session that is down is a loss of its own.
        let is_it = |it: &&BgpPeer| it.vrf == vrf && it.peer == peer && it.state == BgpState::Established;
        let peer = readings[2].state.bgp.seen().iter().find(is_it)?;
        let is = now.get(key).copied().unwrap_or(0);
        Some(Lost {
            shortfall: Some(shortfall([*first.get(key)?, was, is])?),
            tracked: Tracked { routes: was.saturating_sub(is), ..session(readings[1], peer) },
            change: format!("sent {was} {family} prefixes, sends {is}"),
            is_evpn: family == FamilyCount::EVPN,
        })
    };
    second.iter().filter_map(fall).collect()
}

/// A wrong import route target leaves every count of BGP's alone, and shows only here.
pub(super) fn lost_vnis(readings: [&DeviceState; 3]) -> Vec<Lost> {
    let [first, second, now] = readings.map(|device| {
        device.state.details.vnis.iter().map(|it| (it.number, it.remote_vteps)).collect::<BTreeMap<_, _>>()
    });
    let loss = |(number, &was): (&u32, &u64)| {
        let steady = was.min(*first.get(number)?);
        let change = match now.get(number) {
            Some(&is) if is >= steady => return None,
            Some(is) => format!("had {was} remote VTEPs, has {is}"),
            None => "is gone".into(),
        };
        let tracked = Tracked {
            kind: Kind::Vni,
            key: number.to_string(),
            vrf: DEFAULT_VRF.into(),
            ports: Vec::new(),
            ..session(readings[1], &BgpPeer::default())
        };
        Some(Lost { tracked, change, shortfall: None, is_evpn: false })
    };
    second.iter().filter_map(loss).collect()
}
