"""The lab on real routers and a real tmux: its terminals through MCP, and its shell at a terminal."""

import asyncio
import os
import re
import shlex
import signal
import subprocess
import tempfile
from pathlib import Path

import mcp
import pytest
import routers as lab
from conftest import need

CLI = f"username: {lab.CLI_USER}, password: {lab.CLI_PASSWORD}"
SHELL = f"username: {lab.SHELL_USER}, password: {lab.SHELL_PASSWORD}"
ACCESS_INFO = f"""
jump_hosts:
  gate: {{address: {lab.address("r1")}, {SHELL}}}
devices:
  a: {{type: frr, address: {lab.address("r1")}, transport: ssh, {SHELL}}}
  b: {{type: frr, address: 10.0.12.2, transport: ssh, jump_host: gate, {SHELL}}}
  c: {{type: host, address: {lab.address("r3")}, transport: ssh, {SHELL}}}
  ssh: {{address: {lab.address("r1")}, transport: ssh, {CLI}}}
  telnet: {{address: {lab.address("r2")}, transport: telnet, {CLI}}}
  jump: {{address: 10.0.13.3, transport: ssh, jump_host: gate, {CLI}}}
  vty: {{address: {lab.address("r1")}, transport: telnet, port: {lab.ZEBRA_PORT},
         password: {lab.VTY_PASSWORD}, enable_password: {lab.ENABLE_PASSWORD}}}
"""
PASSWORDS = [lab.CLI_PASSWORD, lab.SHELL_PASSWORD, lab.VTY_PASSWORD, lab.ENABLE_PASSWORD]


class Bench:
    def __init__(self, program):
        self.program, self.root = program, program.folder / "bench"
        program.environment["NETSEXTANT_LAB_ROOT"] = str(self.root)
        program.run("lab", "init", "--demo")
        (self.root / "lab/access-info/demo.yaml").write_text(ACCESS_INFO)
        (self.root / "lab/topologies/demo.yaml").write_text("devices: {ssh: , telnet: , jump: , vty: }")

    def session(self, work):
        """Runs `work` with a function that calls a tool, on a server of its own."""
        server = mcp.StdioServerParameters(
            command=self.program.binary, args=["lab", "serve"], env=self.program.environment
        )

        async def connected():
            async with mcp.Client(server) as client:

                async def call(tool, **arguments):
                    result = await client.call_tool(tool, arguments)
                    assert not any(password in result.content[0].text for password in PASSWORDS)
                    return result.content[0].text if result.is_error else result.structured_content

                return await work(call)

        return asyncio.run(connected())

    def call(self, tool, **arguments):
        return self.session(lambda call: call(tool, **arguments))

    def tmux(self, socket, *arguments, text=None):
        command = ["tmux", "-u", "-f", "/dev/null", "-L", socket, *arguments]
        return subprocess.run(
            command, env=self.program.environment, input=text, capture_output=True, text=True
        ).stdout


class Shell:
    """`lab cli` in a tmux of its own, as a person has it."""

    def __init__(self, bench, name="shell"):
        self.tmux = lambda *arguments, **options: bench.tmux(name, *arguments, **options)
        command = f"{shlex.quote(bench.program.binary)} lab cli; echo left with $?; sleep 600"
        self.tmux("new-session", "-d", "-x", "120", "-y", "40", command)
        self.ends_with("network-lab#")

    def screen(self):
        return self.tmux("capture-pane", "-p", "-S", "-").rstrip()

    def ends_with(self, text):
        try:
            lab.eventually(lambda: self.screen().endswith(text), 30)
        except TimeoutError:
            pytest.fail(f"the screen does not end with {text!r}:\n{self.screen()}")

    def type(self, text, *keys, until):
        self.tmux("send-keys", "-l", text)
        if keys:
            self.tmux("send-keys", *keys)
        self.ends_with(until)

    def paste(self, text, until):
        self.tmux("load-buffer", "-", text=text)
        self.tmux("paste-buffer", "-p")
        self.type("", "Enter", until=until)


