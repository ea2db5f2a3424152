"""The tools that answer whole questions, on real routers with real faults.

NETSEXTANT_SEED picks other places for the faults.
"""

import asyncio
import contextlib
import json
import os
import random
import re
import subprocess

import fabric as plan
import mcp
import pytest
from routers import CLI_PASSWORD, CLI_USER, IGNORE_HISTORY, eventually

SEED = os.environ.get("NETSEXTANT_SEED", "6")
FAR = plan.on_lan(*plan.HOSTS["h3"])
NEAR = plan.on_lan(*plan.HOSTS["h1"])


@pytest.fixture
def pick(request):
    return random.Random(f"{SEED} {request.node.name}")


@pytest.fixture
def ask(program, fabric):
    """One call's rows. Afterwards the network must be whole again."""

    def call(tool, **arguments):
        flags = [f"--{name.replace('_', '-')}={value}" for name, value in arguments.items()]
        answer = json.loads(program.run(tool, "--json", *flags))
        assert answer["coverage"]["answered"] == answer["coverage"]["total"], answer["coverage"]
        return answer["rows"]

    program.configure(plan.configuration())
    yield call
    fabric.settle()
    assert call("check-health", target="all") == []


@contextlib.contextmanager
def planted(change, name, fault, repair):
    change(name, *fault)
    try:
        yield
    finally:
        change(name, *repair)


def a_link(pick, links):
    """Its two routers, with the near one's port and the far one's."""
    near, far = pick.sample(pick.choice(links), 2)
    return near, far, f"p{near} eth{far}", f"p{far} eth{near}"


def only_finding(ask, kind, *ends):
    (finding,) = ask("check-health", target="all")
    assert finding["kind"] == kind and all(end in finding["place"] for end in ends), finding
    return "\n".join(finding["evidence"])


def sessions_are_down(fabric, name, count):
    return sum(it["bgpState"] != "Established" for it in fabric.sessions(name).values()) == count


def status_and_text(program, *arguments):
    command = [program.binary, *arguments]
    done = subprocess.run(command, env=program.environment, capture_output=True, text=True, timeout=120)
    return done.returncode, done.stdout


def endings(rows, direction):
    ends = [
        (row["device"], it["outcome"])
        for row in rows
        if row["direction"] == direction
        for it in row["endings"]
    ]
    return set(ends)


def test_the_healthy_network_gives_no_finding_through_mcp(program, ask):
    async def call():
        server = mcp.StdioServerParameters(command=program.binary, args=["serve"], env=program.environment)
        async with mcp.Client(server) as client:
            return (await client.call_tool("check_health", {"target": "all"})).content[0].text

    text = asyncio.run(call())
    assert text.startswith("10 of 10 answered\n") and text.splitlines()[-1].startswith("No finding in")


def test_the_tables_agree_with_how_it_was_built(ask, fabric):
    def table(name, target, *columns):
        return {tuple(row[it] for it in columns) for row in ask("get-state", target=target, table=name)}

    facts = {row["hostname"]: row for row in ask("get-state", target="p1,h1", table="facts")}
    assert f"FRRouting {facts['p1']['version']} " in fabric.vtysh("p1", "show version")
    assert facts["h1"]["uptime_seconds"] > plan.A_MONTH
    assert ("eth0", "up", 1500, 10000) in table("interfaces", "h1", "interface", "state", "mtu", "speed_mbps")
    assert {("eth2", "10.0.12.1/24"), ("lo", "2001:db8:ffff::1/128")} < table(
        "addresses", "p1", "interface", "address"
    )
    cables = table("neighbors", "all", "device", "interface", "neighbor", "neighbor_interface")
    assert cables == {*plan.CABLES, *((b, its, a, port) for a, port, b, its in plan.CABLES)}
    assert table("bgp", "p5", "peer", "remote_as", "state") == {
        (it, 65000, "established") for it in plan.on_link(1, 5)
    }
    adjacencies = {(version, f"eth{other}", "full") for version in (2, 3) for other in (2, 3)}
    assert table("ospf", "p1", "version", "interface", "state") == adjacencies
    assert table("isis", "p2", "neighbor", "level", "state") == {("p3", "2", "up")}
    assert fabric.pings("h1", FAR[0]) and fabric.pings("h1", FAR[1])
    mac = json.loads(fabric.ip("h1", "-json link show eth0"))[0]["address"]
    assert {(NEAR[0], mac), (NEAR[1], mac)} < table("arp", "p5", "address", "mac")
    assert (mac, "eth11", "dynamic") in table("mac", "p5", "mac", "interface", "kind")
    for name in ("p5", "h1"):
        kernels = [
            it["dst"] for family in (4, 6) for it in json.loads(fabric.ip(name, f"-{family} -json route"))
        ]
        ours = {
            re.sub(r"/(32|128)$", "", re.sub(r".*/0$", "default", it))
            for it, protocol in table("routes", name, "prefix", "protocol")
            if protocol != "local"
        }
        # The kernel keeps a router's own addresses in another table.
        assert ours - set(plan.loopback(5)) == set(kernels) - set(plan.loopback(5))
    assert len(ask("get-topology")) == len(plan.CABLES)


