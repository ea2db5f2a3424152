//! A host's address and login, from its variables and then from the configuration's defaults.

use std::time::Duration;

use netsextant_inventory::ansible::AnsibleHost;
use netsextant_inventory::eos::{self, Issue};
use netsextant_inventory::spec::{self, Spec};
use netsextant_inventory::yaml::Node;
use netsextant_model::Secret;
use netsextant_model::device::{Allow, Transport};
use netsextant_model::secret::Password;
use netsextant_platforms::known;

use super::config::EosConfig;

/// The device, and what keeps it from being dialled.
pub fn resolve(host: &AnsibleHost, config: &EosConfig) -> (Spec, Option<Issue>) {
    if !eos::is_eligible(host) {
        return (Spec { platform: Some(Err("it is not EOS".into())), ..Spec::default() }, None);
    }
    let boolean = |name| host.node(name).and_then(Node::as_boolean);
    let verify_tls = boolean("mcp_validate_certs").or(boolean("ansible_httpapi_validate_certs"));
    let mut spec = Spec {
        platform: Some(Ok(known::EOS)),
        transport: Some(Ok(Transport::Eapi)),
        address: host.variable("ansible_host").map(|text| spec::address(&text?)),
        port: host.variable("ansible_httpapi_port").map(|text| spec::port(&text?)).or(config.port.map(Ok)),
        verify_tls: verify_tls.or(config.validate_certs).map(Ok),
        ca_file: config.ca_file.clone().map(Ok),
        timeout: Some(Ok(Duration::from_millis(config.read_timeout_ms as u64))),
        allow: Some(Ok(if eos::is_readable(host) { Allow::READ } else { Allow::NOTHING })),
        ..Spec::default()
    };
    let username = host.variable("mcp_user").or_else(|| host.variable("ansible_user"));
    let username = username.or(config.user.clone().map(Ok));
    let username = username.unwrap_or(Err("set ansible_user, or defaultConnection.ansibleUser".into()));
    let username = username
        .and_then(|text| spec::username(&text))
        .map_err(|cause| ("connection_username_missing", cause));
    match username.and_then(|username| Ok((username, password(host, config)?))) {
        Ok((username, password)) => {
            (spec.username, spec.password) = (Some(Ok(username)), Some(Ok(Password::Known(password))));
            (spec, None)
        }
        Err((code, cause)) => {
            let message = format!("host {}: {cause}", host.name);
            spec.password = Some(Err(cause));
            (spec, Some(Issue { code, message, path: Some(format!("hosts.{}", host.name)) }))
        }
    }
}

fn password(host: &AnsibleHost, config: &EosConfig) -> Result<Secret, (&'static str, String)> {
    let missing = |cause: String| ("connection_password_source_missing", cause);
    let variable = match (host.variable("mcp_password_env"), host.variable("ansible_password")) {
        (Some(_), Some(_)) => {
            return Err((
                "connection_password_source_invalid",
                "it has both mcp_password_env and ansible_password".into(),
            ));
        }
        (None, Some(password)) => return password.and_then(|text| spec::secret(&text)).map_err(missing),
        (Some(variable), None) => variable.map_err(missing)?,
        (None, None) => config.password_env.clone().ok_or_else(|| {
            missing("set mcp_password_env or ansible_password, or defaultConnection.mcpPasswordEnv".into())
        })?,
    };
    if !config.secret_env_prefixes.iter().any(|prefix| variable.starts_with(prefix)) {
        let cause =
            format!("its password's variable must start with {}", config.secret_env_prefixes.join(" or "));
        return Err(("connection_password_env_prefix_invalid", cause));
    }
    spec::secret_from_environment(&variable, host.environment())
        .map_err(|cause| ("connection_password_env_missing", cause))
}
