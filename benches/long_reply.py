"""A reply of 50 MB against one of 5 MB, from a simulated IOS device, through MCP and at the command line.

Every hundredth line holds a secret. The cost of a one-line reply is taken off both, which makes the ratios
larger.
"""

import asyncio
import re
import tempfile
import time

import mcp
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

COMMAND = "show ip route"
SECRET = "c0mmunity-w0rd"
ROUNDS = 21
LINE_BYTES = 80
LINES = {"one-line": 1, "5MB": 5_000_000 // LINE_BYTES, "50MB": 50_000_000 // LINE_BYTES}


def route(number: int) -> str:
    prefix = f"{11 + (number >> 16)}.{number >> 8 & 255}.{number & 255}.0/24"
    return f"B    {prefix} [20/0] via 10.0.0.1, 1d02h, GigabitEthernet0/".ljust(LINE_BYTES - 1, "1")


def reply_file(lines: int) -> str:
    secret = f"snmp-server community {SECRET} RO list".ljust(LINE_BYTES - 1, "1")
    with tempfile.NamedTemporaryFile("w", delete=False) as file:
        file.writelines(f"{secret if number % 100 == 50 else route(number)}\n" for number in range(lines))
    return file.name


def at_the_command_line(fleet: Fleet, device: str) -> Cost:
    arguments = ["--config", fleet.configuration, "--target", device, "--commands", COMMAND]
    text, cost = run([NETSEXTANT, "run-show", *arguments])
    routes = [route(number) for number in range(LINES[device]) if number % 100 != 50]
    check([line for line in text.splitlines() if line.startswith("B ")] == routes, text)
    check(SECRET not in text and text.count("snmp-server") == LINES[device] - len(routes), text)
    return cost


def through_mcp(fleet: Fleet, device: str) -> Cost:
    """The call, and then reading the last line from behind its handle."""
    (program, *arguments), meter = metered([NETSEXTANT, "serve", "--config", fleet.configuration])
    last = route(LINES[device] - 1)

    async def seconds() -> float:
        async with client_of(
            mcp.StdioServerParameters(command=program, args=arguments, env=new_home())
        ) as client:
            began = time.perf_counter()
            text = await text_of(client, "run_show", {"target": device, "commands": [COMMAND]})
            check(route(0) in text and SECRET not in text, text)
            if handle := re.search(r'handle[=: "]+([\w-]+)', text[-500:]):
                sought = re.escape(last.split()[1])
                text = await text_of(client, "read_result", {"handle": handle[1], "match": f" {sought}"})
            check(last in text, text[-500:])
            return time.perf_counter() - began

    return read_meter(meter, asyncio.run(seconds()))


def measure() -> list[Verdict]:
    devices = [
        {"name": name, "os": "ios", "replies": {COMMAND: reply_file(it)}} for name, it in LINES.items()
    ]
    verdicts = []
    with simulated(devices) as fleet:
        for way, ask in (("through MCP", through_mcp), ("at the command line", at_the_command_line)):
            rounds = [{name: ask(fleet, name) for name in LINES} for _ in range(ROUNDS)]
            least, small, large = (median(f"{name} {way}", [it[name] for it in rounds]) for name in LINES)
            seconds = (large.seconds - least.seconds) / (small.seconds - least.seconds)
            memory = (large.peak_mib - least.peak_mib) / (small.peak_mib - least.peak_mib)
            verdicts.append(Verdict(f"50 MB {way}, times the time of 5 MB", seconds, at_most=12))
            verdicts.append(Verdict(f"50 MB {way}, times the memory of 5 MB", memory, at_most=12))
    return verdicts
