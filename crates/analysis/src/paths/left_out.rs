//! Where devices were left out, what of a path stands without them, and what leads to those that could change it.

use std::net::IpAddr;

use netsextant_model::mac::Mac;
use netsextant_model::state::Table;

use super::flow::Flow;
use super::holders::Holder;
use super::reading::Doubt;
use super::start::Entry;
use super::walk::Outcome;
use super::{Lookup, Tracer};
use crate::End;
use crate::leads::{Lead, Open};

impl<L: Lookup> Tracer<L> {
    /// One address may be in use at several sites, so having it does not make a device the next hop. LLDP or its MAC does.
    pub(super) async fn confirm_holders(&mut self, egress: &End, in_arp: Option<Mac>, holders: &[Holder]) {
        if !self.fleet.leads.are_noted() {
            return;
        }
        in_arp.into_iter().for_each(|mac| self.fleet.leads.add(Lead::Owner(mac)));
        if holders.is_empty() {
            return;
        }
        let heard = self.heard_beneath(egress).await;
        if holders.iter().any(|(device, _)| heard.iter().any(|end| end.device == *device)) {
            return;
        }
        let Some(in_arp) = in_arp else { return self.fleet.leads.leave_open(Open::Detail) };
        let mut macs = Vec::new();
        for (device, own) in holders {
            let group_macs = self.known(device, &[Table::Fhrp]).map(|it| {
                let groups =
                    it.state.fhrp.seen().iter().filter(|group| group.address == Some(own.address.addr()));
                groups.map(|group| group.mac).collect::<Vec<_>>()
            });
            match group_macs.filter(|macs| !macs.is_empty()) {
                Some(virtual_macs) => macs.extend(virtual_macs),
                None if own.shared => macs.push(None),
                None => macs.push(self.mac_of(device, &own.interface).await),
            }
        }
        if !macs.contains(&Some(in_arp)) {
            self.fleet.leads.leave_open(if macs.contains(&None) { Open::Detail } else { Open::Verdict });
        }
    }

    async fn mac_of(&mut self, device: &str, interface: &str) -> Option<Mac> {
        if let Some(mac) = self.fleet.get(device)?.state.details.macs.get(interface) {
            return Some(*mac);
        }
        let read = self.read(device, &[Table::Interfaces]).await?;
        read.port(interface).or_else(|| read.parent_of(interface))?.mac
    }

    /// A gateway that only stands by shows that there is another, which was left out.
    pub(super) async fn confirm_gateways(&mut self, entry: &Entry) {
        let Some((_, interfaces)) = entry.subnet.as_ref().filter(|_| self.fleet.leads.are_noted()) else {
            return;
        };
        for (node, interface) in entry.nodes.iter().zip(interfaces) {
            let state = self.table(&node.device, Table::Fhrp).await;
            let mut groups = state.fhrp.seen().iter().filter(|it| it.interface == *interface).peekable();
            if groups.peek().is_some() && !groups.any(|it| it.is_forwarding()) {
                self.fleet.leads.leave_open(Open::Verdict);
            }
        }
    }

    /// `hosts` are the path's two ends, which need not be on any device.
    pub(super) fn judge_what_is_open(&self, flow: &Flow, hosts: &[IpAddr]) {
        let leads = &self.fleet.leads;
        let may_need_a_far_end = flow
            .endings()
            .any(|it| matches!(it.outcome, Outcome::NoRoute | Outcome::NotCarried | Outcome::Unknown));
        let has_left = flow.endings().any(|it| matches!(it.outcome, Outcome::Leaves));
        if has_left || self.doubts.contains_key(&Doubt::Attachment) {
            leads.leave_open(Open::Verdict);
        } else if !flow.is_delivered() && leads.has_unheld_beside(hosts) {
            leads.leave_open(if may_need_a_far_end { Open::Verdict } else { Open::Detail });
        }
    }

    /// A device that was left out may be one of the path's ends, with routes and filters of its own.
    pub(super) fn tell_ends_left_out(&mut self, ends: &[IpAddr]) {
        let hosts = ends.iter().filter(|it| self.fleet.holders_at_hand(**it).next().is_none());
        let hosts: Vec<String> = hosts.map(ToString::to_string).collect();
        if self.fleet.leads.are_noted() && !hosts.is_empty() {
            self.conclusion.say(format!(
                "If {} is itself a device that was left out, its own routes and filters were not judged.",
                hosts.join(" or ")
            ));
        }
    }
}
