"""The history of 1,000 quiet devices after 288 collections, a day's at five minutes, against after the first.

A real server collects them, as fast as it can, so the devices have no latency.
"""

import contextlib
import json
import sqlite3
import subprocess
import time
from pathlib import Path

import tree
from harness import NETSEXTANT, Verdict, check, new_home, run, simulated

COUNT, COLLECTIONS = 1000, 288


def fewest_readings(folder: Path) -> int:
    """The configuration is read last, and its count starts again at any change."""
    for file in folder.glob("*.sqlite"):
        with (
            contextlib.closing(sqlite3.connect(file)) as history,
            contextlib.suppress(sqlite3.OperationalError),
        ):
            query = "SELECT count(*), min(readings) FROM series WHERE part = 'config'"
            devices, fewest = history.execute(query).fetchone()
            return int(fewest) if devices == COUNT else 0
    return 0


def collect(configuration: Path, home: dict[str, str], every: str, collections: int) -> int:
    """Gives the bytes of the history afterwards."""
    configuration.write_text(
        json.dumps(json.loads(configuration.read_text()) | {"history": {"every": every}})
    )
    folder, began = Path(home["NETSEXTANT_STATE_DIR"]) / "history", time.perf_counter()
    with subprocess.Popen([NETSEXTANT, "serve", "--config", configuration], stdin=subprocess.PIPE, env=home):
        while fewest_readings(folder) < collections:
            check(time.perf_counter() - began < 60 * (collections + 2), "the collections stand still")
            time.sleep(0.5)
    size, log = (sum(file.stat().st_size for file in folder.glob(it)) for it in ("*.sqlite*", "*.jsonl"))
    print(f"after {collections}, in {time.perf_counter() - began:.0f} s: {size / 2**20:.1f} MiB", end="")
    print(f", beside {log / 2**20:.0f} MiB of the collector's audit log")
    return size


def measure() -> list[Verdict]:
    home = new_home()
    home["NETSEXTANT_STATE_DIR"] = f"{home['HOME']}/state"
    with simulated(tree.devices(COUNT, is_slow=False)) as fleet:
        first = collect(Path(fleet.configuration), home, "60s", 1)
        last = collect(Path(fleet.configuration), home, "1s", COLLECTIONS)
        arguments = ["--config", fleet.configuration, "--target", "all", "--since", "12h", "--json"]
        text, _ = run([NETSEXTANT, "get-timeline", *arguments], home=home)
    check(json.loads(text)["rows"] == [], text)
    return [Verdict("the history after 288 collections, times the first", last / first, at_most=2)]
