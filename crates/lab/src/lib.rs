//! The lab, as Network Lab MCP has it: what an assistant is told of it, terminals that a person can
//! watch, discovery, and the operator's shell. Its files are read by the inventory crate, and its
//! devices are reached through the engine.
//!
//! An error is a short message that holds no credential.

pub mod briefing;
mod discovery;
pub mod init;
pub mod logs;
pub mod shell;
pub mod terminals;

use netsextant_inventory::lab::{AccessInfo, Kind, Root};
use netsextant_model::Secret;

/// The passwords to mask. They are of every access-info, since a session may outlast the selection. The
/// selected one must be readable.
fn login_secrets(root: &Root) -> Result<Vec<Secret>, String> {
    let (settings, mut secrets) = (root.settings().map_err(message)?.tree, Vec::new());
    for name in root.names(Kind::AccessInfo) {
        match root.definition(Kind::AccessInfo, &name) {
            Ok(tree) => secrets.extend(AccessInfo { name, tree }.secrets()),
            Err(error) if Kind::AccessInfo.selected(&settings).contains(&name.as_str()) => {
                return Err(format!("its passwords can't be masked: {error}"));
            }
            Err(_) => {}
        }
    }
    Ok(secrets)
}

/// A device's name as a tmux session's or a folder's, which gives `.`, `:` and `#` meanings of their own.
fn escaped(name: &str) -> String {
    let escape = |byte: u8| match byte {
        b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9' | b'_' | b'-' => char::from(byte).to_string(),
        _ => format!("+{byte:02X}"),
    };
    name.bytes().map(escape).collect()
}

fn unescaped(name: &str) -> Option<String> {
    let mut parts = name.split('+');
    let mut bytes = parts.next()?.as_bytes().to_vec();
    for part in parts {
        let (code, rest) = part.split_at_checked(2)?;
        bytes.extend(hex::decode(code).ok()?.into_iter().chain(rest.bytes()));
    }
    String::from_utf8(bytes).ok()
}

fn message(error: impl ToString) -> String {
    error.to_string()
}
