//! From Ansible's connection variables to a device.

use netsextant_model::Platform;
use netsextant_model::device::{Allow, Transport};
use netsextant_model::names::excerpt;
use netsextant_model::secret::Password;
use netsextant_platforms::profile;

use super::AnsibleHost;
use crate::spec::{self, EapiLogin, Field, SourcedHost, Spec};
use crate::{file, yaml};

/// Any of these says that an EOS host is reached over eAPI.
const EAPI_VARIABLES: [&str; 4] =
    ["mcp_platform", "mcp_validate_certs", "ansible_httpapi_port", "ansible_httpapi_validate_certs"];
// The spelling that Ansible prefers for a connection comes first, and the other connection's last.
const SSH_PASSWORDS: [&str; 5] = [
    "ansible_ssh_password",
    "ansible_ssh_pass",
    "ansible_password",
    "ansible_httpapi_password",
    "ansible_httpapi_pass",
];
const EAPI_PASSWORDS: [&str; 5] = [
    "ansible_httpapi_password",
    "ansible_httpapi_pass",
    "ansible_password",
    "ansible_ssh_password",
    "ansible_ssh_pass",
];

pub fn host(host: &AnsibleHost, prefers_eapi: bool) -> SourcedHost {
    let variables = &host.variables;
    let boolean = |name: &str| {
        variables.field(&[name], |text| yaml::boolean(text).ok_or(format!("{name} must be true or false")))
    };
    let connection = variables.field(&["ansible_connection"], |text| {
        Ok(text.trim().rsplit('.').next().unwrap_or_default().to_owned())
    });
    let platform = variables.field(&["ansible_network_os", "mcp_platform"], spec::platform);

    let implies_eapi = speaks(&platform, Transport::Eapi)
        && (prefers_eapi || EAPI_VARIABLES.iter().any(|name| host.node(name).is_some()));
    let mut transport = match connection.clone() {
        Some(name) => name.and_then(|name| transport(&name, &platform)).transpose(),
        None => implies_eapi.then_some(Ok(Transport::Eapi)),
    };
    let port = match (&transport, &connection) {
        (_, Some(Ok(name))) if name == "httpapi" => None,
        (Some(Ok(Transport::Ssh)), Some(Ok(name))) if name == "netconf" => None,
        _ => variables.field(&["ansible_ssh_port", "ansible_port"], spec::port),
    };
    if transport == Some(Ok(Transport::Eapi)) && boolean("ansible_httpapi_use_ssl") == Some(Ok(false)) {
        transport = Some(Err("ansible_httpapi_use_ssl is false, and eAPI is used only over HTTPS".into()));
    }

    let key_file = variables.field(&["ansible_ssh_private_key_file", "ansible_private_key_file"], |path| {
        Ok(file::resolve(path, variables.directory, variables.environment))
    });
    let locked = variables.locked_file.filter(|_| key_file.is_none()).map(|cause| Err(cause.clone()));
    let password = |names: &[&str]| {
        let password = variables
            .field(&["mcp_password_env"], |name| spec::secret_from_environment(name, variables.environment))
            .or_else(|| variables.field(names, spec::secret));
        password.or_else(|| locked.clone()).map(|password| password.map(Password::Known))
    };
    let eapi_login = EapiLogin {
        port: variables.field(&["ansible_httpapi_port"], spec::port),
        password: password(&EAPI_PASSWORDS),
    };
    let enable_names = ["ansible_enable_pass", "ansible_become_pass", "ansible_become_password"];
    let ssh_options: Vec<_> = ["ansible_ssh_common_args", "ansible_ssh_extra_args", "ansible_ssh_args"]
        .into_iter()
        .filter_map(|name| {
            variables.field(&[name], |text| shlex::split(text).ok_or(format!("{name} has an open quote")))
        })
        .collect();

    let spec = Spec {
        platform,
        transport,
        address: variables.field(&["ansible_ssh_host", "ansible_host"], spec::address),
        port,
        verify_tls: boolean("mcp_validate_certs").or_else(|| boolean("ansible_httpapi_validate_certs")),
        ca_file: variables.field(&["ansible_httpapi_ca_path"], |path| {
            Ok(file::resolve(path, variables.directory, variables.environment))
        }),
        username: variables.field(&["mcp_user", "ansible_ssh_user", "ansible_user"], spec::username),
        password: password(&SSH_PASSWORDS),
        eapi_login: Some(Box::new(eapi_login)),
        key_file,
        enable_password: variables
            .field(&enable_names, spec::secret)
            .filter(|_| boolean("ansible_become") != Some(Ok(false))),
        ssh_options: (!ssh_options.is_empty())
            .then(|| ssh_options.into_iter().collect::<Result<Vec<_>, _>>().map(|all| all.concat())),
        timeout: variables.field(&["ansible_command_timeout"], spec::seconds),
        allow: boolean("mcp_read_allowed")
            .filter(|allowed| *allowed != Ok(true))
            .map(|read| read.map(|_| Allow::NOTHING)),
        groups: host.groups.iter().map(|group| excerpt(group, 253)).collect(),
        ..Spec::default()
    };
    let assumed = Spec { recognises_platform: true, ..Spec::default() };
    SourcedHost { name: host.name.to_owned(), spec, assumed }
}

fn speaks(platform: &Field<Platform>, api: Transport) -> bool {
    matches!(platform, Some(Ok(platform)) if profile(*platform).speaks(api))
}

fn transport(connection: &str, platform: &Field<Platform>) -> Result<Option<Transport>, String> {
    match connection {
        "network_cli" | "ssh" | "paramiko" | "paramiko_ssh" | "libssh" | "smart" => Ok(Some(Transport::Ssh)),
        "telnet" => Ok(Some(Transport::Telnet)),
        // Older playbooks run network modules locally, and those open their own connection.
        "local" if platform.is_some() => Ok(None),
        "netconf" if speaks(platform, Transport::Netconf) => Ok(Some(Transport::Netconf)),
        "httpapi" if speaks(platform, Transport::Eapi) => Ok(Some(Transport::Eapi)),
        // We speak no other platform's API, and those devices have SSH too.
        "netconf" | "httpapi" => Ok(Some(Transport::Ssh)),
        other => {
            Err(format!("ansible_connection is `{}`, not SSH, Telnet, NETCONF or eAPI", excerpt(other, 40)))
        }
    }
}
