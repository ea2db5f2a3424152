"""What every benchmark needs: the programs, a simulated network, a timed run, and a verdict."""

import contextlib
import json
import os
import statistics
import subprocess
import tempfile
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import mcp

TARGET = Path(os.environ["BENCH_TARGET"])
NETSEXTANT = str(TARGET / "release/netsextant")
USERNAME, PASSWORD = "ops", "bench-Login-5521"


def rival(environment: str, program: str | None = None) -> str:
    return str(TARGET / "python" / environment / "bin" / (program or environment))


def new_home() -> dict[str, str]:
    """An environment with no ssh configuration, no known host keys and no stored state."""
    return {"PATH": os.environ["PATH"], "HOME": tempfile.mkdtemp()}


def write(value: object) -> str:
    """JSON is YAML too."""
    with tempfile.NamedTemporaryFile("w", suffix=".yml", delete=False) as file:
        json.dump(value, file)
    return file.name


def our_server(configuration: str) -> mcp.StdioServerParameters:
    arguments = ["serve", "--config", configuration]
    return mcp.StdioServerParameters(command=NETSEXTANT, args=arguments, env=new_home())


def check(is_right: bool, what: object) -> None:
    if not is_right:
        raise RuntimeError(f"a wrong answer: {str(what)[:2000]}")


@dataclass
class Fleet:
    ports: dict[str, int]
    configuration: str


@contextlib.contextmanager
def simulated(devices: list[dict[str, Any]]) -> Iterator[Fleet]:
    """Each device is as crates/sim/src/main.rs takes it."""
    program = TARGET / "release/netsextant-sim"
    with subprocess.Popen([program], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as simulator:
        assert simulator.stdin and simulator.stdout
        print(json.dumps([it | {"password": PASSWORD} for it in devices]), file=simulator.stdin, flush=True)
        ports = json.loads(simulator.stdout.readline())
        listed = {it["name"]: {"platform": it["os"], "port": ports[it["name"]]} for it in devices}
        login = {"address": "127.0.0.1", "username": USERNAME, "password": PASSWORD}
        yield Fleet(ports, write({"defaults": login, "devices": listed}))


@dataclass
class Cost:
    seconds: float
    cpu_seconds: float
    peak_mib: float


def median(name: str, costs: list[Cost]) -> Cost:
    cost = Cost(
        statistics.median(it.seconds for it in costs),
        statistics.median(it.cpu_seconds for it in costs),
        statistics.median(it.peak_mib for it in costs),
    )
    print(f"{name}: {cost.seconds:.3f} s, {cost.cpu_seconds:.2f} s of CPU, {cost.peak_mib:.0f} MiB at most")
    return cost


def metered(command: list[str]) -> tuple[list[str], Path]:
    """GNU time stands between, since a child of this process would inherit its peak memory."""
    meter = Path(tempfile.mkdtemp()) / "meter"
    return ["/usr/bin/time", "--format=%U %S %M", f"--output={meter}", *command], meter


def read_meter(meter: Path, seconds: float) -> Cost:
    user, system, kib = map(float, meter.read_text().split()[-3:])
    return Cost(seconds, user + system, kib / 1024)


def run(command: list[str], status: int = 0, home: dict[str, str] | None = None) -> tuple[str, Cost]:
    command, meter = metered(command)
    with tempfile.TemporaryFile("w+") as output:
        began = time.perf_counter()
        ended = subprocess.run(command, stdout=output, env=home or new_home()).returncode
        seconds = time.perf_counter() - began
        output.seek(0)
        text = output.read()
    check(ended == status, text)
    return text, read_meter(meter, seconds)


@dataclass
class Verdict:
    what: str
    figure: float
    at_least: float | None = None
    at_most: float | None = None

    def is_met(self) -> bool:
        return (self.at_least or 0) <= self.figure and (self.at_most is None or self.figure <= self.at_most)

    def __str__(self) -> str:
        target = f"at least {self.at_least:g}" if self.at_least else f"at most {self.at_most:g}"
        return f"{'met' if self.is_met() else 'MISSED':6} {self.what}: {self.figure:.2f} ({target})"
