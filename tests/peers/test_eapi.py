"""Arista's own client against the simulator's eAPI, and our client against real OpenSSL servers."""

import contextlib
import re
import socket
import subprocess
from pathlib import Path

import pyeapi
import pytest
from real_netbox import free_port
from routers import eventually, sh

LOGIN = {"username": "ops", "password": "sim-Login-4417"}


@pytest.fixture
def switch(program):
    """The port of the demo's leaf2."""
    command = [program.binary, "demo", "--keep", "--port", "0"]
    with subprocess.Popen(command, env=program.environment, stdout=subprocess.PIPE, text=True) as demo:
        try:
            demo.stdout.readline()
            config = Path(demo.stdout.readline().split()[-1]).read_text()
            yield int(re.search(r"leaf2: .* port: (\d+)", config)[1])
        finally:
            demo.terminate()


def test_pyeapi_works_against_the_simulator(switch):
    node = pyeapi.connect(transport="https", host="127.0.0.1", port=switch, return_node=True, **LOGIN)
    assert (node.version_number, node.enable("show hostname")[0]["result"]["hostname"]) == ("4.31.2", "leaf2")
    assert node.enable("show clock")[0]["encoding"] == "text"
    assert node.run_commands("sh ver", autoComplete=True)[0]["modelName"] == "vEOS-lab"
    assert node.api("system").get()["hostname"] == "leaf2"
    with pytest.raises(pyeapi.eapilib.CommandError) as refused:
        node.run_commands(["show version", "show vlna"])
    assert refused.value.error_code == 1002 and "Invalid input" in refused.value.command_error
    with pytest.raises(pyeapi.eapilib.ConnectionError, match="Unauthorized"):
        pyeapi.connect("https", "127.0.0.1", "ops", "wrong", switch).execute(["show version"])


@contextlib.contextmanager
def front(folder, switch, options, bits=2048):
    """OpenSSL, through socat, before the switch. Its certificate is for localhost, from the CA in ca.pem."""
    sh(f"""cd {folder}; exec 2>/dev/null
        openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=ca -keyout ca.key -out ca.pem
        openssl req -x509 -newkey rsa:{bits} -nodes -subj /CN=leaf2 -CA ca.pem -CAkey ca.key \\
            -addext subjectAltName=DNS:localhost -addext basicConstraints=CA:false \\
            -keyout key.pem -out cert.pem""")
    port = free_port()
    listen = f"OPENSSL-LISTEN:{port},bind=127.0.0.1,fork,verify=0,cert=cert.pem,key=key.pem,{options}"
    (folder / "openssl.cnf").write_text(
        "openssl_conf=a\n[a]\nssl_conf=b\n[b]\nsystem_default=c\n[c]\nCipherString=DEFAULT:@SECLEVEL=0\n"
    )
    command = ["env", "OPENSSL_CONF=openssl.cnf", "socat", listen, f"OPENSSL:127.0.0.1:{switch},verify=0"]
    with subprocess.Popen(command, cwd=folder, stderr=subprocess.DEVNULL) as server:

        def listens():
            with socket.socket() as probe:
                return probe.connect_ex(("127.0.0.1", port)) == 0

        try:
            eventually(listens)
            yield port
        finally:
            server.terminate()


def ask(program, port, keys, address="localhost"):
    login = "platform: eos, transport: eapi, username: {username}, password: {password}".format(**LOGIN)
    program.configure(f"devices: {{sw: {{{login}, address: {address}, port: {port}, {keys}}}}}")
    return program.show()


@pytest.mark.parametrize("cipher", ["AES256-SHA", "AES128-SHA"])
def test_a_server_with_only_an_old_suite(program, switch, cipher):
    with front(program.folder, switch, f"cipher={cipher},max-version=TLS1.2") as port:
        assert f"Cipher is {cipher}\n" in sh(f"openssl s_client -connect 127.0.0.1:{port} </dev/null 2>&1")
        assert "Arista vEOS" in ask(program, port, "verify_tls: false")
        assert "Arista vEOS" in ask(program, port, "ca_file: ca.pem")
        assert "not trusted: IP address mismatch" in ask(program, port, "ca_file: ca.pem", "127.0.0.1")
        assert "not trusted: unable to get local issuer" in ask(program, port, "verify_tls: true")
        pin = sh(f"openssl x509 -in {program.folder}/cert.pem -noout -fingerprint -sha256").strip()
        assert "Arista vEOS" in ask(program, port, f"tls_fingerprint: '{pin}'", "127.0.0.1")

        variables = f"ansible_host: localhost, ansible_httpapi_port: {port}, ansible_user: ops"
        variables += f", ansible_network_os: eos, ansible_password: {LOGIN['password']}"
        (program.folder / "eos.yml").write_text(f"hosts: {{sw: {{{variables}}}}}")
        (program.folder / "config.yml").write_text("inventory: eos.yml\ncaFile: ca.pem")
        probe = ["eos", "probe", "--target", "sw"]
        assert "- sw: success" in program.run(*probe, "--config", program.folder / "config.yml")
        assert "not trusted" in program.run(*probe, "--inventory", program.folder / "eos.yml")


def test_tls_1_0_needs_leave(program, switch):
    options = "cipher='AES128-SHA:@SECLEVEL=0',min-version=TLS1,max-version=TLS1"
    with front(program.folder, switch, options, bits=1024) as port:
        assert "`legacy_crypto: true`" in ask(program, port, "verify_tls: false")
        assert "Arista vEOS" in ask(program, port, "verify_tls: false, legacy_crypto: true")


def test_eapi_through_a_jump_host(routers, program, switch):
    gate = "jump_hosts: {gate: {address: 10.200.0.1, username: shell, password: shell-Pass-2209}}\n"
    port = free_port()
    relay = ["socat", f"TCP-LISTEN:{port},bind=10.200.0.254,fork", f"TCP:127.0.0.1:{switch}"]
    with subprocess.Popen(relay) as server:
        try:
            eventually(lambda: f":{port} " in sh("ss -ltn"))
            login = "platform: eos, transport: eapi, username: {username}, password: {password}".format(
                **LOGIN
            )
            keys = f"{login}, address: 10.200.0.254, port: {port}, verify_tls: false, jump_host: gate"
            program.configure(f"{gate}devices: {{sw: {{{keys}}}}}")
            before = routers.sshd_log("r1").count("Accepted password for shell")
            assert "Arista vEOS" in program.show()
            assert routers.sshd_log("r1").count("Accepted password for shell") == before + 1
        finally:
            server.terminate()
