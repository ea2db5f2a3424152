//! Writing parts of netsextant.yaml, for `init` and `discover`. What a device or a user said stays one value.

use std::fmt::Write;

use netsextant_engine::{Discovery, Found};
use netsextant_model::device::Transport;
use netsextant_model::names::excerpt;

use crate::login_flags::LoginFlags;

/// Plain where YAML would read that very text, and else in JSON's quotes, which YAML shares.
pub fn scalar(text: &str) -> String {
    let is_plain = text.starts_with(|c: char| c.is_ascii_alphanumeric() || c == '/')
        && text.chars().all(|c| c.is_ascii_alphanumeric() || "_-./".contains(c))
        && !text.eq_ignore_ascii_case("null");
    if is_plain { text.to_owned() } else { serde_json::Value::from(text).to_string() }
}

fn comment(text: &str) -> String {
    excerpt(text, 400).replace(['\u{2028}', '\u{2029}', '\u{feff}'], " ")
}

/// What `login` already says is not repeated for each device.
pub fn devices(discovery: &Discovery, login: &LoginFlags) -> String {
    let mut text = String::from("devices:\n");
    for device in &discovery.found {
        _ = writeln!(text, "  {}: {{{}}}", scalar(&device.name), keys_of(device, login));
        for gap in &device.gaps {
            _ = writeln!(
                text,
                "  # {}",
                comment(&format!("{} may have more neighbours: {gap}", device.name))
            );
        }
    }
    text
}

fn keys_of(device: &Found, login: &LoginFlags) -> String {
    let mut keys = format!("address: {}, platform: {}", scalar(&device.address), device.platform);
    if device.transport != Transport::Ssh && login.transport.is_none() {
        _ = write!(keys, ", transport: {}", device.transport);
    }
    if let Some(port) = device.port.filter(|_| login.port.is_none()) {
        _ = write!(keys, ", port: {port}");
    }
    keys
}

/// One line for each.
pub fn left_out(discovery: &Discovery) -> Vec<String> {
    let lines = discovery.left_out.iter().map(|it| {
        let address =
            it.address.iter().filter(|address| **address != it.name).map(|address| format!(" at {address}"));
        let place = it.heard_at.iter().map(|place| format!(", heard on {place}"));
        comment(&format!("{}{}: {}", it.name, address.chain(place).collect::<String>(), it.reason))
    });
    lines.collect()
}

pub fn left_out_as_comments(discovery: &Discovery) -> String {
    let lines: String = left_out(discovery).iter().map(|line| format!("#   {line}\n")).collect();
    if lines.is_empty() { lines } else { format!("\n# Left out:\n{lines}") }
}
