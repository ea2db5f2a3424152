//! NetBox's changelog, as events of a timeline.

use jiff::Timestamp;
use netsextant_analysis::timeline::{Event, Kind, Source};
use netsextant_inventory::Host;
use netsextant_model::time::Period;
use netsextant_netbox::Query;
use serde_json::Value;

use super::Records;
use super::cells::{BRIEF_CHARS, cell};
use super::changes::{FIELDS, endpoint_of, what_changed};

const MOST_CHANGES: usize = 500;

impl Records {
    /// The changes to these devices, their interfaces and their addresses, and with `is_of_all` every other too. With
    /// them comes what is missing.
    pub(in crate::operations) async fn changelog(
        self,
        since: Timestamp,
        hosts: &[&Host],
        is_of_all: bool,
    ) -> Result<(Vec<Event>, Option<String>), String> {
        let client = self.client()?;
        let query = Query::of("fields", format!("{FIELDS},changed_object_id,changed_object"))
            .and("time_after", format!("{since:.0}"));
        let listing =
            async { client.list_all::<Value>(endpoint_of(client).await?, query, MOST_CHANGES, None).await };
        let listing = listing.await.map_err(|error| self.masked(&error.to_string()))?;
        let mut events = Vec::new();
        for change in &listing.rows {
            let (change, device) = (self.masked_object(change)?, device_of(change, hosts));
            let text = |name: &str| cell(&change[name], BRIEF_CHARS);
            let Some(time) = text("time").parse().ok().filter(|_| is_of_all || device.is_some()) else {
                continue;
            };
            let what = Some(what_changed(&change)).filter(|it| !it.is_empty()).map(|it| format!(": {it}"));
            let [user, action, kind, object] =
                ["user_name", "action", "changed_object_type", "object_repr"].map(text);
            let words = format!("in NetBox, {user} did {action} {kind} {object}{}", what.unwrap_or_default());
            events.push(Event::new(
                device.unwrap_or_default(),
                Kind::NetBox,
                Period::at(time),
                words,
                Source::NetBox,
            ));
        }
        let gap = (!listing.is_complete()).then(|| {
            format!("Of NetBox's {} changes, only the newest {MOST_CHANGES} were read.", listing.total)
        });
        Ok((events, gap))
    }
}

/// An object that has been deleted tells its device only by its id.
fn device_of<'a>(change: &Value, hosts: &[&'a Host]) -> Option<&'a str> {
    let object = &change["changed_object"];
    let mut ids = vec![&change["postchange_data"]["device"], &change["prechange_data"]["device"]];
    let mut names = Vec::new();
    if change["changed_object_type"] == "dcim.device" {
        ids.push(&change["changed_object_id"]);
        names.push(&change["object_repr"]);
    }
    for device in [&object["device"], &object["assigned_object"]["device"]] {
        ids.push(&device["id"]);
        names.push(&device["name"]);
    }
    let is_meant = |host: &&&Host| match host.device.as_ref().ok().and_then(|it| it.netbox_id) {
        Some(id) => ids.iter().any(|it| it.as_u64() == Some(id)),
        None => names.iter().any(|it| it.as_str().is_some_and(|name| name.eq_ignore_ascii_case(&host.name))),
    };
    hosts.iter().find(is_meant).map(|host| host.name.as_str())
}
