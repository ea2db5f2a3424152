"""Each way in, against real sshd, telnetd and FRR's own vty."""

import subprocess
from pathlib import Path

import routers as lab

R1, R2 = lab.address("r1"), lab.address("r2")
# Only r1 and r3 can reach this address.
R2_BEHIND_R1 = "10.0.12.2"
LOGIN = f"platform: frr, username: {lab.CLI_USER}, password: {lab.CLI_PASSWORD}"
GATE = (
    f"jump_hosts: {{gate: {{address: {R1}, username: {lab.SHELL_USER}, password: {lab.SHELL_PASSWORD}}}}}\n"
)


def device(keys):
    return f"devices: {{r: {{{keys}}}}}\n"


def assert_reached(text, name):
    assert text.startswith("1 of 1 answered\n--- r ---\nFRRouting") and f"({name})" in text, text


def test_keyboard_interactive(routers, program):
    program.configure(device(f"{LOGIN}, address: {R1}, port: {lab.INTERACTIVE_PORT}"))
    assert_reached(program.show(), "r1")
    assert "Accepted keyboard-interactive/pam" in routers.sshd_log("r1", lab.INTERACTIVE_PORT)


def test_a_wrong_password_is_sent_once(routers, program):
    before = routers.sshd_log("r2").count("Failed password")
    program.configure(device(f"{LOGIN}x, address: {R2}"))
    assert program.show().startswith("0 of 1 answered; r: login rejected")
    assert routers.sshd_log("r2").count("Failed password") == before + 1


def test_a_key_file(routers, program):
    program.configure(device(f"platform: frr, username: cli, address: {R1}, key_file: {routers.user_key}"))
    assert_reached(program.show(), "r1")
    untidy = "\ufeff" + Path(routers.user_key).read_text().replace("\n", " \r\n")
    (program.folder / "key").write_text(untidy, encoding="utf-8")
    program.configure(device(f"platform: frr, username: cli, address: {R1}, key_file: key"))
    assert_reached(program.show(), "r1")


def test_a_key_with_a_passphrase_needs_the_agent(routers, program):
    program.configure(device(f"platform: frr, username: cli, address: {R1}, key_file: {routers.locked_key}"))
    assert "use ssh-add" in program.show()
    socket = program.environment["SSH_AUTH_SOCK"] = "/dev/shm/agent"
    with subprocess.Popen(["ssh-agent", "-D", "-a", socket], stdout=subprocess.PIPE) as agent:
        try:
            agent.stdout.readline()
            lab.sh(f"""cp -p {routers.locked_key} /dev/shm/open_key
                ssh-keygen -q -p -P passphrase -N '' -f /dev/shm/open_key
                SSH_AUTH_SOCK={socket} ssh-add -q /dev/shm/open_key""")
            assert_reached(program.show(), "r1")
            program.configure(device(f"platform: frr, username: cli, address: {R1}"))
            assert_reached(program.show(), "r1")
        finally:
            agent.terminate()


def test_ssh_and_telnet_share_one_connection_to_a_jump_host(routers, program):
    before = routers.sshd_log("r1").count("Accepted password for shell")
    behind = f"{LOGIN}, address: {R2_BEHIND_R1}, jump_host: gate"
    program.configure(GATE + f"devices: {{a: {{{behind}}}, b: {{{behind}, transport: telnet}}}}")
    assert program.show().startswith("2 of 2 answered\n--- a, b ---\nFRRouting")
    assert routers.sshd_log("r1").count("Accepted password for shell") == before + 1


def test_a_jump_host_never_gets_the_devices_password(routers, program):
    before = routers.sshd_log("r1").count("password for cli")
    # The device's password would open the jump host too.
    gate = f"defaults: {{{LOGIN}}}\njump_hosts: {{gate: {{address: {R1}, username: cli}}}}\n"
    program.configure(gate + device(f"address: {R2_BEHIND_R1}, jump_host: gate"))
    assert "r: jump host gate: there is no password for it" in program.show()
    assert routers.sshd_log("r1").count("password for cli") == before


