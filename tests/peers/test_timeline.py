"""get_timeline on real FRR routers, after a change that was typed by hand."""

import json
from datetime import UTC, datetime

from routers import NAMES, SHELL_PASSWORD, SHELL_USER, address, eventually


def established(routers, name):
    peers = json.loads(routers.vtysh(name, "show bgp summary json"))["ipv4Unicast"]["peers"]
    return sum(peer["state"] == "Established" for peer in peers.values())


def is_settled(routers):
    return all(
        routers.vtysh(name, "show ip ospf neighbor").count("Full/") == 2
        and established(routers, name) == 2
        and routers.vtysh(name, "show ip route ospf").count("via 10.0.") == 4
        for name in NAMES
    )


def test_a_change_by_hand_stands_before_its_consequences(routers, program):
    devices = "".join(f"  {name}: {{platform: frr, address: {address(name)}}}\n" for name in NAMES)
    program.configure(
        f"defaults: {{username: {SHELL_USER}, password: {SHELL_PASSWORD}}}\ndevices:\n{devices}"
    )
    routers.vtysh("r1", "configure terminal", "log commands")
    eventually(lambda: is_settled(routers))
    program.run("check-health", "--target", "all")
    program.run("get-state", "--target", "all", "--table", "routes")
    since = datetime.now(UTC).isoformat()
    try:
        routers.vtysh("r1", "configure terminal", "interface eth2", "shutdown")
        eventually(lambda: "eth1" not in routers.vtysh("r2", "show ip route 10.255.0.1"))
        eventually(lambda: "eth3" in routers.vtysh("r1", "show ip route 10.255.0.2"))
        answer = program.run("get-timeline", "--target", "all", "--since", since, "--json")
    finally:
        routers.vtysh("r1", "configure terminal", "interface eth2", "no shutdown", "exit", "no log commands")
        eventually(lambda: is_settled(routers))
    rows = json.loads(answer)["rows"]
    (group,) = {it["group"] for it in rows if it["kind"] == "interfaces"}
    events = [it for it in rows if it["group"] == group]
    change = next(it for it in events if it["lines"])
    assert change["device"] == "r1" and "interface eth2" in change["lines"] and "shutdown" in change["lines"]
    assert events[0]["device"] == "r1" and events[0]["kind"] == "commit", answer
    for device in ("r1", "r2"):
        own = [it for it in events if it["device"] == device and "history" in it["sources"]]
        kinds = [it["kind"] for it in own if it["kind"] in ("interfaces", "ospf", "routes")]
        assert list(dict.fromkeys(kinds)) == ["interfaces", "ospf", "routes"], answer
    assert events.index(change) < min(events.index(it) for it in events if it["kind"] == "ospf"), answer
