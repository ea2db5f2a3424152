//! eos-mcp-server's simplified form of an inventory: flat `vars`, `hosts` and `groups`.

use super::graph::Graph;
use crate::error::ConfigError;
use crate::yaml::{Map, Node, Value};

pub const ROOT_KEYS: [&str; 4] = ["version", "vars", "hosts", "groups"];

/// Tells it from an Ansible inventory that has a group called `hosts`.
pub fn is_simplified(root: &Node) -> bool {
    let keys = |node: Option<&Node>| -> Vec<String> {
        let entries = node.and_then(|node| node.entries("").ok()).into_iter().flatten();
        entries.map(|(key, _)| key.to_string()).collect()
    };
    let is_no_group =
        |key| keys(root.get(key)).iter().any(|name| !matches!(&**name, "vars" | "hosts" | "children"));
    keys(Some(root)).iter().all(|key| ROOT_KEYS.contains(&&**key))
        && (is_no_group("hosts") || is_no_group("groups"))
}

pub fn read(root: &Node, graph: &mut Graph) -> Result<(), ConfigError> {
    graph.has_special_names = false;
    let all = graph.group("all");
    set_variables(root, all, graph)?;
    for (name, host) in
        root.get("hosts").map(|hosts| hosts.entries("`hosts`")).transpose()?.into_iter().flatten()
    {
        let vars: Map = host.entries("a host")?.map(|(name, node)| (name.clone(), node.clone())).collect();
        graph.add_hosts(name, all, &vars, &host.place)?;
    }
    let Some(groups) = root.get("groups") else { return Ok(()) };
    for (name, body) in groups.entries("`groups`")? {
        let group = graph.group(name);
        body.entries("a group").map(drop)?;
        set_variables(body, group, graph)?;
        for (host, node) in names(body, "hosts")? {
            if !graph.has_host(host) {
                return Err(node.place.error("`hosts` at the top has no host of this name"));
            }
            graph.add_hosts(host, group, &Map::new(), &node.place)?;
        }
        for (child, node) in names(body, "children")? {
            if !matches!(&groups.value, Value::Map(groups) if groups.contains_key(child)) {
                return Err(node.place.error("`groups` has no group of this name"));
            }
            let child = graph.group(child);
            graph.add_child(group, child, &node.place)?;
        }
    }
    Ok(())
}

fn set_variables(body: &Node, group: usize, graph: &mut Graph) -> Result<(), ConfigError> {
    let Some(vars) = body.get("vars") else { return Ok(()) };
    vars.entries("`vars`")?.try_for_each(|(name, node)| graph.set_variable(group, name, node.clone()))
}

fn names<'a>(body: &'a Node, key: &str) -> Result<Vec<(&'a str, &'a Node)>, ConfigError> {
    let name = |node: &'a Node| {
        Ok((
            node.as_text().ok_or_else(|| node.place.error(format!("`{key}` must be a list of names")))?,
            node,
        ))
    };
    body.get(key).map(Node::items).unwrap_or_default().iter().map(name).collect()
}
