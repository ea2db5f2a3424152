//! Which routing tables a device has, as its interfaces and its list of VRFs tell.

use std::collections::BTreeSet;

use netsextant_model::Platform;
use netsextant_model::failure::Failure;
use netsextant_model::names::excerpt;
use netsextant_model::state::{Scope, Table, Vrf, is_internal};

use super::Reader;

impl Reader<'_> {
    /// Those whose names are not safe in a command come as [`Vrf::unnameable`].
    pub(super) fn scopes(&self) -> Vec<Scope> {
        let scope = |(name, is_v6)| Scope { vrf: Vrf::parse(name).unwrap_or_else(Vrf::unnameable), is_v6 };
        let scopes: BTreeSet<Scope> = self.vrfs_and_families().map(scope).chain([Scope::default()]).collect();
        scopes.into_iter().collect()
    }

    /// Says that a table lacks the VRFs that can't be named.
    pub(super) fn fail_for_unnameable_vrfs(&mut self, table: Table) {
        let names = self.vrfs_and_families().map(|(name, _)| name).filter(|name| Vrf::parse(name).is_none());
        for name in names.map(|name| excerpt(name, 40)).collect::<BTreeSet<_>>() {
            let cause = format!("the VRF `{name}` was left out, as its name is not safe in a command");
            self.fail(table, Failure::new(cause, "use run_show for it"));
        }
    }

    /// Each VRF's name, with whether it is IPv6 that it has there.
    fn vrfs_and_families(&self) -> impl Iterator<Item = (&str, bool)> {
        let addressed = self.state.addresses.iter().map(|it| (it.vrf.as_str(), it.address.addr().is_ipv6()));
        // On these platforms each VRF that has an interface has an IPv4 table.
        let platform = self.session.device().platform;
        let always_routes =
            matches!(platform, Platform::Frr | Platform::Linux | Platform::Eos | Platform::Nxos);
        let of_interfaces = self.state.vrfs.values().filter(move |_| always_routes);
        let listed = self.state.routing_tables.iter().map(|(vrf, is_v6)| (vrf.as_str(), *is_v6));
        let listed = listed.filter(move |(vrf, _)| !is_internal(platform, vrf));
        addressed.chain(of_interfaces.map(|vrf| (vrf.as_str(), false))).chain(listed)
    }
}
