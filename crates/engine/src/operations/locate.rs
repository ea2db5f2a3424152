//! The port that a host is plugged into, and where it was last seen if it is on none.

use std::net::IpAddr;

use jiff::Timestamp;
use netsextant_analysis::leads::{Lead, Open, Wants};
use netsextant_analysis::locate::{self, Sought};
use netsextant_analysis::{Conclusion, DeviceState, End, Fleet};
use netsextant_collect::{Collector, Narrowing};
use netsextant_model::Error;
use netsextant_model::mac::Mac;
use netsextant_model::names::excerpt;
use netsextant_model::state::{ArpEntry, Table};
use netsextant_model::time::{ago, in_full};
use netsextant_store::history::{Key, MACS_OF_AN_UPLINK, Sighting};
use serde_json::json;
use tokio::task::block_in_place;
use tokio::time::Instant;

use super::Job;
use super::netbox::Records;
use super::questions::host_address;
use super::state_query::{Gathered, StateQuery, keeping};
use crate::Reply;

#[derive(Clone)]
struct Locator {
    sought: Sought,
    collector: Collector,
    records: Option<Records>,
}

impl Job<'_> {
    pub(super) async fn locate(&self, address: &str, target: Option<&str>) -> Result<Reply, Error> {
        let sought = match Mac::parse(address) {
            Some(mac) => Sought::Mac(mac),
            None => Sought::Ip(host_address("address", address).map_err(|_| {
                Error::Argument(format!("`{}` is neither an IP address nor a MAC", excerpt(address, 60)))
            })?),
        };
        let records = self.engine.netbox.as_ref().filter(|_| self.view.is_whole()).map(|_| Records::of(self));
        let reserve = if records.is_some() { 0.25 } else { 0.05 };
        let locator = Locator { sought, collector: self.collector(), records };
        let again = locator.clone();
        let conclude = move |Gathered { fleet, deadline, .. }| {
            let locator = again.clone();
            async move { Ok(locator.conclude(&fleet, deadline).await) }
        };
        if let Some(target) = target {
            let query = StateQuery { reserve, ..StateQuery::of(self.select(target)?, &locate::TABLES) };
            return self.conclude_from(query, conclude).await;
        }
        // The switch is asked along with the gateway, if the host's MAC is remembered.
        locator.collector.history.flush().await;
        let leads = sought.leads().into_iter().chain(locator.remembered_mac().map(Lead::Edge));
        let likely = locator.collector.devices_for(leads).0;
        let narrowing = match self.plain_place(&locator, &likely).await {
            Some(narrowing) => narrowing,
            None => {
                let mut narrowing = self.narrowing(&locate::TABLES).await;
                narrowing.need(likely);
                let search = |fleet| async move { _ = block_in_place(|| locate::locate(&fleet, sought)) };
                self.narrow_down(&mut narrowing, reserve, search).await;
                narrowing
            }
        };
        let conclusion = locator.conclude(&narrowing.fleet(), self.time_to_conclude()).await;
        Ok(self.present_narrowed(conclusion, narrowing, conclude))
    }

    /// The `likely` devices, if the first half of their tables settles the question. Otherwise the call keeps those
    /// replies, so that no command is sent twice.
    async fn plain_place(&self, locator: &Locator, likely: &[String]) -> Option<Narrowing> {
        let Locator { sought, collector, .. } = locator;
        let [owner, ..] = sought.leads();
        let may_be_a_device = collector.devices_for([owner]) != Default::default();
        let are_all_asked = self.inventory.hosts().len() <= self.engine.limits.ask_all_up_to;
        if likely.is_empty() || may_be_a_device || are_all_asked {
            return None;
        }
        let mut narrowing = self.narrowing(&locate::FIRST_TABLES).await;
        narrowing.need(likely.to_vec());
        narrowing.gather(self.time_to_conclude().map(|end| keeping(0.5, end)), &self.call.progress).await;
        let fleet = narrowing.fleet();
        let is_plain = block_in_place(|| locate::is_plain(&fleet, *sought));
        let Wants { leads, open, .. } = fleet.leads.take();
        let has_all = collector.devices_for(leads).0.iter().all(|name| fleet.get(name).is_some());
        (is_plain && open == Open::Nothing && has_all).then_some(narrowing)
    }
}

impl Locator {
    async fn conclude(&self, fleet: &Fleet, deadline: Option<Instant>) -> Conclusion {
        let (mut conclusion, found) = block_in_place(|| locate::locate(fleet, self.sought));
        let rows = conclusion.rows.iter().filter(|row| row["role"] == "owner" || row["role"] == "gateway");
        let owners: Vec<&DeviceState> = rows.filter_map(|row| fleet.get(row["device"].as_str()?)).collect();
        if found.is_empty() && !owners.iter().any(|it| it.profile.is_router) {
            let owners: Vec<&str> = owners.iter().map(|it| it.name.as_str()).collect();
            self.collector.history.flush().await;
            if let Err(error) = self.tell_last_seen(fleet, &owners, &mut conclusion) {
                conclusion.say(format!("Where it was last seen is not known: {error}"));
            }
        }
        if let Some(records) = &self.records {
            records.beside(fleet, self.sought, &found, deadline, &mut conclusion).await;
        }
        conclusion
    }

