//! What an analysis of a few devices has looked for beyond them. Its caller reads the devices that these lead to,
//! and runs it again.

use std::net::IpAddr;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use indexmap::IndexSet;
use netsextant_model::mac::Mac;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Lead {
    /// By its name in the inventory.
    Device(String),
    /// By what LLDP or CDP calls it, where that is no name of the inventory.
    Advertised(String),
    /// Whoever has this address.
    Holder(IpAddr),
    /// Whoever has an interface in this address's subnet.
    Subnet(IpAddr),
    /// Whoever has this MAC on an interface.
    Owner(Mac),
    /// The switch that this MAC is plugged into.
    Edge(Mac),
    AddressInArp(IpAddr),
    MacInArp(Mac),
}

/// What of an answer may differ once the other devices are read.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Open {
    #[default]
    Nothing,
    /// It stands on what was read, and others may add to it.
    Detail,
    /// It rests on something not being there.
    Verdict,
}

#[derive(Default)]
pub struct Wants {
    pub leads: IndexSet<Lead>,
    /// These may be many, and are followed only if the verdict is still open after the others.
    pub last_resorts: IndexSet<Lead>,
    pub open: Open,
    /// The addresses that were looked up, and that none of the devices has.
    pub(crate) unheld: IndexSet<IpAddr>,
}

/// The default takes no note of anything, for a fleet that is whole.
#[derive(Clone, Default)]
pub struct Leads(Option<Arc<Mutex<Wants>>>);

impl Leads {
    pub fn noting() -> Self {
        Self(Some(Arc::default()))
    }

    /// Whether devices have been left out.
    pub(crate) fn are_noted(&self) -> bool {
        self.0.is_some()
    }

    fn wants(&self) -> Option<MutexGuard<'_, Wants>> {
        Some(self.0.as_ref()?.lock().unwrap_or_else(PoisonError::into_inner))
    }

    pub(crate) fn add(&self, lead: Lead) {
        self.wants().into_iter().for_each(|mut wants| _ = wants.leads.insert(lead.clone()));
    }

    pub(crate) fn add_last_resort(&self, lead: Lead) {
        self.wants().into_iter().for_each(|mut wants| _ = wants.last_resorts.insert(lead.clone()));
    }

    pub(crate) fn looked_up(&self, address: IpAddr, is_held: bool) {
        if let Some(mut wants) = self.wants() {
            wants.leads.insert(Lead::Holder(address));
            wants.unheld.extend((!is_held).then_some(address));
        }
    }

    /// Whether an address other than these was looked up in vain.
    pub(crate) fn has_unheld_beside(&self, hosts: &[IpAddr]) -> bool {
        self.wants().is_some_and(|wants| wants.unheld.iter().any(|address| !hosts.contains(address)))
    }

    pub(crate) fn leave_open(&self, open: Open) {
        self.wants().into_iter().for_each(|mut wants| wants.open = wants.open.max(open));
    }

    pub fn take(&self) -> Wants {
        self.wants().map(|mut wants| std::mem::take(&mut *wants)).unwrap_or_default()
    }
}
