//! The answer for a route that the device lacks.

use netsextant_model::names::list_at_most;
use netsextant_model::state::{LinkState, Route, RouteProtocol};
use netsextant_platforms::bgp::Verdict;

use super::{MOST_NAMES, Row, and_more, route_words};
use crate::explain::crossing::unexplained;
use crate::explain::origin::is_connected;
use crate::explain::owners::{MOST_ROUTERS, igp_title};
use crate::explain::reading::Held;
use crate::explain::search::{Node, Search};
use crate::explain::stop::{Cause, Certainty, Stop};
use crate::explain::{Explainer, Lookup};

impl<L: Lookup> Explainer<L> {
    pub(super) async fn report_missing(&mut self, target: &Node, covering: Option<&Route>) {
        self.conclusion.has_findings = true;
        let instead = match covering {
            Some(route) => format!("Its traffic takes {} {}.", route.prefix, route_words(route)),
            None => "No other route covers it.".into(),
        };
        self.say(
            Row::on("missing", &target.device),
            format!("{} is missing on {target}. {instead}", self.prefix),
        );
        if self.fleet.get(&target.device).is_some_and(|it| it.profile.bgp.is_none()) {
            return self.conclusion.say("It runs no routing protocol that is read. Ask about its gateway.");
        }
        if let Some(held) = self.held(target).await {
            let stop = self.not_installed(target, &held).await;
            self.report_stops("stop", "Stops", &[stop]);
            return self.report_way(target).await;
        }
        let mut search = self.search(target).await;
        let mut owners = self.owners(target, &search);
        let mut left_out = 0;
        if owners.is_empty() && search.holders.is_empty() {
            (owners, left_out) = self.find_origins(target, &search).await;
        }
        let has_igp_cause = Box::pin(self.judge_origins(target, &owners, &mut search)).await;
        if !has_igp_cause && search.stops.is_empty() {
            search.stops = Box::pin(self.judge_redistribution(target)).await;
        }
        let stops = likeliest(&search.stops);
        match stops.first() {
            Some(first) if first.certainty != Certainty::Possible => {
                self.report_stops("stop", "Stops", &stops);
                if let Some(from) = stops.iter().find_map(|it| it.from.as_ref()) {
                    self.report_way(from).await;
                }
            }
            _ => {
                if !has_igp_cause {
                    self.report_no_stop(target, &owners, &search, left_out).await;
                }
                self.report_stops("possible", "Possibly", &stops);
                self.report_outside(&search);
            }
        }
        if search.is_cut_short {
            self.conclusion.say(format!(
                "Not checked: what lies beyond the nearest {} BGP tables.",
                search.tables.len()
            ));
        }
    }

    async fn not_installed(&mut self, target: &Node, held: &Held) -> Stop {
        let what = format!("has a best path in BGP{}, and does not install it", target.place());
        let route = self.candidate(target, &held.best);
        let verdict = self.config(&target.device).await.map(|config| {
            let originations = config.originations(target.vrf().as_str(), self.prefix).unwrap_or_default();
            config.evaluate(&originations.install_filters, route).verdict
        });
        match verdict {
            Some(Verdict::Deny(term)) => Stop::at(
                target,
                Cause::NotInstalled,
                what,
                format!("on the way to the routing table, {term}"),
            ),
            Some(Verdict::Unknown(term)) => Stop::at(target, Cause::Unknown, what, unexplained(&[term])),
            _ if held.best.is_local() => {
                Stop::at(target, Cause::NotInstalled, what, "the path is its own, with no route behind it")
            }
            _ => Stop::at(target, Cause::Unknown, what, unexplained(&[])),
        }
    }

    /// Where no interface has the prefix: the routers that have it by a static route, or else those that may be meant to.
    async fn find_origins(&mut self, target: &Node, search: &Search) -> (Vec<Node>, usize) {
        let (mut nodes, left_out) = self.read_all_routers(target).await;
        let searched = search.tables.iter().filter(|it| it.vpn.is_none() && !nodes.contains(it));
        nodes.extend(searched.cloned().collect::<Vec<_>>());
        let (mut own, mut learned, mut configured) = (Vec::new(), Vec::new(), Vec::new());
        for node in nodes {
            match self.exact_route(&node).await {
                Some(Some(route)) if route.protocol == RouteProtocol::Static || is_connected(&route) => {
                    own.push(node)
                }
                Some(Some(_)) => learned.push(node),
                Some(None) if self.not_originated(&node).await.is_some() => configured.push(node),
                _ => {}
            }
        }
        ([own, learned, configured].into_iter().find(|it| !it.is_empty()).unwrap_or_default(), left_out)
    }

