//! What each device of the inventory says of itself, its neighbours and its addresses.

use std::sync::Arc;

use netsextant_core::Platform;
use netsextant_inventory::Host;
use netsextant_platforms::addresses::InterfaceAddress;
use netsextant_platforms::neighbors::{Neighbor, Protocol, Unreadable};
use netsextant_platforms::profile;
use tokio::sync::Semaphore;

use crate::fleet::Spread;
use crate::gate::{Failure, Pass, Visit};
use crate::{Call, Engine, Error, state_reader};

pub struct Observed {
    pub hostname: String,
    /// For each protocol that the platform is asked about.
    pub neighbors: Vec<(Protocol, Result<Vec<Neighbor>, Unreadable>)>,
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
        let (hosts, window, pass) = (job.select_or_all(None)?, Arc::new(Semaphore::new(at_once)), job.pass);
        let total = hosts.len();
        let mut spread = Spread::start(hosts, at_once, move |host| {
            let (pass, window) = (pass.clone(), window.clone());
            async move {
                let _place = window.acquire().await;
                observe(&pass, &host).await
            }
        });
        let mut all = Vec::new();
        while let Some((host, observed)) = spread.next().await {
            all.push((host.name.clone(), observed));
            (call.progress)(all.len(), total);
        }
        Ok(all)
    }
}

async fn observe(pass: &Pass, host: &Host) -> Result<Observed, Failure> {
    let mut visit = pass.visit(host).await?;
    let outcome = ask(&mut visit).await;
    visit.hang_up();
    outcome
}

async fn ask(visit: &mut Visit<'_>) -> Result<Observed, Failure> {
    let (platform, profile) = (visit.device().platform, profile(visit.device().platform));
    let identity = visit.read(&profile.identity()).await?;
    let hostname = visit.prompt_name().unwrap_or_else(|| identity.as_str().trim().to_owned());
    let mut neighbors = Vec::new();
    // Classic IOS is asked for CDP alone: its LLDP is off unless someone turned it on.
    for source in
        profile.neighbors().iter().filter(|it| platform != Platform::Ios || it.protocol == Protocol::Cdp)
    {
        neighbors.push((source.protocol, state_reader::neighbors::ask(visit, source).await?));
    }
    let addresses = async {
        let mut outputs = Vec::new();
        for read in (profile.addresses().reads)() {
            outputs.push(
                visit.read(&read).await.map_err(|failure| format!("`{}`: {}", read.wire(), failure.cause))?,
            );
        }
        let outputs: Vec<&str> = outputs.iter().map(|text| text.as_str()).collect();
        (profile.addresses().parse)(&outputs)
            .ok_or_else(|| "its table of addresses was not understood".to_owned())
    };
    Ok(Observed { hostname, neighbors, addresses: addresses.await })
}
