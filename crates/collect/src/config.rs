//! Reading a configuration, for the operations that show or search it.

use netsextant_access::AuditedCall;
use netsextant_access::runtime::block_if_large;
use netsextant_inventory::Host;
use netsextant_model::failure::Failure;
use netsextant_model::names::excerpt;
use netsextant_platforms::{ConfigRead, ConfigSource, profile};
use netsextant_redact::Masked;
use netsextant_redact::filter::{self, Filter};

/// What a device prints around its configuration, even to an account that may see none of it.
const FRAME: [&str; 7] = [
    "!",
    "#",
    "Building configuration",
    "Current configuration",
    "Using ",
    "boot-start-marker",
    "boot-end-marker",
];

/// The configuration through `filter`, and what limits its meaning.
pub async fn read(
    audited: &AuditedCall,
    host: &Host,
    source: ConfigSource,
    filter: Option<&Filter>,
) -> Result<(Masked, Vec<String>), Failure> {
    let mut session = audited.read_session(host).await?;
    let device = session.device();
    let platform = device.platform;
    let read = profile(platform).config(source).ok_or_else(|| {
        Failure::new(
            format!("{platform} hosts have no one configuration to read"),
            format!("leave it out with `!{platform}`"),
        )
    })?;
    let text = session.read(&read).await?;
    drop(session);

    let is_frame =
        |line: &str| matches!(line, "" | "end") || FRAME.iter().any(|start| line.starts_with(start));
    let mut statements = text.as_str().lines().map(str::trim).filter(|line| !is_frame(line));
    match (statements.next(), statements.next()) {
        (None, _) => {
            let step = match profile(platform).for_a_limited_account(&read) {
                Some(other) => format!("have the operator permit `{}` to the account", other.wire()),
                None => "have the operator check that the account may read the configuration".into(),
            };
            return Err(Failure::new("it shows an empty configuration", step));
        }
        (Some(only), next) if next.is_none() || (only.starts_with('%') && statements.next().is_none()) => {
            let cause = format!("in place of a configuration it said: {}", excerpt(only, 200));
            return Err(Failure::new(cause, "try again later"));
        }
        _ => {}
    }
    let mut notes = Vec::new();
    if source == ConfigSource::Startup && !profile(platform).has_startup_config() {
        notes.push(format!("{} boots with its committed configuration, which this is", platform.name()));
    }
    if profile(platform).hides_parts_of(text.as_str()) {
        notes.push("parts of its configuration are hidden from this account".into());
    }
    let filters = filter.map(std::slice::from_ref).unwrap_or_default();
    let (text, caveats) = block_if_large(text.as_str().len(), || filter::narrow(text, filters));
    notes.extend(caveats);
    let read = ConfigRead { device, source, is_empty: text.as_str().is_empty() };
    notes.extend(profile(platform).config_caveats(&read).into_iter().map(String::from));
    Ok((text, notes))
}