@pytest.fixture
def bench(program):
    need("NETSEXTANT_ISOLATED", "these tests need tmux, in namespaces of their own: run scripts/test as root")
    # A socket's path must be short.
    with tempfile.TemporaryDirectory() as sockets:
        program.environment |= {"TMUX_TMPDIR": sockets, "SHELL": "/bin/sh", "LANG": "C.UTF-8"}
        bench = Bench(program)
        yield bench
        for socket in ("network-lab-mcp", "shell", "second"):
            bench.tmux(socket, "kill-server")


def processes():
    """By id: the parent's id, the arguments and the environment."""
    found = {}
    for folder in Path("/proc").glob("[0-9]*"):
        try:
            parent = int((folder / "stat").read_text().rpartition(")")[2].split()[1])
            found[int(folder.name)] = (
                parent,
                *((folder / name).read_bytes() for name in ("cmdline", "environ")),
            )
        except OSError:
            continue
    return found


@pytest.mark.parametrize(("device", "host"), [("ssh", "r1"), ("telnet", "r2"), ("jump", "r3")])
def test_a_terminal_outlives_a_killed_server(routers, bench, device, host):
    name = f"network-lab-device-{device}"
    transport = "telnet" if device == "telnet" else "ssh"

    async def first(call):
        opened = await call("terminal_open", device=device)
        assert opened == {"device": device, "session_name": name, "reused": False, "transport": transport}
        sent = await call(
            "terminal_send", device=device, text="show run", enter=True, wait_for=f"^end\n{host}#$"
        )
        assert "password [secret]" in sent["output"] and lab.BGP_KEY not in sent["output"]
        await call("terminal_send", device=device, text="show ip ospf nei", keys=["Tab"])
        servers = [
            pid
            for pid, (parent, words, _) in processes().items()
            if parent == os.getpid() and b"serve" in words
        ]
        os.kill(servers[0], signal.SIGKILL)

    async def second(call):
        assert (await call("terminal_list"))["sessions"] == [
            {"device": device, "session_name": name, "state": "running"}
        ]
        assert (await call("terminal_open", device=device))["reused"]
        await call("terminal_send", device=device, enter=True, wait_for=f"{host}# $")
        content = (await call("terminal_read", device=device, lines=12))["content"]
        assert f"{host}# show ip ospf neighbor" in content and content.count("Full/") == 2
        assert [(await call("terminal_close", device=device))["closed"] for _ in range(2)] == [True, False]

    bench.session(first)
    bench.session(second)


def test_no_password_is_in_a_process_and_no_key_starts_one(routers, bench):
    bench.program.environment["UNRELATED_TOKEN"] = "unrelated-value"
    for device in ("ssh", "telnet", "jump", "vty"):
        bench.call("terminal_open", device=device)
    assert bench.call("terminal_read", device="vty")["content"].endswith("r1#")
    panes = [
        int(pid) for pid in bench.tmux("network-lab-mcp", "list-panes", "-a", "-F", "#{pane_pid}").split()
    ]
    server = processes()[panes[0]][0]
    for pid, (_, words, environment) in processes().items():
        assert not any(password.encode() in words + environment for password in PASSWORDS), words
        assert pid not in [server, *panes] or b"unrelated-value" not in environment

    trace = bench.root / "trace"
    watched = [word for pid in [server, *panes] for word in ("-p", str(pid))]
    command = ["strace", "-f", "-e", "trace=execve,execveat,fork,vfork", "-o", trace, *watched]
    escapes = [
        "\r~C\r!id\r",
        "\r~.",
        "\x1d!id\r",
        "\x02c",
        "\x02:new-window\r",
        "#(id)",
        "\x1a",
        "\x03",
        "; id\r",
    ]

    async def try_to_leave(call):
        for device in ("ssh", "telnet"):
            for text in escapes:
                assert "session_name" in await call("terminal_send", device=device, text=text)
            await call(
                "terminal_send", device=device, keys=[f"{key}-{letter}" for key in "MC" for letter in "bcz"]
            )
            last = await call(
                "terminal_send", device=device, text="\x1c\x15\rexit\r", wait_for="never", timeout=30
            )
            assert last["ended_by"] == "exited"
            for text in escapes:
                assert "session exited" in await call("terminal_send", device=device, text=text)
            # And as a person would, who is attached to the dead pane.
            bench.tmux("network-lab-mcp", "send-keys", "-t", f"=network-lab-device-{device}:", "id", "Enter")

    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as tracer:
        try:
            for _ in range(1 + len(panes)):
                assert "attached" in tracer.stderr.readline()
            bench.session(try_to_leave)
        finally:
            tracer.terminate()
    # tmux itself runs utempter when a pane ends, to update the list of logins.
    events = [line for line in trace.read_text().splitlines() if "/utempter" not in line]
    assert any("exited with 0" in line for line in events)
    assert not [line for line in events if re.search(r"(execve|execveat|fork)\(", line)]


