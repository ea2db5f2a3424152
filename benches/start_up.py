"""From the start of a stdio server's process to its list of tools, and its memory a second later.

The client is a few lines of JSON, so that its own work hides no difference.
"""

import json
import os
import statistics
import subprocess
import time
from pathlib import Path
from typing import Any

from harness import NETSEXTANT, TARGET, Verdict, check, new_home, our_server, rival, write

ROUNDS = 9
HELLO = {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": {"name": "bench", "version": "1"}}
DEVICES = [f"r{number}" for number in range(50)]
# Nothing listens there, and nothing is dialled.
NOWHERE = "127.0.0.1"


def contenders() -> dict[str, tuple[list[str], dict[str, str], str]]:
    """Each one's command, its environment, and a tool that it must list."""
    login = {"username": "ops", "password": "never-used"}
    ours = our_server(
        write({"devices": {it: {"platform": "ios", "address": NOWHERE} | login for it in DEVICES}})
    )
    inventory = write({it: {"device_type": "cisco_ios", "host": NOWHERE} | login for it in DEVICES})
    netmiko = {"inventory_type": "netmiko_tools", "inventory_file": inventory}
    netmiko["command_file"] = write({"allowed_commands": ["show version"]})
    netbox = {"NETBOX_URL": f"http://{NOWHERE}:9", "NETBOX_TOKEN": "never-used"}
    return {
        "netsextant": ([ours.command, *ours.args], {}, "run_show"),
        "netmiko-mcp": ([rival("netmiko-mcp")], {"NETMIKO_MCP_CONFIG": write(netmiko)}, "send_show_command"),
        "eos-mcp": ([rival("eos-mcp")], {}, "run_command"),
        "junos-mcp": ([rival("junos-mcp")], {}, "run_show_command"),
        "netbox-mcp-server-extended": ([rival("netbox-mcp-server-extended")], netbox, "netbox_get_objects"),
    }


def start(command: list[str], environment: dict[str, str], tool: str) -> tuple[float, float, float]:
    """Seconds, resident MiB, and the MiB of those that no file backs."""
    began = time.perf_counter()
    pipe, nowhere = subprocess.PIPE, subprocess.DEVNULL
    with subprocess.Popen(
        command, stdin=pipe, stdout=pipe, stderr=nowhere, env=environment, text=True
    ) as server:

        def send(message: dict[str, object]) -> Any:
            assert server.stdout
            print(json.dumps({"jsonrpc": "2.0", **message}), file=server.stdin, flush=True)
            return json.loads(server.stdout.readline()) if "id" in message else None

        send({"id": 1, "method": "initialize", "params": HELLO})
        send({"method": "notifications/initialized"})
        tools = send({"id": 2, "method": "tools/list"})["result"]["tools"]
        seconds = time.perf_counter() - began
        check(tool in (it["name"] for it in tools), [it["name"] for it in tools])
        time.sleep(1)
        words = Path(f"/proc/{server.pid}/status").read_text().split()
        server.terminate()
    resident, own = (int(words[words.index(key) + 1]) / 1024 for key in ("VmRSS:", "RssAnon:"))
    return seconds, resident, own


def drop_from_the_page_cache() -> None:
    """A file that was just written is cached in large pieces, each of which is resident once touched."""
    os.sync()
    for path in (Path(NETSEXTANT), *(TARGET / "python").rglob("*.so")):
        with path.open("rb") as file:
            os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)


def measure() -> list[Verdict]:
    servers = {name: (it[0], new_home() | it[1], it[2]) for name, it in contenders().items()}
    drop_from_the_page_cache()
    # The first round fills the page cache and Python's bytecode caches.
    rounds = [{name: start(*server) for name, server in servers.items()} for _ in range(1 + ROUNDS)][1:]
    medians = {name: [statistics.median(it[name][n] for it in rounds) for n in range(3)] for name in servers}
    for name, (seconds, resident, own) in medians.items():
        print(f"{name}: {seconds * 1000:.1f} ms, {resident:.1f} MiB resident, of which {own:.1f} in no file")
    ours = medians.pop("netsextant")
    name, fastest = min(medians.items(), key=lambda it: it[1][0])
    return [
        Verdict(f"start, times as fast as {name}", fastest[0] / ours[0], at_least=30),
        Verdict(f"idle memory of {name}, times ours", fastest[1] / ours[1], at_least=5),
    ]
