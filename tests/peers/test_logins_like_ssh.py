"""Where the user's `ssh` or `telnet` gets in, so do we: against real sshd, telnetd, PAM and FreeRADIUS."""

import itertools
import shutil
import subprocess
from pathlib import Path

import pexpect
import pytest
import routers as lab
from test_logins import LOGIN, R1, R2, R2_BEHIND_R1, assert_reached, device

PORTS = itertools.count(2300)
KEYS_ONLY = "AuthenticationMethods publickey"
PAM_PROMPTS = "PasswordAuthentication no\nKbdInteractiveAuthentication yes\nUsePAM yes"
# A test vector of RFC 4226: its secret, and the first code that it gives.
OATH_SECRET, FIRST_CODE = b"12345678901234567890".hex(), "755224"


def listen_on_r1(routers, command, files):
    """Runs a server on a new port. In its view, `files` have the given texts."""
    port = next(PORTS)
    script = ""
    for number, (path, text) in enumerate(files.items()):
        own = lab.FOLDER / f"file_{port}_{number}"
        own.write_text(text)
        script += f"mount --bind {own} {path}\n"
    (lab.FOLDER / f"start_{port}").write_text(script + command.replace("PORT", str(port)))
    routers.shell("r1", f"unshare -m sh -e {lab.FOLDER}/start_{port}")
    lab.eventually(lambda: f":{port}" in lab.sh("ip netns exec r1 ss -Htuln"), 30)
    return port


def sshd(routers, options, files=None):
    # In sshd's file, the first value of an option wins.
    usual = (lab.FOLDER / "r1/sshd_22").read_text().replace("Port 22\n", "")
    files = {f"{lab.FOLDER}/r1/sshd_22": f"{options}\n{usual}", **(files or {})}
    command = f"/usr/sbin/sshd -f {lab.FOLDER}/r1/sshd_22 -p PORT -E {lab.FOLDER}/r1/sshd_PORT.log"
    return listen_on_r1(routers, command, files)


def telnetd(routers, login="/bin/login", files=None):
    line = f"socat TCP-LISTEN:PORT,reuseaddr,fork EXEC:{login},pty,setsid,ctty,stderr &"
    return listen_on_r1(routers, line, files or {})


def script(text):
    path = lab.FOLDER / f"script_{next(PORTS)}"
    path.write_text(f"#!/bin/sh\n{text}\n")
    path.chmod(0o755)
    return path


class Home:
    """A user's ~/.ssh, which ssh and we both read."""

    def __init__(self, program):
        self.program, self.folder = program, program.folder / ".ssh"
        self.key, self.authority = self.folder / "key", self.folder / "ca"
        lab.make_key(self.key)
        lab.make_key(self.authority)

    def configure(self, options, host_keys="accept-new"):
        known = f"UserKnownHostsFile {self.folder}/known_hosts\nStrictHostKeyChecking {host_keys}"
        (self.folder / "config").write_text(f"{options}\nHost *\nUser cli\n{known}\n")
        self.program.configure(device("platform: frr, address: box"))

    def sign(self, key, options):
        lab.sh(f"ssh-keygen -q -s {self.authority} -I test {options} {key}.pub")
        return Path(f"{key}-cert.pub")

    def ssh(self, *arguments):
        command = ["ssh", "-F", self.folder / "config", "-o", "BatchMode=yes", *arguments]
        return subprocess.run(command, env=self.program.environment, capture_output=True, text=True)

    def both_get_in(self, name="r1"):
        theirs = self.ssh("box", "show version")
        assert f"({name})" in theirs.stdout, theirs.stderr
        assert_reached(self.program.show(), name)

    def neither_gets_in(self, cause):
        assert self.ssh("box", "show version").returncode == 255
        text = self.program.show()
        assert text.startswith("0 of 1 answered") and cause in text, text


@pytest.fixture
def home(program):
    return Home(program)


def box(port):
    return f"Host box\nHostName {R1}\nPort {port}\n"


def test_a_users_certificate_beside_the_key_or_named(routers, home):
    port = sshd(routers, f"{KEYS_ONLY}\nTrustedUserCAKeys {home.authority}.pub")
    options = f"{box(port)}IdentityFile {home.key}\n"
    home.configure(options)
    home.neither_gets_in("key")
    certificate = home.sign(home.key, "-n cli")
    home.both_get_in()
    home.configure(f"{options}CertificateFile {certificate.rename(home.folder / 'today.pub')}")
    home.both_get_in()

    home.configure(options)
    home.sign(home.key, "-n cli -V -2h:-1h")
    home.neither_gets_in("key-cert.pub has expired")
    home.sign(home.key, "-n cli")
    home.program.configure(device(f"platform: frr, address: {R1}, port: {port}, key_file: {home.key}"))
    assert_reached(home.program.show(), "r1")