    fn remembered_mac(&self) -> Option<Mac> {
        let Sought::Ip(address) = self.sought else { return None };
        let device = self.collector.devices_for([Lead::AddressInArp(address)]).0.into_iter().next()?;
        let gateway = self.collector.remembered(&device, &[Table::Arp], Timestamp::MAX)?;
        entry_for(&gateway, address)?.mac
    }

    /// The newest first.
    fn sightings(&self, key: Key, table: Table) -> Result<Vec<Sighting>, Error> {
        self.collector.history.sightings(&key, table, |device| self.collector.may_recall(device))
    }

    fn tell_last_seen(
        &self,
        fleet: &Fleet,
        owners: &[&str],
        conclusion: &mut Conclusion,
    ) -> Result<(), Error> {
        let live = |address| fleet.all().find_map(|device| entry_for(device, address)?.mac);
        let mac = match self.sought {
            Sought::Mac(mac) => Some(mac),
            Sought::Ip(address) if live(address).is_some() => live(address),
            Sought::Ip(address) => self.tell_last_in_arp(address, conclusion)?,
        };
        let Some(mac) = mac else { return Ok(()) };
        let mut ports = Vec::new();
        for sighting in self.sightings(Key::Learned(mac), Table::Mac)? {
            let tables = [Table::Mac, Table::Interfaces, Table::Neighbors, Table::Lags, Table::Mlag];
            let Some(switch) = self.collector.remembered(&sighting.device, &tables, sighting.as_of) else {
                continue;
            };
            if let Some((entry, macs)) = locate::port_at_the_edge(fleet, &switch, mac, owners) {
                ports.push((End::of(&switch, &entry.interface), entry.vlan.clone(), macs, sighting));
            }
        }
        // A port with many MACs may have been an uplink that heard no neighbour, and that kept the MAC for longer.
        let likeliest =
            ports.iter().find(|(_, _, macs, _)| *macs < MACS_OF_AN_UPLINK.into()).or(ports.first());
        let later =
            ports.first().filter(|(.., newest)| likeliest.is_some_and(|(.., it)| newest.seen > it.seen));
        for (lead, place) in [("Last seen", likeliest), ("Last seen on a port that may be an uplink", later)]
        {
            let Some((port, vlan, macs, sighting)) = place else { continue };
            let in_vlan = vlan.as_ref().map(|it| format!(", VLAN {it}")).unwrap_or_default();
            let among = if *macs > 1 { format!(", among {macs} MACs") } else { String::new() };
            conclusion.say(format!("{lead}: {mac} on {port}{in_vlan}{among}, {}", when(sighting)));
            conclusion.rows.push(json!({
                "role": "last_seen", "device": port.device, "interface": port.interface, "vlan": vlan, "mac": mac,
                "seen_at": format!("{:.0}", sighting.seen), "gone_by": sighting.gone_by.map(|it| format!("{it:.0}")),
            }));
        }
        Ok(())
    }

    /// Gives the MAC that the address then had.
    fn tell_last_in_arp(&self, address: IpAddr, conclusion: &mut Conclusion) -> Result<Option<Mac>, Error> {
        for sighting in self.sightings(Key::AddressInArp(address), Table::Arp)? {
            let gateway = self.collector.remembered(&sighting.device, &[Table::Arp], sighting.as_of);
            let Some(ArpEntry { mac: Some(mac), interface, vrf, .. }) =
                gateway.as_ref().and_then(|it| entry_for(it, address))
            else {
                continue;
            };
            let place = format!("{} {}", sighting.device, interface.as_deref().unwrap_or_default());
            conclusion.say(format!(
                "Last in ARP: {address} was {mac} in vrf {vrf}, on {place}, {}",
                when(&sighting)
            ));
            conclusion.rows.push(json!({
                "role": "last_in_arp", "device": sighting.device, "interface": interface, "vrf": vrf, "address": address, "mac": mac,
                "seen_at": format!("{:.0}", sighting.seen), "gone_by": sighting.gone_by.map(|it| format!("{it:.0}")),
            }));
            return Ok(Some(*mac));
        }
        Ok(None)
    }
}

fn entry_for(device: &DeviceState, address: IpAddr) -> Option<&ArpEntry> {
    device.state.arp.seen().iter().find(|it| it.address == address && it.mac.is_some())
}

fn when(sighting: &Sighting) -> String {
    let gone = sighting.gone_by.map_or("that table has not been read since".into(), |time| {
        format!("it was gone by {}", in_full(time))
    });
    format!("at {} UTC ({}); {gone}", in_full(sighting.seen), ago(sighting.seen))
}
