//! Which commands yield each state table, and how their replies are read. Each OS lists its commands
//! in its own folder; the text forms that several of them share are read by `text`.

pub mod daemons;
pub(crate) mod json;
mod probe;
pub(crate) mod text;
pub(crate) mod words;

use std::sync::LazyLock;

use ipnet::IpNet;
use netsextant_model::names::excerpt;
use netsextant_model::state::{BgpPeer, FamilyCount, Scope, State, Table, Vrf};
use regex::Regex;

pub use self::probe::{Echoes, Hop, Probe, echoes, hops};
use crate::{Read, regex};

/// None if the text is not of the form that it reads.
pub(crate) type Parser = fn(&str, &mut Parsed) -> Option<()>;
type Routes = fn(&Scope, Option<IpNet>) -> Part;

pub struct Tables {
    /// Empty where the OS lacks the feature. Routes have the two fields below, and neighbours are
    /// here only where there is a better form than text.
    pub parts: fn(Table, &[Scope]) -> Vec<Part>,
    /// What the check of a change needs beside the tables, to count VPN routes and VTEPs.
    pub overlay: fn() -> Vec<Part>,
    /// Lists the VRFs, since one with no address may still hold routes. None where each VRF is an interface.
    pub vrfs: Option<fn() -> Part>,
    pub route_count: fn(&Scope) -> Part,
    /// The whole routing table, or the route for one address or prefix.
    pub routes: Routes,
    /// The same from the kernel, where a routing suite only believes that its routes are installed.
    pub kernel_routes: Option<Routes>,
    pub ping: fn(&Probe) -> Read,
    pub traceroute: fn(&Probe) -> Read,
    /// The command that tells more about something.
    pub more_about: fn(Topic) -> Option<String>,
}

#[derive(Clone, Copy)]
pub enum Topic<'a> {
    Interface(&'a str),
    Lag(&'a str),
    Peer { vrf: &'a str, peer: &'a str },
    Ospf(&'a str),
    Ospf3(&'a str),
    Isis(&'a str),
}

/// Some of a table's rows, and the ways to get them, best first.
pub struct Part {
    pub ways: Vec<Way>,
    /// A device may lack the command and still have the table, as with IPv6.
    pub is_optional: bool,
    /// It shows the interfaces of the protocol whose neighbours an earlier part has just shown.
    pub is_of_igp_interfaces: bool,
}

pub struct Way {
    pub read: Read,
    /// It shows every row only on a release that lacks the ways before it.
    pub is_for_older_releases: bool,
    parser: Parser,
    scope: Scope,
}

#[derive(Default)]
pub struct Parsed {
    pub state: State,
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

impl Part {
    pub(crate) fn of(read: Read, parser: Parser) -> Self {
        Self { ways: Vec::new(), is_optional: false, is_of_igp_interfaces: false }.or_read(read, parser)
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
        self.ways.extend(older.ways.into_iter().map(|way| Way { is_for_older_releases: true, ..way }));
        self
    }

    pub(crate) fn or_read(mut self, read: Read, parser: Parser) -> Self {
        self.ways.push(Way { read, is_for_older_releases: false, parser, scope: Scope::default() });
        self
    }

    pub(crate) fn optional(self) -> Self {
        Self { is_optional: true, ..self }
    }

    pub(crate) fn of_igp_interfaces(self) -> Self {
        Self { is_optional: true, is_of_igp_interfaces: true, ..self }
    }

    /// Whether its commands name this VRF, and show no other.
    pub fn is_only_of(&self, vrf: &Vrf) -> bool {
        self.ways.iter().any(|way| way.scope.vrf == *vrf)
    }

    pub(crate) fn within(mut self, scope: &Scope) -> Self {
        self.ways.iter_mut().for_each(|way| way.scope = scope.clone());
        self
    }
}

impl Way {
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

/// The device's words, if all that it says is that a feature is off or a VRF does not exist.
pub fn says_it_is_off(text: &str) -> Option<String> {
    static OFF: LazyLock<Regex> = LazyLock::new(|| {
        regex(concat!(
            r#"(?i)[^\n<>"]*(not (active|running|enabled|configured|currently running)|\binactive|"#,
            r"(vrf|instance|table|context|process)\b[^\n<>]* (not found|not exist)|no such (vrf|instance)|",
            r"none of the requested address families are configured|",
            r"(bad|unknown|invalid) (vrf|context)|no (bgp|ospf|is-is|isis)\S* (process|instance))[^\n<>]*"
        ))
    });
    let is_short = match text.trim_start().chars().next()? {
        '<' => text.len() < 700 && !text.contains("-information"),
        '{' | '[' => text.len() < 300 && text.contains("\"errors\""),
        _ => {
            text.len() < 300
                && text.lines().filter(|line| !line.trim().is_empty()).count() <= 2
                && !text.contains(" is up")
        }
    };
    Some(excerpt(OFF.find(text).filter(|_| is_short)?.as_str().trim_matches(['%', ' ']), 100))
}

impl Parsed {
    /// Notes what a peer sends in one family, unless those routes are in the routing tables.
    pub(crate) fn count_family(&mut self, peer: &BgpPeer, family: &str, prefixes: Option<u64>) {
        if let Some(prefixes) = prefixes.filter(|_| peer.state == BgpPeer::ESTABLISHED) {
            self.state.families.extend(FamilyCount::new(&peer.vrf, &peer.peer, family, prefixes));
        }
    }

    pub(crate) fn skip(&mut self, what: &str) {
        self.skipped.push(excerpt(what.trim(), 80));
    }

    fn skip_routes_to_nowhere(&mut self) {
        let unclear: Vec<_> = self.state.routes.extract_if(.., |route| route.next_hops.is_empty()).collect();
        unclear.iter().for_each(|route| self.skip(&format!("the next hops of {}", route.prefix)));
    }

    pub(crate) fn vrf(&self) -> String {
        self.scope.vrf.to_string()
    }

    pub(crate) fn place_in_vrf(&mut self, interface: &str, vrf: &str) {
        if !matches!(vrf, "" | netsextant_model::state::DEFAULT_VRF) {
            self.state.vrfs.insert(interface.into(), vrf.into());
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
