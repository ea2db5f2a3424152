//! Finding devices from a few seeds, by what their neighbours advertise.

mod crawl;
mod ranges;
mod visit;

use std::sync::Arc;

use netsextant_collect::{FanOut, Window};
use netsextant_inventory::Host;
use netsextant_model::Error;

use self::crawl::Crawl;
pub use self::crawl::{Discovery, Found, LeftOut};
pub use self::ranges::Ranges;
use crate::{Call, Engine};

impl Engine {
    /// The operator named the seeds. Any other device is sent credentials only at an address within `ranges`.
    pub async fn discover(&self, seeds: &str, ranges: Ranges, call: &Call) -> Result<Discovery, Error> {
        let job = self.job(call, "discover", Some(seeds))?.resolving(Some(seeds)).await;
        let mut crawl = Crawl::new(job.select(seeds)?, ranges, job.inventory.clone());
        let (collector, mut done) = (job.collector(), 0);
        loop {
            let hosts = crawl.next_round();
            if hosts.is_empty() {
                return Ok(crawl.finish());
            }
            let (collector, count) = (collector.clone(), hosts.len());
            let visit = move |host: Arc<Host>| visit::visit(collector.clone(), host);
            let fan_out = FanOut::start(hosts, Window::Started(self.limits.concurrency), visit);
            crawl.take_in(
                fan_out.collect(|of_round, _| (call.progress)(done + of_round, done + count)).await?,
            );
            done += count;
        }
    }
}