def test_a_certificate_whose_key_only_the_agent_holds(routers, home):
    port = sshd(routers, f"{KEYS_ONLY}\nTrustedUserCAKeys {home.authority}.pub")
    lab.make_key(home.key, "rsa")
    certificate = home.sign(home.key, "-n cli")
    socket = home.program.environment["SSH_AUTH_SOCK"] = f"/dev/shm/agent_{port}"
    with subprocess.Popen(["ssh-agent", "-D", "-a", socket], stdout=subprocess.PIPE) as agent:
        try:
            agent.stdout.readline()
            lab.sh(f"SSH_AUTH_SOCK={socket} ssh-add -q {home.key}")
            home.configure(box(port))
            home.both_get_in()
            lab.sh(f"export SSH_AUTH_SOCK={socket}; ssh-add -qD; ssh-add -qk {home.key}; rm {home.key}")
            home.configure(f"{box(port)}CertificateFile {certificate}")
            home.both_get_in()
        finally:
            agent.terminate()


def test_a_hosts_certificate_counts_only_where_ssh_believes_it(routers, home):
    host_key, known = home.folder / "host", home.folder / "known_hosts"
    lab.make_key(host_key)
    authority = Path(f"{home.authority}.pub").read_text()

    def serve(signing):
        port = sshd(routers, f"HostKey {host_key}\nHostCertificate {home.sign(host_key, signing)}")
        home.configure(f"{box(port)}IdentityFile {routers.user_key}", host_keys="yes")

    serve(f"-h -n {R1}")
    home.neither_gets_in("host key is not known")
    known.write_text(f"@cert-authority 10.201.* {authority}")
    home.neither_gets_in("host key is not known")
    known.write_text(f"@cert-authority 10.200.0.* {authority}")
    home.both_get_in()
    serve("-h -n another.example")
    home.neither_gets_in("is for another name")
    serve(f"-h -n {R1} -V -2h:-1h")
    home.neither_gets_in("has expired")
    serve(f"-h -n {R1}")
    known.write_text(f"@cert-authority * {authority}@revoked * {authority}")
    home.neither_gets_in("revoked")


def test_a_host_that_showed_a_certificate_may_renew_it_but_not_drop_it(routers, home):
    host_key = home.folder / "host"
    lab.make_key(host_key)
    (home.folder / "known_hosts").write_text(f"@cert-authority * {Path(f'{home.authority}.pub').read_text()}")
    port = sshd(routers, f"HostKey {host_key}\nHostCertificate {home.sign(host_key, '-h')}")
    home.configure(f"{box(port)}IdentityFile {routers.user_key}")
    assert_reached(home.program.show(), "r1")
    lab.make_key(host_key)
    assert "its host key has changed" in home.program.show()
    home.sign(host_key, "-h")
    assert_reached(home.program.show(), "r1")


def test_a_variable_in_a_keys_path_and_a_key_file_that_is_not_there(routers, home):
    home.program.environment["KEYS"] = str(routers.user_key.parent)
    home.configure(f"{box(22)}IdentityFile ${{KEYS}}/{routers.user_key.name}")
    home.both_get_in()
    assert "(r1)" in home.ssh("-i", "/nobody/key", "box", "show version").stdout
    home.program.configure(device("platform: frr, address: box, key_file: /nobody/key"))
    assert_reached(home.program.show(), "r1")


def test_an_address_that_ssh_respells_is_not_given_to_other_devices(routers, program):
    (program.folder / ".ssh/config").write_text("Compression no\n")
    closed = f"{{{LOGIN}, address: '0:0:0:0:0:0:0:1', port: 1}}"
    program.configure(f"devices: {{a: {closed}, r: {{{LOGIN}, address: {R1}}}}}")
    text = program.show()
    assert text.startswith("1 of 2 answered; a: ") and "(r1)" in text, text


def test_an_id_that_has_no_account_still_logs_in(routers, program):
    program.binary = script(f'exec unshare --user --map-user=54321 --map-group=54321 {program.binary} "$@"')
    program.configure(device(f"{LOGIN}, address: {R1}"))
    assert_reached(program.show(), "r1")


