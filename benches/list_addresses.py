"""All 3,000 addresses of a subnet from a real NetBox: netsextant against netbox-mcp-server-extended.

Each follows its own paging to the end. The rival asks for its largest pages, and for two fields only.
"""

import json
import os
import re
import sys

import mcp
import real_netbox
from race import Contender, race, text_of

SUBNET = "10.20.0.0/20"
EXPECTED = [(f"10.20.{at // 256}.{at % 256}", f"host{at}.example.net") for at in range(1, 3001)]


def check(rows: list[tuple[str, str]]) -> None:
    if rows != EXPECTED:
        raise RuntimeError(f"a wrong answer, of {len(rows)} rows")


async def ours(client: mcp.Client) -> None:
    rows: list[tuple[str, str]] = []
    while True:
        text = await text_of(client, "subnet_contents", {"prefix": SUBNET, "offset": len(rows)})
        rows += re.findall(r"^(\S+) \| (\S+) \|", text, re.MULTILINE)
        if "call again" not in text:
            return check(rows)


async def rival(client: mcp.Client) -> None:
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
            return check(rows)


def main(our_binary: str, rivals_folder: str) -> int:
    with real_netbox.started() as netbox:
        environment = {"NETBOX_URL": netbox.url, "NETBOX_TOKEN": netbox.tokens["v2"]}
        environment |= {"PATH": os.environ["PATH"], "HOME": "/dev/shm", "LOG_LEVEL": "ERROR"}
        one = mcp.StdioServerParameters(command=our_binary, args=["netbox", "--stdio"], env=environment)
        other = mcp.StdioServerParameters(
            command=f"{rivals_folder}/netbox-mcp-server-extended", env=environment
        )
        contenders = (
            Contender("netsextant", one, ours, 5),
            Contender("netbox-mcp-server-extended", other, rival, 2),
        )
        return race(*contenders, turns=4, target_ratio=5)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1], sys.argv[2]))
