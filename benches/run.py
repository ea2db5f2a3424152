"""Runs the benchmarks that are named, and exits with 1 if a target is missed."""

import importlib
import resource
import sys

from harness import Verdict


def main(names: list[str]) -> int:
    _, most_files = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))
    verdicts: list[Verdict] = []
    for name in names:
        print(f"== {name}")
        verdicts += importlib.import_module(name).measure()
    print("", *verdicts, sep="\n")
    return 0 if all(verdict.is_met() for verdict in verdicts) else 1


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
