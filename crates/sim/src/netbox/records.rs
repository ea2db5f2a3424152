//! The network as it was documented, with the two things that have gone out of date since.

use std::collections::BTreeMap;
use std::net::Ipv4Addr;

use ipnet::Ipv4Net;
use serde_json::{Value, json};

use crate::evpn::TENANT;
use crate::state::Mac;
use crate::{Device, Lan, Network, Os};

/// It was replaced, and NetBox still has the old one's serial.
const REPLACED_DEVICE: &str = "spine1";
/// It was plugged in, and never recorded.
const UNRECORDED_HOST: Ipv4Addr = Ipv4Addr::new(10, 20, 30, 21);

/// The objects of each endpoint.
pub type Records = BTreeMap<&'static str, Vec<Value>>;

pub fn of(network: &Network) -> Records {
    let endpoints = [
        "core/object-changes",
        "dcim/devices",
        "dcim/interfaces",
        "dcim/sites",
        "dcim/virtual-chassis",
        "ipam/ip-addresses",
        "ipam/ip-ranges",
        "ipam/prefixes",
        "ipam/vlans",
        "ipam/vrfs",
        "virtualization/interfaces",
    ];
    let mut recorder = Recorder(endpoints.map(|it| (it, Vec::new())).into());
    for device in &network.devices {
        recorder.device(device);
    }
    for device in &network.devices {
        for port in &device.ports {
            recorder.cable([&device.name, &port.name], [&port.peer, &port.peer_port]);
        }
    }
    recorder.0
}

struct Recorder(Records);

impl Recorder {
    /// Adds an object unless an equal one is there, and returns it with its id.
    fn add(&mut self, endpoint: &'static str, mut object: Value) -> Value {
        let all = self.0.entry(endpoint).or_default();
        let is_equal =
            |it: &&Value| object.as_object().into_iter().flatten().all(|(name, value)| it[name] == *value);
        if let Some(known) = all.iter().find(is_equal) {
            return known.clone();
        }
        object["id"] = (all.len() + 1).into();
        all.push(object.clone());
        object
    }

    fn device(&mut self, device: &Device) {
        let serial = if device.name == REPLACED_DEVICE { "SIM00000417".into() } else { device.serial() };
        // These tell no serial here.
        let serial = if matches!(device.os, Os::Frr | Os::Ios | Os::IosXe) { String::new() } else { serial };
        let site = device.groups.first().map_or("dc", String::as_str);
        let owner = self.named_device(
            &device.name,
            site,
            device.groups.last().map_or("router", String::as_str),
            &serial,
        );
        for it in device.interfaces() {
            let port = self.interface(&owner, &it.name, it.mac);
            if let Some((address, length)) = it.address {
                self.address(address, length, &Value::Null, &port, "");
            }
        }
        if let Some(lan) = &device.lan {
            self.subnet(lan, &Value::Null);
            for (host, port) in device.hosts().into_iter().filter(|(host, _)| *host != UNRECORDED_HOST) {
                self.host(host, &Value::Null, site, [&device.name, &port]);
            }
        }
        let Some(vtep) = &device.vtep else { return };
        let vrf = self.add("ipam/vrfs", json!({"name": TENANT}));
        for lan in vtep.segments.iter().map(|it| &it.lan) {
            let port = self.interface(&owner, &format!("Vlan{}", lan.vlan), Mac::of(lan.gateway));
            self.address(lan.gateway, 24, &vrf, &port, "");
            self.subnet(lan, &vrf);
        }
        for (host, _, port) in vtep.hosts() {
            self.interface(&owner, &port, Mac::of(device.router_id));
            self.host(host, &vrf, site, [&device.name, &port]);
        }
    }

    /// Returns it as other objects name it.
    fn named_device(&mut self, name: &str, site: &str, role: &str, serial: &str) -> Value {
        let site = self.add("dcim/sites", json!({"name": site, "slug": site}));
        let device = json!({
            "name": name, "site": site, "role": {"name": role, "slug": role}, "status": {"value": "active", "label": "Active"},
            "serial": serial, "virtual_chassis": null,
        });
        json!({"id": self.add("dcim/devices", device)["id"], "name": name})
    }

    fn interface(&mut self, device: &Value, name: &str, mac: Mac) -> Value {
        let interface = json!({"name": name, "device": device, "mac_address": mac.colons().to_uppercase(), "connected_endpoints": null});
        json!({"id": self.add("dcim/interfaces", interface)["id"], "name": name, "device": device})
    }

    fn address(&mut self, address: Ipv4Addr, length: u8, vrf: &Value, port: &Value, dns_name: &str) {
        let address = format!("{address}/{length}");
        self.add("ipam/ip-addresses", json!({"address": address, "vrf": vrf, "assigned_object": port, "dns_name": dns_name, "description": ""}));
    }

    fn subnet(&mut self, lan: &Lan, vrf: &Value) {
        let vlan = self.add(
            "ipam/vlans",
            json!({"vid": lan.vlan, "name": format!("servers-{}", lan.vlan), "site": null, "group": null}),
        );
        let prefix = Ipv4Net::new(lan.gateway, 24).map(|it| it.trunc().to_string()).unwrap_or_default();
        let status = json!({"value": "active", "label": "Active"});
        self.add(
            "ipam/prefixes",
            json!({"prefix": prefix, "vrf": vrf, "vlan": vlan, "status": status, "description": "servers"}),
        );
    }

    fn host(&mut self, address: Ipv4Addr, vrf: &Value, site: &str, switch_port: [&str; 2]) {
        let [_, second, _, last] = address.octets();
        let name = format!("server-{second}-{last}");
        let device = self.named_device(&name, site, "server", "");
        let port = self.interface(&device, "eth0", Mac::of(address));
        self.address(address, 24, vrf, &port, &format!("{name}.example.net"));
        self.cable([&name, "eth0"], switch_port);
        self.cable(switch_port, [&name, "eth0"]);
    }

    /// Records the far end at the near one. Each end is a device and its interface.
    fn cable(&mut self, near: [&str; 2], far: [&str; 2]) {
        let all = self.0.entry("dcim/interfaces").or_default();
        let place = |[device, name]: [&str; 2]| {
            all.iter().position(|it| it["device"]["name"] == device && it["name"] == name)
        };
        let Some((near, far)) = place(near).zip(place(far)) else { return };
        let end = json!({"id": all[far]["id"], "name": all[far]["name"], "device": all[far]["device"]});
        all[near]["connected_endpoints"] = json!([end]);
        all[near]["connected_endpoints_type"] = "dcim.interface".into();
        all[near]["connected_endpoints_reachable"] = true.into();
    }
}
