"""`get_state table=mac` on 500 switches of 5,000 MACs each, through MCP and at the command line."""

import asyncio
import re
import tempfile
import time

import mcp
import tree
from harness import (
    NETSEXTANT,
    Cost,
    Fleet,
    Verdict,
    check,
    median,
    metered,
    new_home,
    read_meter,
    run,
    simulated,
)
from race import client_of, text_of

SWITCHES, MACS = 500, 5000
HEADER = """          Mac Address Table
-------------------------------------------

Vlan    Mac Address       Type        Ports
----    -----------       --------    -----
"""


def mac(switch: int, number: int) -> str:
    """No two are alike, and their last digits are in no order."""
    return f"02{switch:04x}{number * 2654435761 % (1 << 24):06x}"


def reply_file(switch: int) -> str:
    with tempfile.NamedTemporaryFile("w", delete=False) as file:
        file.write(HEADER)
        for number in range(MACS):
            dotted = ".".join(re.findall("....", mac(switch, number)))
            file.write(f"{10 + number % 50:4}    {dotted}    DYNAMIC     Gi1/0/{1 + number % 48}\n")
        file.write(f"Total Mac Addresses for this criterion: {MACS}\n")
    return file.name


LAST = ":".join(re.findall("..", mac(SWITCHES - 1, MACS - 1)))


def at_the_command_line(fleet: Fleet) -> Cost:
    arguments = ["--config", fleet.configuration, "--target", "all", "--table", "mac", "--csv"]
    text, cost = run([NETSEXTANT, "get-state", *arguments])
    check(text.count("\n") == SWITCHES * MACS + 1 and LAST in text, text[:500])
    return cost


def through_mcp(fleet: Fleet) -> Cost:
    """The call, and then finding the last switch's last MAC behind its handle."""
    (program, *arguments), meter = metered([NETSEXTANT, "serve", "--config", fleet.configuration])

    async def seconds() -> float:
        server = mcp.StdioServerParameters(command=program, args=arguments, env=new_home())
        async with client_of(server) as client:
            began = time.perf_counter()
            text = await text_of(client, "get_state", {"target": "all", "table": "mac"})
            handle = re.findall(r"handle=([\w-]+)", text)[-1]
            while f"({SWITCHES * MACS} rows)" not in text:
                check(time.perf_counter() - began < 300, text[:500])
                text = await text_of(client, "read_result", {"handle": handle})
            check(text.startswith(f"{SWITCHES} of {SWITCHES} answered"), text[:500])
            text = await text_of(client, "read_result", {"handle": handle, "match": LAST})
            check(f"s{SWITCHES - 1} | " in text, text)
            return time.perf_counter() - began

    return read_meter(meter, asyncio.run(seconds()))


def measure() -> list[Verdict]:
    latency = {"login_ms": round(tree.LOGIN_SECONDS * 1000), "command_ms": round(tree.COMMAND_SECONDS * 1000)}
    devices = [
        {"name": f"s{number}", "os": "ios", "replies": {"show mac address-table": reply_file(number)}}
        | latency
        for number in range(SWITCHES)
    ]
    with simulated(devices) as fleet:
        ways = {"through MCP": through_mcp(fleet), "at the command line": at_the_command_line(fleet)}
    return [
        Verdict(f"500 switches of 5,000 MACs {way}, MiB", median(way, [cost]).peak_mib, at_most=300)
        for way, cost in ways.items()
    ]
