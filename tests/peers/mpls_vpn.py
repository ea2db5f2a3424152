"""An MPLS VPN of real FRR routers, with OSPF and LDP. Its two customers use the same addresses.

red1 --.                       .-- red2
        pe1 -- core1 -- core2 -- pe2
blue1 -'                       '-- blue2
"""

import contextlib

from guest import Guest
from routers import MGMTD, eventually

CHAIN = ["pe1", "core1", "core2", "pe2"]
EDGES = ["pe1", "pe2"]
# Each customer's port on a PE, which is also its number in route targets.
CUSTOMERS = {"red": 5, "blue": 6}
SITES = [f"{customer}{site}" for customer in CUSTOMERS for site in (1, 2)]
NAMES = [*CHAIN, *SITES]


def loopback(name: str) -> str:
    return f"10.9.0.{CHAIN.index(name) + 1}"


def site_address(site: int) -> str:
    return f"192.168.{site}.10"


def core_ports(name: str) -> list[str]:
    """eth1 leads towards pe1, and eth2 towards pe2."""
    return [port for port, end in (("eth1", "pe1"), ("eth2", "pe2")) if name != end]


def frr_conf(name: str) -> str:
    own = loopback(name)
    text = "interface lo\n ip ospf area 0\nexit\n"
    for port in core_ports(name):
        text += f"interface {port}\n ip ospf area 0\n ip ospf network point-to-point\n"
        text += " ip ospf hello-interval 2\n ip ospf dead-interval 60\nexit\n"
    text += f"router ospf\n ospf router-id {own}\nexit\n"
    text += f"mpls ldp\n router-id {own}\n discovery hello interval 2\n discovery hello holdtime 60\n"
    text += f" address-family ipv4\n  discovery transport-address {own}\n"
    text += "".join(f"  interface {port}\n  exit\n" for port in core_ports(name))
    text += " exit-address-family\nexit\n"
    if name not in EDGES:
        return text
    far = loopback(EDGES[name == "pe1"])
    text += f"""router bgp 65200
 bgp router-id {own}
 no bgp default ipv4-unicast
 neighbor {far} remote-as 65200
 neighbor {far} update-source lo
 neighbor {far} timers connect 2
 address-family ipv4 vpn
  neighbor {far} activate
 exit-address-family
exit
"""
    for customer, number in CUSTOMERS.items():
        text += f"""router bgp 65200 vrf {customer}
 bgp router-id {own}
 address-family ipv4 unicast
  redistribute connected
  label vpn export auto
  rd vpn export {own}:{number}
  rt vpn both 65200:{number}
  import vpn
  export vpn
 exit-address-family
exit
"""
    return text


class MplsVpn:
    def __init__(self, guest: Guest) -> None:
        self.guest = guest
        for name in NAMES:
            guest.add_node(name, "frr" if name in CHAIN else "linux")
        for link, (near, far) in enumerate(zip(CHAIN, CHAIN[1:], strict=False), 1):
            guest.cable(near, "eth2", far, "eth1")
            guest.ip(near, f"addr add 10.9.{link}.1/30 dev eth2")
            guest.ip(far, f"addr add 10.9.{link}.2/30 dev eth1")
        for site, edge in enumerate(EDGES, 1):
            for customer, number in CUSTOMERS.items():
                self._attach(edge, customer, number, site)
        for name in CHAIN:
            guest.ip(name, f"addr add {loopback(name)}/32 dev lo")
            inputs = "".join(f"; echo 1 >conf/{port}/input" for port in core_ports(name))
            guest.run(name, f"bash -ec 'cd /proc/sys/net/mpls; echo 1000 >platform_labels{inputs}'")
            guest.start(name, f"{MGMTD} zebra staticd ospfd ldpd" + " bgpd" * (name in EDGES), frr_conf(name))
        self.settle()

    def _attach(self, edge: str, customer: str, number: int, site: int) -> None:
        guest, host, gateway = self.guest, f"{customer}{site}", f"192.168.{site}.1"
        guest.cable(edge, f"eth{number}", host, "eth0")
        guest.ip(
            edge,
            f"link add {customer} up type vrf table {number}",
            f"link set eth{number} master {customer}",
            f"addr add {gateway}/24 dev eth{number}",
        )
        guest.ip(host, f"addr add {site_address(site)}/24 dev eth0", f"route add default via {gateway}")
        guest.start(host)

    def _carries_both_customers(self) -> bool:
        return all(self.guest.pings(f"{customer}1", site_address(2)) for customer in CUSTOMERS)

    def settle(self) -> None:
        """Waits until all is as it was built."""
        for _ in range(5):
            with contextlib.suppress(TimeoutError):
                eventually(self._carries_both_customers, seconds=40)
                return
            # FRR 8.4's zebra may miss a label as a session comes up. A new session sends it again.
            for name in ("core1", "core2"):
                self.guest.vtysh(name, "clear mpls ldp neighbor")
        raise TimeoutError("the VPNs carry no traffic")