def test_discovery_finds_the_real_cabling_and_can_be_monitored(routers, bench):
    monitor, shell = Shell(bench, "second"), Shell(bench)
    (bench.root / "lab/topologies/demo.yaml").write_text("devices: {a: }")
    monitor.type("terminal monitor a", "Enter", until="-")
    assert (
        "Monitoring terminal a | Read-only | Status: waiting for terminal activity | q: quit"
        in monitor.screen()
    )
    shell.type("configure", "Enter", until="(config)#")
    shell.type("discover topology", "Enter", until="(config-topology-demo)#")
    shell.type("commit", "Enter", until="Commit complete.\nnetwork-lab(config-topology-demo)#")
    topology = bench.call("get_active_topology")["topology"]
    cables = {(link["a"], link["a_interface"], link["b"], link["b_interface"]) for link in topology["links"]}
    assert cables == {("a", "eth2", "b", "eth1"), ("a", "eth3", "c", "eth1"), ("b", "eth3", "c", "eth2")}
    assert len(topology["links"]) == 3 and list(topology["devices"]) == ["a", "b", "c"]
    addresses = {name: it["ipv4_address"] for name, it in topology["devices"]["c"]["interfaces"].items()}
    assert addresses == {"lo": "10.255.0.3", "eth1": "10.0.13.3", "eth2": "10.0.23.3"}
    assert sorted(topology["devices"]["a"]["interfaces"]) == ["eth2", "eth3", "lo"]
    lab.eventually(lambda: "[monitor] ended: discovery session of a" in monitor.screen(), 30)
    assert "lldp.eth2.chassis.name=r2" in monitor.screen()


def test_a_monitor_follows_a_live_session(routers, bench):
    shell = Shell(bench)
    bench.call("terminal_open", device="ssh")
    bench.call("terminal_send", device="ssh", text="show version", enter=True, wait_for="r1#$")
    rule = "-" * 80
    bar = "Monitoring terminal ssh | Read-only | Source: managed | Status: active | q: quit"
    shell.type("mon t s", "Tab", "Enter", until=f"r1#\n{rule}\n{bar}\n{rule}")
    shell.type("show nonsense", "Enter", until=rule)
    bench.call("terminal_send", device="ssh", text="show ip ospf neighbor", enter=True, wait_for="r1#$")
    bench.call("terminal_close", device="ssh")
    lab.eventually(lambda: "Status: ended" in shell.screen(), 30)
    bench.call("terminal_open", device="ssh")
    lab.eventually(lambda: "[monitor] resumed" in shell.screen(), 30)
    shell.type("", "C-c", until="r1#\nnetwork-lab#")
    text = shell.screen()
    assert re.search(
        r"\[monitor\] started.*FRRouting 8.*Full/.*\[monitor\] ended.*\[monitor\] resumed", text, re.S
    )
    assert "nonsense" not in text and "Monitoring terminal" not in text
    shell.type(
        "delete logging all",
        "Enter",
        until="ssh has a session; close it first. Nothing was deleted.\nnetwork-lab#",
    )


