//! Which of a prefix's addresses the devices have seen in use.

use std::collections::HashMap;
use std::net::IpAddr;

use ipnet::IpNet;
use netsextant_model::names;
use netsextant_model::state::Table;

use super::Job;
use crate::operations::state_query::StateQuery;

#[derive(Default)]
pub struct Sightings {
    /// Where each was seen.
    pub addresses: HashMap<IpAddr, String>,
    /// What was looked at.
    pub note: Option<String>,
}

impl Job<'_> {
    /// Nothing, where there is no device to ask, as in the drop-in.
    pub(super) async fn sightings(&self, net: IpNet) -> Sightings {
        let mut hosts = self.inventory.hosts().to_vec();
        hosts.retain(|host| host.device.as_ref().is_ok_and(|device| device.allow.read));
        if hosts.is_empty() {
            return Sightings::default();
        }
        let total = hosts.len();
        let everyone = self
            .gather(StateQuery { reserve: 0.7, ..StateQuery::of(hosts.clone(), &[Table::Addresses]) })
            .await
            .fleet();
        let touches = |other: IpNet| net.contains(&other) || other.contains(&net);
        let is_attached = |name: &str| {
            let device = everyone.as_ref().and_then(|fleet| fleet.get(name));
            device.is_some_and(|it| it.state.addresses.seen().iter().any(|own| touches(own.address.trunc())))
        };
        hosts.retain(|host| is_attached(&host.name));
        let attached = self
            .gather(StateQuery { reserve: 0.5, ..StateQuery::of(hosts.clone(), &[Table::Arp]) })
            .await
            .fleet();
        let (mut sightings, mut read) = (Sightings::default(), Vec::new());
        for device in attached.iter().flat_map(|fleet| fleet.all()) {
            for it in device.state.arp.seen().iter().filter(|it| net.contains(&it.address)) {
                sightings.addresses.extend(it.mac.map(|mac| {
                    (it.address, format!("{} has {mac} for it in ARP, in vrf {}", device.name, it.vrf))
                }));
            }
            read.extend(device.state.arp.is_complete().then_some(device.name.as_str()));
        }
        for device in everyone.iter().flat_map(|fleet| fleet.all()) {
            let own = device.state.addresses.seen().iter().filter(|it| net.contains(&it.address.addr()));
            sightings.addresses.extend(
                own.map(|it| (it.address.addr(), format!("{} has it on {}", device.name, it.interface))),
            );
        }
        let devices = everyone.iter().flat_map(|fleet| fleet.all());
        let unread =
            total - devices.filter(|it| !it.state.addresses.has_gaps()).count() + hosts.len() - read.len();
        let doubt = if unread == 0 {
            String::new()
        } else {
            format!(" {unread} of {total} devices could not be read.")
        };
        sightings.note = Some(match read[..] {
            [] if hosts.is_empty() => {
                format!("No ARP table was checked: no device that was read is attached to it.{doubt}")
            }
            [] => format!("No ARP table was checked.{doubt}"),
            _ => format!(
                "ARP was checked on {}; a silent host is not in it.{doubt}",
                names::list_at_most(&read, 10)
            ),
        });
        sightings
    }
}
