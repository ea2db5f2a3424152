"""fan_out's job on 10,000 devices against 1,000, and on 10,000 with only 1,024 open files allowed."""

import statistics
from dataclasses import astuple

from fan_out import ours, routers
from harness import Cost, Fleet, Verdict, median, simulated

ROUNDS = 3
# The hard limit too, which netsextant can't raise.
FEW_FILES = ("prlimit", "--nofile=1024:1024")


def mean_of_ten(fleet: Fleet) -> Cost:
    """One run of a second is at the mercy of the machine's other load. Ten take as long as the large one."""
    costs = [ours(fleet) for _ in range(10)]
    return Cost(*(statistics.mean(column) for column in zip(*map(astuple, costs), strict=True)))


def measure() -> list[Verdict]:
    with simulated(routers(1000)) as small, simulated(routers(10_000)) as large:
        rounds = [(mean_of_ten(small), ours(large), ours(large, FEW_FILES)) for _ in range(ROUNDS)]
    names = ("1,000 devices", "10,000 devices", "10,000 devices under `ulimit -n 1024`")
    few, many, pinched = (median(name, [it[place] for it in rounds]) for place, name in enumerate(names))
    return [
        Verdict("10,000 devices, times the time of 1,000", many.seconds / few.seconds, at_most=12),
        Verdict("10,000 devices, MiB", max(many.peak_mib, pinched.peak_mib), at_most=1024),
    ]