    /// Adds the stops at the places where the prefix starts, and says whether an IGP's part in it was told.
    async fn judge_origins(&mut self, target: &Node, owners: &[Node], search: &mut Search) -> bool {
        let is_in_bgp = !search.holders.is_empty();
        let own_igps = if owners.is_empty() || is_in_bgp { Vec::new() } else { self.igps_of(target).await };
        let (mut has_igp_cause, mut is_in_an_igp) = (false, false);
        for owner in owners.iter().take(MOST_NAMES) {
            let is_down = self.own_address(owner).is_some_and(|it| it.state != LinkState::Up);
            if !is_down
                && (is_in_bgp || self.entries(owner).await.is_none() || self.held(owner).await.is_some())
            {
                continue;
            }
            let route = self.exact_route(owner).await.flatten();
            let is_own =
                route.as_ref().is_some_and(|it| it.protocol == RouteProtocol::Static || is_connected(it));
            let facts = if is_own { self.igp_facts(owner).await } else { Vec::new() };
            is_in_an_igp |= facts.iter().any(|it| it.is_announced != Some(false));
            let shared: Vec<_> = facts.iter().filter(|it| own_igps.contains(&it.protocol)).collect();
            let announcing = shared.iter().find(|it| it.is_announced == Some(true));
            if !shared.is_empty() {
                has_igp_cause = true;
                let source = self.source_on(owner).await.unwrap_or_default();
                if let Some(fact) = announcing {
                    let text = format!("It starts on {owner} ({source}), and {}.", fact.words);
                    self.say(Row::on("origin", &owner.device), text);
                    let stops = match fact.protocol {
                        RouteProtocol::Ospf => Box::pin(self.ospf_stops(target, owner, fact.entry)).await,
                        _ => Vec::new(),
                    };
                    self.report_broken_adjacencies(target, owner).await;
                    if stops.is_empty() {
                        self.report_lost_in_igp(target, &fact.protocol);
                    }
                    search.stops.splice(..0, stops);
                    continue;
                }
                let words: Vec<&str> = shared.iter().map(|it| it.words.as_str()).collect();
                let cause = if shared.iter().all(|it| it.is_announced.is_some()) {
                    Cause::NotOriginated
                } else {
                    Cause::Unknown
                };
                search.stops.insert(
                    0,
                    Stop::at(owner, cause, format!("has it{} ({source})", owner.place()), words.join("; ")),
                );
            }
            // A device that no session leads to is not expected to use BGP.
            if is_down || route.is_none() || search.tables.contains(owner) || facts.is_empty() {
                let is_by_igp = facts.iter().any(|it| it.is_announced == Some(true));
                let stop = self.not_originated(owner).await;
                search.stops.extend(stop.map(|it| {
                    if is_by_igp && it.cause == Cause::NotOriginated {
                        it.only(Certainty::Routine)
                    } else {
                        it
                    }
                }));
            } else if shared.is_empty() && !is_in_an_igp {
                let (source, words) = (
                    self.source_on(owner).await.unwrap_or_default(),
                    facts.iter().map(|it| it.words.as_str()),
                );
                let why = words.collect::<Vec<_>>().join("; ");
                search.stops.push(Stop::at(
                    owner,
                    Cause::NotOriginated,
                    format!("has it{} ({source})", owner.place()),
                    why,
                ));
            }
        }
        if is_in_an_igp && !has_igp_cause {
            Box::pin(self.judge_borders(owners, search)).await;
        }
        has_igp_cause
    }

    /// A device with no BGP session must get the prefix by its IGP, from a router that has it by another protocol.
    async fn judge_redistribution(&mut self, target: &Node) -> Vec<Stop> {
        let has_no_session = self.fleet.get(&target.device).is_some_and(|it| it.state.bgp.seen().is_empty());
        let own_igps = if has_no_session { self.igps_of(target).await } else { Vec::new() };
        if own_igps.is_empty() {
            return Vec::new();
        } else if let Some(stop) = self.cut_off(target).await {
            return vec![stop];
        }
        // Such a device is often meant to live by a default route.
        let or_a_default = match self.route(target).await {
            Some(None) => format!(", and {} is given no default route either", target.device),
            _ => String::new(),
        };
        let mut stops = Vec::new();
        for node in self.read_all_routers(target).await.0 {
            let Some(Some(route)) = self.exact_route(&node).await else { continue };
            let facts = self.igp_facts(&node).await;
            for fact in facts.iter().filter(|it| own_igps.contains(&it.protocol)) {
                if fact.is_announced != Some(false) || fact.protocol == route.protocol {
                    return Vec::new();
                }
                let what = format!("has it{} by {}", node.place(), route.protocol);
                stops.push(Stop::at(
                    &node,
                    Cause::NotOriginated,
                    what,
                    format!("{}{or_a_default}", fact.words),
                ));
            }
        }
        stops
    }

