"""fan_out's job with a ~/.ssh/config against without one.

The inventory then has neither addresses nor a user. The right answer needs what `ssh -G` says of each host.
"""

import json
import subprocess
from pathlib import Path

from fan_out import COMMAND, check_replies, routers
from harness import (
    NETSEXTANT,
    PASSWORD,
    USERNAME,
    Cost,
    Fleet,
    Verdict,
    check,
    median,
    new_home,
    run,
    simulated,
    write,
)

ROUNDS = 7
COUNT = 1000
GENERAL = f"Host *\n  User {USERNAME}\n  Compression no\n  ServerAliveInterval 30\n"


def ask(fleet: Fleet, configuration: str, ssh_config: str | None) -> Cost:
    home = new_home()
    if ssh_config:
        (Path(home["HOME"]) / ".ssh").mkdir()
        (Path(home["HOME"]) / ".ssh/config").write_text(ssh_config)
    arguments = ["run-show", "--config", configuration, "--target", "all", "--commands", COMMAND, "--json"]
    text, cost = run([NETSEXTANT, *arguments], home=home)
    check_replies(fleet, {row["device"]: row["output"] for row in json.loads(text)["rows"]})
    return cost


def check_against_ssh(ssh_config: str, names_to_ports: dict[str, int | None]) -> None:
    file = write("")
    Path(file).write_text(ssh_config)
    for name, port in names_to_ports.items():
        lines = subprocess.run(["ssh", "-GT", "-F", file, name], check=True, capture_output=True, text=True)
        told = dict(line.split(" ", 1) for line in lines.stdout.splitlines())
        check(
            (told["hostname"], told["user"], int(told["port"])) == ("127.0.0.1", USERNAME, port or 22), told
        )


def measure() -> list[Verdict]:
    with simulated(routers(COUNT)) as fleet:
        by_pattern = f"Host r*\n  HostName 127.0.0.1\n{GENERAL}"
        blocks = (f"Host {name}\n  HostName 127.0.0.1\n  Port {port}\n" for name, port in fleet.ports.items())
        by_host = "".join(blocks) + GENERAL
        check_against_ssh(by_pattern, dict.fromkeys(fleet.ports))
        check_against_ssh(by_host, dict(fleet.ports))
        defaults = {"platform": "ios", "password": PASSWORD}
        with_ports = write(
            {"defaults": defaults, "devices": {k: {"port": v} for k, v in fleet.ports.items()}}
        )
        only_names = write({"defaults": defaults, "devices": {name: {} for name in fleet.ports}})
        jobs = {
            "no ssh configuration": (fleet.configuration, None),
            "one with patterns": (with_ports, by_pattern),
            "one with a block for each host": (only_names, by_host),
        }
        rounds = [[ask(fleet, *job) for job in jobs.values()] for _ in range(ROUNDS)]
    plain, *others = (median(name, [it[place] for it in rounds]) for place, name in enumerate(jobs))
    return [
        Verdict(f"{name}, times the time with none", cost.seconds / plain.seconds, at_most=1.3)
        for name, cost in zip(list(jobs)[1:], others, strict=True)
    ]