def test_the_systems_ssh_config(routers, program):
    system = program.folder / "ssh_config"
    system.write_text(f"{box(22)}User cli\nIdentityFile {routers.user_key}\n")
    mounted = f'mount --bind {system} /etc/ssh/ssh_config; exec "$@"'
    program.binary = script(f"""exec unshare -m sh -ec '{mounted}' sh {program.binary} "$@" """)
    program.configure(device("platform: frr, address: box"))
    assert_reached(program.show(), "r1")
    (program.folder / ".ssh/config").write_text(f"Host box\nHostName {R2}\n")
    assert_reached(program.show(), "r2")


def test_a_bastion_that_wants_a_one_time_code_is_used_through_its_open_master(routers, home):
    codes = lab.FOLDER / "users.oath"
    codes.write_text(f"HOTP shell - {OATH_SECRET}\n")
    codes.chmod(0o600)
    pam = f"auth required pam_oath.so usersfile={codes}\naccount required pam_permit.so\n"
    options = f"{PAM_PROMPTS}\nAuthenticationMethods publickey,keyboard-interactive"
    port = sshd(routers, options, {"/etc/pam.d/sshd": pam + "session required pam_permit.so\n"})
    home.configure(f"""IdentityFile {routers.user_key}
        Host bastion
        HostName {R1}
        Port {port}
        User shell
        ControlMaster auto
        ControlPath /dev/shm/master-%r@%h:%p
        Host box
        HostName {R2_BEHIND_R1}
        ProxyJump bastion""")
    text = home.program.show()
    assert text.startswith("0 of 1 answered; r: its ProxyJump host") and "ControlMaster" in text, text

    with pexpect.spawn("ssh", ["-F", f"{home.folder}/config", "bastion"], encoding="utf-8") as master:
        master.expect("One-time password")
        master.sendline(FIRST_CODE)
        master.expect_exact("shell@r1:")
        logins = routers.sshd_log("r1", port).count("Accepted")
        home.both_get_in("r2")
        assert routers.sshd_log("r1", port).count("Accepted") == logins


@pytest.mark.parametrize(
    "variables",
    [
        "ansible_private_key_file: KEY, ansible_private_key_passphrase: passphrase",
        "ansible_private_key_file: KEY, ansible_password: passphrase, ansible_connection: paramiko",
        "ansible_private_key_file: KEY, ansible_password: passphrase, ansible_connection: network_cli",
        "ansible_private_key: TEXT, ansible_ssh_private_key_passphrase: passphrase",
    ],
)
def test_the_ways_in_which_ansible_unlocks_a_key(routers, program, variables):
    text = '"' + routers.locked_key.read_text().replace("\n", "\\n") + '"'
    variables = variables.replace("KEY", str(routers.locked_key)).replace("TEXT", text)
    host = f"ansible_host: {R1}, ansible_user: cli, ansible_network_os: frr, {variables}"
    (program.folder / "hosts.yml").write_text(f"all: {{hosts: {{r: {{{host}}}}}}}")
    program.configure("sources: [{ansible: hosts.yml}]")
    before = routers.sshd_log("r1").count("password for")
    assert_reached(program.show(), "r1")
    assert routers.sshd_log("r1").count("password for") == before


@pytest.mark.parametrize(
    "options",
    [
        KEYS_ONLY,
        "AuthenticationMethods password,publickey",
        "AuthenticationMethods publickey,password",
        f"{PAM_PROMPTS}\nAuthenticationMethods publickey,keyboard-interactive",
        "KexAlgorithms diffie-hellman-group18-sha512\nCiphers aes128-ctr\nMACs hmac-sha1",
    ],
)
def test_a_password_and_the_usual_key_meet_whatever_the_server_wants(routers, program, options):
    shutil.copy(routers.user_key, program.folder / ".ssh/id_ed25519")
    program.configure(device(f"{LOGIN}, address: {R1}, port: {sshd(routers, options)}"))
    assert_reached(program.show(), "r1")


def test_host_keys_that_ssh_is_told_not_to_keep(routers, home):
    host_key = home.folder / "host"
    lab.make_key(host_key)
    port = sshd(routers, f"HostKey {host_key}")
    home.configure(f"{box(port)}IdentityFile {routers.user_key}\nUserKnownHostsFile /dev/null", "no")
    home.both_get_in()
    lab.make_key(host_key)
    home.both_get_in()
    assert "host key" in home.program.run("doctor")

    (home.folder / "config").unlink()
    unchecked = "ansible_ssh_common_args='-o StrictHostKeyChecking=no -o UserKnownHostsFile=/dev/null'"
    (home.program.folder / "hosts").write_text(f"r ansible_host={R1} ansible_port={port} {unchecked}")
    home.program.configure(f"sources: [{{ansible: hosts}}]\ndefaults: {{{LOGIN}}}")
    assert_reached(home.program.show(), "r1")
    lab.make_key(host_key)
    assert "its host key has changed" in home.program.show()


