//! Networks of thousands of devices. Each is a tree, whose routes take no search to work out.

use std::collections::HashMap;
use std::net::Ipv4Addr;

use crate::route::{Route, Source};
use crate::{Device, Network};

impl Network {
    /// In place of [`Self::converge`], where each device but the first has its uplink on its first port. A device
    /// routes all of 10/8 up, and the subnets of those below it down. No ping crosses such a network.
    pub fn converge_as_a_tree(&mut self) {
        let places: HashMap<String, usize> =
            self.devices.iter().zip(0..).map(|(device, place)| (device.name.clone(), place)).collect();
        let uplink = |device: &Device| device.ports.first().filter(|port| port.down_since.is_none()).cloned();
        for origin in 1..self.devices.len() {
            let (subnets, mut place) = (self.devices[origin].connected(), origin);
            if let Some(port) = uplink(&self.devices[origin]) {
                let up = Source::Bgp(vec![(port.peer_address, port.name)]);
                self.devices[origin].other_routes.push(Route::new(Ipv4Addr::new(10, 0, 0, 0), 8, up));
            }
            while let Some(port) = uplink(&self.devices[place]).filter(|_| place > 0) {
                let down = Source::Bgp(vec![(port.address, port.peer_port)]);
                let is_announced = |it: &&Route| it.length != 31 || !it.covers(port.address);
                let routes = subnets
                    .iter()
                    .filter(is_announced)
                    .map(|it| Route { source: down.clone(), ..it.clone() });
                place = places[&port.peer];
                self.devices[place].other_routes.extend(routes);
            }
        }
    }
}
