//! Which commands yield each state table, and how their replies are read. Each OS lists its commands
//! in its own folder; the text forms that several of them share are read by `text`.

mod absence;
#[cfg(test)]
mod cases;
mod daemons;
pub(crate) mod json;
mod probe;
pub(crate) mod text;
pub(crate) mod words;

use std::net::IpAddr;
use std::sync::LazyLock;

use ipnet::IpNet;
use netsextant_model::names::excerpt;
use netsextant_model::state::{BgpPeer, BgpState, Facts, FamilyCount, Rows, Scope, Table, Vrf};
use regex::Regex;

use self::absence::says_it_is_off;
pub use self::absence::{Absence, Quirks};
pub use self::daemons::{Daemon, Daemons, Sign};
pub use self::probe::{Echoes, Hop, Probe, echoes, hops};
use crate::{Read, regex};

/// None if the text is not of the form that it reads.
pub(crate) type Parser = fn(&str, &mut Parsed) -> Option<()>;
/// The commands for one table, given the routing tables that the device has.
pub(crate) type Sources = fn(&[Scope]) -> Vec<Source>;
type Routes = fn(&Scope, Option<IpNet>) -> Source;

pub struct Tables {
    /// A table that is not listed is unsupported. Routes have their own fields below, and neighbours are here
    /// only where there is a better form than text.
    pub(crate) sources: &'static [(Table, Sources)],
    pub quirks: Quirks,
    /// Where each protocol is a process that may be stopped.
    pub daemons: Option<Daemons>,
    /// Whether each VRF that has an interface has an IPv4 routing table, whatever the list of VRFs says.
    pub every_vrf_routes: bool,
    /// What the check of a change needs beside the tables, to count VPN routes and VTEPs.
    pub overlay: fn() -> Vec<Source>,
    /// Lists the VRFs, since one with no address may still hold routes. None where each VRF is an interface.
    pub vrfs: Option<fn() -> Source>,
    pub route_count: fn(&Scope) -> Source,
    /// The whole routing table, or the route for one address or prefix.
    pub routes: Routes,
    /// The same from the kernel, where a routing suite only believes that its routes are installed.
    pub kernel_routes: Option<Routes>,
    pub ping: fn(&Probe) -> Read,
    pub traceroute: fn(&Probe) -> Read,
    /// The command that tells more about something.
    pub more_about: fn(Topic) -> Option<String>,
}

impl Tables {
    pub fn lists(&self, table: Table) -> bool {
        self.sources.iter().any(|(listed, _)| *listed == table)
    }

    /// Empty for a table that is unsupported.
    pub fn sources(&self, table: Table, scopes: &[Scope]) -> Vec<Source> {
        self.sources
            .iter()
            .filter(|(listed, _)| *listed == table)
            .flat_map(|(_, sources)| sources(scopes))
            .collect()
    }

    /// Every command that may be sent for a table to a device with these routing tables, but for those that look one route up.
    pub fn commands(&self, scopes: &[Scope]) -> Vec<(Table, SourceCommand)> {
        let mut sources = Vec::new();
        for table in Table::ALL {
            sources.extend(self.sources(table, scopes).into_iter().map(|source| (table, source)));
        }
        sources.extend((self.overlay)().into_iter().map(|source| (Table::Bgp, source)));
        sources.extend(self.vrfs.map(|list| (Table::Routes, list())));
        for scope in scopes {
            sources.extend(
                [(self.routes)(scope, None), (self.route_count)(scope)].map(|source| (Table::Routes, source)),
            );
            sources.extend(self.kernel_routes.map(|routes| (Table::Routes, routes(scope, None))));
        }
        sources
            .into_iter()
            .flat_map(|(table, source)| source.commands.into_iter().map(move |command| (table, command)))
            .collect()
    }
}

/// Whether the device has IPv6 anywhere.
pub(crate) fn has_v6(scopes: &[Scope]) -> bool {
    scopes.iter().any(|scope| scope.is_v6)
}

