"""A five-hop path and `locate` among 100 and 10,000 slow devices, with and without memory.

Each question is a process of its own, so it loads the inventory and the history, and logs in afresh.
"""

import json
import socket
import statistics
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import tree
from harness import NETSEXTANT, Fleet, Verdict, check, new_home, run, simulated

ROUNDS = 3
SOURCE, DESTINATION = tree.host(0), tree.host(1)
WAY = ["access0", "dist0", "core", "dist1", "access1"]
# One login, each device's route in turn, and the last one's ARP entry.
PATH_CHAIN = tree.LOGIN_SECONDS + (len(WAY) + 1) * tree.COMMAND_SECONDS
# One login, the ARP entry, its MAC's port, and what is heard on that port.
LOCATE_CHAIN = tree.LOGIN_SECONDS + 3 * tree.COMMAND_SECONDS


@dataclass
class Effort:
    seconds: float
    devices: int
    commands: int


class User:
    """With a state folder of their own."""

    def __init__(self, fleet: Fleet) -> None:
        self.configuration, self.home = fleet.configuration, new_home()
        self.state = Path(self.home["HOME"]) / "state"
        self.home["NETSEXTANT_STATE_DIR"] = str(self.state)

    def ask(self, *arguments: str) -> tuple[list[dict[str, Any]], Effort]:
        for log in self.state.glob("*.jsonl"):
            log.unlink()
        text, cost = run([NETSEXTANT, *arguments, "--config", self.configuration, "--json"], home=self.home)
        records = [json.loads(it) for log in self.state.glob("*.jsonl") for it in log.read_text().splitlines()]
        devices = {it["device"] for it in records if it.get("device")}
        commands = sum(it["event"] == "sent" for it in records)
        return json.loads(text)["rows"], Effort(cost.seconds, len(devices), commands)

    def read_every_device(self) -> None:
        self.ask("locate", "--address", tree.host(2), "--target", "all")
        self.ask("get-state", "--target", "all", "--table", "routes", "--match", "^0")

    def path(self, start: str = SOURCE) -> Effort:
        rows, effort = self.ask("trace-path", "--start", start, "--destination", DESTINATION)
        for direction, way in (("there", WAY), ("back", WAY[::-1])):
            hops = [it for it in rows if it["direction"] == direction]
            check([it["device"] for it in hops] == way, rows)
            check([it["outcome"] for it in hops[-1]["endings"]] == ["delivered"], rows)
        return effort

    def locate(self) -> Effort:
        rows, effort = self.ask("locate", "--address", DESTINATION)
        ports = [(it["device"], it["interface"]) for it in rows if it["role"] == "edge"]
        check(ports == [("access1", "Ethernet1/10")], rows)
        return effort

    def path_beside_a_dead_device(self) -> Effort:
        """It takes the connection, and then says nothing."""
        file = Path(self.configuration)
        original = file.read_text()
        with socket.create_server(("127.0.0.1", 0)) as silent:
            edited = json.loads(original)
            edited["devices"]["access2"]["port"] = silent.getsockname()[1]
            file.write_text(json.dumps(edited))
            effort = self.path()
        file.write_text(original)
        return effort


def middle(name: str, efforts: list[Effort]) -> Effort:
    seconds = statistics.median(it.seconds for it in efforts)
    effort = Effort(seconds, max(it.devices for it in efforts), max(it.commands for it in efforts))
    print(f"{name}: {seconds:.2f} s, {effort.devices} devices, {effort.commands} commands")
    return effort


def efforts_among(count: int) -> list[Effort]:
    with simulated(tree.devices(count)) as fleet:
        user = User(fleet)
        user.read_every_device()
        jobs = {
            "a path": user.path,
            "a path beside a dead device": user.path_beside_a_dead_device,
            "locate": user.locate,
            "a path with no memory": lambda: User(fleet).path(WAY[0]),
        }
        rounds = [[job() for job in jobs.values()] for _ in range(ROUNDS)]
    return [middle(f"{name} among {count}", [it[place] for it in rounds]) for place, name in enumerate(jobs)]


def measure() -> list[Verdict]:
    small_path, _, small_locate, _ = efforts_among(100)
    path, beside_dead, locate, unremembered = efforts_among(10_000)
    verdicts = []
    for name, large, small, chain in (
        ("a path", path, small_path, PATH_CHAIN),
        ("locate", locate, small_locate, LOCATE_CHAIN),
    ):
        verdicts += [
            Verdict(f"{name} among 10,000, devices asked", large.devices, at_most=20),
            Verdict(f"{name}, times the time among 100", large.seconds / small.seconds, at_most=1.5),
            Verdict(f"{name}, times its chain of {chain:.1f} s", large.seconds / chain, at_most=2),
        ]
    return [
        *verdicts,
        Verdict("a path with no memory, devices asked", unremembered.devices, at_most=50),
        # Any wait for it would show as a second or more.
        Verdict("a dead device, times the time without", beside_dead.seconds / path.seconds, at_most=1.05),
    ]
