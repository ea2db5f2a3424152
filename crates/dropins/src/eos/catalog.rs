//! An inventory as the `eos_` tools see it: every host with its eligibility, and every group.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use netsextant_inventory::Inventory;
use netsextant_inventory::ansible::{Ansible, AnsibleHost};
use netsextant_inventory::eos::{self, Issue, Schema};
use netsextant_platforms::known;

#[derive(Default)]
pub struct Catalog {
    /// None for the inventory of a `netsextant.yaml`.
    pub file: Option<(PathBuf, Schema)>,
    pub hosts: BTreeMap<String, CatalogHost>,
    /// With `all`.
    pub groups: BTreeMap<String, CatalogGroup>,
}

pub struct CatalogHost {
    pub endpoint: String,
    /// None for an eligible host.
    pub ineligibility: Option<String>,
    pub is_readable: bool,
    pub may_ping: bool,
    /// Ancestors too, without `all`, sorted.
    pub groups: Vec<String>,
    pub connection_issue: Option<Issue>,
}

#[derive(Default)]
pub struct CatalogGroup {
    /// Those of its children too, in no order.
    pub hosts: Vec<String>,
    pub children: Vec<String>,
}

impl Catalog {
    pub fn of(inventory: &Inventory) -> Self {
        let mut catalog = Self::default();
        for host in inventory.hosts() {
            let (is_eos, device) = (host.platform == Some(known::EOS), host.device.as_ref().ok());
            let is_readable = is_eos && device.is_none_or(|device| device.allow.read);
            let entry = CatalogHost {
                endpoint: device.map_or(&*host.name, |device| device.endpoint.address.as_str()).to_owned(),
                ineligibility: match host.platform {
                    Some(known::EOS) => None,
                    Some(_) => Some("its platform is not eos".into()),
                    None => Some("the inventory does not give its platform as eos".into()),
                },
                is_readable,
                // As for our own `ping`.
                may_ping: is_readable,
                groups: host.groups.clone(),
                connection_issue: None,
            };
            catalog.insert(&host.name, entry);
        }
        let others = catalog.groups.keys().filter(|name| *name != "all").cloned().collect();
        catalog.groups.entry("all".into()).or_default().children = others;
        catalog
    }

    pub(super) fn of_groups(path: &Path, schema: Schema, ansible: &Ansible) -> Self {
        let mut catalog = Self { file: Some((path.to_owned(), schema)), ..Self::default() };
        for (name, children) in ansible.declared_groups() {
            let mut children: Vec<String> = children.into_iter().map(String::from).collect();
            children.sort();
            catalog.groups.insert(name.to_owned(), CatalogGroup { hosts: Vec::new(), children });
        }
        catalog
    }

    pub(super) fn add(&mut self, host: &AnsibleHost, connection_issue: Option<Issue>) {
        let declared = host.groups.iter().filter(|group| self.groups.contains_key(**group));
        let mut groups: Vec<String> = declared.map(|group| (*group).to_owned()).collect();
        groups.sort();
        let reason = "it has neither `ansible_network_os: eos` nor `mcp_platform: arista_eos`";
        let entry = CatalogHost {
            endpoint: host
                .variable("ansible_host")
                .and_then(Result::ok)
                .unwrap_or_else(|| host.name.to_owned()),
            ineligibility: (!eos::is_eligible(host)).then(|| reason.into()),
            is_readable: eos::is_readable(host),
            may_ping: eos::may_ping(host),
            groups,
            connection_issue,
        };
        self.insert(host.name, entry);
    }

    fn insert(&mut self, name: &str, host: CatalogHost) {
        for group in host.groups.iter().map(String::as_str).chain(["all"]) {
            self.groups.entry(group.to_owned()).or_default().hosts.push(name.to_owned());
        }
        self.hosts.insert(name.to_owned(), host);
    }

    pub fn eligible_hosts(&self) -> usize {
        self.hosts.values().filter(|host| host.ineligibility.is_none()).count()
    }

    pub fn readable_hosts(&self) -> usize {
        self.hosts.values().filter(|host| host.is_readable).count()
    }

    pub fn connection_issues(&self) -> Vec<Issue> {
        self.hosts.values().filter_map(|host| host.connection_issue.clone()).collect()
    }
}
