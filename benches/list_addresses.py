"""All 3,000 addresses of a subnet from a real NetBox: netsextant against netbox-mcp-server-extended.

Each follows its own paging to the end. The rival asks for its largest pages, and for two fields only.
"""

import asyncio
import json
import re

import mcp
import real_netbox
from harness import NETSEXTANT, Verdict, check, new_home, rival
from race import Contender, client_of, race, text_of

RIVAL = "netbox-mcp-server-extended"
SUBNET = "10.20.0.0/20"
EXPECTED = [(f"10.20.{at // 256}.{at % 256}", f"host{at}.example.net") for at in range(1, 3001)]


async def ours(client: mcp.Client) -> None:
    rows: list[tuple[str, str]] = []
    while True:
        text = await text_of(client, "subnet_contents", {"prefix": SUBNET, "offset": len(rows)})
        rows += re.findall(r"^(\S+) \| (\S+) \|", text, re.MULTILINE)
        if "call again" not in text:
            return check(rows == EXPECTED, rows)


async def theirs(client: mcp.Client) -> None:
    rows: list[tuple[str, str]] = []
    query = {
        "object_type": "ipam.ipaddress",
        "filters": {"parent": SUBNET},
        "fields": ["address", "dns_name"],
    }
    while True:
        page = json.loads(
            await text_of(client, "netbox_get_objects", {**query, "limit": 100, "offset": len(rows)})
        )
        rows += [(row["address"].split("/")[0], row["dns_name"]) for row in page["results"]]
        if not page["next"]:
            return check(rows == EXPECTED, rows)


async def medians(environment: dict[str, str]) -> list[float]:
    our_server = mcp.StdioServerParameters(command=NETSEXTANT, args=["netbox", "--stdio"], env=environment)
    their_server = mcp.StdioServerParameters(command=rival(RIVAL), env=environment)
    async with client_of(our_server) as one, client_of(their_server) as other:
        contenders = [
            Contender("netsextant", lambda: ours(one), 5),
            Contender(RIVAL, lambda: theirs(other), 2),
        ]
        return await race(contenders, turns=4)


def measure() -> list[Verdict]:
    with real_netbox.started() as netbox:
        login = {"NETBOX_URL": netbox.url, "NETBOX_TOKEN": netbox.tokens["v2"], "LOG_LEVEL": "ERROR"}
        our_seconds, their_seconds = asyncio.run(medians(new_home() | login))
    return [Verdict(f"3,000 addresses, times as fast as {RIVAL}", their_seconds / our_seconds, at_least=5)]
