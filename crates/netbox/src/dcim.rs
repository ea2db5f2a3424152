//! Devices, their cabled interfaces and the addresses on them, with only the fields that we ask for.

use ipnet::IpNet;
use serde::{Deserialize, Deserializer};

use crate::ipam::Named;

fn null_as_default<'de, D: Deserializer<'de>, T: Deserialize<'de> + Default>(
    value: D,
) -> Result<T, D::Error> {
    Option::deserialize(value).map(Option::unwrap_or_default)
}

/// A device need not have a name.
#[derive(Clone, Debug, Deserialize)]
pub struct Device {
    pub id: u64,
    #[serde(default, deserialize_with = "null_as_default")]
    pub name: String,
    #[serde(default)]
    pub serial: String,
    pub virtual_chassis: Option<Box<VirtualChassis>>,
}

impl Device {
    pub const FIELDS: &str = "id,name,serial,virtual_chassis";
}

/// A stack. NetBox has a device for each member, and the network knows them all by one name.
#[derive(Clone, Debug, Deserialize)]
pub struct VirtualChassis {
    pub id: u64,
    pub name: String,
    pub master: Option<Device>,
}

impl VirtualChassis {
    pub const FIELDS: &str = "id,name,master";

    /// Those that its neighbours may hear.
    pub fn names(&self) -> impl Iterator<Item = &String> {
        self.master.iter().map(|it| &it.name).chain([&self.name])
    }
}

/// An interface as another object names it. Of anything else, the fields are empty.
#[derive(Clone, Debug, Deserialize)]
pub struct Port {
    pub id: u64,
    #[serde(default, deserialize_with = "null_as_default")]
    pub name: String,
    pub device: Option<Device>,
    pub virtual_machine: Option<Device>,
}

#[derive(Clone, Debug, Deserialize)]
pub struct Interface {
    pub name: String,
    pub device: Device,
    #[serde(default, deserialize_with = "null_as_default")]
    connected_endpoints: Vec<Port>,
    connected_endpoints_type: Option<String>,
    connected_endpoints_reachable: Option<bool>,
}

impl Interface {
    pub const FIELDS: &str =
        "id,name,device,connected_endpoints,connected_endpoints_type,connected_endpoints_reachable";

    /// At the end of its cables, if none of those is only planned.
    pub fn far_interfaces(&self) -> impl Iterator<Item = &Port> {
        let is_connected = self.connected_endpoints_type.as_deref() == Some("dcim.interface")
            && self.connected_endpoints_reachable == Some(true);
        self.connected_endpoints.iter().filter(move |_| is_connected)
    }
}

#[derive(Clone, Debug, Deserialize)]
pub struct AssignedAddress {
    pub address: IpNet,
    pub vrf: Option<Named>,
    pub assigned_object: Option<Port>,
    #[serde(default)]
    pub dns_name: String,
    #[serde(default)]
    pub description: String,
}

impl AssignedAddress {
    pub const FIELDS: &str = "id,address,vrf,assigned_object,dns_name,description";
}

#[derive(Clone, Debug, Deserialize)]
pub struct Range {
    pub start_address: IpNet,
    pub end_address: IpNet,
    pub vrf: Option<Named>,
}

impl Range {
    pub const FIELDS: &str = "id,start_address,end_address,vrf";
}
