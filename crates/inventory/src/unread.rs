//! An inventory that waits for NetBox. It is of use without it, and says what it lacks.

use std::fmt;

use netsextant_netbox::Query;

use crate::config::Config;
use crate::spec::Source;
use crate::{Inventory, assemble, netbox};

#[derive(Clone)]
pub(crate) enum Slot {
    Read(Source),
    NetBox(Query),
}

pub struct Unread {
    config: Config,
    sources: Vec<Slot>,
}

impl Unread {
    /// The inventory of the sources that are read, and what reads the others.
    pub(crate) fn start(config: Config, sources: Vec<Slot>) -> Result<(Inventory, Option<Self>), String> {
        if sources.iter().all(|slot| matches!(slot, Slot::Read(_))) {
            return Ok((assemble::inventory(&config, already_read(sources), None)?, None));
        }
        let unread = Self { config, sources };
        Ok((unread.without_netbox("NetBox has not answered yet.")?, Some(unread)))
    }

    /// Asks NetBox. If that fails, the inventory's `missing` says why.
    pub async fn read(&self) -> Inventory {
        let whole = self.whole().await;
        whole.or_else(|cause| self.without_netbox(&cause)).unwrap_or_default()
    }

    async fn whole(&self) -> Result<Inventory, String> {
        let it = self.config.netbox.as_ref().ok_or("NetBox is not configured.")?;
        let choices: Vec<&Query> = self
            .sources
            .iter()
            .filter_map(|slot| if let Slot::NetBox(filters) = slot { Some(filters) } else { None })
            .collect();
        let from_netbox = netbox::read(&*it.client.clone()?, &choices, &it.platforms).await?;
        let mut sources = already_read(self.sources.clone());
        sources.insert(
            self.sources.iter().take_while(|slot| matches!(slot, Slot::Read(_))).count(),
            from_netbox,
        );
        assemble::inventory(&self.config, sources, None)
    }

    fn without_netbox(&self, cause: &str) -> Result<Inventory, String> {
        let missing = format!("NetBox's devices are not in the inventory. {cause}");
        assemble::inventory(&self.config, already_read(self.sources.clone()), Some(missing))
    }
}

fn already_read(slots: Vec<Slot>) -> Vec<Source> {
    slots
        .into_iter()
        .filter_map(|slot| if let Slot::Read(source) = slot { Some(source) } else { None })
        .collect()
}

impl fmt::Debug for Unread {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Unread").finish_non_exhaustive()
    }
}
