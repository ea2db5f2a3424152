use super::*;

const HOSTS: (&str, &str) = (
    "hosts",
    "[leaf]\nl1 ansible_user=from-source\nl2\nl3 mcp_read_allowed=false\n[frozen]\nl2\n[all:vars]\nansible_network_os=eos\nansible_httpapi_port=8443\nansible_connection=ssh",
);

#[test]
fn groups_stand_between_devices_and_sources() {
    let config = "sources: [{ansible: hosts}]
defaults: {username: nobody, password: default}
groups:
  frozen: {allow: [read], password: frozen}
  leaf: {allow: [read, change], username: leaf, password: leaf}
  all: {password: all, timeout: 7}
  eos: {transport: eapi}
devices:
  l2: {username: own}
  r1: {address: 192.0.2.1, groups: [leaf], allow: []}
  r2: {platform: ios}";
    let inventory = inventory(&[("netsextant.yaml", config), HOSTS]);
    assert_eq!(login(&inventory, "l1"), "leaf:leaf@l1:8443 eos [leaf]");
    assert_eq!(login(&inventory, "l2"), "own:leaf@l2:8443 eos [frozen, leaf]");
    assert_eq!(login(&inventory, "r1"), "leaf:leaf@192.0.2.1:- - [leaf]");
    assert_eq!(login(&inventory, "r2"), "nobody:all@r2:- ios []");
    let allowed = ["l1", "l2", "l3", "r1"].map(|name| device(&inventory, name).allow.names().join(" "));
    assert_eq!(allowed, ["read change", "read", "", ""]);
}

#[test]
fn a_group_that_no_device_is_in_is_an_error() {
    let error =
        try_load(&[("netsextant.yaml", "sources: [{ansible: hosts}]\ngroups: {frozn: {allow: []}}"), HOSTS])
            .unwrap_err();
    assert_eq!(
        error,
        "netsextant.yaml: `groups` names `frozn`, which no device is in (netsextant.yaml:2); did you mean `frozen`?"
    );
    assert!(config_error("groups: {all: {groups: [a]}}").contains("unknown key `groups`"));
}

#[test]
fn a_console_servers_login_comes_first_and_the_devices_behind_it() {
    let config = "devices: {r1: {address: cs, username: ops, password: own, console_username: 'amy:port07'}}";
    let inventory = inventory(&[("netsextant.yaml", config)]);
    assert_eq!(login(&inventory, "r1"), "amy:port07:own@cs:- - []");
    let behind = device(&inventory, "r1").endpoint.behind_console.as_ref().unwrap();
    assert_eq!(behind.username.as_ref().unwrap().as_str(), "ops");
}

#[test]
fn containerlabs_other_names_for_a_kind_have_its_platform_and_login() {
    let kinds =
        ["c8000", "cisco_xrd_vrouter", "cjunosevolved", "vr-juniper_vmx", "vr-cisco_n9kv", "vr-arista_veos"];
    let nodes = kinds.map(|kind| format!("{kind}: {{kind: {kind}, mgmt-ipv4: 192.0.2.1}}")).join(", ");
    let topology = format!("name: x\ntopology: {{nodes: {{{nodes}}}}}");
    let inventory =
        inventory(&[("netsextant.yaml", "sources: [{containerlab: x.yml}]"), ("x.yml", &topology)]);
    let found = kinds
        .map(|kind| login(&inventory, kind).replace("@192.0.2.1:-", "").replace(&format!(" [{kind}]"), ""));
    let (junos, admin) = ("admin:admin@123 junos", "admin:admin");
    assert_eq!(
        found,
        [
            "cisco:cisco123 iosxr",
            "clab:clab@123 iosxr",
            junos,
            junos,
            &format!("{admin} nxos"),
            &format!("{admin} eos")
        ]
    );
}

#[test]
fn no_group_that_limits_a_host_is_escaped() {
    let allowed = |groups: &str, more: &str| {
        let config = format!("devices: {{r: {{address: r, groups: [lab]}}}}\ngroups: {{{groups}}}\n{more}");
        device(&inventory(&[("netsextant.yaml", &config)]), "r").allow.names().join(" ")
    };
    let lab = "lab: {platform: ios, allow: [read, change]}";
    assert_eq!(allowed(lab, ""), "read change");
    assert_eq!(allowed(&format!("{lab}, all: {{allow: [read]}}"), ""), "read");
    assert_eq!(allowed(&format!("{lab}, ios: {{allow: [read]}}"), ""), "read");
    assert_eq!(allowed(&format!("{lab}, linux: {{allow: []}}"), ""), "read change");
    assert_eq!(allowed("linux: {allow: []}", ""), "");
    assert_eq!(allowed("linux: {allow: [read, terminal]}", ""), "read");
    let unread = "sources: [{netbox: {}}]\nnetbox: {url: 'http://127.0.0.1:1', token: abc}";
    assert_eq!(allowed(&format!("{lab}, core: {{allow: [read]}}"), unread), "read");
}

#[test]
fn a_limit_under_a_misspelt_name_points_to_the_host_that_was_meant() {
    let config = "sources: [{ansible: hosts}]\ndevices: {Core1: {allow: []}}";
    let read = inventory(&[("netsextant.yaml", config), ("hosts", "core1")]);
    assert_eq!(reason(&read, "Core1"), "no source has it; did you mean `core1`?");
}
