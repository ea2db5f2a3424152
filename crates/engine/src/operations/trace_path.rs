//! The way that packets take, and why a router on it lacks its route.

use std::sync::Arc;

use netsextant_access::runtime::until;
use netsextant_analysis::paths::{self, Start, Tracer};
use netsextant_analysis::{Conclusion, Fleet, explain};
use netsextant_collect::{LiveLookup, Narrowing, ReadAhead, Wanted};
use netsextant_model::Error;
use netsextant_model::state::Table;
use serde_json::json;

use super::Job;
use super::questions::{PathQuestion, host_address, same_family, service, vrf_name};
use super::state_query::Gathered;
use crate::Reply;

/// An explanation reads every device's sessions, which in a larger network is left to a call of its own.
const MOST_DEVICES_TO_EXPLAIN: usize = 200;
const MOST_CAUSES: usize = 2;
/// Of the time that is left when all devices have to be asked, the part for following the path afterwards.
const RESERVE: f32 = 0.6;

impl Job<'_> {
    pub(super) async fn trace_path(&self, question: &PathQuestion) -> Result<Reply, Error> {
        let PathQuestion { start, destination, vrf, protocol, port } = question;
        let service = service(protocol.as_deref(), *port)?;
        let destination = host_address("destination", destination)?;
        let start = match host_address("start", start) {
            Ok(address) if self.inventory.host(start.trim()).is_none() => {
                same_family("start", address, destination)?;
                Start::Address(address)
            }
            _ => Start::Device(self.host(start)?.name.clone()),
        };
        let question =
            paths::Question { start, destination, vrf: vrf.as_deref().map(vrf_name).transpose()?, service };
        let collector = self.collector();
        let lookup = LiveLookup { collector: collector.clone(), deadline: self.time_to_conclude() };
        let mut narrowing = self.narrowing(&[Table::Addresses]).await;
        if let Start::Device(name) = &question.start {
            narrowing.start_at(name);
        }
        let ahead = ReadAhead::new(lookup.clone(), narrowing.fleet(), question.clone());
        let ahead_until = self.deadline.map(|deadline| deadline - self.engine.limits.call / 4);
        futures::join!(
            until(ahead_until, ahead.follow()),
            narrowing.gather(ahead_until, &self.call.progress)
        );
        // Where the start was not remembered, the devices that have just answered may show it.
        if ahead.crossed().is_empty() {
            collector.history.flush().await;
            until(ahead_until, ahead.follow()).await;
        }
        narrowing.need(ahead.crossed());

        let trace = |fleet| Tracer::new(lookup.clone(), fleet).trace(&question);
        let (mut conclusion, missing_routes) = self.narrow_down(&mut narrowing, RESERVE, trace).await;
        ahead.remember();
        Box::pin(explain_missing(&lookup, missing_routes, &mut conclusion)).await;

        let conclude = move |Gathered { fleet, deadline, .. }| {
            let (lookup, question) =
                (LiveLookup { collector: collector.clone(), deadline }, question.clone());
            async move {
                let (mut conclusion, missing_routes) =
                    Box::pin(Tracer::new(lookup.clone(), fleet).trace(&question)).await;
                Box::pin(explain_missing(&lookup, missing_routes, &mut conclusion)).await;
                Ok(conclusion)
            }
        };
        Ok(self.present_narrowed(conclusion, narrowing, conclude))
    }
}

async fn explain_missing(lookup: &LiveLookup, routes: Vec<explain::Question>, conclusion: &mut Conclusion) {
    let may_explain =
        !routes.is_empty() && lookup.collector.inventory.hosts().len() <= MOST_DEVICES_TO_EXPLAIN;
    let sessions = if may_explain { read_sessions(lookup).await } else { None };
    for missing in routes {
        let causes = match &sessions {
            Some(fleet) => Box::pin(causes_of(&missing, lookup.clone(), fleet.clone())).await,
            None => Vec::new(),
        };
        tell(conclusion, &missing, causes);
    }
}

/// Of every device that answers about as soon as the others do.
async fn read_sessions(lookup: &LiveLookup) -> Option<Arc<Fleet>> {
    let mut all =
        Narrowing::start(lookup.collector.clone(), Wanted::of(&explain::TABLES), None, usize::MAX).await;
    all.gather(lookup.deadline, |_, _| {}).await;
    all.collection.fleet().map(Arc::new)
}

/// The places where the prefix is known to stop, the nearest first.
async fn causes_of(question: &explain::Question, lookup: LiveLookup, fleet: Arc<Fleet>) -> Vec<String> {
    let explanation = Box::pin(explain::explain(lookup, fleet, question)).await;
    let stops = explanation.rows.iter().filter(|row| row["kind"] == "stop");
    stops.filter_map(|row| Some(row["detail"].as_str()?.trim_start_matches("Stops: ").into())).collect()
}

/// The lines go ahead of the last, which says what was judged.
fn tell(conclusion: &mut Conclusion, question: &explain::Question, causes: Vec<String>) {
    let (device, address, footer) = (&question.device, question.prefix.addr(), conclusion.items.pop());
    for cause in causes.iter().take(MOST_CAUSES) {
        conclusion.say(format!("Why {device} lacks a route for {address}: {cause}"));
    }
    if causes.is_empty() || causes.len() > MOST_CAUSES {
        let vrf = if question.vrf.is_default() { String::new() } else { format!(" vrf={}", question.vrf) };
        conclusion.say(format!("next: explain_route device={device} prefix={address}{vrf}"));
    }
    conclusion.items.extend(footer);
    let is_its =
        |row: &&mut serde_json::Value| row["device"] == **device && row["destination"] == address.to_string();
    conclusion.rows.iter_mut().filter(is_its).for_each(|row| row["why"] = json!(causes));
}
