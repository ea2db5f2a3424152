//! Definitions in the shell's own notation, whole or as the changes between two versions.

use netsextant_inventory::lab::{Kind, Tree};
use netsextant_model::names::excerpt;

use super::grammar::{FIELDS, Section};
use super::parse;

/// A heading, with indented lines and blocks, closed by `!`.
#[derive(Default)]
struct Block {
    head: String,
    /// Each with its keyword.
    fields: Vec<(&'static str, String)>,
    blocks: Vec<Block>,
    links: Vec<String>,
}

/// One entry of a definition, to which a listing is narrowed.
pub type Focus<'a> = Option<(Section, &'a str)>;

fn plain(text: &str) -> String {
    excerpt(text.trim_end_matches('\n'), usize::MAX)
}

impl Block {
    fn of(kind: Kind, name: &str, tree: &Tree, focus: Focus) -> Self {
        let sections = if kind == Kind::Topology {
            &[Section::TopologyDevice][..]
        } else {
            &[Section::JumpHost, Section::AccessDevice]
        };
        let mut block = Self { head: format!("{} {name}", kind.word()), ..Self::default() };
        for &section in sections {
            let entries = tree
                .get(section.key())
                .entries()
                .filter(|(name, _)| focus.is_none_or(|focus| focus == (section, name)));
            block.blocks.extend(entries.map(|(name, entry)| Self::of_entry(section, name, entry)));
        }
        if kind == Kind::Topology && focus.is_none() {
            block.fields = fields(tree, [("description", "description")]);
            let end = |link: &Tree, keys: [&str; 2]| {
                keys.into_iter().filter_map(|key| link.text(key)).collect::<Vec<_>>().join(" ")
            };
            let link = |link: &Tree| {
                plain(&format!("{} <-> {}", end(link, ["a", "a_interface"]), end(link, ["b", "b_interface"])))
            };
            block.links = tree.get("links").items().iter().map(link).collect();
        }
        block
    }

    fn of_entry(section: Section, name: &str, entry: &Tree) -> Self {
        let mut block = Self { head: format!("{} {}", section.word(), plain(name)), ..Self::default() };
        if section == Section::TopologyDevice {
            block.fields = fields(entry, [("type", "type")]);
            let interface = |(name, it): (&str, &Tree)| Self {
                head: format!("interface {}", plain(name)),
                fields: fields(it, [("ipv4_address", "ipv4_address"), ("vrf", "vrf")]),
                ..Self::default()
            };
            block.blocks = entry.get("interfaces").entries().map(interface).collect();
        } else {
            block.fields = fields(entry, FIELDS.map(|(typed, stored, _)| (typed, stored)));
        }
        block
    }

    /// What makes `old` into this. None if nothing does.
    fn changes_from(self, old: &Self) -> Option<Self> {
        let mut changes = Self { head: self.head, ..Self::default() };
        let unset = old.fields.iter().filter(|(word, _)| self.fields.iter().all(|(own, _)| own != word));
        let removed = old.blocks.iter().filter(|block| self.blocks.iter().all(|own| own.head != block.head));
        let gone: Vec<_> = unset
            .map(|(word, _)| (*word).to_owned())
            .chain(removed.map(|block| block.head.clone()))
            .collect();
        changes.fields.extend(self.fields.into_iter().filter(|field| !old.fields.contains(field)));
        changes.fields.extend(gone.into_iter().map(|what| ("no", what)));
        changes.blocks.extend(self.blocks.into_iter().filter_map(|block| {
            match old.blocks.iter().find(|it| it.head == block.head) {
                Some(old) => block.changes_from(old),
                None => Some(block),
            }
        }));
        (!changes.fields.is_empty() || !changes.blocks.is_empty()).then_some(changes)
    }

