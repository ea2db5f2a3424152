//! The rules on a host's variables: their types, and that no two groups of one depth disagree.

use std::collections::{HashMap, HashSet};

use netsextant_model::names::excerpt;

use super::report::Issue;
use super::structure::MOST_ISSUES;
use crate::ansible::{Ansible, AnsibleHost};
use crate::spec;
use crate::yaml::Node;

const BOOLEANS: [&str; 4] =
    ["mcp_read_allowed", "mcp_diagnostics_allowed", "mcp_validate_certs", "ansible_httpapi_validate_certs"];
const STRINGS: [&str; 7] = [
    "ansible_host",
    "ansible_user",
    "ansible_password",
    "ansible_network_os",
    "mcp_platform",
    "mcp_password_env",
    "mcp_user",
];

pub fn check(ansible: &Ansible) -> Vec<Issue> {
    let (mut issues, mut reported, mut compared) = (Vec::new(), HashSet::new(), HashSet::new());
    for host in ansible.hosts() {
        let conflicts = if compared.insert(host.groups.clone()) { conflicts(&host) } else { Vec::new() };
        for (code, node, cause) in
            conflicts.into_iter().chain(wrong_types(&host)).chain(platform_conflict(&host))
        {
            // A group's mistake is reported once, not for each of its hosts.
            if issues.len() < MOST_ISSUES && reported.insert((node.place.line, cause.clone())) {
                let message = node.place.error(format!("host {}: {cause}", host.name)).to_string();
                issues.push(Issue { code, message, path: Some(format!("hosts.{}", host.name)) });
            }
        }
    }
    issues
}

type Found<'a> = (&'static str, &'a Node, String);

fn conflicts<'a>(host: &AnsibleHost<'a>) -> Vec<Found<'a>> {
    let (mut first, mut found) = (HashMap::new(), Vec::new());
    for group in &host.ancestry {
        for (name, node) in &group.vars {
            let (other, other_node) = *first.entry((group.depth, name)).or_insert((&group.name, node));
            if !node.has_same_value(other_node) {
                let name = excerpt(name, 60);
                let cause =
                    format!("its groups {other} and {} are equally deep and disagree on {name}", group.name);
                found.push(("inventory_same_level_conflict", node, cause));
            }
        }
    }
    found
}

fn wrong_types<'a>(host: &AnsibleHost<'a>) -> Vec<Found<'a>> {
    let rule = |names: &[&str], holds: &dyn Fn(&Node) -> bool, what: &str| -> Vec<Found<'a>> {
        let set = names.iter().filter_map(|name| Some((name, host.node(name)?)));
        let wrong = set.filter(|(_, node)| !holds(node));
        wrong
            .map(|(name, node)| ("inventory_var_type_invalid", node, format!("{name} must be {what}")))
            .collect()
    };
    let is_string =
        |node: &Node| node.is_vaulted() || node.as_string().is_some_and(|text| !text.trim().is_empty());
    let is_port = |node: &Node| node.as_text().is_some_and(|text| spec::port(text).is_ok());
    [
        rule(&BOOLEANS, &|node| node.as_boolean().is_some(), "true or false, with no quotes"),
        rule(&STRINGS, &is_string, "a string that is not empty; put a number in quotes"),
        rule(&["ansible_httpapi_port"], &is_port, "a whole number from 1 to 65535"),
    ]
    .concat()
}

fn platform_conflict<'a>(host: &AnsibleHost<'a>) -> Option<Found<'a>> {
    let [by_ansible, by_mcp] = says_eos(host);
    let cause = "only one of ansible_network_os and mcp_platform says EOS".into();
    (by_ansible? != by_mcp?).then_some(("inventory_platform_conflict", host.node("mcp_platform")?, cause))
}

/// What each of the two platform variables says, if it is set.
fn says_eos(host: &AnsibleHost) -> [Option<bool>; 2] {
    let is = |name, values: &[&str]| Some(values.contains(&host.node(name)?.as_text()?.trim()));
    [is("ansible_network_os", &["eos", "arista.eos.eos"]), is("mcp_platform", &["arista_eos"])]
}

pub fn is_eligible(host: &AnsibleHost) -> bool {
    says_eos(host).contains(&Some(true))
}

pub fn is_readable(host: &AnsibleHost) -> bool {
    is_eligible(host) && host.node("mcp_read_allowed").and_then(Node::as_boolean) != Some(false)
}

pub fn may_ping(host: &AnsibleHost) -> bool {
    is_readable(host) && host.node("mcp_diagnostics_allowed").and_then(Node::as_boolean) == Some(true)
}
