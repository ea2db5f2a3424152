//! BGP sessions.

use serde::{Deserialize, Serialize};

use crate::state::columns::rough_time;
use crate::state::compare::{has_restarted, is_churn};
use crate::state::named_values::named_values;
use crate::state::row::{Presence, Row};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct BgpPeer {
    pub vrf: String,
    /// An address, or the interface of an unnumbered session.
    pub peer: String,
    pub remote_as: Option<u32>,
    pub local_as: Option<u32>,
    pub state: BgpState,
    /// Accepted, over all address families.
    pub prefixes: Option<u64>,
    /// In this state. Devices round it down, by as much as a week.
    pub for_seconds: Option<u64>,
    pub reason: Option<String>,
}

named_values! {
    pub enum BgpState {
        Idle = "idle",
        Connect = "connect",
        Active = "active",
        OpenSent = "opensent",
        OpenConfirm = "openconfirm",
        Established = "established",
        /// By its configuration.
        Shut = "shut",
    }
}

impl Row for BgpPeer {
    const PRESENCE: Presence = Presence::WhenConfigured;
    const KEY_COLUMNS: &[(&str, &str)] = &[("peer", "peer "), ("vrf", "in vrf ")];
    const SUMMARY_COLUMNS: &[&str] = &["state"];
    const VOLATILE: &[&str] = &["prefixes", "for_seconds", "reason"];
    const HAS_VRFS: bool = true;

    type Key = (String, String);

    fn key(&self) -> Self::Key {
        (self.vrf.clone(), self.peer.clone())
    }

    /// A summary has a row for each address family.
    fn merge(&mut self, later: Self) {
        if self.state != BgpState::Established {
            if later.state == BgpState::Established {
                *self = later;
            }
        } else if let Some(more) = later.prefixes {
            self.prefixes = Some(self.prefixes.unwrap_or(0).saturating_add(more));
        }
    }

    fn interfaces_mut(&mut self) -> Vec<&mut String> {
        Vec::new()
    }

    fn volatile_changes(&self, later: &Self, elapsed: u64) -> Vec<String> {
        let mut changes = Vec::new();
        let (was, is) = (self.prefixes.unwrap_or(0), later.prefixes.unwrap_or(0));
        if !is_churn(was, is) {
            changes.push(format!("{was} -> {is} prefixes"));
        }
        if [self, later].iter().all(|it| it.state == BgpState::Established)
            && let Some((was, is)) = self.for_seconds.zip(later.for_seconds)
            && was != is
            && has_restarted((was, is), elapsed, 3)
        {
            changes.push(format!("was reset {} ago", rough_time(is)));
        }
        changes
    }

    fn reason(&self) -> Option<&str> {
        self.reason.as_deref()
    }
}