def test_the_users_ssh_config_and_hashed_known_hosts(routers, program):
    ssh = program.folder / ".ssh"
    (ssh / "config").write_text(f"""
Host hop
  HostName {R1}
  User shell
Host inner
  HostName {R2_BEHIND_R1}
  User cli
  ProxyJump hop
Host piped
  HostName {R2}
  User cli
  ProxyCommand socat - TCP:%h:%p
Host *
  IdentityFile {routers.user_key}
  StrictHostKeyChecking yes
""")
    program.configure(device("platform: frr, address: inner"))
    assert "host key is not known" in program.show()
    keys = {name: routers.host_key(name, 22).with_suffix(".pub").read_text() for name in ("r1", "r2")}
    (ssh / "known_hosts").write_text(f"{R1} {keys['r1']}{R2_BEHIND_R1},{R2} {keys['r2']}")
    lab.sh(f"ssh-keygen -q -H -f {ssh}/known_hosts 2>&1")
    assert_reached(program.show(), "r2")
    program.configure(device("platform: frr, address: piped"))
    assert_reached(program.show(), "r2")


def test_legacy_algorithms_are_named_and_need_leave(routers, program):
    keys = f"{LOGIN}, address: {R1}, port: {lab.LEGACY_PORT}"
    program.configure(device(keys))
    text = program.show()
    assert "diffie-hellman-group1-sha1" in text and "legacy_crypto" in text and "login" not in text
    program.configure(device(f"{keys}, legacy_crypto: true"))
    assert_reached(program.show(), "r1")


def test_telnet_through_login(routers, program):
    program.configure(device(f"{LOGIN}, address: {R1}, transport: telnet"))
    assert_reached(program.show(), "r1")
    program.configure(device(f"{LOGIN}x, address: {R1}, transport: telnet"))
    assert "r: login rejected" in program.show()


def test_telnet_to_a_vty_with_no_user_name_and_an_enable_password(routers, program):
    vty = f"platform: frr, address: {R1}, port: {lab.ZEBRA_PORT}, transport: telnet"
    vty += f", password: {lab.VTY_PASSWORD}"
    program.configure(device(f"{vty}, enable_password: {lab.ENABLE_PASSWORD}"))
    text = program.show(command="show running-config")
    assert "enable password [secret:" in text and lab.VTY_PASSWORD not in text
    assert "only that daemon's" in program.run("search-config", "--target", "r", "--pattern", "router bgp")
    program.configure(device(f"{vty}, enable_password: wrong"))
    assert "r: enable secret rejected" in program.show()
    program.configure(device(vty))
    assert_reached(program.show(), "r1")


def test_a_changed_host_key_is_refused_until_it_is_forgotten(routers, program):
    keys = f"{LOGIN}, address: {R1}, port: {lab.REKEYED_PORT}"
    program.configure(device(keys))
    assert_reached(program.show(), "r1")
    lab.make_key(routers.host_key("r1", lab.REKEYED_PORT))
    before = routers.sshd_log("r1", lab.REKEYED_PORT).count("password for")
    text = program.show()
    assert "r: its host key has changed" in text and "`netsextant forget-host-key r`" in text
    assert routers.sshd_log("r1", lab.REKEYED_PORT).count("password for") == before
    program.configure(device(f"{keys}, host_key: ignore"))
    assert_reached(program.show(), "r1")
    assert program.run("forget-host-key", "r") == "r: key forgotten\n"
    program.configure(device(keys))
    assert_reached(program.show(), "r1")


def test_a_jump_hosts_changed_key(routers, program):
    gate = GATE.replace(f"address: {R1}", f"address: {lab.address('r3')}, port: {lab.REKEYED_PORT}")
    program.configure(gate + device(f"{LOGIN}, address: 10.0.23.2, jump_host: gate"))
    assert_reached(program.show(), "r2")
    lab.make_key(routers.host_key("r3", lab.REKEYED_PORT))
    assert "`netsextant forget-host-key --jump-hosts r`" in program.show()
    assert "key forgotten" in program.run("forget-host-key", "--jump-hosts", "r")
    assert_reached(program.show(), "r2")
