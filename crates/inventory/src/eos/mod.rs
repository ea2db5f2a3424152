//! eos-mcp-server's inventory. The Ansible reader reads it; this is the layer of rules that it adds: a
//! strict structure, typed variables, and no ties between groups. It has no templates, `group_vars` or
//! host ranges.

mod report;
mod structure;
mod variables;

use std::path::Path;

pub use self::report::{Invalid, Issue, Schema};
pub use self::variables::{is_eligible, is_readable, may_ping};
use crate::ansible::{self, Ansible, PlainError};
use crate::error::ConfigError;
use crate::spec::Source;
use crate::yaml::{self, Duplicates};
use crate::{Environment, file};

/// As a source of `netsextant.yaml`, whose `defaults` may give the login.
pub(crate) fn source(path: &Path, environment: Environment) -> Result<Source, ConfigError> {
    let (_, ansible) = validated(path, environment).map_err(|invalid| {
        let messages: Vec<&str> = invalid.issues.iter().map(|issue| issue.message.as_str()).collect();
        ConfigError::whole(messages.join("\n"))
    })?;
    Ok(ansible.preferring_eapi().into_source())
}

/// The file's schema and content, if it keeps all the rules.
pub fn validated<'a>(path: &Path, environment: Environment<'a>) -> Result<(Schema, Ansible<'a>), Invalid> {
    let stop = |schema, code, error: ConfigError| Invalid { schema, issues: vec![Issue::new(code, error)] };
    let text = file::read_text(path).map_err(|error| stop(None, "inventory_validation_failed", error))?;
    let root = yaml::parse(&text, path, Duplicates::Refused)
        .map_err(|error| stop(None, "inventory_yaml_invalid", error))?;
    let schema = structure::check(&root)?;
    let ansible = ansible::plain(&root, path, schema == Schema::Simplified, environment).map_err(
        |error| match error {
            PlainError::Content(error) => stop(Some(schema), "inventory_validation_failed", error),
            PlainError::Cycle(cycle) => {
                stop(Some(schema), "inventory_group_cycle", ConfigError::new(path, cycle))
            }
        },
    )?;
    let issues = variables::check(&ansible);
    if issues.is_empty() { Ok((schema, ansible)) } else { Err(Invalid { schema: Some(schema), issues }) }
}
