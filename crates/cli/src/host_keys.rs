//! Forgetting learned host keys, and telling the operator what is left to do.

use netsextant_engine::{Audience, Engine};

use crate::exit::{Outcome, Stopped};
use crate::terminal::{self, say};

pub async fn forget_in(engine: &Engine, target: &str, jump_hosts: bool) -> Result<Outcome, Stopped> {
    let hosts = engine.forget_host_key(target, jump_hosts, &terminal::call(Audience::Person)).await?;
    if hosts.is_empty() {
        let what = if jump_hosts { "behind a jump host" } else { "reached over SSH" };
        return Err(Stopped::Usage(format!("no usable device in the target is {what}")));
    }
    let mut outcome = Outcome::Done;
    for host in hosts {
        say(format_args!(
            "{}: {}",
            host.name,
            if host.keys == 0 { "no key had been learned" } else { "key forgotten" }
        ))?;
        for file in host.user_files {
            let file = file.to_string_lossy();
            let command =
                shlex::try_join(["ssh-keygen", "-f", &file, "-R", &host.known_as]).unwrap_or_default();
            say(format_args!("  a file of your own also holds its key; to remove that, run: {command}"))?;
            outcome = Outcome::NotWell;
        }
    }
    Ok(outcome)
}
