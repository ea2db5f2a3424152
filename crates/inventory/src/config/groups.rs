//! `groups`: device keys for all members of a group, or all devices of a platform.

use std::collections::{BTreeSet, HashMap};

use netsextant_model::Platform;
use netsextant_model::device::Allow;
use netsextant_model::names::did_you_mean;
use netsextant_platforms::all_platforms;

use super::device::{Reader, Role};
use super::keys;
use crate::error::{ConfigError, Place};
use crate::spec::Spec;
use crate::yaml::Node;

const EVERY_DEVICE: &str = "all";

#[derive(Default)]
pub struct Groups {
    /// In the file's order.
    entries: Vec<(Place, Spec)>,
    by_name: HashMap<String, usize>,
}

impl Groups {
    pub(super) fn read(node: &Node, reader: &Reader) -> Result<Self, ConfigError> {
        let mut groups = Self::default();
        for (name, body) in node.entries("`groups`")? {
            groups.by_name.insert(keys::name(name, body)?, groups.entries.len());
            groups.entries.push((body.place.clone(), reader.spec(body, Role::Group)?));
        }
        Ok(groups)
    }

    pub fn specs(&self) -> impl Iterator<Item = &Spec> {
        self.entries.iter().map(|(_, spec)| spec)
    }

    /// A later group wins over an earlier one, and any over `all`. Of two `allow`s, only what both grant holds.
    pub fn keys_for(&self, groups: &[String], platform: Option<Platform>) -> Spec {
        let names = groups.iter().map(String::as_str).chain(platform.map(|it| it.name()));
        let mut places: Vec<usize> = names
            .filter(|name| *name != EVERY_DEVICE)
            .filter_map(|name| self.by_name.get(name).copied())
            .collect();
        places.sort_unstable();
        let specs =
            self.by_name.get(EVERY_DEVICE).into_iter().chain(&places).map(|place| &self.entries[*place].1);
        let keys = specs.clone().fold(Spec::default(), |earlier, later| later.clone().over(&earlier));
        Spec { allow: granted_by_all(specs).map(Ok), ..keys }
    }

    /// The most that a host may be allowed which could turn out to be of any platform.
    pub fn limit_of_any_platform(&self) -> Option<Allow> {
        let places = all_platforms().filter_map(|platform| self.by_name.get(platform.name()));
        granted_by_all(places.map(|place| &self.entries[*place].1))
    }

    /// The same for a host that could be in any group. Reading goes on, since it is wanted most in an outage.
    pub fn limit_of_any_group(&self) -> Option<Allow> {
        granted_by_all(self.specs()).map(|allow| Allow { read: true, ..allow })
    }

    /// A misspelt group would quietly lose its keys, and `allow` may be one of them.
    pub fn check_names<'a>(&self, known: impl Iterator<Item = &'a str>) -> Result<(), String> {
        if self.entries.is_empty() {
            return Ok(());
        }
        let mut known: BTreeSet<&str> = known.chain([EVERY_DEVICE]).collect();
        all_platforms().for_each(|platform| _ = known.insert(platform.name()));
        let unknown = self.by_name.iter().filter(|(name, _)| !known.contains(name.as_str()));
        match unknown.min_by_key(|(_, place)| **place) {
            Some((name, place)) => {
                let cause =
                    self.entries[*place].0.problem(format!("`groups` names `{name}`, which no device is in"));
                Err(cause + &did_you_mean(name, known))
            }
            None => Ok(()),
        }
    }
}

fn granted_by_all<'a>(specs: impl Iterator<Item = &'a Spec>) -> Option<Allow> {
    specs.filter_map(|spec| spec.allow.clone()?.ok()).reduce(Allow::and)
}
