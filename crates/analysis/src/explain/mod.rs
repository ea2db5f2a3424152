//! Why a device has, lacks or prefers a route. The devices say what they hold and advertise, and their configurations
//! are read only to name the term behind it.
//!
//! `search` works backwards from the device, session by session, to those that have the prefix. `crossing`, `overlay` and
//! `origin` each judge one kind of step. `chain` follows a best path to its start, and `selection` says why it is the best.

mod chain;
mod closed;
mod crossing;
mod judgement;
mod origin;
mod ospf;
mod overlay;
mod owners;
mod reading;
mod report;
mod search;
mod selection;
mod sessions;
mod stop;
#[cfg(test)]
mod tests;

use std::net::IpAddr;
use std::sync::Arc;

use ipnet::IpNet;
use netsextant_model::failure::Failure;
use netsextant_model::state::{Route, Table, Vrf};
use netsextant_platforms::bgp::{BgpEntry, BgpTable, RoutingConfig};

use self::reading::Readings;
use self::search::Node;
use crate::leads::Open;
use crate::{Conclusion, DeviceState, Fleet};

/// What is first read of every device, to know who is at the far end of each session.
pub const TABLES: [Table; 3] = [Table::Addresses, Table::Bgp, Table::BgpFamilies];

#[derive(Clone)]
pub struct Question {
    pub device: String,
    pub prefix: IpNet,
    /// It was given with no length, so the prefix that holds it is meant.
    pub is_an_address: bool,
    pub vrf: Vrf,
}

/// How an explanation asks the devices that it needs.
pub trait Lookup: Send + Sync {
    /// The longest route that covers `prefix`, with what limits its meaning.
    fn route(
        &self,
        device: &str,
        vrf: &Vrf,
        prefix: IpNet,
    ) -> impl Future<Output = Result<(Option<Route>, Vec<String>), Failure>> + Send;

    /// For exactly this prefix.
    fn entries(
        &self,
        device: &str,
        table: &BgpTable,
        prefix: IpNet,
    ) -> impl Future<Output = Result<Vec<BgpEntry>, Failure>> + Send;

    /// None where the platform can't be asked that about one prefix.
    fn advertises(
        &self,
        device: &str,
        table: &BgpTable,
        peer: IpAddr,
        prefix: IpNet,
    ) -> impl Future<Output = Result<Option<bool>, Failure>> + Send;

    fn config(&self, device: &str) -> impl Future<Output = Result<Arc<dyn RoutingConfig>, Failure>> + Send;

    /// Of the routes, only those of `vrf`. None if the device could not be asked.
    fn tables(
        &self,
        device: &str,
        vrf: &Vrf,
        tables: &[Table],
    ) -> impl Future<Output = Option<DeviceState>> + Send;
}

pub struct Explainer<L> {
    lookup: L,
    /// Every device's [`TABLES`]. All else is read as it is needed.
    fleet: Arc<Fleet>,
    /// The prefix that is explained.
    prefix: IpNet,
    readings: Readings,
    conclusion: Conclusion,
}

pub async fn explain(lookup: impl Lookup, fleet: Arc<Fleet>, question: &Question) -> Conclusion {
    let (readings, conclusion) = Default::default();
    let mut explainer = Explainer { lookup, fleet, prefix: question.prefix, readings, conclusion };
    let target = Node::unicast(&question.device, question.vrf.clone());
    Box::pin(explainer.report(&target, question.is_an_address)).await;
    explainer.report_gaps();
    // A peer that is no device at hand may be one that was left out.
    if explainer.fleet.leads.has_unheld_beside(&[]) {
        explainer.fleet.leads.leave_open(Open::Detail);
    }
    explainer.conclusion
}