#[derive(Clone, Copy)]
pub enum Topic<'a> {
    Interface(&'a str),
    Lag(&'a str),
    Peer { vrf: &'a str, peer: &'a str },
    Ospf(&'a str),
    Ospf3(&'a str),
    Isis(&'a str),
    Bfd { vrf: &'a str, peer: IpAddr },
}

/// Some of a table's rows, and the commands that give them, best first.
pub struct Source {
    pub commands: Vec<SourceCommand>,
    /// A device may lack the command and still have the table, as with IPv6.
    pub is_optional: bool,
    /// It shows the interfaces of the protocol whose neighbours an earlier source has just shown.
    pub is_of_igp_interfaces: bool,
}

pub struct SourceCommand {
    pub read: Read,
    /// It shows every row only on a release that lacks the commands before it.
    pub is_for_older_releases: bool,
    parser: Parser,
    scope: Scope,
}

#[derive(Default)]
pub struct Parsed {
    pub rows: Rows,
    pub route_count: u64,
    /// The lines or entries that were not understood.
    pub skipped: Vec<String>,
    /// What the command does not show of its table, where it stood in for a better one.
    pub left_out: Option<String>,
    pub(crate) scope: Scope,
}

#[derive(Debug, PartialEq, Eq)]
pub enum Unread {
    NotConfigured(String),
    NotUnderstood(String),
}

impl Source {
    pub(crate) fn of(read: Read, parser: Parser) -> Self {
        Self { commands: Vec::new(), is_optional: false, is_of_igp_interfaces: false }.or_read(read, parser)
    }

    /// `command` must hold nothing from outside the program but addresses and checked names.
    pub(crate) fn cli(command: impl Into<String>, parser: Parser) -> Self {
        Self::of(Read::composed(command.into()), parser)
    }

    /// A command's structured form, and then its text.
    pub(crate) fn twice(command: &str, pipe: &str, structured: Parser, text: Parser) -> Self {
        Self::cli(format!("{command} {pipe}"), structured).or(command, text)
    }

    pub(crate) fn or(self, command: impl Into<String>, parser: Parser) -> Self {
        self.or_read(Read::composed(command.into()), parser)
    }

    pub(crate) fn or_on_older(mut self, older: Self) -> Self {
        self.commands.extend(
            older
                .commands
                .into_iter()
                .map(|command| SourceCommand { is_for_older_releases: true, ..command }),
        );
        self
    }

    pub(crate) fn or_read(mut self, read: Read, parser: Parser) -> Self {
        self.commands.push(SourceCommand {
            read,
            is_for_older_releases: false,
            parser,
            scope: Scope::default(),
        });
        self
    }

    pub fn optional(self) -> Self {
        Self { is_optional: true, ..self }
    }

    pub(crate) fn of_igp_interfaces(self) -> Self {
        Self { is_optional: true, is_of_igp_interfaces: true, ..self }
    }

    /// Whether its commands name this VRF, and show no other.
    pub fn is_only_of(&self, vrf: &Vrf) -> bool {
        self.commands.iter().any(|command| command.scope.vrf == *vrf)
    }

    pub(crate) fn within(mut self, scope: &Scope) -> Self {
        self.commands.iter_mut().for_each(|command| command.scope = scope.clone());
        self
    }
}

impl SourceCommand {
    pub fn parse(&self, text: &str) -> Result<Parsed, Unread> {
        // IOS XR's time, and Junos's routing engine.
        static FRAME: LazyLock<Regex> = LazyLock::new(|| {
            regex(
                r"\A\s*[A-Z][a-z]{2} [A-Z][a-z]{2} +\d+ [\d:.]+ \S+ *(\n|\z)|\n\{(master|backup|primary|secondary)\S*\}\s*\z",
            )
        });
        let text = FRAME.replace_all(text, "");
        if let Some(words) = says_it_is_off(&text) {
            return Err(Unread::NotConfigured(words));
        }
        let mut parsed = Parsed { scope: self.scope.clone(), ..Parsed::default() };
        match (self.parser)(&text, &mut parsed) {
            Some(()) => {
                parsed.skip_routes_to_nowhere();
                Ok(parsed)
            }
            None => {
                let first = text.lines().map(str::trim).find(|line| !line.is_empty());
                Err(Unread::NotUnderstood(excerpt(first.unwrap_or("(nothing)"), 80)))
            }
        }
    }
}

impl Parsed {
    /// Notes what a peer sends in one family, unless those routes are in the routing tables.
    pub(crate) fn count_family(&mut self, peer: &BgpPeer, family: &str, prefixes: Option<u64>) {
        if let Some(prefixes) = prefixes.filter(|_| peer.state == BgpState::Established) {
            self.rows.details.families.extend(FamilyCount::new(&peer.vrf, &peer.peer, family, prefixes));
        }
    }

    pub(crate) fn facts(&mut self) -> &mut Facts {
        if self.rows.facts.is_empty() {
            self.rows.facts.push(Facts::default());
        }
        &mut self.rows.facts[0]
    }

    pub(crate) fn skip(&mut self, what: &str) {
        self.skipped.push(excerpt(what.trim(), 80));
    }

    fn skip_routes_to_nowhere(&mut self) {
        let unclear: Vec<_> = self.rows.routes.extract_if(.., |route| route.next_hops.is_empty()).collect();
        unclear.iter().for_each(|route| self.skip(&format!("the next hops of {}", route.prefix)));
    }

    pub(crate) fn vrf(&self) -> String {
        self.scope.vrf.to_string()
    }

    pub(crate) fn place_in_vrf(&mut self, interface: &str, vrf: &str) {
        if !matches!(vrf, "" | netsextant_model::state::DEFAULT_VRF) {
            self.rows.details.vrfs.insert(interface.into(), vrf.into());
        }
    }
}

/// An address as itself, and a prefix with its length.
pub(crate) fn sought(wanted: Option<IpNet>) -> String {
    match wanted {
        None => String::new(),
        Some(net) if net.prefix_len() == net.max_prefix_len() => format!(" {}", net.addr()),
        Some(net) => format!(" {net}"),
    }
}
