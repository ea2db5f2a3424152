"""The official MCP conformance suite. docs/reference/evidence.md lists what does not apply, and why."""

import json
import re
import subprocess
from fnmatch import fnmatch
from pathlib import Path

import pytest

MANUAL = (Path(__file__).parents[2] / "docs/reference/evidence.md").read_text().split("## MCP conformance")[1]
ROWS = re.findall(r"(?m)^\| (.*?) \|", MANUAL.split("\n## ")[0])
LEFT_OUT = [name for row in ROWS for name in re.findall(r"`(.*?)`", row)]
BOTH = {"dns-rebinding-protection", "prompts-list", "server-sse-multiple-streams", "tools-list"}
PASSED = {
    "2025-11-25": BOTH | {"ping", "server-initialize", "server-session-lifecycle"},
    "2026-07-28": BOTH
    | {"caching", "http-header-validation", "server-stateless"}
    | {"input-required-result-unsupported-methods", "input-required-result-validate-input"},
}


def is_left_out(name):
    return any(fnmatch(name, pattern) for pattern in LEFT_OUT)


@pytest.mark.parametrize("version", PASSED)
def test_every_scenario_that_applies_passes(program, installed, version):
    with program.serving("--demo") as server:
        suite = [installed("conformance"), "server", "--url", f"{server.url}/mcp", "--suite", "all"]
        subprocess.run([*suite, "--spec-version", version, "-o", program.folder], timeout=600, check=False)
    passed = set()
    for report in program.folder.glob("*/checks.json"):
        scenario = re.fullmatch(r"server-(.*)-\d{4}-.*Z", report.parent.name)[1]
        unmet = [it for it in json.loads(report.read_text()) if it["status"] in ("FAILURE", "WARNING")]
        if scenario in PASSED[version] or not is_left_out(scenario):
            assert [it for it in unmet if not is_left_out(it["id"])] == [], scenario
            passed.add(scenario)
        else:
            assert unmet, f"{scenario} is left out, and passes"
    assert passed == PASSED[version]