@pytest.mark.parametrize("family", [0, 1])
def test_every_hop_agrees_with_the_kernel(ask, fabric, pick, family):
    ends = [plan.on_lan(*place)[family] for place in plan.HOSTS.values()]
    trips = [(ends[0], ends[2]), (ends[2], ends[1])]
    trips += [(pick.choice(plan.ROUTERS), pick.choice(ends)) for _ in range(4)]
    trips += [(f"p{a}", plan.loopback(b)[family]) for a, b in (pick.sample(plan.CORE, 2) for _ in range(3))]
    forks = 0
    for start, destination in trips:
        rows = ask("trace-path", start=start, destination=destination)
        assert {outcome for way in ("there", "back") for _, outcome in endings(rows, way)} == {"delivered"}
        for row in filter(lambda row: row["next_hops"], rows):
            hops = {(hop["interface"], hop["address"]) for hop in row["next_hops"]}
            assert hops == fabric.next_hops(row["device"], row["destination"]), row
            forks += len(hops) > 1
    assert forks >= 4


@pytest.mark.parametrize("is_typed", [True, False])
def test_a_link_local_gateway_behind_a_switch(ask, fabric, is_typed):
    with planted(fabric.ip, "p5", ["addr add fe80::1/64 dev br0"], ["addr del fe80::1/64 dev br0"]):
        own = re.findall(r"inet6 (fe80:\S+)/", fabric.ip("p5", "addr show br0"))
        (gateway,) = (it for it in own if (it == "fe80::1") == is_typed)
        route, far = f"2001:db8:6::/64 via {gateway} dev eth0", plan.on_lan(*plan.HOSTS["h3"])[1]
        with planted(fabric.ip, "h2", [f"route add {route}"], [f"route del {route}"]):
            assert ask("check-health", target="all", checks="forwarding-off,hosts") == []
            assert endings(ask("trace-path", start="h2", destination=far), "there") == {("h3", "delivered")}


def test_a_link_that_is_down(ask, fabric, pick):
    near, far, *ends = a_link(pick, plan.LINKS)
    with planted(fabric.ip, f"p{near}", [f"link set eth{far} down"], [f"link set eth{far} up"]):
        eventually(lambda: "line protocol is down" in fabric.vtysh(f"p{far}", f"show interface eth{near}"))
        assert f"{ends[0]} is shut down" in only_finding(ask, "link down", *ends)


def test_mtus_that_differ(ask, fabric, pick):
    near, far, *ends = a_link(pick, plan.LINKS)
    with planted(fabric.ip, f"p{near}", [f"link set eth{far} mtu 1400"], [f"link set eth{far} mtu 1500"]):
        eventually(lambda: "mtu 1400" in fabric.vtysh(f"p{near}", f"show interface eth{far}"))
        assert "1400" in only_finding(ask, "MTU mismatch", *ends)
        far_end = plan.on_link(far, near)[0]
        for size, received in ((1400, 5), (1401, 0)):
            (row,) = ask("ping", device=f"p{near}", destination=far_end, size=size, dont_fragment="true")
            assert row["received"] == received


