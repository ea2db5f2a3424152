//! What each kind of file may hold. Each problem is one line, and none repeats a field's value.

use std::collections::HashSet;
use std::net::Ipv4Addr;

use netsextant_model::interface::Interface;
use netsextant_model::names::excerpt;

use super::{DeviceType, Kind, Tree};
use crate::spec;

/// An access-info device's fields.
const FIELDS: [&str; 9] = [
    "type",
    "address",
    "transport",
    "port",
    "username",
    "password",
    "host_key",
    "enable_password",
    "jump_host",
];

#[derive(Default)]
struct Problems(Vec<String>);

impl Problems {
    fn unless(&mut self, holds: bool, subject: &str, cause: &str) {
        if !holds {
            self.0.push(format!("{subject}: {cause}"));
        }
    }

    /// The entries of an optional mapping, each with what a message calls it.
    fn entries<'a>(&mut self, parent: &'a Tree, key: &str, noun: &str) -> Vec<(&'a str, &'a Tree, String)> {
        self.unless(is_mapping(parent.get(key)), key, "must be a mapping");
        let mut entries = Vec::new();
        for (name, entry) in parent.get(key).entries() {
            let subject = format!("{noun} '{}'", excerpt(name, 60));
            self.unless(!name.trim().is_empty(), &subject, "its name is blank");
            self.unless(is_mapping(entry), &subject, "must be a mapping");
            entries.push((name, entry, subject));
        }
        entries
    }

    /// Unknown keys are kept, so one that is nearly a field would pass for no field at all.
    fn spellings(&mut self, subject: &str, entry: &Tree, fields: &[&str]) {
        for (key, _) in entry.entries() {
            let meant = key.to_lowercase().replace(['-', ' '], "_");
            self.unless(
                key == meant || !fields.contains(&&*meant),
                subject,
                &format!("`{key}` is spelt {meant}"),
            );
        }
    }

    fn field(&mut self, subject: &str, entry: &Tree, field: &str) {
        let checked = match entry.get(field) {
            Tree::Scalar { text, .. } if !text.is_empty() => value(field, text).map(drop),
            Tree::Scalar { .. } | Tree::Null => Ok(()),
            _ => {
                Err(format!("{field} must be one value; put one that starts with `!`, `[` or `{{` in quotes"))
            }
        };
        self.0.extend(checked.err().map(|cause| format!("{subject}: {cause}")));
    }
}

fn is_mapping(tree: &Tree) -> bool {
    matches!(tree, Tree::Map(_) | Tree::Null)
}

/// A field's value as it is stored, or why it can't have this one.
pub fn value(field: &str, text: &str) -> Result<Tree, String> {
    let is_username = text.len() <= 64
        && !text.starts_with(['.', '-'])
        && text.bytes().all(|b| b.is_ascii_alphanumeric() || b"._-".contains(&b));
    match field {
        "type" => DeviceType::parse(text).map(|it| it.word().into()),
        "port" => spec::port(text).map(Tree::number),
        "address" => spec::address(text).map(|_| text.into()),
        "password" | "enable_password" => spec::secret(text).map(|_| text.into()),
        "host_key" => spec::host_key(text).map(|_| text.into()),
        "transport" if !matches!(text, "ssh" | "telnet") => Err("the transport is ssh or telnet".into()),
        "username" if !is_username => Err(
            "a user name has up to 64 letters, digits, `.`, `_` and `-`, and starts with neither `.` nor `-`"
                .into(),
        ),
        _ => Ok(text.into()),
    }
}

pub fn device_name(name: &str) -> Result<(), &'static str> {
    let is_valid = name.starts_with(|c: char| c.is_ascii_alphanumeric())
        && name.bytes().all(|b| b.is_ascii_alphanumeric() || b"_-".contains(&b));
    if is_valid {
        Ok(())
    } else {
        Err("a device's name starts with a letter or digit, and holds only those, `_` and `-`")
    }
}

pub fn settings(tree: &Tree) -> Vec<String> {
    let mut problems = Problems::default();
    problems.unless(is_mapping(tree), "settings", "must be a mapping");
    for kind in Kind::ALL {
        let (holds, cause) = match (kind, tree.get(kind.settings_key())) {
            (_, Tree::Null) => continue,
            (Kind::Reference, list) => (
                matches!(list, Tree::List(items) if items.iter().all(|item| item.as_text().is_some())),
                "must be a list of names",
            ),
            (_, name) => (name.as_text().is_some(), "must be a name"),
        };
        problems.unless(holds, kind.settings_key(), cause);
    }
    problems.0
}

