//! Which routing tables a device has, as its interfaces and its list of VRFs tell.

use std::collections::BTreeSet;

use netsextant_model::failure::Failure;
use netsextant_model::names::excerpt;
use netsextant_model::state::{Scope, Vrf};

use super::{Progress, Reader};

impl Reader<'_> {
    /// Those whose names are not safe in a command come as [`Vrf::unnameable`].
    pub(super) fn scopes(&self) -> Vec<Scope> {
        let scope = |(name, is_v6)| Scope { vrf: Vrf::parse(name).unwrap_or_else(Vrf::unnameable), is_v6 };
        let scopes: BTreeSet<Scope> = self.vrfs_and_families().map(scope).chain([Scope::default()]).collect();
        scopes.into_iter().collect()
    }

    /// Says that a table lacks the VRFs that can't be named.
    pub(super) fn fail_for_unnameable_vrfs(&mut self, progress: &mut Progress) {
        let names = self.vrfs_and_families().map(|(name, _)| name).filter(|name| Vrf::parse(name).is_none());
        for name in names.map(|name| excerpt(name, 40)).collect::<BTreeSet<_>>() {
            let cause = format!("the VRF `{name}` was left out, as its name is not safe in a command");
            self.fail(progress, Failure::new(cause, "use run_show for it"));
        }
    }

    /// The IPv6 tables that may exist although nothing has shown them: a VRF with no IPv6 address may still hold
    /// leaked or EVPN routes.
    pub(super) fn possible_ipv6_scopes(&self) -> BTreeSet<Scope> {
        let details = &self.rows.details;
        let of_interfaces = details.vrfs.values().filter(|_| self.profile.tables.vrfs.is_none());
        let names = details
            .may_route_ipv6
            .iter()
            .chain(of_interfaces)
            .filter(|name| !self.profile.naming.is_internal_vrf(name));
        let (vrfs, known) =
            (names.filter_map(|name| Vrf::parse(name)).filter(|vrf| !vrf.is_default()), self.scopes());
        vrfs.map(|vrf| Scope { vrf, is_v6: true }).filter(|scope| !known.contains(scope)).collect()
    }

    /// Each VRF's name, with whether it is IPv6 that it has there.
    fn vrfs_and_families(&self) -> impl Iterator<Item = (&str, bool)> {
        let addressed = self.rows.addresses.iter().map(|it| (it.vrf.as_str(), it.address.addr().is_ipv6()));
        let of_interfaces = self.rows.details.vrfs.values().filter(|_| self.profile.tables.every_vrf_routes);
        let listed = self.rows.details.routing_tables.iter().map(|(vrf, is_v6)| (vrf.as_str(), *is_v6));
        let listed = listed.filter(|(vrf, _)| !self.profile.naming.is_internal_vrf(vrf));
        addressed.chain(of_interfaces.map(|vrf| (vrf.as_str(), false))).chain(listed)
    }
}
