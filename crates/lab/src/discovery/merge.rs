//! Laying what was found over a topology. All else in it is kept, and no link is ever removed.

use netsextant_analysis::cabling::CableEnd;
use netsextant_inventory::lab::{Tree, rules};
use netsextant_model::interface::is_same;

use super::addresses::InterfaceAddress;
use super::{Discovery, Reached};

impl Reached {
    /// The address by which it is managed must not reach the model.
    pub(super) fn shown_address(&self, it: &InterfaceAddress) -> Option<String> {
        it.address
            .filter(|address| !self.management_addresses.contains(&(*address).into()))
            .map(|it| it.to_string())
    }
}

impl Discovery {
    /// None if the topology has something other than a mapping or a list where those belong.
    pub fn merged_into(&self, topology: &Tree) -> Option<Tree> {
        let mut topology = topology.clone();
        for device in &self.reached {
            let path = ["devices", &device.device.name, "interfaces"];
            topology.map_at(&path[..2])?.insert("type".into(), device.device_type.word().into());
            for it in device.addresses.iter().flatten() {
                let interfaces = topology.get("devices").get(&device.device.name).get("interfaces");
                let known = interfaces
                    .entries()
                    .map(|(name, _)| name)
                    .find(|name| is_same(name, &it.interface))
                    .map(String::from);
                match (device.shown_address(it), known) {
                    (Some(address), known) => {
                        let entry = Tree::from([
                            ("ipv4_address", address.as_str().into()),
                            ("vrf", it.vrf.as_str().into()),
                        ]);
                        topology.map_at(&path)?.insert(known.unwrap_or_else(|| it.interface.clone()), entry);
                    }
                    (None, Some(known)) if !self.is_partial => {
                        _ = topology.map_at(&path)?.shift_remove(&known)
                    }
                    (None, _) => {}
                }
            }
        }
        let links = topology.map_at(&[])?.entry("links".into()).or_default();
        if *links == Tree::Null {
            *links = Tree::List(Vec::new());
        }
        let Tree::List(links) = links else { return None };
        for link in self.links.iter().map(link) {
            if !links.iter().any(|known| rules::link_identity(known) == rules::link_identity(&link)) {
                links.push(link);
            }
        }
        Some(topology)
    }

    /// A line for each stored link one of whose ports was found cabled elsewhere.
    pub fn contradicted(&self, topology: &Tree) -> Vec<String> {
        let Tree::List(stored) = topology.get("links") else { return Vec::new() };
        let found: Vec<_> = self.links.iter().map(|ends| rules::link_identity(&link(ends))).collect();
        let is_contradicted = |link: &&Tree| {
            let ends = rules::link_identity(link);
            let shares_a_port = |other: &[_; 2]| ends.iter().any(|end| end.1.is_ok() && other.contains(end));
            !found.contains(&ends) && found.iter().any(shares_a_port)
        };
        let describe = |link: &Tree| {
            let [a, a_port, b, b_port] =
                ["a", "a_interface", "b", "b_interface"].map(|key| link.text(key).unwrap_or("?"));
            format!(
                "the stored link {a} {a_port} <-> {b} {b_port} was kept, but one of its ports is now cabled elsewhere"
            )
        };
        stored.iter().filter(is_contradicted).map(describe).collect()
    }
}

fn link([a, b]: &[CableEnd; 2]) -> Tree {
    let keys = [
        ("a", Some(&a.device)),
        ("a_interface", a.port.as_ref()),
        ("b", Some(&b.device)),
        ("b_interface", b.port.as_ref()),
    ];
    Tree::Map(
        keys.into_iter().filter_map(|(key, value)| Some((key.to_owned(), value?.as_str().into()))).collect(),
    )
}