    /// An IGP may bring the prefix to a border router, which is then the one to put it into BGP.
    async fn judge_borders(&mut self, owners: &[Node], search: &mut Search) {
        let borders = search.tables.iter().filter(|it| it.vpn.is_none() && !owners.contains(it));
        let mut silent = Vec::new();
        for node in borders.take(MOST_ROUTERS).cloned().collect::<Vec<_>>() {
            match self.not_originated(&node).await {
                Some(stop) if stop.certainty == Certainty::Possible => silent.push(stop),
                other => search.stops.extend(other),
            }
        }
        if let Some((nearest, others)) = silent.split_first() {
            let names =
                list_at_most(&others.iter().map(|it| it.device.as_str()).collect::<Vec<_>>(), MOST_NAMES);
            let why = if others.is_empty() {
                nearest.why.clone()
            } else {
                format!("{}; the same holds for {names}", nearest.why)
            };
            search.stops.push(Stop { why, ..nearest.clone().only(Certainty::Routine) });
        }
    }

    async fn report_broken_adjacencies(&mut self, target: &Node, owner: &Node) {
        let mut broken = self.broken_adjacencies(owner).await;
        broken.extend(self.broken_adjacencies(target).await);
        if !broken.is_empty() {
            let shown = broken[..broken.len().min(MOST_NAMES)].join(", ");
            self.say_under(
                Row::on("possible", &owner.device),
                format!(
                    "adjacencies of these two that are not up: {shown}{}",
                    and_more(broken.len(), MOST_NAMES)
                ),
            );
        }
    }

    fn report_lost_in_igp(&mut self, target: &Node, igp: &RouteProtocol) {
        let unread = match igp {
            RouteProtocol::Ospf => "no filter that was read stops it, and its database is not read",
            _ => "its database, summaries and filters are not read",
        };
        let igp = igp_title(igp).unwrap_or_default();
        let text = format!(
            "Where {igp} loses it is unknown: {unread}; next: check_health, or get_config on the area's border routers."
        );
        self.say(Row::on("unknown", &target.device), text);
    }

    async fn report_no_stop(&mut self, target: &Node, owners: &[Node], search: &Search, left_out: usize) {
        let mut having: Vec<String> = Vec::new();
        for node in owners.iter().chain(&search.holders).take(MOST_NAMES) {
            let source = self.source_on(node).await.unwrap_or_else(|| "by bgp".into());
            having.push(format!("{node} ({source})"));
        }
        let row = Row::on("unknown", &target.device);
        if !having.is_empty() && !self.readings.gaps.is_empty() {
            let text = format!(
                "It is on {}. Where it stops is unknown, since not all could be read.",
                having.join(", ")
            );
            return self.say(row, text);
        }
        if !having.is_empty() {
            let text = format!(
                "It is on {}. No BGP session that was read would bring it from there to {target}.",
                having.join(", ")
            );
            return self.say(row, text);
        }
        let rest = if left_out > 0 {
            format!("; the routes of {left_out} more routers were not read")
        } else {
            String::new()
        };
        let around = self
            .subnet_around(target)
            .map(|(subnet, place)| format!(" {place} has {subnet}, which holds it."));
        let elsewhere = self.fleet.members_of_subnet(self.prefix).next().map(|(device, it)| {
            format!(
                " {} has it on {} in vrf {}, from which nothing that was read leads here.",
                device.name, it.interface, it.vrf
            )
        });
        let text = match elsewhere {
            Some(elsewhere) => elsewhere.trim().to_owned(),
            None => format!(
                "No router that was read has this prefix, on an interface or as a route{rest}.{}",
                around.unwrap_or_default()
            ),
        };
        self.say(Row { cause: Some("no-origin"), ..row }, text);
    }

    fn report_outside(&mut self, search: &Search) {
        let names: Vec<String> =
            search.outside.iter().map(|it| format!("{} at {}", it.sender_name(), it.receiver)).collect();
        if !names.is_empty() {
            let names = list_at_most(&names.iter().map(String::as_str).collect::<Vec<_>>(), MOST_NAMES);
            let text = format!(
                "Not known: whether it is advertised by the peers that are no device that was read: {names}."
            );
            self.say(Row { kind: "unknown", ..Row::default() }, text);
        }
    }

    /// In one line, how the prefix got as far as it did.
    async fn report_way(&mut self, last: &Node) {
        let hops = self.chain(last).await;
        let Some(start) = hops.last() else { return };
        let mut text = format!("Its way so far: {}: {}", start.node, self.start_words(start).await);
        hops.iter().rev().skip(1).for_each(|hop| text += &format!(" -> {}", hop.node));
        self.say(Row::on("origin", &start.node.device), text + ".");
    }
}

/// Those that best explain the lack. A rule that stops some copies of every prefix is beside the point at a table that
/// something else blocks.
fn likeliest(stops: &[Stop]) -> Vec<Stop> {
    let is_blocked = |node: &Node| stops.iter().any(|it| it.certainty == Certainty::Blocks && it.to == *node);
    let mut kept: Vec<Stop> = stops
        .iter()
        .filter(|it| {
            it.certainty == Certainty::Blocks || (it.certainty == Certainty::Routine && !is_blocked(&it.to))
        })
        .cloned()
        .collect();
    if kept.is_empty() {
        kept = stops.to_vec();
    }
    kept.sort_by_key(|it| (it.certainty, it.cause == Cause::Unknown));
    kept
}
