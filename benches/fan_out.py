"""One command on 1,000 simulated IOS devices over SSH, with no session open and no host key known.

netsextant is timed as a whole process, with its defaults. Each library gets the best of two widths.
"""

import json
import sys
from pathlib import Path

from harness import NETSEXTANT, PASSWORD, USERNAME, Cost, Fleet, Verdict, check, median, run, simulated, write

COMMAND = "show version"
ROUNDS = 3
WIDTHS = (64, 256)


def routers(count: int) -> list[dict[str, object]]:
    return [{"name": f"r{number}", "os": "ios"} for number in range(count)]


def check_replies(fleet: Fleet, replies: dict[str, str]) -> None:
    """Each reply names its device."""
    for name in fleet.ports:
        reply = replies.get(name, "")
        check(f"\n{name} uptime is" in reply and reply.rstrip().endswith("0x2102"), (name, reply))


def ours(fleet: Fleet, before: tuple[str, ...] = ()) -> Cost:
    arguments = ["run-show", "--config", fleet.configuration, "--target", "all", "--commands", COMMAND]
    text, cost = run([*before, NETSEXTANT, *arguments, "--json"])
    check_replies(fleet, {row["device"]: row["output"] for row in json.loads(text)["rows"]})
    return cost


def theirs(fleet: Fleet, library: str, width: int) -> Cost:
    client = str(Path(__file__).parent / "rivals/fan_out_client.py")
    text, cost = run(
        [sys.executable, client, library, str(width), write(fleet.ports), USERNAME, PASSWORD, COMMAND]
    )
    report = json.loads(text)
    check_replies(fleet, report["replies"])
    return Cost(report["seconds"], report["cpu_seconds"], cost.peak_mib)


def measure() -> list[Verdict]:
    rivals = [(library, width) for library in ("netmiko", "scrapli") for width in WIDTHS]
    with simulated(routers(1000)) as fleet:
        rounds = [[ours(fleet), *(theirs(fleet, *rival) for rival in rivals)] for _ in range(ROUNDS)]
    names = ["netsextant", *(f"{library}, {width} at once" for library, width in rivals)]
    our, *others = (median(name, [it[place] for it in rounds]) for place, name in enumerate(names))
    netmiko, scrapli = others[: len(WIDTHS)], others[len(WIDTHS) :]
    netmiko_time, scrapli_time = (min(it.seconds for it in costs) for costs in (netmiko, scrapli))
    scrapli_cpu = min(it.cpu_seconds for it in scrapli)
    return [
        Verdict("1,000 devices, times as fast as netmiko", netmiko_time / our.seconds, at_least=5),
        Verdict("1,000 devices, times as fast as scrapli", scrapli_time / our.seconds, at_least=2),
        Verdict("1,000 devices, scrapli's CPU, times ours", scrapli_cpu / our.cpu_seconds, at_least=3),
    ]
