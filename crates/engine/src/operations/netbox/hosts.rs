//! What NetBox has on record about a host, for `locate`.

use netsextant_access::runtime::until;
use netsextant_analysis::locate::Sought;
use netsextant_analysis::{Conclusion, End, Fleet};
use netsextant_model::interface::is_same;
use netsextant_netbox::dcim::{AssignedAddress, Interface, Port};
use netsextant_netbox::{Endpoint, Query};
use serde_json::json;
use tokio::time::Instant;

use super::records::Records;

const MOST_RECORDS_SHOWN: usize = 5;

impl Records {
    /// Adds what NetBox says of a host to where it was `found`.
    pub async fn beside(
        &self,
        fleet: &Fleet,
        sought: Sought,
        found: &[End],
        deadline: Option<Instant>,
        conclusion: &mut Conclusion,
    ) {
        let lines = until(deadline, self.about(fleet, sought, found))
            .await
            .unwrap_or_else(|| Err("it did not answer in time".into()));
        let lines = match lines {
            Ok(lines) if lines.is_empty() => vec!["has no record of it".into()],
            Ok(lines) => lines,
            Err(cause) => vec![format!("could not be read: {cause}")],
        };
        for line in lines {
            conclusion.say(format!("NetBox {line}"));
            conclusion.rows.push(json!({"role": "netbox", "record": line}));
        }
    }

    async fn about(&self, fleet: &Fleet, sought: Sought, found: &[End]) -> Result<Vec<String>, String> {
        let (mut lines, fields) = (Vec::new(), Query::of("fields", Interface::FIELDS));
        let interfaces: Vec<Interface> = match sought {
            Sought::Mac(mac) => {
                let physical: Vec<Interface> =
                    self.all(Endpoint::INTERFACES, fields.and("mac_address", mac)).await?;
                if physical.is_empty() {
                    let query = Query::of("fields", "id,name,virtual_machine").and("mac_address", mac);
                    let ports: Vec<Port> = self.all(Endpoint::VM_INTERFACES, query).await?;
                    for port in ports.iter().take(MOST_RECORDS_SHOWN) {
                        let machine = port.virtual_machine.as_ref().map_or("", |it| &it.name);
                        let place = self.masked(&format!("{machine} {}", port.name));
                        lines.push(format!("has {mac} on the virtual machine {place}"));
                    }
                }
                physical
            }
            Sought::Ip(address) => {
                let query = Query::of("fields", AssignedAddress::FIELDS).and("address", address);
                let (records, mut ids) =
                    (self.all::<AssignedAddress>(Endpoint::ADDRESSES, query).await?, Vec::new());
                for it in records.iter().take(MOST_RECORDS_SHOWN) {
                    let port = it.assigned_object.as_ref();
                    ids.extend(port.filter(|port| port.device.is_some()).map(|port| port.id.to_string()));
                    let owner = port.and_then(|port| {
                        Some(format!(
                            "on {} {}",
                            port.device.as_ref().or(port.virtual_machine.as_ref())?.name,
                            port.name
                        ))
                    });
                    let details = [
                        it.vrf.as_ref().map(|vrf| format!("in vrf {}", vrf.name)),
                        owner,
                        Some(it.dns_name.clone()),
                        Some(it.description.clone()),
                    ];
                    let details = details
                        .into_iter()
                        .flatten()
                        .filter(|it| !it.is_empty())
                        .map(|it| format!(", {}", self.masked(&it)));
                    lines.push(format!("has {}{}", it.address, details.collect::<String>()));
                }
                self.each(Endpoint::INTERFACES, fields, "id", ids).await?
            }
        };
        let shown = &interfaces[..interfaces.len().min(MOST_RECORDS_SHOWN)];
        for (interface, ends) in shown.iter().zip(self.far_ends(shown).await?) {
            let own = self.masked(&format!("{} {}", interface.device.name, interface.name));
            let is_found = |far: &End| {
                let is_there = |end: &End| {
                    let members =
                        fleet.get(&end.device).map(|it| it.members_of(&end.interface)).unwrap_or_default();
                    fleet.is_called(&end.device, &far.device)
                        && members.iter().any(|it| is_same(it, &far.interface))
                };
                found.iter().any(is_there)
            };
            lines.push(match ends.first() {
                None => format!("has no cable from {own} to another interface"),
                Some(far) if found.is_empty() => {
                    format!("has {own} cabled to {}", self.masked(&far.to_string()))
                }
                Some(far) => {
                    let verdict = if ends.iter().any(is_found) {
                        "which agrees"
                    } else {
                        "which is not where it was found"
                    };
                    format!("has {own} cabled to {}, {verdict}", self.masked(&far.to_string()))
                }
            });
        }
        Ok(lines)
    }
}