def test_the_keys_of_the_shell(bench):
    shell = Shell(bench)
    shell.type("conf", "Tab", until="network-lab# configure")
    shell.type(
        " ?", until="# configure ?\n  terminal             From this terminal\n  <cr>\nnetwork-lab# configure"
    )
    shell.type("t", "Enter", until="network-lab(config)#")
    shell.type("c", "Tab", until="commit  clear\nnetwork-lab(config)# c")
    shell.type("ommit nothing", "C-c", until="commit nothing\nnetwork-lab(config)#")
    shell.type(
        "commit nothing",
        "Enter",
        until=f"{' ' * 28}^\n% Invalid input detected at '^' marker.\nnetwork-lab(config)#",
    )
    shell.type("ess-info demo", "C-a", "a", "c", "c", "Enter", until="(config-access-info-demo)#")
    shell.type("device te", "Tab", "Enter", until="(config-access-device-telnet)#")
    shell.type("password ", "Tab", "C-c", until="# password\nnetwork-lab(config-access-device-telnet)#")
    shell.type("pas new-Secret-1", "Enter", until="new-Secret-1\nnetwork-lab(config-access-device-telnet)#")
    shell.type("", "Up", until="-telnet)# device telnet")
    shell.type("", "C-u", "C-d", until="or `clear` to drop them.\nnetwork-lab(config-access-device-telnet)#")
    shell.type("clear", "Enter", until="clear\nnetwork-lab(config-access-device-telnet)#")
    shell.type("", "C-d", until="left with 0")


def test_pasting_shown_access_info_back(bench):
    shell = Shell(bench)
    shell.type("show running-config access-info", "Enter", until="\n!\nnetwork-lab#")
    shown = shell.screen().partition("\n")[2].rpartition("\n")[0] + "\n"
    shell.type("configure", "Enter", until="(config)#")
    shell.paste(
        shown.replace("access-info demo", "access-info copy") + "commit\n",
        "Commit complete.\nnetwork-lab(config)#",
    )
    shell.type("", "Up", until="(config)# configure")
    shell.type("", "C-c", until="configure\nnetwork-lab(config)#")
    shell.paste(
        "running-config\n  access-info copy\nnonsense\nroot\n",
        "the lines before it stand.\nnetwork-lab(config-running)#",
    )
    shell.paste("commit\nend\ndelete logging all\n", "can't be pasted; type it.\nnetwork-lab#")
    shell.type(
        "show running-config access-info",
        "Enter",
        until=shown.replace("info demo", "info copy") + "network-lab#",
    )


def test_the_editor_gets_the_terminal_and_gives_it_back(bench):
    editor = bench.root / "editor"
    editor.write_text(
        'printf "new description: "; read text; sed -i "s/^description.*/description: $text/" "$1"'
    )
    bench.program.environment["EDITOR"] = f"sh {editor}"
    shell = Shell(bench)
    shell.paste("configure\nscenario sample\n", "(config-scenario-sample)#")
    shell.type("edit", "Enter", until="new description:")
    shell.type("", "C-c", until="The candidate is unchanged.\nnetwork-lab(config-scenario-sample)#")
    shell.type("edit", "Enter", until="new description:")
    shell.type("Typed here", "Enter", until="Typed here\nnetwork-lab(config-scenario-sample)#")
    shell.type("commit", "Enter", until="Commit complete.\nnetwork-lab(config-scenario-sample)#")
    assert bench.call("get_execution_instructions")["scenario"]["content"]["description"] == "Typed here"


def test_a_newcomer_gets_a_live_lab(bench):
    environment = bench.program.environment | {"NETSEXTANT_LAB_ROOT": str(bench.root / "new")}
    bench.program.environment = environment
    bench.program.run("lab", "init", "--demo")
    for _ in range(2):
        with subprocess.Popen(
            [bench.program.binary, "demo", "--keep"], env=environment, stdout=subprocess.PIPE
        ) as demo:
            try:
                demo.stdout.readline()
                command = [bench.program.binary, "lab", "cli"]
                ran = subprocess.run(
                    command, env=environment, input="conf\ndisc top\ncommit\n", capture_output=True, text=True
                )
                assert ran.returncode == 0 and "Managed links:        8" in ran.stdout
                assert bench.call("terminal_open", device="branch1")["reused"] is False
                assert bench.call("terminal_read", device="branch1")["content"].endswith("branch1#")
            finally:
                demo.terminate()
