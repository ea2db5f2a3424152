r"""An EVPN fabric of real FRR routers: unnumbered eBGP with BFD, VXLAN, an Ethernet segment and VRRP.

        spine1     spine2        each leaf has a link to each spine
    leaf1     leaf2     leaf3
       \      /   \     / |  \
         srv1       lan  srv2 srv3
                     |
                    srv4

VLAN 10 is on every leaf and VLAN 20 on leaf3, each with an anycast gateway in the VRF red. srv1 has one
LACP bond to two leaves. leaf2 and leaf3 route srv4's LAN, whose switch is in no inventory, with VRRP.
"""

from guest import Guest
from routers import MGMTD, eventually

SPINES, LEAVES = ["spine1", "spine2"], ["leaf1", "leaf2", "leaf3"]
SERVERS = {"srv1": "10.1.10.11", "srv2": "10.1.10.12", "srv3": "10.1.20.13", "srv4": "10.1.90.14"}
NAMES = [*SPINES, *LEAVES, *SERVERS]
VLANS = {"leaf1": [10], "leaf2": [10], "leaf3": [10, 20]}
ROUTED_VLAN, ROUTED_VNI = 4001, 50000
VIRTUAL_ADDRESS = "10.1.90.1"
VRRP_PRIORITIES = {"leaf2": 110, "leaf3": 100}
SEGMENT_MAC = "02:00:00:00:be:01"
DAEMONS = f"{MGMTD} zebra staticd bfdd bgpd"


def loopback(name: str) -> str:
    return f"10.0.0.{name[-1]}{1 if name in SPINES else 0}"


def asn(name: str) -> int:
    return 65100 if name in SPINES else 65100 + int(name[-1])


def uplinks(name: str) -> list[str]:
    return [f"eth{far[-1]}" for far in (LEAVES if name in SPINES else SPINES)]


def frr_conf(name: str) -> str:
    # The guest has one slow CPU, so timers are generous.
    text = "bfd\n profile slow\n  detect-multiplier 30\n  receive-interval 2000\n  transmit-interval 2000\n"
    text += "exit\nexit\n"
    if name in LEAVES:
        text += f"vrf red\n vni {ROUTED_VNI}\nexit-vrf\n"
    if name in ("leaf1", "leaf2"):
        text += "evpn mh startup-delay 1\n"
        text += f"interface bond1\n evpn mh es-id 1\n evpn mh es-sys-mac {SEGMENT_MAC}\nexit\n"
    if name in VRRP_PRIORITIES:
        text += f"interface eth9\n vrrp 9\n vrrp 9 priority {VRRP_PRIORITIES[name]}\n"
        text += f" vrrp 9 advertisement-interval 3000\n vrrp 9 ip {VIRTUAL_ADDRESS}\nexit\n"
    text += f"""router bgp {asn(name)}
 bgp router-id {loopback(name)}
 no bgp ebgp-requires-policy
 neighbor FABRIC peer-group
 neighbor FABRIC remote-as external
 neighbor FABRIC timers connect 2
 neighbor FABRIC bfd profile slow
"""
    text += "".join(f" neighbor {port} interface peer-group FABRIC\n" for port in uplinks(name))
    text += f" address-family ipv4 unicast\n  network {loopback(name)}/32\n exit-address-family\n"
    text += " address-family l2vpn evpn\n  neighbor FABRIC activate\n"
    if name in LEAVES:
        text += f"""  advertise-all-vni
 exit-address-family
router bgp {asn(name)} vrf red
 bgp router-id {loopback(name)}
 address-family ipv4 unicast
  redistribute connected
 exit-address-family
 address-family l2vpn evpn
  advertise ipv4 unicast
"""
    return text


