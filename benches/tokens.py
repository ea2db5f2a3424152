"""What answers and schemas cost a model, counted with GPT-2's tokenizer, which is public.

The audit is one search_config on 300 simulated devices of seven systems. It is set against the same
matching lines, device by device, and must unfold to exactly those.
"""

import asyncio
import json
import random
import re
from typing import Any

from harness import TARGET, Verdict, check, our_server, simulated, write
from race import client_of, text_of
from tokenizers import Tokenizer

PATTERN = (
    "^ntp|^ server |system ntp|^aaa|tacacs|tacplus|radius|authentication-order|^ key |^ address ipv4|^snmp"
)
SITES = ("ams", "fra", "lon", "nyc", "sin")
ROLES = {"edge": ("junos", 2), "core": ("iosxr", 2), "spine": ("nxos", 4), "leaf": ("eos", 24)}
ROLES |= {"dist": ("iosxe", 4), "access": ("ios", 22), "gw": ("frr", 2)}
DEVIATIONS: list[dict[str, object]] = [
    {"ntp_servers": ["10.9.0.1", "10.9.0.20"]},
    {"snmp_community": "public"},
    {"tacacs_key": "045802150C2E1D1C5A"},
]
DEVIANTS = 9
TOKENIZER = Tokenizer.from_file(str(TARGET / "python/tokenizer.json")).compile()


def count(text: str) -> int:
    return len(TOKENIZER.encode(text).ids)


def fleet_with_deviants() -> tuple[list[dict[str, Any]], set[str]]:
    devices: list[dict[str, Any]] = [
        {"name": f"{site}-{role}{number:02}", "os": os}
        for site in SITES
        for role, (os, many) in ROLES.items()
        for number in range(1, many + 1)
    ]
    # FRR's configuration has none of these services.
    deviants = random.Random(1).sample([it for it in devices if it["os"] != "frr"], DEVIANTS)
    for number, device in enumerate(deviants):
        device |= DEVIATIONS[number % len(DEVIATIONS)]
    return devices, {it["name"] for it in deviants}


def names_in(listed: str) -> list[str]:
    names = []
    for item in listed.split(", "):
        first, _, last = item.partition("..")
        numbers = range(int(first[-2:]), int((last or first)[-2:]) + 1)
        names += [f"{first[:-2]}{number:02}" for number in numbers]
    return names


def unfold(answer: str) -> dict[str, set[str]]:
    """Each device's lines, as a reader would work them out."""
    lines_of: dict[str, set[str]] = {}
    parts = re.split(r"^--- (.+?)(?:: as (\S+), except)? ---$", answer, flags=re.MULTILINE)
    for listed, base, body in zip(parts[1::3], parts[2::3], parts[3::3], strict=True):
        lines = set(body.strip("\n").splitlines())
        if base:
            gone, new = ({it[2:] for it in lines if it.startswith(mark)} for mark in ("- ", "+ "))
            lines = lines_of[base] - gone | new
        lines_of |= dict.fromkeys(names_in(listed), lines)
    return lines_of


async def audit() -> Verdict:
    devices, deviants = fleet_with_deviants()
    with simulated(devices) as fleet:
        async with client_of(our_server(fleet.configuration)) as client:
            answer = await text_of(client, "search_config", {"target": "all", "pattern": PATTERN})
            alone = {
                name: await text_of(client, "search_config", {"target": name, "pattern": PATTERN})
                for name in fleet.ports
            }
    # Without each call's line of coverage, which a plainer server would not send.
    alone = {name: text.partition("\n")[2] for name, text in alone.items()}
    check(answer.startswith("300 of 300 answered") and "read_result" not in answer, answer)
    lines_of = unfold(answer)
    check(lines_of == {name: unfold(text)[name] for name, text in alone.items()}, answer)
    peers = {os: [lines_of[it["name"]] for it in devices if it["os"] == os] for os, _ in ROLES.values()}
    odd = {
        it["name"] for it in devices if peers[it["os"]].count(lines_of[it["name"]]) * 2 < len(peers[it["os"]])
    }
    check(odd == deviants, odd ^ deviants)
    folded, apart = count(answer), count("\n".join(alone.values()))
    print(f"the audit: {folded} tokens in one call, {apart} device by device")
    return Verdict("the audit device by device, times our tokens", apart / folded, at_least=20)


async def schemas() -> Verdict:
    """With a device that may be changed, and NetBox, so that every `network` tool is listed."""
    settings = {
        "devices": {"r1": {"platform": "frr", "address": "127.0.0.1", "allow": ["read", "change"]}},
        "netbox": {"url": "http://127.0.0.1:9", "token": "never-used"},
    }
    async with client_of(our_server(write(settings))) as client:
        tools = (await client.list_tools()).tools
    names = [it.name for it in tools]
    check({"check_drift", "cancel_change"} <= set(names), names)
    # The `netbox` toolset is listed after it.
    ours = tools[: names.index("cancel_change") + 1]
    listed = [it.model_dump(by_alias=True, exclude_none=True) for it in ours]
    tokens = count(json.dumps(listed, separators=(",", ":"), ensure_ascii=False))
    print(f"the `network` toolset: {len(listed)} tools, {tokens} tokens")
    return Verdict("tokens of the `network` toolset's schemas", tokens, at_most=5000)


def measure() -> list[Verdict]:
    return [asyncio.run(audit()), asyncio.run(schemas())]
