//! Losses of VNIs and VTEPs, and in the routes of EVPN and BGP's other families, which are counted and not listed.

use std::collections::{BTreeMap, HashMap};

use netsextant_model::names::list_at_most;
use netsextant_model::state::{BgpFamily, DEFAULT_VRF, Family, Vni, VniKind};

use super::{Kind, Lost, Tracked, session, shortfall};
use crate::DeviceState;

/// Those that are up, and whose routes are in no routing table.
pub(super) fn counted_families(device: &DeviceState) -> impl Iterator<Item = (&BgpFamily, u64)> {
    let families = device.state.bgp_families.seen().iter().filter(|it| !it.family.is_unicast());
    families.filter_map(|it| Some((it, it.prefixes?)))
}

/// Any fall is a loss, since nothing shows which routes went. `readings` are two before the change and one after.
pub(super) fn fallen_families(readings: [&DeviceState; 3]) -> Vec<Lost> {
    let key = |it: &BgpFamily| (it.vrf.clone(), it.peer.clone(), it.family.clone());
    let [first, _, now] = readings.map(|device| {
        HashMap::<_, _>::from_iter(counted_families(device).map(|(it, count)| (key(it), count)))
    });
    let fall = |(it, was): (&BgpFamily, u64)| {
        // A session or a family that is down is a loss of its own.
        let is = *now.get(&key(it))?;
        let peer =
            readings[1].state.bgp.seen().iter().find(|peer| peer.vrf == it.vrf && peer.peer == it.peer)?;
        Some(Lost {
            shortfall: Some(shortfall([*first.get(&key(it))?, was, is])?),
            tracked: Tracked { routes: was.saturating_sub(is), ..session(readings[1], peer) },
            change: format!("sent {was} {} prefixes, sends {is}", it.family.title()),
            is_evpn: it.family == Family::Evpn,
        })
    };
    counted_families(readings[1]).filter_map(fall).collect()
}

/// A wrong import route target leaves every count of BGP's alone, and shows only here.
pub(super) fn lost_vnis(readings: [&DeviceState; 3]) -> Vec<Lost> {
    let [first, second, now] =
        readings.map(|device| BTreeMap::from_iter(device.state.vxlan.seen().iter().map(|it| (it.vni, it))));
    let loss = |(number, was): (&u32, &&Vni)| {
        let earlier = first.get(number).filter(|it| it.is_up() && was.is_up())?;
        let steady = was.remote_vteps().iter().filter(|it| earlier.remote_vteps().contains(it));
        let gone: Vec<_> = match now.get(number) {
            // It may flood by multicast now.
            Some(is) if is.remote_vteps.is_none() && is.is_up() && is.reason.is_none() => Vec::new(),
            is => steady.filter(|it| is.is_none_or(|is| !is.remote_vteps().contains(it))).copied().collect(),
        };
        let change = match now.get(number) {
            None => "is gone".into(),
            Some(is) if !is.is_up() => "was up, is down".into(),
            Some(_) if gone.is_empty() => return None,
            Some(is) => {
                let names: Vec<String> = gone.iter().map(ToString::to_string).collect();
                let names = list_at_most(&names.iter().map(String::as_str).collect::<Vec<_>>(), 4);
                format!(
                    "had {}, has {}, without {names}",
                    crate::counted(was.remote_vteps().len(), "remote VTEP"),
                    is.remote_vteps().len()
                )
            }
        };
        let tracked = Tracked::new(readings[1], Kind::Vni, &number.to_string(), DEFAULT_VRF, "up", true);
        let routes_for = was.vrf.clone().map(|vrf| (vrf, was.kind == VniKind::L3));
        // The VTEPs explain a loss only where the VNI itself still stands.
        let addresses = if now.get(number).is_some_and(|it| it.is_up()) { gone } else { Vec::new() };
        Some(Lost::of(Tracked { addresses, routes_for, ..tracked }, change))
    };
    second.iter().filter_map(loss).collect()
}
