"""Verdicts on filters and NAT, held against real packets through the kernel's own nftables and iptables."""

import collections
import json
import os
import random
import re
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest
import random_rulesets
from changer import holds
from conftest import NEEDS_ROOT, need
from firewall import CLIENT, NAMES, PORTS, SERVER, Firewall
from random_rulesets import PUBLIC
from routers import SHELL_USER, eventually

pytestmark = pytest.mark.faults
SEED = int(os.environ.get("NETSEXTANT_SEED") or 1)
RULESETS = int(os.environ.get("NETSEXTANT_RULESETS") or 16)


@pytest.fixture(scope="module")
def nodes():
    need("NETSEXTANT_ISOLATED", NEEDS_ROOT)
    built = Firewall()
    eventually(lambda: all(built.gets_an_answer(address, "tcp", 80) for address in SERVER))
    return built


@pytest.fixture
def firewall(nodes, program):
    nodes.clear()
    program.configure(nodes.configuration())
    return nodes


@pytest.fixture
def trace(firewall, program):
    """Asks one running server, whose sessions stay open."""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([program.binary, "serve"], env=program.environment, text=True, **pipes) as server:

        def request(method, params):
            print(
                json.dumps({"jsonrpc": "2.0", "id": 1, "method": method, "params": params}),
                file=server.stdin,
                flush=True,
            )
            return json.loads(server.stdout.readline())["result"]

        def ask(address, protocol=None, port=None):
            arguments = {"start": "client", "destination": address, "protocol": protocol, "port": port}
            arguments = {name: value for name, value in arguments.items() if value}
            return request("tools/call", {"name": "trace_path", "arguments": arguments})["content"][0]["text"]

        client = {"name": "test", "version": "1"}
        request("initialize", {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client})
        print(
            json.dumps({"jsonrpc": "2.0", "method": "notifications/initialized"}),
            file=server.stdin,
            flush=True,
        )
        yield ask


def verdicts(text):
    return re.findall(r"^(?:there|back): .* to \S+: (.*)", text, re.M)


def compare(firewall, trace, chance, addresses, rules):
    """Gives what each of some flows came to."""
    flows = []
    for _ in range(5):
        protocol = chance.choice(["tcp", "tcp", "udp", "icmp"])
        flows.append(
            (chance.choice(addresses), protocol, None if protocol == "icmp" else chance.choice(PORTS))
        )
    with ThreadPoolExecutor(len(flows)) as pool:
        answered = list(pool.map(lambda flow: firewall.gets_an_answer(*flow), flows))
    for flow, is_answered in zip(flows, answered, strict=True):
        text = trace(*flow)
        if "uncertain" in verdicts(text) and set(verdicts(text)) <= {"uncertain", "delivered"}:
            yield "uncertain"
            continue
        is_delivered = verdicts(text) == ["delivered"] * 2
        # On a busy machine an answer may just have been late.
        is_answered = is_answered or (is_delivered and firewall.gets_an_answer(*flow))
        assert is_delivered == is_answered, f"{flow}\n{text}\n{rules}"
        yield "delivered" if is_delivered else "lost"


def assert_both_occur(outcomes):
    total = outcomes.total()
    assert min(outcomes["delivered"], outcomes["lost"]) > total / 8 > outcomes["uncertain"], outcomes


def test_verdicts_agree_with_real_packets_through_random_nftables_rulesets(firewall, trace):
    outcomes = collections.Counter()
    for number in range(RULESETS):
        chance = random.Random(f"{SEED} {number}")
        rules = {name: random_rulesets.nftables(chance, name) for name in NAMES}
        for name, text in rules.items():
            firewall.run(name, "nft -f -", f"flush ruleset\n{text}")
        outcomes.update(
            compare(firewall, trace, chance, [*SERVER, PUBLIC], "\n".join(map(" ".join, rules.items())))
        )
    assert_both_occur(outcomes)