def test_subnets_that_differ(ask, fabric, pick):
    near, far, *ends = a_link(pick, [*plan.OSPF_LINKS, plan.ISIS_LINK])
    right, wrong = (f"{it}/24 dev eth{far}" for it in (plan.on_link(near, far)[0], "10.0.99.1"))
    fault, repair = [f"addr del {right}", f"addr add {wrong}"], [f"addr del {wrong}", f"addr add {right}"]
    with planted(fabric.ip, f"p{near}", fault, repair):
        eventually(lambda: "10.0.99.1" in fabric.vtysh(f"p{near}", f"show interface eth{far}"))
        assert "10.0.99.1/24" in only_finding(ask, "subnet mismatch", *ends)


@pytest.mark.parametrize(
    "fault, repair, cause",
    [
        (["ip ospf hello-interval 2"], ["ip ospf hello-interval 1"], "hello interval 2 s here, 1 s on"),
        (["ipv6 ospf6 dead-interval 9"], ["ipv6 ospf6 dead-interval 8"], "dead interval 9 s here, 8 s on"),
    ],
)
def test_ospf_settings_that_differ(ask, fabric, pick, fault, repair, cause):
    near, far, *ends = a_link(pick, plan.OSPF_LINKS)
    before = {it: fabric.adjacencies(f"p{it}") for it in (near, far)}
    with planted(
        fabric.configure, f"p{near}", [f"interface eth{far}", *fault], [f"interface eth{far}", *repair]
    ):
        eventually(lambda: all(fabric.adjacencies(f"p{it}") < count for it, count in before.items()))
        assert f"{cause} {ends[1]}" in only_finding(ask, "OSPF neighbor not up", *ends)


def test_an_area_mismatch_between_routers_that_have_no_neighbour_and_no_ospf6d(program, ask, fabric):
    """sw1 and p5 share a LAN. FRR ends its list of interfaces with `% OSPF is not enabled`."""
    fabric.shell("sw1", "ip addr add 10.5.0.2/24 dev br0; /usr/lib/frr/ospfd -d -P 0")
    fabric.configure("sw1", "router ospf", "network 10.5.0.0/24 area 1")
    try:
        with planted(
            fabric.configure, "p5", ["router ospf", "network 10.5.0.0/24 area 0"], ["no router ospf"]
        ):
            for name in ("sw1", "p5"):
                eventually(lambda name=name: "br0 is up" in fabric.vtysh(name, "show ip ospf interface"))
            (row,) = ask("get-state", target="sw1", table="ospf")
            assert (row["interface"], row["state"]) == ("br0", "no-neighbor")
            status, text = status_and_text(program, "check-health", "--target", "sw1")
            assert status == 1 and "sw1 br0 sends OSPF hellos and has no neighbor" in text, text
            findings = ask("check-health", target="all")
            assert "area 0.0.0.1 here, 0.0.0.0 on p5 br0" in json.dumps(findings), findings
    finally:
        fabric.kill("sw1", "ospfd")
        fabric.shell("sw1", "ip addr del 10.5.0.2/24 dev br0; rm /run/frr/ospfd.pid")


def test_a_dead_bgpd_is_a_finding_on_its_own_router(program, ask, fabric):
    fabric.kill("p6", "bgpd")
    try:
        status, text = status_and_text(program, "check-health", "--target", "p6")
        assert status == 1 and "critical: routing daemon not running: p6" in text, text
        assert "bgpd is not running, though the saved configuration has `router bgp`" in text
        status, text = status_and_text(program, "get-state", "--target", "p6", "--table", "bgp")
        assert status == 1 and "not configured" not in text, text
    finally:
        fabric.revive("p6", "bgpd")


@pytest.mark.parametrize(
    "fault, repair, sign",
    [
        ("echo isisd=yes >/etc/frr/daemons", "rm /etc/frr/daemons", "/etc/frr/daemons enables it"),
        ("echo router isis a >/etc/frr/isisd.conf", "rm /etc/frr/isisd.conf", "the saved configuration has"),
        ("/usr/lib/frr/isisd -d -P 0", "rm /run/frr/isisd.pid", "it has run"),
    ],
)
def test_a_daemon_that_was_never_wanted_is_told_from_one_with_nothing_saved(
    program, ask, fabric, fault, repair, sign
):
    assert status_and_text(program, "check-health", "--target", "sw1")[0] == 0
    with planted(fabric.shell, "sw1", [fault], [repair]):
        fabric.kill("sw1", "isisd")
        assert f"isisd is not running, though {sign}" in only_finding(
            ask, "routing daemon not running", "sw1"
        )


