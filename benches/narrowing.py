"""A five-hop path and `locate` among 100 and 10,000 slow devices, with and without memory.

Each question goes to a new server, which has no session with any device that the question needs.
"""

import asyncio
import json
import re
import socket
import statistics
import time
from dataclasses import dataclass
from pathlib import Path

import mcp
import tree
from harness import NETSEXTANT, Fleet, Verdict, check, new_home, run, simulated
from race import client_of, text_of

ROUNDS = 3
WAY = ["access0", "dist0", "core", "dist1", "access1"]
# One login, each device's route in turn, and the last one's ARP entry.
PATH_CHAIN = tree.LOGIN_SECONDS + (len(WAY) + 1) * tree.COMMAND_SECONDS
# One login, the ARP entry, its MAC's port, and what is heard on that port.
LOCATE_CHAIN = tree.LOGIN_SECONDS + 3 * tree.COMMAND_SECONDS
HOST_PORTS = ["Ethernet10", "Ethernet1/10", "GigabitEthernet0/10"]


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

    def read_every_device(self) -> None:
        """But for the core's routes, which among 10,000 are too many to list."""
        for question in (
            f"locate --address {tree.host(2)} --target all",
            "get-state --table routes --target all,!core",
        ):
            run([NETSEXTANT, *question.split(), "--config", self.configuration], home=self.home)

    async def first_answer(self, tool: str, arguments: dict[str, object]) -> tuple[str, float]:
        serve = ["serve", "--config", self.configuration]
        async with client_of(
            mcp.StdioServerParameters(command=NETSEXTANT, args=serve, env=self.home)
        ) as client:
            # A server sends a password to three devices at once until some have accepted it.
            await text_of(client, "run_show", {"target": "access7,access8", "commands": ["show clock"]})
            began = time.perf_counter()
            return await text_of(client, tool, arguments), time.perf_counter() - began

    def ask(self, tool: str, **arguments: object) -> tuple[str, Effort]:
        for log in self.state.glob("*.jsonl"):
            log.unlink()
        text, seconds = asyncio.run(self.first_answer(tool, arguments))
        records = map(json.loads, (self.state / "audit.jsonl").read_text().splitlines())
        own = [it for it in records if it["tool"] == tool and it.get("device")]
        commands = sum(it["event"] == "sent" for it in own)
        return text, Effort(seconds, len({it["device"] for it in own}), commands)

    def path(self, start: str = tree.host(0)) -> Effort:
        text, effort = self.ask("trace_path", start=start, destination=tree.host(1))
        # A device that is itself the start routes no reply onward.
        back = [it for it in WAY[::-1] if it != start]
        check(re.findall(r"^ +\d+ (\S+):", text, re.MULTILINE) == WAY + back, text)
        check(len(re.findall(r"^(?:there|back): .*: delivered$", text, re.MULTILINE)) == 2, text)
        return effort

    def locate(self, switch: int) -> Effort:
        text, effort = self.ask("locate", address=tree.host(switch))
        check(f"access{switch} {HOST_PORTS[switch]}" in text and "Last seen" not in text, text)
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


def efforts_among(count: int) -> dict[str, Effort]:
    with simulated(tree.devices(count)) as fleet:
        user = User(fleet)
        user.read_every_device()
        efforts = {"a path": [user.path()], "a path with no memory": [User(fleet).path(WAY[0])]}
        rounds = [(user.path(), user.path_beside_a_dead_device()) for _ in range(ROUNDS)]
        efforts["the path again"], efforts["beside a dead device"] = map(list, zip(*rounds, strict=True))
        located = {f"locate on {tree.ACCESS[it]}": [user.locate(it)] for it in range(len(HOST_PORTS))}
    told = {name: middle(f"{name}, among {count}", runs) for name, runs in (efforts | located).items()}
    return told | {"locate": max((told[name] for name in located), key=lambda it: it.seconds)}


def measure() -> list[Verdict]:
    few, many = efforts_among(100), efforts_among(10_000)
    verdicts = []
    for name, chain in (("a path", PATH_CHAIN), ("locate", LOCATE_CHAIN)):
        large, small = many[name], few[name]
        verdicts += [
            Verdict(f"{name} among 10,000, devices asked", large.devices, at_most=20),
            Verdict(f"{name}, times the time among 100", large.seconds / small.seconds, at_most=1.5),
            Verdict(f"{name}, times its chain of {chain:.1f} s", large.seconds / chain, at_most=2),
        ]
    beside_dead = many["beside a dead device"].seconds / many["the path again"].seconds
    return [
        *verdicts,
        Verdict("a path with no memory, devices asked", many["a path with no memory"].devices, at_most=50),
        # Any wait for it would show as a second or more.
        Verdict("a dead device, times the time without", beside_dead, at_most=1.05),
    ]
