"""Simulated networks of a core, distribution routers, and access switches that each route one LAN."""

import math
from typing import Any

LOGIN_SECONDS, COMMAND_SECONDS = 1.5, 0.3
DISTRIBUTION, ACCESS = ("junos", "iosxr", "eos"), ("eos", "nxos", "ios", "iosxe")


def host(access: int) -> str:
    return f"10.{100 + access // 256}.{access % 256}.7"


def branches(count: int) -> int:
    return round(math.sqrt(count))


def devices(count: int, is_slow: bool = True) -> list[dict[str, Any]]:
    """`access0` and `access1` are five devices apart, and all five run LLDP."""
    tree: list[dict[str, Any]] = [{"name": "core", "os": "iosxr"}]
    for number in range(branches(count)):
        os = DISTRIBUTION[number % len(DISTRIBUTION)]
        tree.append({"name": f"dist{number}", "os": os, "uplink": "core"})
    for number in range(count - len(tree)):
        os, uplink = ACCESS[number % len(ACCESS)], f"dist{number % branches(count)}"
        tree.append({"name": f"access{number}", "os": os, "uplink": uplink, "hosts": [host(number)]})
    latency = {"login_ms": round(LOGIN_SECONDS * 1000), "command_ms": round(COMMAND_SECONDS * 1000)}
    return [it | latency for it in tree] if is_slow else tree