def test_an_account_without_a_shell_learns_of_a_dead_daemon_from_watchfrr(program, fabric):
    login = f"username: {CLI_USER}, password: {CLI_PASSWORD}"
    program.configure(f"devices:\n  sw1: {{platform: frr, address: {plan.management('sw1')}, {login}}}\n")
    assert "whether it should be could not be read" in program.run("check-health", "--target", "sw1")
    status, text = status_and_text(program, "get-state", "--target", "sw1", "--table", "bgp")
    assert status == 1 and "whether it should be could not be read" in text, text
    # Its commands to restart a daemon do nothing.
    fabric.shell("sw1", "/usr/lib/frr/watchfrr -d -r true%s -s true%s -k true%s zebra bgpd")
    try:
        eventually(lambda: bool(fabric.vtysh("sw1", "show daemons").count("watchfrr")))
        text = program.run("check-health", "--target", "sw1")
        assert "1 finding" in text and "bgpd is not running, though watchfrr is to keep it running" in text, (
            text
        )
    finally:
        fabric.kill("sw1", "watchfrr")


def test_ospf_network_types_that_differ(ask, fabric, pick):
    near, far, *ends = a_link(pick, plan.OSPF_LINKS)
    fault, repair = (
        [f"interface eth{far}", f"ip ospf network {it}"] for it in ("broadcast", "point-to-point")
    )
    with planted(fabric.configure, f"p{near}", fault, repair):
        assert f"{ends[1]} is point-to-point" in only_finding(ask, "OSPF network types differ", *ends)


def test_isis_that_is_off_at_one_end(ask, fabric, pick):
    near, far, *ends = a_link(pick, [plan.ISIS_LINK])
    port = f"interface eth{far}"
    with planted(fabric.configure, f"p{near}", [port, "isis passive"], [port, "no isis passive"]):
        eventually(lambda: f"eth{near}" not in fabric.vtysh(f"p{far}", "show isis neighbor"))
        assert f"{ends[0]} was not seen to send IS-IS hellos" in only_finding(
            ask, "IS-IS neighbor not up", *ends
        )


def test_a_wrong_remote_as(ask, fabric, pick):
    near, far, *ends = a_link(pick, plan.EBGP_LINKS)
    router, peer = (
        f"router bgp {plan.asn(near)}",
        f"neighbor {pick.choice(plan.on_link(far, near))} remote-as",
    )
    with planted(
        fabric.configure, f"p{near}", [router, f"{peer} 64999"], [router, f"{peer} {plan.asn(far)}"]
    ):
        eventually(lambda: sessions_are_down(fabric, f"p{far}", 1))
        cause = f"p{near} expects AS 64999, but p{far} is AS {plan.asn(far)}"
        assert cause in only_finding(ask, "BGP session not up", *ends)


def test_a_shut_neighbour_and_an_unused_port_are_no_faults(ask, fabric, pick):
    near, far = pick.sample(plan.CORE, 2)
    router, shut = "router bgp 65000", f"neighbor {plan.loopback(far)[0]} shutdown"
    unused = ["link add spare0 type veth peer spare1", "link set spare0 up"]
    with (
        planted(fabric.configure, f"p{near}", [router, shut], [router, f"no {shut}"]),
        planted(fabric.ip, f"p{near}", unused, ["link del spare0"]),
    ):
        eventually(lambda: sessions_are_down(fabric, f"p{far}", 1))
        assert ask("check-health", target="all") == []


def test_a_duplicate_address(ask, fabric, pick):
    owner, thief = pick.sample(["h1", "h2"], 2)
    address = plan.on_lan(*plan.HOSTS[owner])[0]
    with planted(fabric.ip, thief, [f"addr add {address}/24 dev eth0"], [f"addr del {address}/24 dev eth0"]):
        evidence = only_finding(ask, "duplicate address", address)
        assert f"{owner} eth0" in evidence and f"{thief} eth0" in evidence


