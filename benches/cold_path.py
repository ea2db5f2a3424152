"""From nothing to a path between two hosts of the ten real FRR routers and Linux hosts, against Suzieq.

Suzieq polls once, for only the tables that its path needs, and then runs `path show`. Its memory
is that of its largest process.
"""

import json
import tempfile
from pathlib import Path

import fabric as plan
from harness import NETSEXTANT, Cost, Verdict, check, median, new_home, rival, run, write
from routers import SHELL_PASSWORD, SHELL_USER

ROUNDS = 3
SOURCE, DESTINATION = (plan.on_lan(*plan.HOSTS[name])[0] for name in ("h1", "h3"))
ROUTERS = {"p5", "p1", "p2", "p3", "p4", "p6"}
TABLES = "device interfaces routes arpnd macs"


def ours(configuration: str) -> Cost:
    ends = ["--start", SOURCE, "--destination", DESTINATION]
    text, cost = run([NETSEXTANT, "trace-path", "--config", configuration, *ends, "--json"])
    there = [it for it in json.loads(text)["rows"] if it["direction"] == "there"]
    check(
        {it["device"] for it in there} >= ROUTERS and there[-1]["endings"][0]["outcome"] == "delivered", text
    )
    return cost


def suzieq() -> Cost:
    folder = tempfile.mkdtemp()
    logs = {"logging-level": "ERROR", "logfile": f"{folder}/log"}
    settings = write({"data-directory": folder, "temp-directory": folder, "poller": logs})
    inventory = {
        "sources": [{"name": "all", "hosts": [{"url": f"ssh://{plan.management(it)}"} for it in plan.NAMES]}],
        "devices": [{"name": "all", "devtype": "linux", "ignore-known-hosts": True}],
        "auths": [{"name": "all", "username": SHELL_USER, "password": f"plain:{SHELL_PASSWORD}"}],
        "namespaces": [{"name": "lab", "source": "all", "device": "all", "auth": "all"}],
    }
    # Its poller starts its worker with the first Python on the PATH.
    home = new_home()
    home["PATH"] = f"{Path(rival('suzieq')).parent}:{home['PATH']}"
    once = ["--run-once", "update", "--no-coalescer", "--service-only", TABLES]
    _, poll = run([rival("suzieq", "sq-poller"), "-c", settings, "-I", write(inventory), *once], home=home)
    question = ["--namespace", "lab", "--src", SOURCE, "--dest", DESTINATION, "--format", "json"]
    text, path = run([rival("suzieq", "suzieq-cli"), "-c", settings, "path", "show", *question])
    check({it.get("hostname") for it in json.loads(text)} >= ROUTERS, text)
    return Cost(
        poll.seconds + path.seconds, poll.cpu_seconds + path.cpu_seconds, max(poll.peak_mib, path.peak_mib)
    )


def measure() -> list[Verdict]:
    fabric, configuration = plan.Fabric(), write("")
    Path(configuration).write_text(plan.configuration())
    # Suzieq finds a next hop by its ARP entry.
    check(fabric.pings("h1", DESTINATION), "the hosts do not reach each other")
    rounds = [(ours(configuration), suzieq()) for _ in range(ROUNDS)]
    our, their = (median(name, [it[place] for it in rounds]) for place, name in enumerate(("ours", "Suzieq")))
    return [
        Verdict("a cold path, times as fast as Suzieq", their.seconds / our.seconds, at_least=10),
        Verdict("a cold path, Suzieq's memory, times ours", their.peak_mib / our.peak_mib, at_least=5),
    ]
