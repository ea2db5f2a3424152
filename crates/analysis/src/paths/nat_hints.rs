//! What NAT may have to do with a connection that fails.

use netsextant_model::filter::{Action, Side};
use netsextant_model::state::Table;

use super::flow::Flow;
use super::walk::Path;
use super::{Lookup, Tracer};
use crate::filters::RuleName;

const MOST_RULES: usize = 2;

impl<L: Lookup> Tracer<L> {
    /// For a reply that does not get back to the address that NAT gave its request.
    pub(super) fn tell_unowned_source(&mut self, there: &Flow) {
        let translations = there.arrived.iter().flat_map(|it| &it.translations);
        let Some(last) = translations.rev().find(|it| it.side == Side::Source) else { return };
        if let Some(address) = last.after.address.filter(|it| self.fleet.holders(*it).next().is_none()) {
            self.conclusion.say(format!(
                "{} translates the source to {address}, which it has on no interface.",
                last.device
            ));
        }
    }

    /// Tells of the routers on the way there that translate this side of other packets.
    pub(super) fn tell_unused_nat(&mut self, there: &Flow, side: Side) {
        if there.arrived.as_ref().is_none_or(|it| it.translations.iter().any(|it| it.side == side)) {
            return;
        }
        let devices = there.paths.iter().flat_map(Path::devices);
        for read in devices.filter_map(|name| self.known(name, &[Table::Filters])).collect::<Vec<_>>() {
            let ruleset = &read.state.details.ruleset;
            let all =
                ruleset.chains.iter().flat_map(|(chain, rules)| rules.iter().map(move |it| (chain, it)));
            let rules: Vec<String> = all
                .filter(|(_, rule)| matches!(&rule.action, Action::Translate(it) if it.side == side))
                .map(|(chain, rule)| {
                    RuleName::of_rule(ruleset, &format!("{} NAT", side.name()), chain, rule).to_string()
                })
                .collect();
            if read.profile.is_router && !rules.is_empty() {
                let more = rules
                    .len()
                    .checked_sub(MOST_RULES)
                    .filter(|it| *it > 0)
                    .map(|it| format!("; and {it} more"));
                let shown = rules[..rules.len().min(MOST_RULES)].join("; ");
                self.conclusion.say(format!(
                    "{} has NAT that was not seen to apply to the request: {shown}{}",
                    read.name,
                    more.unwrap_or_default()
                ));
            }
        }
    }
}