def test_errors_that_are_rising(ask, fabric, pick):
    name = pick.choice(plan.ROUTERS)
    # Its far end has no route, so each packet is a real transmit error.
    fault = ["link add vx9 type vxlan id 9 remote 10.250.0.1 dstport 4789", "addr add 10.251.0.1/24 dev vx9"]
    fault += ["link set vx9 up", "neigh add 10.251.0.2 lladdr 02:00:00:00:00:02 dev vx9"]
    with planted(fabric.ip, name, fault, ["link del vx9"]):
        traffic = ["ip", "netns", "exec", name, "ping", "-q", "-i0.05", "10.251.0.2"]
        with subprocess.Popen(traffic, stdout=subprocess.DEVNULL) as sender:
            try:
                assert "output errors are rising" in only_finding(ask, "interface errors", f"{name} vx9")
            finally:
                sender.terminate()


@pytest.mark.parametrize("family", [0, 1])
def test_a_discard_route(ask, fabric, pick, family):
    name = pick.choice(["p1", "p4", "p5"])
    route = [f"ip route {FAR[0]}/32 blackhole", f"ipv6 route {FAR[1]}/128 blackhole"][family]
    with planted(fabric.configure, name, [route], [f"no {route}"]):
        eventually(lambda: not fabric.pings("h1", FAR[family]))
        assert endings(ask("trace-path", start=NEAR[family], destination=FAR[family]), "there") == {
            (name, "discard")
        }


def test_a_discard_on_one_of_two_paths(ask, fabric, pick):
    name, route = pick.choice(["p2", "p3"]), f"blackhole {FAR[0]}/32"
    with planted(fabric.ip, name, [f"route add {route}"], [f"route del {route}"]):
        eventually(lambda: f"{FAR[0]}/32" in fabric.vtysh(name, "show ip route"))
        rows = ask("trace-path", start=NEAR[0], destination=FAR[0])
        assert endings(rows, "there") == {(name, "discard"), ("h3", "delivered")}


def test_a_kernel_that_disagrees_with_frr(program, ask, fabric, pick):
    # Zebra takes a route with this mark for one of its own, and so does not learn it.
    name, route = pick.choice(["p1", "p4", "p5"]), f"blackhole {FAR[0]}/32 proto bgp"
    with planted(fabric.ip, name, [f"route add {route}"], [f"route del {route}"]):
        text = program.run("trace-path", "--start", NEAR[0], "--destination", FAR[0])
    assert f"discard: {name} drops it" in text and "FRR itself has 10.6.0.0/24 by eth" in text


def test_a_next_hop_that_does_not_answer(ask, fabric, pick):
    near, far = pick.choice([(5, 1), (4, 6)])
    route = f"ip route {FAR[0]}/32 {plan.on_link(near, far)[0].rsplit('.', 1)[0]}.77"
    with planted(fabric.configure, f"p{near}", [route], [f"no {route}"]):
        eventually(lambda: not fabric.pings("h1", FAR[0]) and ".77 " in fabric.ip(f"p{near}", "neighbor"))
        rows = ask("trace-path", start=NEAR[0], destination=FAR[0])
        assert endings(rows, "there") == {(f"p{near}", "next hop does not answer")}


def test_a_host_with_a_wrong_mask_is_not_taken_to_reach_a_distant_one(ask, fabric):
    route = "10.6.0.0/24 dev eth0"
    with planted(fabric.ip, "h2", [f"route add {route} proto kernel"], [f"route del {route}"]):
        rows = ask("trace-path", start="h2", destination=FAR[0])
        assert endings(rows, "there") == {("h2", "reaches its subnet")}


def test_a_routing_loop(ask, fabric, pick):
    near, far = pick.choice([(1, 5), (6, 4)])
    route = f"ip route {FAR[0]}/32 {plan.on_link(far, near)[0]}"
    with planted(fabric.configure, f"p{near}", [route], [f"no {route}"]):
        eventually(lambda: not fabric.pings("h1", FAR[0]))
        rows = ask("trace-path", start=NEAR[0], destination=FAR[0])
        loops = {it["detail"] for row in rows for it in row["endings"] if it["outcome"] == "loop"}
        assert loops == {f"p{far} -> p{near} -> p{far}"}
        assert len(ask("traceroute", device="h1", destination=FAR[0])) == 20


