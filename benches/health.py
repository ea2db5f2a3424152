"""`check_health` with all checks on 1,000 slow devices against one of them, from cold."""

import json

import tree
from harness import NETSEXTANT, Cost, Fleet, Verdict, check, median, run, simulated

ROUNDS = 3
COUNT = 1000
# Each kind takes its own number of commands, and the fleet takes as long as its slowest.
ONE = "access1"


def examine(fleet: Fleet, target: str, count: int) -> Cost:
    text, cost = run(
        [NETSEXTANT, "check-health", "--config", fleet.configuration, "--target", target, "--json"]
    )
    answer = json.loads(text)
    check(answer["coverage"]["answered"] == count and answer["rows"] == [], text)
    return cost


def measure() -> list[Verdict]:
    with simulated(tree.devices(COUNT)) as fleet:
        rounds = [(examine(fleet, ONE, 1), examine(fleet, "all", COUNT)) for _ in range(ROUNDS)]
    one, many = (median(name, [it[place] for it in rounds]) for place, name in enumerate(("one", "1,000")))
    return [Verdict("health of 1,000 devices, times the time of one", many.seconds / one.seconds, at_most=3)]
