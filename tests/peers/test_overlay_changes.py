"""Changes to EVPN on real FRR, where no link, session or unicast route shows the harm."""

import contextlib
import json

import fabric as plan
import pytest
from changer import holds
from routers import eventually
from test_fabric import planted

EVPN = ["router bgp 65000", "address-family l2vpn evpn"]
LEAVES = [(2, 3), (3, 2)]


def vteps(fabric, name):
    vnis = json.loads(fabric.vtysh(name, "show evpn vni json").strip() or "{}")
    return vnis.get("100", {}).get("numRemoteVteps")


@pytest.fixture(scope="module", autouse=True)
def overlay(fabric):
    with contextlib.ExitStack() as stack:
        for number, other in LEAVES:
            name, (own, _), (far, _) = f"p{number}", plan.loopback(number), plan.loopback(other)
            links = [
                "link add br100 up type bridge",
                f"link add vx100 up master br100 type vxlan id 100 local {own} dstport 4789 nolearning",
            ]
            lines = [f"neighbor {far} activate", "advertise-all-vni"]
            undone = [f"no {line}" for line in lines]
            stack.enter_context(planted(fabric.ip, name, links, ["link del vx100", "link del br100"]))
            stack.enter_context(planted(fabric.configure, name, EVPN + lines, EVPN + undone))
        yield
    fabric.settle()


@pytest.fixture(autouse=True)
def converged(fabric, overlay):
    eventually(lambda: vteps(fabric, "p2") == vteps(fabric, "p3") == 1)
    fabric.settle()


def test_fewer_evpn_routes_are_a_loss(changer):
    outcome = changer.change("p2", [*EVPN, "no advertise-all-vni"])
    holds(outcome, "is reverted", "p3 bgp 10.255.0.2: sent 1 EVPN prefixes, sends 0", "p3 vni 100")


def test_a_wrong_import_route_target_is_a_loss(changer):
    outcome = changer.change("p2", [*EVPN, "vni 100", "route-target import 65000:999"])
    holds(outcome, "is reverted", "p2 vni 100: had 1 remote VTEP, has 0")


def test_a_declared_loss_of_a_vni_is_confirmed_and_the_verdict_says_what_was_only_counted(changer, fabric):
    outcome = changer.change("p2", [*EVPN, "no advertise-all-vni"], "--expect-loss=p2 vni 100")
    fabric.configure("p2", *EVPN, "advertise-all-vni")
    holds(outcome, "is confirmed", "lost, as declared", "the routes of EVPN were only counted")