def test_verdicts_agree_with_real_packets_through_random_iptables_rulesets(firewall, trace):
    outcomes = collections.Counter()
    for number in range(RULESETS // 2):
        chance, is_v6 = random.Random(f"{SEED} {number}"), number % 4 > 1
        rules = random_rulesets.iptables(chance, is_v6)
        firewall.clear()
        firewall.run(
            "router", f"{'ip6tables' if is_v6 else 'iptables'}-{['nft', 'legacy'][number % 2]}-restore", rules
        )
        outcomes.update(compare(firewall, trace, chance, [SERVER[is_v6]], rules))
    assert_both_occur(outcomes)


def load(firewall, name, hook, rules, family="inet", kind="filter"):
    firewall.run(
        name,
        "nft -f -",
        f"table {family} site {{\nchain {hook} {{\ntype {kind} hook {hook} priority 0\n{rules}\n}}\n}}",
    )


def test_the_rule_is_named_with_its_counter_and_routing_alone_keeps_its_verdict(firewall, trace, program):
    load(firewall, "router", "forward", 'udp dport 443 counter drop comment "password hunter2"')
    for _ in range(2):
        assert not firewall.gets_an_answer(SERVER[0], "udp", 443)
    text = trace(SERVER[0], "udp", 443)
    holds(
        text,
        "filtered: router drops it, by inet site forward, handle 2: `udp dport 443 drop",
        "has matched 2 packets",
    )
    assert "hunter2" not in text
    text = trace(SERVER[0])
    assert verdicts(text) == ["delivered"] * 2
    holds(
        text,
        "delivered: server has it on eth0; filters that could matter",
        "`protocol`: router inet site forward",
    )
    holds(
        program.run("get-state", "--target", "router", "--table", "filters"),
        "at forward | handle 2 | deny | udp dport 443",
    )


def test_a_rule_that_cannot_be_evaluated_and_policy_routing_are_never_delivered(firewall, trace):
    load(firewall, "router", "forward", "tcp dport 80 meta mark 7 drop")
    holds(
        trace(SERVER[0], "tcp", 80),
        f"to {SERVER[0]}: uncertain",
        "on router, inet site forward",
        "depends on `meta mark`",
    )
    firewall.run("router", f"ip rule add from {CLIENT[0]} ipproto tcp dport 443 lookup 9")
    try:
        holds(
            trace(SERVER[0], "tcp", 443),
            f"to {SERVER[0]}: uncertain",
            "router routes it by policy",
            "lookup 9",
        )
        assert verdicts(trace(SERVER[0], "udp", 443)) == ["delivered"] * 2
    finally:
        firewall.run("router", "ip rule del lookup 9")


def test_a_nat_address_leads_to_its_host_with_or_without_a_protocol(firewall, trace):
    load(firewall, "router", "prerouting", "ip daddr 10.2.0.80 dnat to 10.2.0.2", "ip", "nat")
    assert firewall.gets_an_answer("10.2.0.80", "tcp", 80)
    for text in (trace("10.2.0.80"), trace("10.2.0.80", "tcp", 80)):
        assert verdicts(text) == ["delivered"] * 2
        holds(
            text,
            "router: NAT: its destination 10.2.0.80",
            "server has it on eth0",
            "as it did for the request",
        )


def test_the_smallest_mtu_forwarding_that_is_off_and_a_closed_port_are_told(firewall, trace):
    firewall.run("router", "ip link set eth2 mtu 1400")
    try:
        holds(
            trace(SERVER[0], "tcp", 81),
            "smallest MTU: 1400, on router eth2",
            "nothing on server listens on tcp port 81",
        )
        firewall.run("router", "echo 0 >/proc/sys/net/ipv4/conf/eth2/forwarding")
        assert not firewall.gets_an_answer(SERVER[0], "icmp", None)
        assert verdicts(trace(SERVER[0])) == ["delivered", "not forwarded"]
    finally:
        firewall.run("router", "ip link set eth2 mtu 1500; echo 1 >/proc/sys/net/ipv4/conf/eth2/forwarding")


def test_an_account_without_sudo_never_runs_it_and_is_told_that_filters_were_not_read(firewall, program):
    program.configure(firewall.configuration(SHELL_USER))
    path = ["trace-path", "--start", "client", "--destination", SERVER[0]]
    status, text = program.attempt(*path)
    assert status == 0, text
    holds(text, "delivered: server has it on eth0; filters were not read on client, router, server")
    status, text = program.attempt(*path, "--protocol", "icmp", "-vv")
    assert status == 1 and "uncertain: filters were not read" in text and "echo sudo -n) nft" not in text, (
        text
    )
    program.run("take-snapshot", "--target", "all", "--name", "before")
    status, text = program.attempt("compare-snapshot", "--before", "before")
    assert status == 0 and "Not compared, as the account may not read them: filters on" in text, text


def test_a_path_through_ipsec_policies_that_have_blocked_packets_is_uncertain(firewall, trace):
    """It stands last, since the kernel's count can't be reset."""
    firewall.run("router", f"ip xfrm policy add dst {SERVER[0]} dir fwd action block")
    assert not firewall.gets_an_answer(SERVER[0], "tcp", 80)
    text = trace(SERVER[0], "tcp", 80)
    assert verdicts(text)[0] == "uncertain", text
    holds(text, "an IPsec policy", "has blocked packets")
