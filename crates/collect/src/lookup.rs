//! What a path asks of the devices that it crosses, one at a time.

use std::net::IpAddr;

use netsextant_access::runtime::until;
use netsextant_analysis::DeviceState;
use netsextant_analysis::paths::Lookup;
use netsextant_model::failure::Failure;
use netsextant_model::state::{Route, Table, Vrf};
use tokio::time::Instant;

use crate::reader::Reader;
use crate::{Collector, Wanted};

pub struct LiveLookup {
    pub collector: Collector,
    pub deadline: Option<Instant>,
}

impl Lookup for LiveLookup {
    async fn route(
        &self,
        device: &str,
        vrf: &Vrf,
        address: IpAddr,
    ) -> Result<(Option<Route>, Vec<String>), Failure> {
        let host =
            self.collector.inventory.host(device).ok_or_else(|| Failure::new("it left the inventory", ""))?;
        let ask = async {
            let mut reader = Reader::new(self.collector.audited.read_session(host).await?);
            let route = reader.route_for(vrf, address.into()).await?;
            Ok((route, reader.notes))
        };
        let too_late = || Err(Failure::new("the call's time ran out; trace again from here", ""));
        until(self.deadline, Box::pin(ask)).await.unwrap_or_else(too_late)
    }

    async fn tables(&self, device: &str, tables: &[Table]) -> Option<DeviceState> {
        let host = self.collector.inventory.host(device)?;
        let wanted = Wanted { takes_configured_fhrp: true, ..Wanted::of(tables) };
        let answer = until(self.deadline, Box::pin(self.collector.read(host, &wanted))).await?.ok()?;
        Some(DeviceState::new(host.name.clone(), host.known_platform()?, answer.content.state))
    }
}