pub fn definition(kind: Kind, tree: &Tree) -> Vec<String> {
    let mut problems = Problems::default();
    problems.unless(matches!(tree, Tree::Map(_)), kind.word(), "must be a mapping");
    match kind {
        Kind::AccessInfo => access_info(tree, &mut problems),
        Kind::Topology => topology(tree, &mut problems),
        Kind::Scenario | Kind::Reference => {}
    }
    problems.0
}

fn access_info(tree: &Tree, problems: &mut Problems) {
    for (_, jump, subject) in problems.entries(tree, "jump_hosts", "jump host") {
        problems.spellings(&subject, jump, &FIELDS);
        FIELDS.iter().for_each(|field| problems.field(&subject, jump, field));
        let is_host = jump
            .text("type")
            .is_none_or(|text| DeviceType::parse(text).map_or(true, |it| it.word() == "host"));
        problems.unless(is_host, &subject, "its type must be host");
        problems.unless(jump.text("transport") != Some("telnet"), &subject, "its transport must be ssh");
        problems.unless(jump.text("jump_host").is_none(), &subject, "it can't be behind another");
    }
    for (_, device, subject) in problems.entries(tree, "devices", "device") {
        problems.spellings(&subject, device, &FIELDS);
        FIELDS.iter().for_each(|field| problems.field(&subject, device, field));
        if let Some(jump) = device.text("jump_host") {
            let cause = format!("there is no jump host '{}'", excerpt(jump, 60));
            problems.unless(tree.get("jump_hosts").has(jump), &subject, &cause);
            problems.unless(
                device.text("transport") != Some("telnet"),
                &subject,
                "behind a jump host, its transport must be ssh",
            );
        }
    }
}

fn topology(tree: &Tree, problems: &mut Problems) {
    for (name, device, subject) in problems.entries(tree, "devices", "device") {
        problems.unless(device_name(name).is_ok(), &subject, device_name(name).err().unwrap_or_default());
        problems.spellings(&subject, device, &["username", "password", "enable_password"]);
        problems.field(&subject, device, "type");
        for field in FIELDS.iter().filter(|field| !matches!(**field, "type" | "jump_host")) {
            let is_empty = *device.get(field) == Tree::Null || device.get(field).as_text() == Some("");
            problems.unless(
                is_empty,
                &subject,
                &format!("{field} belongs in access-info, which the model never sees"),
            );
        }
        for (_, interface, subject) in
            problems.entries(device, "interfaces", &format!("{subject}, interface"))
        {
            let has_both = interface.entries().count() == 2
                && interface.text("vrf").is_some_and(|vrf| !vrf.trim().is_empty());
            problems.unless(
                has_both && interface.has("ipv4_address"),
                &subject,
                "must have exactly ipv4_address and vrf",
            );
            let is_address =
                interface.text("ipv4_address").is_some_and(|text| text.parse::<Ipv4Addr>().is_ok());
            problems.unless(
                is_address || !interface.has("ipv4_address"),
                &subject,
                "ipv4_address must be an address, with no prefix length",
            );
        }
    }
    problems.unless(matches!(tree.get("links"), Tree::List(_) | Tree::Null), "links", "must be a list");
    let mut seen = HashSet::new();
    for (link, number) in tree.get("links").items().iter().zip(1..) {
        let subject = format!("link {number}");
        for (device, port) in [("a", "a_interface"), ("b", "b_interface")] {
            let is_known = link.text(device).is_some_and(|name| tree.get("devices").has(name));
            problems.unless(is_known, &subject, &format!("`{device}` must name a device of this topology"));
            let is_text =
                *link.get(port) == Tree::Null || link.text(port).is_some_and(|text| !text.trim().is_empty());
            problems.unless(is_text, &subject, &format!("`{port}` must be a name"));
        }
        problems.unless(seen.insert(link_identity(link)), &subject, "an earlier link has the same ends");
    }
}

/// A link's ends, whichever comes first and however their ports are spelt.
pub fn link_identity(link: &Tree) -> [(String, Result<Interface, String>); 2] {
    let mut ends = [("a", "a_interface"), ("b", "b_interface")].map(|(device, port)| {
        let port = link.text(port).unwrap_or_default();
        (
            link.text(device).unwrap_or_default().to_owned(),
            Interface::parse(port).ok_or_else(|| port.to_owned()),
        )
    });
    ends.sort();
    ends
}
