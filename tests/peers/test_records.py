"""The real routers against the real NetBox."""

import json
import subprocess

import fabric as plan
import pytest

pytestmark = pytest.mark.netbox

# NetBox's own data has other devices called sw1, and prefixes within 10.5.0.0/16.
NAMES = ["p4", "p6", "h3"]
TARGET = ",".join(NAMES)
DETAILS = {"site": {"slug": "lon1"}, "role": {"slug": "core"}, "device_type": {"slug": "r1000"}}


class Records:
    """Documents a part of the fabric, as it was built."""

    def __init__(self, netbox, fabric):
        self.netbox, self.made, self.ports, self.addresses = netbox, [], {}, {}
        self.devices = {name: self.add("dcim/devices", name=name, **DETAILS) for name in [*NAMES, "p2", "p3"]}
        for name in NAMES:
            for link in json.loads(fabric.ip(name, "-json address")):
                for it in filter(lambda it: it["scope"] == "global", link["addr_info"]):
                    port = {
                        "assigned_object_type": "dcim.interface",
                        "assigned_object_id": self.port(name, link["ifname"]),
                    }
                    self.addresses[it["local"]] = self.add(
                        "ipam/ip-addresses", address=f"{it['local']}/{it['prefixlen']}", **port
                    )
        for other in (2, 3):
            for address, length in zip(plan.on_link(other, 4), (24, 64), strict=True):
                self.add("ipam/ip-addresses", address=f"{address}/{length}")
        self.add("ipam/ip-ranges", start_address="10.201.0.1/24", end_address="10.201.0.254/24")
        self.cables = {
            (a, b): self.cable(a, port, b, its) for a, port, b, its in plan.CABLES if {a, b} & set(NAMES)
        }

    def add(self, path, **fields):
        made = self.netbox.send("POST", f"{path}/", fields)["id"]
        self.made.append(f"{path}/{made}/")
        return made

    def remove(self, path):
        self.made.remove(path)
        self.netbox.send("DELETE", path)

    def port(self, name, port):
        if (name, port) not in self.ports:
            self.ports[name, port] = self.add(
                "dcim/interfaces", device=self.devices[name], name=port, type="10gbase-t"
            )
        return self.ports[name, port]

    def cable(self, name, port, other, its):
        a, b = (
            [{"object_type": "dcim.interface", "object_id": self.port(*end)}]
            for end in ((name, port), (other, its))
        )
        return self.add("dcim/cables", a_terminations=a, b_terminations=b)


@pytest.fixture
def records(program, netbox, fabric):
    program.environment["NB_TOKEN"] = netbox.tokens["v2"]
    program.configure(f"netbox: {{url: '{netbox.url}', token_env: NB_TOKEN}}\n{plan.configuration()}")
    for name in NAMES:
        fabric.ip(name, "neigh flush all")
    assert fabric.pings("p6", "10.6.0.13")
    made = Records(netbox, fabric)
    yield made
    for path in reversed(made.made.copy()):
        made.remove(path)


def test_drift_is_found_only_once_it_is_planted(program, records, netbox, fabric):
    agreed = program.run("check-drift", "--target", TARGET)
    assert agreed.startswith("3 of 3 answered\nNo difference from NetBox") and agreed.count("\n") == 2
    assert "NetBox has h3 eth0 cabled to p6 eth13, which agrees" in program.run(
        "locate", "--address", "10.6.0.13"
    )

    for ends in (("p6", "h3"), ("p2", "p4")):
        records.remove(f"dcim/cables/{records.cables[ends]}/")
    records.cable("p6", "eth14", "h3", "eth0")
    netbox.send("PATCH", f"ipam/ip-addresses/{records.addresses['10.0.46.4']}/", {"address": "10.0.46.4/25"})
    netbox.send(
        "PATCH", f"ipam/ip-addresses/{records.addresses['10.255.0.6']}/", {"address": "10.255.0.66/32"}
    )
    fabric.ip("h3", "addr add 10.6.0.222/24 dev eth0")
    try:
        assert fabric.pings("p6", "10.6.0.222")
        rows = json.loads(program.run("check-drift", "--target", "p4,p6", "--json"))["rows"]
        located = program.run("locate", "--address", "10.6.0.13")
    finally:
        fabric.ip("h3", "addr del 10.6.0.222/24 dev eth0")
    mac = json.loads(fabric.ip("h3", "-json link show eth0"))[0]["address"]
    assert {f"{it['kind']}: {it['difference']}" for it in rows} == {
        "cable: p4 eth2 hears p2 eth4; NetBox has no cable there",
        "cable: p6 eth13 hears h3 eth0; NetBox has no cable there",
        "cable: p6 eth14 does not exist; NetBox has a cable to h3 eth0",
        "address: p4 eth6 has 10.0.46.4/24; NetBox has 10.0.46.4/25 on eth6",
        "address: p6 lo has 10.255.0.6/32; NetBox does not have it",
        "address: p6 lacks 10.255.0.66/32, which NetBox has on lo",
        f"undocumented: 10.6.0.222 ({mac}) is in ARP on p6 eth13",
    }
    assert "cabled to p6 eth14, which is not where it was found" in located


