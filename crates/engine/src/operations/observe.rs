//! What each device of the inventory says of itself, its neighbours and its addresses.

use std::sync::Arc;

use netsextant_access::{AuditedCall, ReadSession};
use netsextant_collect::{self, FanOut, Reader, Wanted, Window};
use netsextant_inventory::Host;
use netsextant_model::failure::Failure;
use netsextant_model::state::{Status, Table};
use netsextant_model::{Error, Platform};
use netsextant_platforms::addresses::{InterfaceAddress, Summary};
use netsextant_platforms::neighbors::{Neighbor, Protocol, Unreadable};
use netsextant_platforms::profile;

use crate::{Call, Engine};

/// For each protocol that the platform is asked about.
type Neighbors = Vec<(Protocol, Result<Vec<Neighbor>, Unreadable>)>;

pub struct Observed {
    pub hostname: String,
    pub neighbors: Neighbors,
    pub addresses: Result<Vec<InterfaceAddress>, String>,
}

impl Engine {
    /// In no order. A device's session ends with its visit.
    pub async fn observe(
        &self,
        at_once: usize,
        call: &Call,
    ) -> Result<Vec<(String, Result<Observed, Failure>)>, Error> {
        let job = self.job(call, "discover_topology", None)?;
        let (hosts, audited) = (job.select_or_all(None)?, job.audited);
        let fan_out =
            FanOut::start(hosts, Window::AtWork(at_once), move |host| observe(audited.clone(), host));
        let outcomes = fan_out.collect(&call.progress).await?;
        Ok(outcomes.into_iter().map(|(host, observed)| (host.name.clone(), observed)).collect())
    }
}

async fn observe(audited: AuditedCall, host: Arc<Host>) -> Result<Observed, Failure> {
    let mut session = audited.read_session(&host).await?;
    let (hostname, neighbors) = match identity_and_neighbors(&mut session).await {
        Ok(heard) => heard,
        Err(failure) => {
            session.hang_up();
            return Err(failure);
        }
    };
    let addresses = match profile(session.device().platform).address_summary() {
        Some(summary) => summarised(session, summary).await,
        None => from_tables(session).await,
    };
    Ok(Observed { hostname, neighbors, addresses })
}

async fn identity_and_neighbors(session: &mut ReadSession<'_>) -> Result<(String, Neighbors), Failure> {
    let (platform, profile) = (session.device().platform, profile(session.device().platform));
    let identity = session.read(&profile.identity()).await?;
    let hostname = session.prompt_name().unwrap_or_else(|| identity.as_str().trim().to_owned());
    let mut neighbors = Vec::new();
    // Classic IOS is asked for CDP alone: its LLDP is off unless someone turned it on.
    for source in
        profile.neighbors().iter().filter(|it| platform != Platform::Ios || it.protocol == Protocol::Cdp)
    {
        neighbors.push((source.protocol, netsextant_collect::reader::neighbors::ask(session, source).await?));
    }
    Ok((hostname, neighbors))
}

async fn summarised(
    mut session: ReadSession<'_>,
    summary: &Summary,
) -> Result<Vec<InterfaceAddress>, String> {
    let outputs = async {
        let mut outputs = Vec::new();
        for read in (summary.reads)() {
            let output = session.read(&read).await;
            outputs.push(output.map_err(|failure| format!("`{}`: {}", read.wire(), failure.cause))?);
        }
        Ok::<_, String>(outputs)
    };
    let outputs = outputs.await;
    session.hang_up();
    let parsed = (summary.parse)(&outputs?.iter().map(|text| text.as_str()).collect::<Vec<_>>());
    parsed.ok_or_else(|| "its table of addresses was not understood".to_owned())
}

async fn from_tables(session: ReadSession<'_>) -> Result<Vec<InterfaceAddress>, String> {
    let mut reader = Reader::new(session);
    reader.read(&Wanted::of(&[Table::Interfaces, Table::Addresses])).await;
    let (state, failures) = reader.hang_up();
    match state.status.get(&Table::Addresses) {
        Some(Status::Whole) => Ok(InterfaceAddress::all_of(&state)),
        _ => Err(failures.last().map_or("its addresses could not be read".into(), |it| it.cause.clone())),
    }
}
