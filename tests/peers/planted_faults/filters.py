"""Faults of filters and NAT, on routers and on hosts."""

import random
from collections.abc import Iterator

from routers import FOLDER

from .catalogue import Planted, cannot_reach, fault, is_slow
from .labs import Campus
from .places import ON_THE_WAY, Pair, ebgp_end, ospf_end, pair


def refused(lab: Campus, hosts: Pair, device: str, cause: str, protocol: str, port: int) -> Planted:
    return Planted(
        device,
        cause,
        hosts.complaint(protocol, port),
        lambda: not lab.echoes(hosts.client, hosts.address, protocol, port),
    )


@fault(Campus)
def filter_drops_bgp(lab: Campus, chance: random.Random) -> Iterator[Planted]:
    end, hosts = ebgp_end(chance), pair(chance)
    with lab.filtered(
        end.router,
        "inet",
        chance.choice(["input", "output"]),
        "tcp dport 179 counter drop; tcp sport 179 drop",
    ):
        # The session would last until its hold time ends.
        for it in (end, end.far):
            lab.vtysh(it.router, f"clear bgp {it.far.address}")
        yield Planted(end.router, "drops BGP.*port 179", hosts.complaint(), lambda: hosts.is_cut(lab))


@fault(Campus)
def filter_drops_ospf(lab: Campus, chance: random.Random) -> Iterator[Planted]:
    end, hosts = ospf_end(chance), pair(chance)
    with lab.filtered(
        end.router, "inet", chance.choice(["input", "output"]), "ip protocol ospf counter drop"
    ):
        yield Planted(
            end.router, "drops OSPF.*protocol", hosts.complaint(), lambda: not end.has_ospf_neighbor(lab)
        )


@fault(Campus)
def filter_drops_arp(lab: Campus, chance: random.Random) -> Iterator[Planted]:
    hosts = pair(chance)
    gateway = hosts.sessions[0].router
    device = chance.choice([hosts.server, gateway])
    with lab.filtered(device, "arp", "input", 'iifname != "mgmt0" drop'):
        for name in (hosts.server, gateway):
            lab.run(name, f"ip neighbor flush to {hosts.prefix}")
        yield Planted(device, "drops ARP", hosts.complaint(), lambda: hosts.is_cut(lab))


@fault(Campus)
def filter_drops_icmp(lab: Campus, chance: random.Random) -> Iterator[Planted]:
    router, hosts = chance.choice(ON_THE_WAY), pair(chance)
    with lab.filtered(router, "ip", "forward", "ip protocol icmp counter drop"):
        yield Planted(router, "drops it.*protocol icmp", hosts.complaint(), lambda: hosts.is_cut(lab))


@fault(Campus)
def filter_drops_http(lab: Campus, chance: random.Random) -> Iterator[Planted]:
    router, hosts = chance.choice(ON_THE_WAY), pair(chance, chance.randrange(2))
    with lab.filtered(router, "inet", "forward", "tcp dport { 80, 8080 } counter drop"):
        yield refused(lab, hosts, router, "drops it.*dport { 80", "tcp", 80)


@fault(Campus)
def filter_drops_dns(lab: Campus, chance: random.Random) -> Iterator[Planted]:
    router, hosts = chance.choice(ON_THE_WAY), pair(chance)
    with lab.filtered(router, "inet", "prerouting", "udp dport 53 counter reject"):
        yield refused(lab, hosts, router, "drops it.*dport 53", "udp", 53)


@fault(Campus)
def filter_drops_only_the_replies(lab: Campus, chance: random.Random) -> Iterator[Planted]:
    router, hosts = chance.choice(ON_THE_WAY), pair(chance)
    with lab.filtered(router, "ip", "postrouting", "tcp sport 443 counter drop"):
        yield refused(lab, hosts, router, "drops it.*sport 443", "tcp", 443)


@fault(Campus)
def filter_lacks_a_permit(lab: Campus, chance: random.Random) -> Iterator[Planted]:
    router, hosts = chance.choice(ON_THE_WAY), pair(chance)
    with lab.filtered(router, "ip", "forward", "ct state established accept; tcp dport 80 accept", "drop"):
        yield refused(lab, hosts, router, "drops it.*no rule permits", "tcp", 443)


@fault(Campus)
def iptables_drops_https(lab: Campus, chance: random.Random) -> Iterator[Planted]:
    router, hosts, tool = (
        chance.choice(ON_THE_WAY),
        pair(chance),
        chance.choice(["iptables-nft", "iptables-legacy"]),
    )
    rule = "FORWARD -p tcp -m multiport --dports 443,8443 -j DROP"
    with lab.changed(router, f"{tool} -A {rule}", f"{tool} -D {rule}; nft flush ruleset"):
        yield refused(lab, hosts, router, "drops it.*443,8443", "tcp", 443)