@pytest.mark.parametrize("direction, edge, lost_at", [("there", 6, "p5"), ("back", 5, "p6")])
def test_a_route_that_is_not_advertised(ask, fabric, direction, edge, lost_at):
    context = [f"router bgp {plan.asn(edge)}", "address-family ipv4 unicast"]
    line = "redistribute connected route-map OWN"
    with planted(fabric.configure, f"p{edge}", [*context, f"no {line}"], [*context, line]):
        eventually(lambda: f"10.{edge}.0.0/24" not in fabric.vtysh(lost_at, "show ip route"))
        rows = ask("trace-path", start=NEAR[0], destination=FAR[0])
        other = {"there": ("back", "h1"), "back": ("there", "h3")}[direction]
        assert endings(rows, direction) == {(lost_at, "no route")}
        assert endings(rows, other[0]) == {(other[1], "delivered")}


@pytest.mark.parametrize("family", [0, 1])
def test_a_host_that_no_inventory_lists_is_located(ask, fabric, pick, family):
    host, switch, port = pick.choice([("h1", "p5", "eth11"), ("h2", "sw1", "eth12")])
    number = pick.randrange(30, 99)
    address, mac = plan.on_lan(5, number)[family], f"02:00:00:00:{family:02}:{number}"
    guest = [
        f"link add guest link eth0 address {mac} type macvlan",
        f"addr add {address}/{(24, 64)[family]} dev guest",
    ]
    arp_only_for_its_own = [
        "ip",
        "netns",
        "exec",
        host,
        "sh",
        "-c",
        "echo 1 >/proc/sys/net/ipv4/conf/all/arp_ignore",
    ]
    subprocess.run(arp_only_for_its_own, check=True)
    with planted(fabric.ip, host, [*guest, "link set guest up"], ["link del guest"]):
        eventually(lambda: fabric.pings("p5", address))
        for sought in (address, mac.replace(":", "").upper()):
            rows = ask("locate", address=sought, target="frr")
            assert [(it["device"], it["interface"], it["mac"]) for it in rows if it["role"] == "edge"] == [
                (switch, port, mac)
            ]


def test_snapshots_show_a_change_and_nothing_else(ask, fabric):
    # Until BGP has sent its last updates.
    for attempt in range(20):
        ask("take-snapshot", target="p1,p5,h1", name=f"before{attempt}")
        if ask("compare-snapshot", before=f"before{attempt}") == []:
            break
    context = ["router bgp 65005", "address-family ipv4 unicast"]
    line = "redistribute connected route-map OWN"
    with planted(fabric.configure, "p5", [*context, f"no {line}"], [*context, line]):
        eventually(lambda: "10.5.0.0/24" not in fabric.vtysh("p1", "show ip route"))
        rows = ask("compare-snapshot", before=f"before{attempt}")
    changes = {(it["device"], it["table"], it["key"]): it["change"] for it in rows}
    assert changes["p1", "bgp", "peer 10.0.15.5"] == "3 -> 0 prefixes"
    assert changes["p1", "routes", "10.5.0.0/24"] == "gone (was bgp, eth5 10.0.15.5)"
    assert changes["p5", "config", ""].endswith(f"-   {line}")
    assert {table for _, table, _ in changes} == {"bgp", "bgp_families", "routes", "config"}


def without_recent_sessions(text):
    """A session can pass the age of ten minutes between the recording and the live question."""
    return re.sub(r"(?m)^note on .*: a BGP session came up in the last 10 minutes\n", "", text)


def answers_live_and_replayed(program, folder, questions):
    """Records the fabric, and gives each question's answer from the routers and from the recording."""
    status, text = status_and_text(program, "record", "--target=all", f"--to={folder}")
    assert status == 0 and text.startswith("10 of 10 answered"), text
    for question in questions:
        live_status, live = status_and_text(program, *question)
        status, text = status_and_text(program, *question, f"--replay={folder}")
        banner, rest = text.split("\n", 1)
        assert banner.startswith("From a recording of "), text
        yield (live_status, without_recent_sessions(live)), (status, without_recent_sessions(rest))


