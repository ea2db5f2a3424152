//! Hosts and groups, as the inventory files declare them.

use std::collections::BTreeSet;

use indexmap::IndexMap;

use super::pattern;
use crate::MOST_DEVICES;
use crate::error::{ConfigError, Place};
use crate::yaml::{Map, Node, Value};

const ALL: usize = 0;
const UNGROUPED: usize = 1;
/// Ranges and aliases let a small file ask for much work.
const MOST_STEPS: usize = 10_000_000;
const MOST_GROUPS: usize = 500_000;

/// Groups that are each other's children, at or above the one named.
#[derive(Debug, thiserror::Error)]
#[error("the groups above `{0}` contain each other")]
pub struct GroupCycle(String);

pub struct Group {
    pub name: String,
    pub vars: Map,
    parents: BTreeSet<usize>,
    pub depth: usize,
    priority: i64,
}

pub struct Host {
    pub name: String,
    pub vars: Map,
    groups: BTreeSet<usize>,
    /// The inventory files that name it.
    pub files: Vec<usize>,
}

pub struct Graph {
    groups: IndexMap<String, Group>,
    hosts: IndexMap<String, Host>,
    steps: usize,
    /// The number of the file that is being read.
    pub file: usize,
    /// Ansible has this group whether a file names it or not.
    names_ungrouped: bool,
    /// In eos-mcp-server's files, `ungrouped` and `ansible_group_priority` are names like any other.
    pub has_special_names: bool,
}

impl Graph {
    pub fn new() -> Self {
        let mut graph = Self {
            groups: IndexMap::new(),
            hosts: IndexMap::new(),
            steps: 0,
            file: 0,
            names_ungrouped: false,
            has_special_names: true,
        };
        graph.group("all");
        graph.group("ungrouped");
        Self { names_ungrouped: false, ..graph }
    }

    pub fn has_group(&self, name: &str) -> bool {
        self.groups.contains_key(name)
    }

    pub fn has_host(&self, name: &str) -> bool {
        self.hosts.contains_key(name)
    }

    /// The group's number. It is declared if it is new.
    pub fn group(&mut self, name: &str) -> usize {
        self.names_ungrouped |= name == "ungrouped";
        self.groups.get_index_of(name).unwrap_or_else(|| {
            let group = Group {
                name: name.into(),
                vars: Map::new(),
                parents: BTreeSet::new(),
                depth: 0,
                priority: 1,
            };
            self.groups.insert_full(name.into(), group).0
        })
    }

    pub fn add_child(&mut self, parent: usize, child: usize, place: &Place) -> Result<(), ConfigError> {
        self.groups[child].parents.insert(parent);
        self.spend(1, place)
    }

    pub fn set_variable(&mut self, group: usize, name: &str, value: Node) -> Result<(), ConfigError> {
        self.spend(1, &value.place)?;
        let group = &mut self.groups[group];
        if name == "ansible_group_priority" && self.has_special_names {
            let priority = value.as_text().and_then(|text| text.trim().parse().ok());
            group.priority =
                priority.ok_or_else(|| value.place.error("the priority must be a whole number"))?;
        } else {
            group.vars.insert(name.into(), value);
        }
        Ok(())
    }

    pub fn add_hosts(
        &mut self,
        pattern: &str,
        group: usize,
        vars: &Map,
        place: &Place,
    ) -> Result<(), ConfigError> {
        let (names, port) = pattern::expand(pattern).map_err(|cause| place.error(cause))?;
        self.spend(names.len() * (vars.len() + 1), place)?;
        for name in names {
            let host = self.hosts.entry(name).or_insert_with_key(|name| {
                let port = port.map(|port| Node::new(place.clone(), Value::Text(port.into())));
                let vars = port.map(|port| ("ansible_port".into(), port)).into_iter().collect();
                Host { name: name.clone(), vars, groups: BTreeSet::new(), files: Vec::new() }
            });
            host.files.extend(Some(self.file).filter(|file| host.files.last() != Some(file)));
            host.groups.insert(group);
            host.vars.extend(vars.clone());
        }
        if self.hosts.len() > MOST_DEVICES {
            return Err(place.error(format!("the inventory has more than {MOST_DEVICES} hosts, the limit")));
        }
        Ok(())
    }

    fn spend(&mut self, steps: usize, place: &Place) -> Result<(), ConfigError> {
        self.steps += steps;
        if self.groups.len() > MOST_GROUPS {
            return Err(place.error(format!("the inventory has more than {MOST_GROUPS} groups, the limit")));
        } else if self.steps > MOST_STEPS {
            return Err(
                place.error(format!("the inventory expands to more than {MOST_STEPS} entries, the limit"))
            );
        }
        Ok(())
    }

    /// Puts stray groups and hosts where Ansible does, and works out each group's depth.
    pub fn finish(&mut self) -> Result<(), GroupCycle> {
        for host in self.hosts.values_mut().filter(|_| self.has_special_names) {
            host.groups.retain(|&group| group > UNGROUPED);
            if host.groups.is_empty() {
                host.groups.insert(UNGROUPED);
            }
        }
        let mut children = vec![Vec::new(); self.groups.len()];
        for (index, group) in self.groups.values_mut().enumerate() {
            if index != ALL {
                group.parents.insert(ALL);
            }
            group.parents.iter().for_each(|&parent| children[parent].push(index));
        }
        let mut waiting: Vec<usize> = self.groups.values().map(|group| group.parents.len()).collect();
        let mut ready: Vec<usize> = (waiting[ALL] == 0).then_some(ALL).into_iter().collect();
        while let Some(parent) = ready.pop() {
            for &child in &children[parent] {
                self.groups[child].depth = self.groups[child].depth.max(self.groups[parent].depth + 1);
                waiting[child] -= 1;
                ready.extend((waiting[child] == 0).then_some(child));
            }
        }
        match waiting.iter().position(|&parents| parents > 0) {
            Some(index) => Err(GroupCycle(self.groups[index].name.clone())),
            None => Ok(()),
        }
    }

    pub fn hosts(&self) -> impl Iterator<Item = &Host> {
        self.hosts.values()
    }

    pub fn group_names(&self) -> impl Iterator<Item = &str> {
        self.groups.keys().map(String::as_str)
    }

    /// The groups that the files name, and `all`, each with its children.
    pub fn declared_groups(&self) -> Vec<(&str, Vec<&str>)> {
        let mut all: Vec<_> = self.group_names().map(|name| (name, Vec::new())).collect();
        for (index, group) in self.groups.values().enumerate() {
            if index != UNGROUPED || self.names_ungrouped {
                group.parents.iter().for_each(|&parent| all[parent].1.push(group.name.as_str()));
            }
        }
        all.retain(|(name, _)| *name != "ungrouped" || self.names_ungrouped);
        all
    }

    /// The host's groups and their ancestors, in rising order of precedence.
    pub fn groups_of(&self, host: &Host) -> Vec<&Group> {
        let mut seen = host.groups.clone();
        let mut pending: Vec<usize> = seen.iter().copied().collect();
        while let Some(group) = pending.pop() {
            pending.extend(self.groups[group].parents.iter().filter(|&&parent| seen.insert(parent)));
        }
        let mut groups: Vec<&Group> = seen.into_iter().map(|index| &self.groups[index]).collect();
        groups.sort_by_key(|group| (group.depth, group.priority, &group.name));
        groups
    }
}
