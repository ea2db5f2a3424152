//! From Ansible's connection variables to a device.

use netsextant_model::Platform;
use netsextant_model::device::{Allow, Transport};
use netsextant_model::names::excerpt;
use netsextant_model::secret::Password;
use netsextant_platforms::profile;

use super::AnsibleHost;
use super::settings::{self, Settings};
use super::ssh_plugins::SshVariables;
use crate::spec::{self, EapiLogin, Field, SourcedHost, Spec};
use crate::yaml;

/// Any of these says that an EOS host is reached over eAPI.
const EAPI_VARIABLES: [&str; 4] =
    ["mcp_platform", "mcp_validate_certs", "ansible_httpapi_port", "ansible_httpapi_validate_certs"];
/// Of other connections than the host's. They serve where it has no other.
const OTHER_PASSWORDS: [&str; 7] = [
    "ansible_httpapi_password",
    "ansible_httpapi_pass",
    "ansible_netconf_password",
    "ansible_libssh_password",
    "ansible_libssh_pass",
    "ansible_paramiko_password",
    "ansible_paramiko_pass",
];
// The spelling that Ansible prefers for eAPI comes first, and SSH's last.
const EAPI_PASSWORDS: [&str; 5] = [
    "ansible_httpapi_password",
    "ansible_httpapi_pass",
    "ansible_password",
    "ansible_ssh_password",
    "ansible_ssh_pass",
];

pub fn host(host: &AnsibleHost, settings: &Settings, prefers_eapi: bool) -> SourcedHost {
    let variables = &host.variables;
    let boolean = |name: &str| {
        variables.field(&[name], |text| yaml::boolean(text).ok_or(format!("{name} must be true or false")))
    };
    let connection = variables.field(&["ansible_connection"], |text| {
        Ok(text.trim().rsplit('.').next().unwrap_or_default().to_owned())
    });
    let ssh = SshVariables::new(
        variables,
        connection.as_ref().and_then(|it| it.as_deref().ok()).unwrap_or_default(),
    );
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
        _ => ssh.field(&["port"], spec::port),
    };
    if transport == Some(Ok(Transport::Eapi)) && boolean("ansible_httpapi_use_ssl") == Some(Ok(false)) {
        transport = Some(Err("ansible_httpapi_use_ssl is false, and eAPI is used only over HTTPS".into()));
    }

    let (key_file, key_text) =
        (ssh.field(&["private_key_file"], |path| Ok(variables.path(path))), ssh.key_text());
    let has_a_key =
        key_file.is_some() || key_text.is_some() || settings.text(settings::PRIVATE_KEY_FILE).is_some();
    let locked = variables.locked_file.filter(|_| !has_a_key).map(|cause| Err(cause.clone()));
    let password = |of_connection: Field<Password>| {
        let from_environment =
            |name: &str| spec::secret_from_environment(name, variables.environment).map(Password::Known);
        variables.field(&["mcp_password_env"], from_environment).or(of_connection).or_else(|| locked.clone())
    };
    let eapi_login = EapiLogin {
        port: variables.field(&["ansible_httpapi_port"], spec::port),
        password: password(variables.field(&EAPI_PASSWORDS, spec::password)),
    };
    let ssh_password = ssh.field(&["password", "pass"], spec::password);
    let enable_names = ["ansible_enable_pass", "ansible_become_pass", "ansible_become_password"];

    let spec = Spec {
        platform,
        transport,
        address: ssh.field(&["host"], spec::address),
        port,
        verify_tls: boolean("mcp_validate_certs").or_else(|| boolean("ansible_httpapi_validate_certs")),
        ca_file: variables.field(&["ansible_httpapi_ca_path"], |path| Ok(variables.path(path))),
        username: variables
            .field(&["mcp_user"], spec::username)
            .or_else(|| ssh.field(&["user"], spec::username)),
        password: password(ssh_password.or_else(|| variables.field(&OTHER_PASSWORDS, spec::password))),
        eapi_login: Some(Box::new(eapi_login)),
        key_file,
        key_text,
        key_passphrase: ssh.field(&["private_key_passphrase", "private_key_password"], spec::secret),
        enable_password: variables
            .field(&enable_names, spec::secret)
            .filter(|_| boolean("ansible_become") != Some(Ok(false))),
        ssh_options: ssh.options(settings),
        timeout: variables.field(&["ansible_command_timeout"], spec::seconds),
        allow: boolean("mcp_read_allowed")
            .filter(|allowed| *allowed != Ok(true))
            .map(|read| read.map(|_| Allow::NOTHING)),
        groups: host.groups.iter().map(|group| excerpt(group, 253)).collect(),
        ..Spec::default()
    };
    let of_settings = |setting| move |cause: String| format!("{cause} ({})", settings.name(setting));
    let port = settings
        .text(settings::REMOTE_PORT)
        .map(|it| spec::port(&it).map_err(of_settings(settings::REMOTE_PORT)));
    let assumed = Spec {
        recognises_platform: true,
        username: settings
            .text(settings::REMOTE_USER)
            .map(|it| spec::username(&it).map_err(of_settings(settings::REMOTE_USER))),
        key_file: settings.path(settings::PRIVATE_KEY_FILE).map(Ok),
        // Said, so that the port is not taken for another transport's.
        transport: port.is_some().then_some(Ok(Transport::Ssh)),
        port,
        ..Spec::default()
    };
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