def test_a_recording_answers_as_the_routers_do(program, ask, fabric, tmp_path):
    # A replay has no `health` settings, so it would tell of the resets that earlier tests caused.
    checks = "--checks=link-down,mtu-mismatch,bgp-down,ospf-down,prefix-discarded,addressing,hosts"
    questions = [("check-health", "--target=all", checks), ("get-topology",)]
    questions += [("trace-path", f"--start={NEAR[it]}", f"--destination={FAR[it]}") for it in (0, 1)]
    questions += [("trace-path", "--start=p1", "--destination=10.99.0.1")]
    healthy = list(answers_live_and_replayed(program, tmp_path / "healthy", questions))
    assert [replayed for _, replayed in healthy] == [live for live, _ in healthy]
    assert "No finding" in healthy[0][1][1] and "delivered" in healthy[2][1][1]

    route = f"blackhole {FAR[0]}/32"
    with (
        planted(fabric.ip, "p4", [f"route add {route}"], [f"route del {route}"]),
        planted(fabric.ip, "p5", ["link set eth1 mtu 1400"], ["link set eth1 mtu 1500"]),
    ):
        broken = list(answers_live_and_replayed(program, tmp_path / "broken", questions[:3]))
    assert [replayed for _, replayed in broken] == [live for live, _ in broken]
    assert "MTU" in broken[0][1][1] and "discard: p4" in broken[2][1][1]


def test_accounts_with_only_vtysh_get_health_paths_and_routes(program, fabric):
    login = f"platform: frr, username: {CLI_USER}, password: {CLI_PASSWORD}"
    routers = "".join(f"  p{it}: {{address: {plan.management(f'p{it}')}}}\n" for it in range(1, 7))
    program.configure(f"defaults: {{{login}}}\n{IGNORE_HISTORY}devices:\n{routers}")
    status, text = status_and_text(program, "check-health", "--target", "all")
    assert status == 1 and text.startswith("6 of 6 answered"), text
    checked, _, unchecked = text.partition("No finding in")[2].partition("Not checked")
    assert "BGP" in checked and "counters" in unchecked and "it takes a shell" in unchecked, text
    assert "flaps" in program.run("get-state", "--target", "p1", "--table", "counters")
    path = program.run("trace-path", "--start", "p1", "--destination", plan.loopback(6)[0])
    assert path.startswith("6 of 6 answered") and "delivered: " in path and "not read" in path, path
    route = program.run("explain-route", "--device", "p6", "--prefix", plan.loopback(5)[0])
    assert route.startswith("6 of 6 answered") and "p5: starts here" in route, route
    with planted(fabric.configure, "p1", ["interface eth2", "shutdown"], ["interface eth2", "no shutdown"]):
        text = program.run("check-health", "--target", "all")
        assert "1 finding" in text and "p1 eth2" in text, text
    fabric.settle()


def test_asking_few_devices_gives_the_answers_of_asking_all(program, ask):
    questions = [
        ("trace-path", {"start": "h2", "destination": "10.6.0.13"}),
        ("trace-path", {"start": "10.6.0.13", "destination": "10.5.0.11", "protocol": "tcp", "port": "22"}),
        ("trace-path", {"start": "p2", "destination": "2001:db8:5::12"}),
        ("locate", {"address": "10.5.0.12"}),
    ]
    whole = [ask(tool, **arguments) for tool, arguments in questions]
    program.configure(plan.configuration() + "limits: {ask_all_up_to: 0}\n")
    assert [ask(tool, **arguments) for tool, arguments in questions] == whole
    assert "left out" in program.run("locate", "--address", "10.5.0.12")
    program.configure(plan.configuration() + "limits: {ask_all_up_to: 0}\nhistory: {keep_days: 0}\n")
    # With no memory, nothing shows that the third's destination is a device too.
    del questions[2], whole[2]
    assert [ask(tool, **arguments) for tool, arguments in questions] == whole
    text = program.run("trace-path", "--start", "p2", "--destination", "2001:db8:5::12")
    assert "delivered" in text and "If 2001:db8:5::12 is itself a device that was left out" in text, text


def test_the_timeline_tells_a_dead_daemon_and_locate_an_unplugged_host(program, ask, fabric):
    fabric.pings("h2", FAR[0])
    ask("locate", address="10.5.0.12")
    ask("get-timeline", target="p6")
    fabric.kill("p6", "bgpd")
    try:
        with planted(fabric.ip, "sw1", ["link set eth12 down"], ["link set eth12 up"]):
            located = ask("locate", address="10.5.0.12")
        events = [it for it in ask("get-timeline", target="p6") if "history" in it["sources"]]
    finally:
        fabric.revive("p6", "bgpd")
    assert [(it["device"], it["interface"]) for it in located if it["role"] == "last_seen"] == [
        ("sw1", "eth12")
    ]
    assert events[0]["text"] == "bgpd stopped running" and "daemons that run" in events[1]["text"], events
