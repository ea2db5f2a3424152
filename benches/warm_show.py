"""One show command through MCP on a real FRR router: netsextant against netmiko-mcp.

Both servers run over stdio, under the same client and account. They take turns, so that a change
in the machine's load falls on both, and every answer is checked.
"""

import asyncio
import json
import os
import statistics
import sys
import time
from dataclasses import dataclass, field
from pathlib import Path

import mcp
import routers as lab
from mcp.types import TextContent

COMMAND = "show ip ospf neighbor"
ROUNDS = 5
TARGET_RATIO = 50


@dataclass
class Contender:
    name: str
    server: mcp.StdioServerParameters
    tool: str
    arguments: dict[str, object]
    calls_a_round: int
    seconds: list[float] = field(default_factory=list)

    async def call(self, client: mcp.Client) -> float:
        began = time.perf_counter()
        result = await client.call_tool(self.tool, self.arguments)
        took = time.perf_counter() - began
        text = "".join(block.text for block in result.content if isinstance(block, TextContent))
        if result.is_error or text.count("Full/") != 2:
            raise RuntimeError(f"{self.name} gave a wrong answer: {text}")
        return took


def write(path: Path, value: object) -> str:
    path.write_text(json.dumps(value))
    return str(path)


def contenders(folder: Path, our_binary: str, rival_binary: str) -> tuple[Contender, Contender]:
    login = {"username": lab.CLI_USER, "password": lab.CLI_PASSWORD}
    base = {"PATH": os.environ["PATH"], "HOME": str(folder)}
    device = {"platform": "frr", "address": lab.address("r1")} | login
    our_config = write(folder / "netsextant.yaml", {"devices": {"r1": device}})
    rival_config = {
        "inventory_type": "netmiko_tools",
        "inventory_file": write(
            folder / "inventory.yml", {"r1": {"device_type": "cisco_ios", "host": lab.address("r1")} | login}
        ),
        "command_file": write(folder / "commands.yml", {"allowed_commands": [COMMAND]}),
    }
    ours = mcp.StdioServerParameters(command=our_binary, args=["serve", "--config", our_config], env=base)
    rival_environment = base | {"NETMIKO_MCP_CONFIG": write(folder / "netmiko-mcp.yml", rival_config)}
    rival = mcp.StdioServerParameters(command=rival_binary, env=rival_environment)
    return (
        Contender("netsextant", ours, "run_show", {"target": "r1", "commands": [COMMAND]}, 100),
        Contender("netmiko-mcp", rival, "send_show_command", {"device_name": "r1", "command": COMMAND}, 6),
    )


async def race(ours: Contender, rival: Contender) -> None:
    async with (
        mcp.Client(ours.server, mode="legacy") as one,
        mcp.Client(rival.server, mode="legacy") as other,
    ):
        for _ in range(ROUNDS):
            for contender, client in ((ours, one), (rival, other)):
                await contender.call(client)
                contender.seconds += [await contender.call(client) for _ in range(contender.calls_a_round)]


def main() -> int:
    ours, rival = contenders(lab.Routers().folder, sys.argv[1], sys.argv[2])
    asyncio.run(race(ours, rival))
    for contender in (ours, rival):
        median, slow = statistics.median(contender.seconds), statistics.quantiles(contender.seconds, n=10)[-1]
        times = f"median {median * 1000:6.1f} ms, 90th percentile {slow * 1000:6.1f} ms"
        print(f"{contender.name:12} {times}, {len(contender.seconds)} calls")
    ratio = statistics.median(rival.seconds) / statistics.median(ours.seconds)
    print(f"netsextant is {ratio:.0f} times as fast; the target is {TARGET_RATIO}")
    return 0 if ratio >= TARGET_RATIO else 1


if __name__ == "__main__":
    sys.exit(main())
