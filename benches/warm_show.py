"""One show command on a real FRR router, with the same account.

netsextant and netmiko-mcp answer the official MCP client over stdio. scrapli is called as a library, with
no MCP, audit or masking.
"""

import asyncio

import mcp
import routers as lab
from harness import Verdict, check, new_home, our_server, rival, write
from race import Contender, client_of, race, text_of
from scrapli.driver.core import AsyncIOSXEDriver

COMMAND = "show ip ospf neighbor"
LOGIN = {"username": lab.CLI_USER, "password": lab.CLI_PASSWORD}


def netmiko_server() -> mcp.StdioServerParameters:
    settings = {
        "inventory_type": "netmiko_tools",
        "inventory_file": write({"r1": {"device_type": "cisco_ios", "host": lab.address("r1")} | LOGIN}),
        "command_file": write({"allowed_commands": [COMMAND]}),
    }
    environment = new_home() | {"NETMIKO_MCP_CONFIG": write(settings)}
    return mcp.StdioServerParameters(
        command="sh", args=["-c", 'exec "$0" 2>/dev/null', rival("netmiko-mcp")], env=environment
    )


def check_neighbours(text: str) -> None:
    check(text.count("Full/") == 2, text)


async def medians() -> list[float]:
    configuration = write({"devices": {"r1": {"platform": "frr", "address": lab.address("r1")} | LOGIN}})
    library = AsyncIOSXEDriver(
        host=lab.address("r1"),
        auth_username=lab.CLI_USER,
        auth_password=lab.CLI_PASSWORD,
        auth_strict_key=False,
        transport="asyncssh",
    )
    async with client_of(our_server(configuration)) as ours, client_of(netmiko_server()) as netmiko, library:

        async def through_ours() -> None:
            check_neighbours(await text_of(ours, "run_show", {"target": "r1", "commands": [COMMAND]}))

        async def through_netmiko() -> None:
            arguments: dict[str, object] = {"device_name": "r1", "command": COMMAND}
            check_neighbours(await text_of(netmiko, "send_show_command", arguments))

        async def through_scrapli() -> None:
            check_neighbours((await library.send_command(COMMAND)).result)

        contenders = [
            Contender("netsextant", through_ours, 100),
            Contender("netmiko-mcp", through_netmiko, 6),
            Contender("scrapli", through_scrapli, 100),
        ]
        return await race(contenders, turns=5)


def measure() -> list[Verdict]:
    lab.Routers()
    ours, netmiko, scrapli = asyncio.run(medians())
    return [
        Verdict("warm show, times as fast as netmiko-mcp", netmiko / ours, at_least=100),
        Verdict("warm show, times the time of bare scrapli", ours / scrapli, at_most=3),
    ]
