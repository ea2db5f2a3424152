//! Whom a password that was given to `init` will be sent to, where the person may not expect it.

use netsextant_inventory::Inventory;
use netsextant_model::names::list_at_most;

const MOST_NAMES: usize = 5;

/// `inventory` was read without that password, so it goes to each host that has none.
pub fn surprises(inventory: &Inventory, username: Option<&str>) -> Vec<String> {
    let (mut as_others, mut unknown) = (Vec::new(), Vec::new());
    for host in inventory.hosts().iter().filter(|host| !host.is_barred) {
        let Ok(device) = &host.device else { continue };
        if device.endpoint.password.is_some() {
            continue;
        }
        match device.endpoint.username.as_ref().map(|it| it.as_str()) {
            Some(own) if username.is_some_and(|given| given != own) => {
                as_others.push(format!("{} as {own}", host.name))
            }
            _ if host.platform.is_none() => unknown.push(host.name.clone()),
            _ => {}
        }
    }
    let listed =
        |names: &[String]| list_at_most(&Vec::from_iter(names.iter().map(String::as_str)), MOST_NAMES);
    let groups =
        [(as_others, "with another user name"), (unknown, "that name no platform, and may be servers")];
    let filled = groups.into_iter().filter(|(names, _)| !names.is_empty());
    filled
        .map(|(names, kind)| format!("Your password also goes to hosts {kind}: {}", listed(&names)))
        .collect()
}
