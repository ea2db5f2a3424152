//! An EVPN fabric of two EOS leaves, which peer between their loopbacks. They bridge a tenant's VLANs, and route
//! between them behind anycast gateways.

use std::net::Ipv4Addr;

use crate::{Device, Lan, Network};

pub const TENANT: &str = "blue";
pub const ROUTED_VNI: u32 = 50_001;

#[derive(Clone)]
pub struct Vtep {
    pub segments: Vec<Segment>,
    pub peer: Peer,
    pub is_shut: bool,
}

/// A VLAN of the tenant, with the hosts that are at this leaf.
#[derive(Clone)]
pub struct Segment {
    pub lan: Lan,
    /// For both import and export.
    pub route_target: String,
}

#[derive(Clone)]
pub struct Peer {
    pub address: Ipv4Addr,
    pub asn: u32,
    pub segments: Vec<Segment>,
    pub is_established: bool,
    /// The session stands, and neither end has shut its VTEP.
    pub is_heard: bool,
}

impl Segment {
    /// In 10.VLAN.0.0/24. Its hosts are given by their last bytes.
    pub fn new(vlan: u8, hosts: &[u8]) -> Self {
        let address = |last| Ipv4Addr::new(10, vlan, 0, last);
        let lan = Lan {
            vlan: vlan.into(),
            gateway: address(1),
            hosts: hosts.iter().copied().map(address).collect(),
        };
        Self { route_target: format!("65000:{}", vni(lan.vlan)), lan }
    }
}

pub fn vni(vlan: u16) -> u32 {
    10_000 + u32::from(vlan)
}

impl Vtep {
    /// The peer's segments, as far as its routes arrive.
    pub fn heard(&self) -> impl Iterator<Item = &Segment> {
        self.peer.segments.iter().filter(|_| self.peer.is_heard)
    }

    /// The peer's half of one of its own segments, if that is imported.
    pub fn other_half(&self, own: &Segment) -> Option<&Segment> {
        self.heard().find(|it| it.route_target == own.route_target)
    }

    /// Each host with its VLAN and its port.
    pub fn hosts(&self) -> impl Iterator<Item = (Ipv4Addr, u16, String)> {
        let hosts = self.segments.iter().flat_map(|it| it.lan.hosts.iter().map(|host| (*host, it.lan.vlan)));
        hosts.zip(31..).map(|((host, vlan), number)| (host, vlan, format!("Ethernet{number}")))
    }
}

impl Network {
    pub(crate) fn join_vteps(&mut self, leaves: [(&str, Vec<Segment>); 2]) {
        for [(name, segments), (other, its_segments)] in [[&leaves[0], &leaves[1]], [&leaves[1], &leaves[0]]]
        {
            let Some((address, asn)) = self.device(other).map(|it| (it.router_id, it.asn)) else { return };
            let peer =
                Peer { address, asn, segments: its_segments.clone(), is_established: false, is_heard: false };
            if let Some(device) = self.device(name) {
                device.vtep = Some(Vtep { segments: segments.clone(), peer, is_shut: false });
            }
        }
    }

    /// The session needs a route each way.
    pub(crate) fn converge_overlay(&mut self) {
        let has_a_route = |device: &Device| {
            device.vtep.as_ref().is_none_or(|it| device.route_to(it.peer.address).is_some())
        };
        let is_established = self.devices.iter().all(has_a_route);
        let is_shut = self.devices.iter().flat_map(|it| &it.vtep).any(|it| it.is_shut);
        for vtep in self.devices.iter_mut().filter_map(|it| it.vtep.as_mut()) {
            (vtep.peer.is_established, vtep.peer.is_heard) = (is_established, is_established && !is_shut);
        }
    }
}

/// The lines of a leaf's configuration that stand before its `router bgp`, and those that stand within it.
pub fn configuration(device: &Device) -> [String; 2] {
    let Some(vtep) = &device.vtep else { return Default::default() };
    let each = |print: &dyn Fn(&Segment, u16) -> String| {
        String::from_iter(vtep.segments.iter().map(|it| print(it, it.lan.vlan)))
    };
    let ports = vtep
        .hosts()
        .map(|(_, vlan, port)| format!("interface {port}\n   switchport access vlan {vlan}\n!\n"));
    let interfaces = format!(
        "{}vrf instance {TENANT}\n!\n{}{}interface Vxlan1\n   vxlan source-interface Loopback0\n{}   \
         vxlan vrf {TENANT} vni {ROUTED_VNI}\n!\nip routing vrf {TENANT}\n!\n",
        each(&|_, vlan| format!("vlan {vlan}\n!\n")),
        String::from_iter(ports),
        each(&|it, vlan| format!(
            "interface Vlan{vlan}\n   vrf {TENANT}\n   ip address virtual {}/24\n!\n",
            it.lan.gateway
        )),
        each(&|_, vlan| format!("   vxlan vlan {vlan} vni {}\n", vni(vlan))),
    );
    let (Peer { address, asn, .. }, id) = (&vtep.peer, device.router_id);
    let bgp = format!(
        "   neighbor {address} remote-as {asn}\n   neighbor {address} update-source Loopback0\n   \
         neighbor {address} ebgp-multihop 5\n   neighbor {address} send-community extended\n{}   \
         address-family evpn\n      neighbor {address} activate\n   vrf {TENANT}\n      rd {id}:1\n      \
         route-target import evpn 65000:{ROUTED_VNI}\n      route-target export evpn 65000:{ROUTED_VNI}\n      \
         redistribute connected\n",
        each(&|it, vlan| format!(
            "   vlan {vlan}\n      rd {id}:{vlan}\n      route-target both {}\n      redistribute learned\n",
            it.route_target
        )),
    );
    [interfaces, bgp]
}