class EvpnFabric:
    def __init__(self, guest: Guest) -> None:
        self.guest = guest
        for name in [*NAMES, "lan"]:
            guest.add_node(name, "linux" if name in [*SERVERS, "lan"] else "frr")
        for spine in SPINES:
            for leaf in LEAVES:
                guest.cable(spine, f"eth{leaf[-1]}", leaf, f"eth{spine[-1]}")
        for name in [*SPINES, *LEAVES]:
            guest.ip(name, f"addr add {loopback(name)}/32 dev lo")
        for leaf in LEAVES:
            self._build_vtep(leaf)
        self._attach_servers()
        self._build_lan()
        for name in [*SPINES, *LEAVES]:
            guest.start(name, DAEMONS + " vrrpd" * (name in VRRP_PRIORITIES), frr_conf(name))
        for name, address in SERVERS.items():
            port, gateway = "bond0" if name == "srv1" else "eth0", address.rpartition(".")[0] + ".1"
            guest.ip(name, f"addr add {address}/24 dev {port}", f"route add default via {gateway}")
            guest.start(name)
        self.settle()

    def _build_vtep(self, leaf: str) -> None:
        guest = self.guest
        guest.ip(
            leaf,
            "link add red up type vrf table 100",
            "link add br0 type bridge vlan_filtering 1 vlan_default_pvid 0",
            f"link set br0 address 02:00:00:00:01:0{leaf[-1]} up",
        )
        for vlan, vni in [*((it, 10000 + it) for it in VLANS[leaf]), (ROUTED_VLAN, ROUTED_VNI)]:
            guest.ip(
                leaf,
                f"link add vni{vni} master br0 type vxlan id {vni} local {loopback(leaf)}"
                " dstport 4789 nolearning",
                f"link set vni{vni} addrgenmode none",
                f"link set vni{vni} up type bridge_slave learning off",
                f"link add vlan{vlan} link br0 master red type vlan id {vlan}",
            )
            self._put_in_vlan(leaf, f"vni{vni}", vlan)
            guest.run(leaf, f"bridge vlan add dev br0 vid {vlan} self")
            if vlan != ROUTED_VLAN:
                guest.ip(
                    leaf,
                    f"link set vlan{vlan} address 02:00:00:00:aa:01",
                    f"addr add 10.1.{vlan}.1/24 dev vlan{vlan}",
                )
            guest.ip(leaf, f"link set vlan{vlan} up")

    def _put_in_vlan(self, leaf: str, port: str, vlan: int) -> None:
        self.guest.run(leaf, f"bridge vlan add dev {port} vid {vlan} pvid untagged")

    def _bundle(self, name: str, bond: str, ports: list[str], options: str = "") -> None:
        self.guest.ip(
            name,
            f"link add {bond} type bond mode 802.3ad miimon 500 {options}",
            *(f"link set {port} {step}" for port in ports for step in ("down", f"master {bond}", "up")),
            f"link set {bond} up",
        )

    def _attach_servers(self) -> None:
        guest = self.guest
        for leaf in ("leaf1", "leaf2"):
            guest.cable(leaf, "eth5", "srv1", f"eth{leaf[-1]}")
            self._bundle(leaf, "bond1", ["eth5"], f"ad_actor_system {SEGMENT_MAC}")
            guest.ip(leaf, "link set bond1 master br0")
            self._put_in_vlan(leaf, "bond1", 10)
        self._bundle("srv1", "bond0", ["eth1", "eth2"])
        for server, port, vlan in (("srv2", "eth5", 10), ("srv3", "eth6", 20)):
            guest.cable("leaf3", port, server, "eth0")
            guest.ip("leaf3", f"link set {port} master br0")
            self._put_in_vlan("leaf3", port, vlan)

    def _build_lan(self) -> None:
        guest = self.guest
        guest.ip("lan", "link add br0 up type bridge")
        for name, port in (("leaf2", "eth9"), ("leaf3", "eth9"), ("srv4", "eth0")):
            guest.cable(name, port, "lan", name)
            guest.ip("lan", f"link set {name} master br0")
        for leaf in VRRP_PRIORITIES:
            guest.ip(
                leaf,
                "link set eth9 master red",
                f"addr add 10.1.90.{leaf[-1]}/24 dev eth9",
                "link add vrrp9 link eth9 master red address 00:00:5e:00:01:09 type macvlan mode bridge",
                f"addr add {VIRTUAL_ADDRESS}/24 dev vrrp9 metric 1024",
                "link set vrrp9 up",
            )
            guest.run(leaf, "bash -c 'echo 1 >/proc/sys/net/ipv4/conf/all/arp_ignore'")

    def address_of(self, server: str) -> str:
        return SERVERS[server]

    def vrrp_states(self) -> list[str]:
        return [self.guest.show(leaf, "show vrrp")[0]["v4"]["status"] for leaf in VRRP_PRIORITIES]

    def _has_converged(self, name: str) -> bool:
        guest, count = self.guest, len(uplinks(name))
        families = guest.show(name, "show bgp summary").values()
        states = [peer["state"] for family in families for peer in family["peers"].values()]
        sessions = [it["status"] for it in guest.show(name, "show bfd peers")]
        vteps = guest.show(name, "show evpn vni").get("10010", {}).get("numRemoteVteps")
        is_up = states == ["Established"] * 2 * count and sessions == ["up"] * count
        return is_up and (name in SPINES or vteps == len(LEAVES) - 1)

    def settle(self) -> None:
        """Waits until all is as it was built."""
        for name in [*SPINES, *LEAVES]:
            eventually(lambda name=name: self._has_converged(name))  # type: ignore[misc]
        eventually(lambda: self.vrrp_states() == ["Master", "Backup"])
        pairs = [(name, address) for name in SERVERS for address in SERVERS.values()]
        eventually(lambda: all(self.guest.pings(*pair) for pair in pairs))
