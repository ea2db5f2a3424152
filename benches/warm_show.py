"""One show command on a real FRR router, with the same account: netsextant against netmiko-mcp."""

import json
import os
import sys
from collections.abc import Awaitable, Callable
from pathlib import Path

import mcp
import routers as lab
from race import Contender, race, text_of

COMMAND = "show ip ospf neighbor"


def show(tool: str, arguments: dict[str, object]) -> Callable[[mcp.Client], Awaitable[None]]:
    async def job(client: mcp.Client) -> None:
        text = await text_of(client, tool, arguments)
        if text.count("Full/") != 2:
            raise RuntimeError(f"{tool} gave a wrong answer: {text}")

    return job


def write(path: Path, value: object) -> str:
    path.write_text(json.dumps(value))
    return str(path)


def main(our_binary: str, rivals_folder: str) -> int:
    folder = lab.Routers().folder
    login = {"username": lab.CLI_USER, "password": lab.CLI_PASSWORD}
    base = {"PATH": os.environ["PATH"], "HOME": str(folder)}
    device = {"platform": "frr", "address": lab.address("r1")} | login
    our_config = write(folder / "netsextant.yaml", {"devices": {"r1": device}})
    rival_device = {"device_type": "cisco_ios", "host": lab.address("r1")} | login
    rival_config = {
        "inventory_type": "netmiko_tools",
        "inventory_file": write(folder / "inventory.yml", {"r1": rival_device}),
        "command_file": write(folder / "commands.yml", {"allowed_commands": [COMMAND]}),
    }
    ours = mcp.StdioServerParameters(command=our_binary, args=["serve", "--config", our_config], env=base)
    rival_environment = base | {"NETMIKO_MCP_CONFIG": write(folder / "netmiko-mcp.yml", rival_config)}
    rival = mcp.StdioServerParameters(command=f"{rivals_folder}/netmiko-mcp", env=rival_environment)
    return race(
        Contender("netsextant", ours, show("run_show", {"target": "r1", "commands": [COMMAND]}), 100),
        Contender(
            "netmiko-mcp", rival, show("send_show_command", {"device_name": "r1", "command": COMMAND}), 6
        ),
        turns=5,
        target_ratio=50,
    )


if __name__ == "__main__":
    sys.exit(main(sys.argv[1], sys.argv[2]))