def expired_passwords():
    return {"/etc/shadow": (lab.FOLDER / "shadow").read_text().replace(":19000:0:", ":0:0:")}


@pytest.mark.parametrize(
    ("platform", "user", "options"),
    [
        ("frr", lab.CLI_USER, PAM_PROMPTS),
        ("frr", lab.CLI_USER, "UsePAM yes"),
        ("frr", lab.CLI_USER, "UsePAM no"),
        ("linux", lab.SHELL_USER, "UsePAM yes"),
        ("frr", lab.CLI_USER, "telnet"),
    ],
)
def test_an_expired_password_is_called_that_in_the_devices_words(routers, program, platform, user, options):
    password = lab.CLI_PASSWORD if user == lab.CLI_USER else lab.SHELL_PASSWORD
    keys = f"platform: {platform}, username: {user}, password: {password}, address: {R1}"
    if options == "telnet":
        keys += f", transport: telnet, port: {telnetd(routers, files=expired_passwords())}"
    else:
        keys += f", port: {sshd(routers, options, expired_passwords())}"
    program.configure(device(keys))
    text = program.run("get-state", "--target", "r", "--table", "addresses")
    words = ("You are required to change your password immediately", "Your password has expired")
    assert "r: its password has expired" in text and any(it in text for it in words), text


def test_a_console_server_with_a_login_of_its_own(routers, program):
    """Once it lets us in, r1 puts us on a line to r2's login."""
    line = script(f"exec socat -,rawer TCP:{R2}:2002")
    routers.shell("r2", "socat TCP-LISTEN:2002,reuseaddr,fork EXEC:/bin/login,pty,setsid,ctty,stderr &")
    lab.eventually(lambda: ":2002" in lab.sh("ip netns exec r2 ss -Htln"))
    passwd = (lab.FOLDER / "passwd").read_text().replace("::/:/bin/bash", f"::/:{line}")
    console = f"address: {R1}, console_username: shell, console_password: {lab.SHELL_PASSWORD}"
    for way in (
        f"port: {sshd(routers, f'ForceCommand {line}')}",
        f"transport: telnet, port: {telnetd(routers, files={'/etc/passwd': passwd})}",
    ):
        program.configure(device(f"{LOGIN}, {console}, {way}"))
        assert_reached(program.show(), "r2")
    program.configure(device(f"{LOGIN}x, {console}, {way}"))
    assert "r: at its second login: login rejected" in program.show()


RADIUS = """
libdir = /usr/lib/freeradius
client local {
    ipaddr = 127.0.0.1
    secret = shared
}
server default {
    listen {
        type = auth
        ipaddr = 127.0.0.1
        port = PORT
    }
    authorize {
        if (&User-Password == "pin-4711") {
            update control {
                &Auth-Type := Accept
            }
        }
        elsif (&User-Password == "needs-a-code") {
            update reply {
                &Reply-Message := "Enter the next token code:"
                &State := "1"
            }
            update control {
                &Response-Packet-Type := Access-Challenge
            }
            handled
        }
    }
    authenticate {
    }
}
modules {
    always handled {
        rcode = handled
    }
}
"""


@pytest.mark.parametrize("prompt", ["PASSCODE", "Kennwort"])
def test_an_aaa_servers_own_prompts(routers, program, prompt):
    folder = lab.FOLDER / f"radius_{prompt}"
    folder.mkdir()
    (folder / "template").write_text(RADIUS.replace("PORT", "@"))
    start = (
        f"sed s/@/PORT/ {folder}/template >{folder}/radiusd.conf; freeradius -f -l /dev/null -d {folder} &"
    )
    (folder / "servers").write_text(f"127.0.0.1:{listen_on_r1(routers, start, {})} shared 10\n")
    pam = f"auth required pam_radius_auth.so conf={folder}/servers prompt={prompt}\n"
    pam += "account required pam_permit.so\nsession required pam_permit.so\n"
    for way in (
        f"port: {sshd(routers, PAM_PROMPTS, {'/etc/pam.d/sshd': pam})}",
        f"transport: telnet, port: {telnetd(routers, files={'/etc/pam.d/login': pam})}",
    ):
        keys = f"platform: frr, address: {R1}, username: cli, {way}"
        program.configure(device(f"{keys}, password: pin-4711"))
        assert_reached(program.show(), "r1")
        program.configure(device(f"{keys}, password: needs-a-code"))
        text = program.show()
        assert "Enter the next token code" in text and "rejected" not in text, text