    fn lines(&self) -> Vec<String> {
        let fields = self.fields.iter().map(|(word, value)| format!("{word} {value}"));
        let links = ["links".to_owned()]
            .into_iter()
            .chain(self.links.iter().map(|link| format!(" {link}")))
            .chain(["!".into()]);
        let inner = fields
            .chain(self.blocks.iter().flat_map(Self::lines))
            .chain(links.filter(|_| !self.links.is_empty()));
        [self.head.clone()]
            .into_iter()
            .chain(inner.map(|line| format!(" {line}")))
            .chain(["!".into()])
            .collect()
    }
}

fn fields<const N: usize>(tree: &Tree, words: [(&'static str, &str); N]) -> Vec<(&'static str, String)> {
    let shown =
        |stored: &str, text: String| if stored.ends_with("password") { parse::quoted(&text) } else { text };
    words
        .into_iter()
        .filter_map(|(typed, stored)| Some((typed, shown(stored, plain(tree.text(stored)?)))))
        .collect()
}

pub fn whole(kind: Kind, name: &str, tree: &Tree, focus: Focus) -> Vec<String> {
    match kind {
        Kind::Scenario | Kind::Reference => tree.to_yaml().lines().map(String::from).collect(),
        _ if focus.is_some_and(|(section, name)| !tree.get(section.key()).has(name)) => Vec::new(),
        _ => Block::of(kind, name, tree, focus).lines(),
    }
}

/// `old` is None for a new definition.
pub fn changes(kind: Kind, name: &str, old: Option<&Tree>, new: &Tree, focus: Focus) -> Vec<String> {
    match old {
        Some(old) if old == new => Vec::new(),
        Some(old)
            if kind == Kind::AccessInfo
                || (kind == Kind::Topology && (focus.is_some() || unmodelled(old) == unmodelled(new))) =>
        {
            match Block::of(kind, name, new, focus).changes_from(&Block::of(kind, name, old, focus)) {
                Some(changes) => changes.lines(),
                None if focus.is_some() => Vec::new(),
                None => whole(kind, name, new, focus),
            }
        }
        _ => whole(kind, name, new, focus),
    }
}

/// A topology less what the notation can show as a change.
fn unmodelled(topology: &Tree) -> Vec<(String, &Tree)> {
    let own = topology
        .entries()
        .filter(|(key, _)| !matches!(*key, "description" | "devices"))
        .map(|(key, value)| (key.to_owned(), value));
    let of_devices = topology.get("devices").entries().flat_map(|(name, device)| {
        let others = device.entries().filter(|(key, _)| !matches!(*key, "type" | "interfaces"));
        others.map(move |(key, value)| (format!("{name} {key}"), value))
    });
    own.chain(of_devices).collect()
}

pub fn selection(settings: &Tree) -> Vec<String> {
    let mut lines = Vec::new();
    for kind in Kind::ALL {
        let names = kind.selected(settings);
        lines.extend(["!".to_owned(), format!(" {}", kind.word())]);
        lines.extend(
            names
                .iter()
                .chain(names.is_empty().then_some(&"<none>"))
                .map(|name| format!("  {}", plain(name))),
        );
    }
    lines.push("!".into());
    lines
}

pub fn selection_changes(old: &Tree, new: &Tree) -> Vec<String> {
    let mut lines = Vec::new();
    for kind in Kind::ALL.into_iter().filter(|kind| kind.selected(old) != kind.selected(new)) {
        let (word, before, after) = (kind.word(), kind.selected(old), kind.selected(new));
        lines.push("!".to_owned());
        match kind {
            Kind::Reference => lines.extend(
                before.iter().filter(|name| !after.contains(name)).map(|name| format!(" no {word} {name}")),
            ),
            _ => lines.extend(after.is_empty().then(|| format!(" no {word}"))),
        }
        // Where only the order has changed, all are shown.
        let is_reordered = before.len() == after.len() && after.iter().all(|name| before.contains(name));
        let added: Vec<String> = after
            .iter()
            .filter(|name| is_reordered || !before.contains(name))
            .map(|name| format!("  {name}"))
            .collect();
        lines.extend((!added.is_empty()).then(|| format!(" {word}")).into_iter().chain(added));
    }
    lines.extend((!lines.is_empty()).then(|| "!".into()));
    lines
}