@fault(Campus)
def firewall_on_the_server(lab: Campus, chance: random.Random) -> Iterator[Planted]:
    hosts = pair(chance)
    with lab.changed(hosts.server, "iptables -A INPUT -p tcp --dport 80 -j REJECT", "nft flush ruleset"):
        yield refused(lab, hosts, hosts.server, "drops it.*dport 80", "tcp", 80)


@fault(Campus)
def filter_drops_at_random(lab: Campus, chance: random.Random) -> Iterator[Planted]:
    router, hosts = chance.choice(ON_THE_WAY), pair(chance)
    with lab.filtered(router, "ip", "forward", "numgen random mod 100 < 20 counter drop"):
        yield Planted(
            router,
            "at random",
            is_slow(hosts.client, hosts.address),
            lambda: lab.ping_figures(hosts.client, hosts.address)[0] > 0,
        )


@fault(Campus)
def nat_to_a_wrong_address(lab: Campus, chance: random.Random) -> Iterator[Planted]:
    router, hosts = chance.choice(ON_THE_WAY), pair(chance)
    wrong = hosts.prefix.replace("0/24", "99")
    with lab.filtered(router, "ip", "prerouting", f"ip daddr {hosts.address} tcp dport 80 dnat to {wrong}"):
        yield refused(lab, hosts, router, f"NAT.*becomes {wrong}", "tcp", 80)


@fault(Campus)
def service_not_running(lab: Campus, chance: random.Random) -> Iterator[Planted]:
    hosts = pair(chance)
    lab.run(hosts.server, f"kill $(cat {FOLDER}/{hosts.server}/443.pid)")
    yield refused(lab, hosts, hosts.server, "nothing on .* listens", "tcp", 443)
    lab.serve(hosts.server, "TCP6", 443)


@fault(Campus)
def server_ignores_pings(lab: Campus, chance: random.Random) -> Iterator[Planted]:
    hosts, setting = pair(chance), "/proc/sys/net/ipv4/icmp_echo_ignore_all"
    with lab.changed(hosts.server, f"echo 1 >{setting}", f"echo 0 >{setting}"):
        yield Planted(hosts.server, "icmp_echo_ignore_all", hosts.complaint(), lambda: hosts.is_cut(lab))


@fault(Campus)
def filter_hides_a_small_mtu(lab: Campus, chance: random.Random) -> Iterator[Planted]:
    hosts = Pair(chance.choice(["h1", "h2"]), "h3")
    device, hook = chance.choice([(hosts.client, "input"), ("p1", "forward")])

    def loses_only_large_packets() -> bool:
        large = lab.attempt(hosts.client, f"ping -c2 -i0.2 -W1 -Mdo -s1400 {hosts.address}")[1]
        return " 0 received, 100%" in large and not hosts.is_cut(lab)

    with (
        lab.filtered(device, "ip", hook, "icmp type destination-unreachable counter drop"),
        lab.changed("p4", "ip link set eth6 mtu 1300", "ip link set eth6 mtu 1500"),
        lab.changed("p6", "ip link set eth4 mtu 1300", "ip link set eth4 mtu 1500"),
    ):
        cause = "over 1300 bytes.*destination-unreachable"
        yield Planted(device, cause, is_slow(hosts.client, hosts.address), loses_only_large_packets)


@fault(Campus)
def port_forward_on_the_wrong_interface(lab: Campus, chance: random.Random) -> Iterator[Planted]:
    client, outside = chance.choice(["h1", "h2"]), "10.0.46.6"
    with lab.filtered("p6", "ip", "prerouting", 'iifname "eth13" tcp dport 8443 dnat to 10.6.0.13:443'):
        yield Planted(
            "p6",
            "NAT that was not seen to apply to the request.*eth13",
            cannot_reach(client, outside, "tcp", 8443),
            lambda: not lab.echoes(client, outside, "TCP", 8443),
        )


@fault(Campus)
def source_nat_to_a_stale_address(lab: Campus, chance: random.Random) -> Iterator[Planted]:
    hosts, stale = Pair(chance.choice(["h1", "h2"]), "h3"), f"10.6.0.{chance.randrange(100, 200)}"
    with lab.filtered("p6", "ip", "postrouting", f'oifname "eth13" tcp dport 80 snat to {stale}'):
        yield refused(lab, hosts, "p6", f"{stale}, which it has on no interface", "tcp", 80)