def test_a_free_address_that_is_in_use_is_marked(program, records, fabric):
    records.add("ipam/prefixes", prefix="10.0.46.0/24")
    fabric.ip("p6", "addr add 10.0.46.2/24 dev eth4")
    try:
        assert fabric.pings("p4", "10.0.46.2")
    finally:
        fabric.ip("p6", "addr del 10.0.46.2/24 dev eth4")
    report = program.run("prefix-report", "--prefix", "10.0.46.0/24")
    assert "First free IPs: 10.0.46.1, 10.0.46.2 (IN USE), 10.0.46.3, 10.0.46.5," in report
    assert "10.0.46.2 is not free: p4 has " in report and "ARP was checked on p4, p6;" in report


def test_serials_are_compared(program, netbox):
    """The real routers have none, so these are the simulator's."""
    serials = {"edge1": "sim00000001", "leaf1": "JPE0000"}
    made = [
        netbox.send("POST", "dcim/devices/", {"name": name, "serial": serial} | DETAILS)["id"]
        for name, serial in serials.items()
    ]
    command = [program.binary, "demo", "--keep", "--port", "0"]
    with subprocess.Popen(command, env=program.environment, stdout=subprocess.PIPE, text=True) as demo:
        try:
            demo.stdout.readline()
            with open(demo.stdout.readline().split()[-1]) as file:
                _, devices = file.read().split("\n", 1)
            program.configure(f"netbox: {{url: '{netbox.url}', token: '{netbox.tokens['v2']}'}}\n{devices}")
            rows = json.loads(program.run("check-drift", "--target", "edge1,leaf1,gw1", "--json"))["rows"]
        finally:
            demo.terminate()
            for device in made:
                netbox.send("DELETE", f"dcim/devices/{device}/")
    differences = [it["difference"] for it in rows if it["kind"] in ("serial", "device")]
    assert differences == ["NetBox has no one device called gw1", "leaf1 has SIM00000005; NetBox has JPE0000"]


def test_locate_finds_a_macs_record_and_masks_a_description(program, records, fabric):
    mac = json.loads(fabric.ip("h3", "-json link show eth0"))[0]["address"]
    port = {"assigned_object_type": "dcim.interface", "assigned_object_id": records.port("h3", "eth0")}
    records.add("dcim/mac-addresses", mac_address=mac, **port)
    assert "NetBox has h3 eth0 cabled to p6 eth13, which agrees" in program.run("locate", "--address", mac)
    assert "NetBox has 172.16.9.9/24, in vrf red, vault, password: [secret]\n" in program.run(
        "locate", "--address", "172.16.9.9"
    )


def test_locate_finds_a_virtual_machines_mac(program, records):
    machine = records.add("virtualization/virtual-machines", name="web7", site={"slug": "lon1"})
    port = records.add("virtualization/interfaces", virtual_machine=machine, name="ens3")
    owner = {"assigned_object_type": "virtualization.vminterface", "assigned_object_id": port}
    records.add("dcim/mac-addresses", mac_address="02:00:00:00:77:01", **owner)
    text = program.run("locate", "--address", "02:00:00:00:77:01", "--target", "p6")
    assert "NetBox has 02:00:00:00:77:01 on the virtual machine web7 ens3" in text


def test_the_ports_of_a_stacks_members_are_the_stacks(program, records, netbox):
    """h3's cable moves to a second member of p6, which is then known only by the stack's name."""
    records.devices["p6-2"] = records.add("dcim/devices", name="p6-2", **DETAILS)
    stack = records.add("dcim/virtual-chassis", name="p6")
    for position, name in enumerate(("p6", "p6-2"), 1):
        member = {"virtual_chassis": stack, "vc_position": position}
        netbox.send("PATCH", f"dcim/devices/{records.devices[name]}/", member)
    records.remove(f"dcim/cables/{records.cables['p6', 'h3']}/")
    records.cable("p6-2", "eth13", "h3", "eth0")
    for master in ("p6", "p6-1"):
        netbox.send("PATCH", f"dcim/devices/{records.devices['p6']}/", {"name": master})
        assert "No difference from NetBox" in program.run("check-drift", "--target", TARGET)
        assert "cabled to p6-2 eth13, which agrees" in program.run("locate", "--address", "10.6.0.13")


def test_a_device_whose_name_repeats_is_found_in_the_netbox_that_named_it(program, records, netbox):
    records.add("dcim/devices", name="p4", **DETAILS | {"site": {"slug": "ams1"}})
    address = plan.management("p4")
    program.configure(
        f"netbox: {{url: '{netbox.url}', token_env: NB_TOKEN}}\nsources: [{{netbox: {{name: p4}}}}]\n"
        f"{plan.configuration().split('devices:')[0]}devices:\n"
        f"  p4@lon1: {{platform: frr, address: {address}}}\n"
    )
    assert "No difference from NetBox" in program.run("check-drift", "--target", "p4@lon1")


def test_an_address_in_another_vrf_is_a_difference(program, records, netbox):
    netbox.send("PATCH", f"ipam/ip-addresses/{records.addresses['10.0.46.4']}/", {"vrf": {"name": "red"}})
    text = program.run("check-drift", "--target", "p4")
    assert "p4 eth6 has 10.0.46.4/24; NetBox has 10.0.46.4/24 in vrf red" in text
