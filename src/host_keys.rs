use netsextant_cli::exit::{Outcome, Stopped};
use netsextant_cli::host_keys::forget_in;

use crate::network_choice::NetworkChoice;
use crate::startup;

pub async fn forget(choice: &NetworkChoice, target: &str, jump_hosts: bool) -> Result<Outcome, Stopped> {
    forget_in(&startup::start(choice).await?.engine, target, jump_hosts).await
}
