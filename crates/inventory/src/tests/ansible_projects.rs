//! tests/product/ansible.rs compares a project with real Ansible. These are the cases that it can't show.

use super::*;

const PROJECT: (&str, &str) = ("netsextant.yaml", "sources: [{ansible: p}]");
const PLAYBOOK: (&str, &str) = ("p/site.yml", "---\n- name: Back up\n  hosts: all\n");

#[test]
fn a_project_with_no_settings_is_searched_for_its_one_inventory() {
    let prod = [
        PROJECT,
        PLAYBOOK,
        ("p/inventories/prod/hosts", "r1"),
        ("p/inventories/prod/group_vars/all.yml", "ansible_user: ops"),
        ("p/playbooks/group_vars/all.yml", "ansible_password: word"),
    ];
    assert_eq!(login(&inventory(&prod), "r1"), "ops:word@r1:- - [ungrouped]");
    let both = [&prod[..], &[("p/inventories/staging/hosts", "r2")]].concat();
    assert_eq!(
        try_load(&both).unwrap_err(),
        "p: this Ansible project has several inventories; name one of inventories/prod, inventories/staging"
    );
    let named =
        [&both[1..], &[("netsextant.yaml", "sources: [{ansible: p/inventories/prod/hosts}]")]].concat();
    assert_eq!(login(&inventory(&named), "r1"), "ops:word@r1:- - [ungrouped]");
    assert!(try_load(&[PROJECT, PLAYBOOK]).unwrap_err().contains("has no inventory"));
}

#[test]
fn a_nested_inventorys_variables_are_for_its_own_hosts() {
    let inventory = inventory(&[
        PROJECT,
        ("p/prod/hosts", "r1"),
        ("p/prod/group_vars/all.yml", "ansible_password: prod"),
        ("p/staging/hosts", "r2"),
        ("p/group_vars/all.yml", "{ansible_user: ops, ansible_password: common}"),
    ]);
    assert_eq!(["r1", "r2"].map(|name| password(&inventory, name)), [Some("prod"), Some("common")]);
}

#[test]
fn avds_global_variables_rank_below_every_other_group() {
    let settings = "[defaults]\ninventory=sites/a/inventory.yml\nvars_plugins_enabled = arista.avd.global_vars, host_group_vars\n\
                    [vars_global_vars]\npaths = ../../global_vars";
    let hosts = "all: {vars: {ansible_user: all}, hosts: {r1: }, children: {leaf: {vars: {ansible_user: leaf}, hosts: {r2: }}}}";
    let inventory = inventory(&[
        PROJECT,
        ("p/ansible.cfg", settings),
        ("p/sites/a/inventory.yml", hosts),
        ("p/global_vars/login.yml", "{ansible_user: global, ansible_password: global}"),
    ]);
    assert_eq!(login(&inventory, "r1"), "global:global@r1:- - [ungrouped]");
    assert_eq!(login(&inventory, "r2"), "leaf:global@r2:- - [leaf]");
}

#[test]
fn each_connection_takes_its_own_plugins_password_and_proxy() {
    let hosts = "nc ansible_connection=ansible.netcommon.netconf
cli ansible_connection=network_cli
old ansible_connection=network_cli ansible_network_cli_ssh_type=paramiko
plain
[all:vars]
ansible_network_os=junos
ansible_password=common
ansible_netconf_password=netconf
ansible_libssh_pass=libssh
ansible_netconf_proxy_command=to-netconf %h
ansible_libssh_proxy_command=to-libssh %h";
    let inventory = inventory(&[FROM_INI, ("hosts", hosts)]);
    let of = |name| {
        format!(
            "{} {}",
            password(&inventory, name).unwrap(),
            device(&inventory, name).endpoint.ssh_options.join(" ")
        )
    };
    assert_eq!(
        ["nc", "cli", "old", "plain"].map(of),
        [
            "netconf -o ProxyCommand=to-netconf %h",
            "libssh -o ProxyCommand=to-libssh %h",
            "common ",
            "common "
        ]
    );
}

#[test]
fn our_defaults_win_over_ansibles_settings() {
    let files = [
        ("netsextant.yaml", "sources: [{ansible: hosts}]\ndefaults: {username: ours}"),
        ("ansible.cfg", "[defaults]\nremote_user = theirs\nremote_port = 2222"),
        ("hosts", "r1\nr2 ansible_connection=telnet"),
    ];
    let inventory = inventory(&files);
    assert_eq!(login(&inventory, "r1"), "ours:-@r1:2222 - [ungrouped]");
    assert_eq!(device(&inventory, "r2").endpoint.port, None);
}

#[test]
fn an_empty_inventory_of_any_format_is_named() {
    for (kind, name) in [
        ("ansible", "hosts"),
        ("ansible", "hosts.yml"),
        ("csv", "a.csv"),
        ("nornir", "hosts.yaml"),
        ("oxidized", "router.db"),
    ] {
        for text in ["", "\u{feff}\r\n"] {
            let inventory =
                inventory(&[("netsextant.yaml", &format!("sources: [{{{kind}: {name}}}]")), (name, text)]);
            assert_eq!(
                inventory.missing(),
                Some(&*format!("No device comes from {name}; mend or remove that source."))
            );
        }
    }
}

#[test]
fn a_folder_of_inventories_under_git_is_read_whole() {
    let config = ("netsextant.yaml", "sources: [{ansible: all}]");
    let read = inventory(&[config, ("all/.git/HEAD", ""), ("all/hosts", "r1"), ("all/switches", "sw1")]);
    assert_eq!(read.hosts().len(), 2);
}
