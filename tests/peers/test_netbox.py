"""Every NetBox tool against a real NetBox, through the official Python MCP client."""

import asyncio
import contextlib
import http.client
import json
import re
import subprocess
from urllib.parse import urlsplit

import mcp
import pytest
import routers as lab

pytestmark = pytest.mark.netbox


@contextlib.contextmanager
def drop_in(program, netbox, token, **variables):
    """Yields its URL and what it said at start."""
    environment = program.environment | {"NETBOX_URL": f"{netbox.url}/", "NETBOX_TOKEN": token} | variables
    command = [program.binary, "netbox"]
    with subprocess.Popen(command, env=environment, stderr=subprocess.PIPE, text=True) as process:
        try:
            yield process.stderr.readline().split()[-1], process.stderr.readline()
        finally:
            process.terminate()


def caller(server):
    async def call(tool, arguments):
        async with mcp.Client(server) as client:
            result = await client.call_tool(tool, arguments)
            return ("ERROR " if result.is_error else "") + result.content[0].text

    return lambda tool, **arguments: asyncio.run(call(tool, arguments))


@pytest.fixture
def call(program, netbox):
    with drop_in(program, netbox, netbox.tokens["v2"], PORT="0") as (url, _):
        yield caller(url)


def configure(program, netbox, more=""):
    program.environment["NB_TOKEN"] = netbox.tokens["v2"]
    program.configure(f"netbox: {{url: '{netbox.url}', token_env: NB_TOKEN}}\n{more}")


@pytest.fixture
def serve(program, netbox):
    configure(program, netbox)
    return caller(mcp.StdioServerParameters(command=program.binary, args=["serve"], env=program.environment))


def every_row(call, tool, **arguments):
    """Follows each answer's own advice to the end."""
    rows, text = [], call(tool, **arguments)
    while opening := re.match(r"(\d+) of (\d+) \w+: rows (\d+) to (\d+)(?:.*offset=(\d+))?.*\n", text):
        lines = text[opening.end() :].splitlines()
        assert (len(lines), len(rows) + 1) == (int(opening[1]), int(opening[3])) and len(text) < 80_000
        rows += lines
        if not opening[5]:
            assert len(rows) == int(opening[2])
            return rows
        text = call(tool, offset=int(opening[5]), **arguments)
    return text.splitlines()


@pytest.mark.parametrize("server", ["call", "serve"])
def test_every_prefix_vlan_and_address_comes_once_and_in_order(request, server):
    call = request.getfixturevalue(server)
    prefixes = every_row(call, "list_prefixes")
    assert len(prefixes) == len(set(prefixes)) == 1215
    assert {"10.104.175.0/24 VLAN1200 - floor 1199", "10.1.1.0/24 - office"} < set(prefixes)
    assert prefixes[0] == "10.1.1.0/24 - office" and "(VRF " in prefixes[-1]
    assert {"172.16.0.0/24 - tenant red (VRF red)", "2001:db8:1::/64 - six"} < set(prefixes)
    twins = ["VLAN2000 voice (site LON1)", "VLAN2000 voice (group campus)"]
    assert every_row(call, "list_vlans") == [f"VLAN{vid} vlan{vid}" for vid in range(1, 1201)] + twins
    expected = [f"10.20.{at // 256}.{at % 256} | host{at}.example.net | " for at in range(1, 3001)]
    assert every_row(call, "subnet_contents", prefix="10.20.0.0/20") == expected


def addresses(text):
    return [line.split(" | ")[0] for line in text.splitlines()]


def test_subnet_contents(call):
    assert addresses(call("subnet_contents", prefix="10.1.1.9/24")) == [
        f"10.1.1.{n}" for n in (1, 3, 10, 20, 100)
    ]
    assert addresses(call("subnet_contents", prefix="2001:DB8:1::/64")) == [f"2001:db8:1::{n}" for n in "13a"]
    assert "172.16.0.1 | blue-gw | for blue-gw (VRF blue)" in call("subnet_contents", prefix="172.16.0.0/24")
    assert call("subnet_contents", prefix="10.9.0.0/24") == "No IPs documented in 10.9.0.0/24."
    assert call("subnet_contents", prefix="banana").startswith("ERROR ")


def test_find_ip(call):
    assert addresses(call("find_ip", query="10.1.1.1")) == ["10.1.1.1", "10.1.1.10", "10.1.1.100"]
    assert call("find_ip", query="10.1.1.2").startswith("10.1.1.2 itself is not documented")
    assert addresses(call("find_ip", query=".4.9")) == ["10.20.4.9"] + [f"10.20.4.9{n}" for n in range(10)]
    assert call("find_ip", query="2001:0DB8:1:0::A/64") == "2001:db8:1::a | six-ten | for six-ten"
    assert addresses(call("find_ip", query="::a")) == ["2001:db8:1::a"]
    assert addresses(call("find_ip", query="RED-WEB")) == ["172.16.0.2"]
    assert len(set(every_row(call, "find_ip", query="example.net"))) == 3000
    assert call("find_ip", query="nowhere") == "Nothing matches 'nowhere'."


def report(title, documented, free, *notes):
    return "\n".join([title, f"Documented IPs: {documented}", f"First free IPs: {', '.join(free)}", *notes])


def run(stem, numbers):
    return [f"{stem}{number}" for number in numbers]


def ends_at(address):
    return f"NetBox's list of its free addresses ends at {address}, so none past that is offered."


def test_prefix_report(call):
    unknown = ["not determined; ask about a smaller prefix"]
    container = "It is a container, which is meant to hold prefixes, not addresses."
    children = "Addresses in its child prefixes (1) are not offered."
    cases = {
        "10.1.1.9/24": report("10.1.1.0/24 (office)", 5, run("10.1.1.", [2, 4, 5, 6, 7, 8, 9, 11, 12, 13])),
        "10.20.0.0/20": report("10.20.0.0/20 (servers)", 3000, run("10.20.11.", range(185, 195))),
        "172.16.0.0/24": report("172.16.0.0/24 (tenant red) (VRF red)", 2, run("172.16.0.", range(3, 13)))
        + "\n\n"
        + report("172.16.0.0/24 (tenant blue) (VRF blue)", 1, run("172.16.0.", range(2, 12))),
        "2001:db8:1::/64": report("2001:db8:1::/64 (six)", 3, run("2001:db8:1::", "2456789bcd")),
        "10.2.0.0/29": report("10.2.0.0/29 (nat pool)", 0, run("10.2.0.", range(8))),
        "10.3.0.0/31": report("10.3.0.0/31 (link)", 1, ["10.3.0.1"]),
        "10.3.0.2/31": report("10.3.0.2/31 (full link)", 2, ["none available"]),
        "10.4.0.0/16": report("10.4.0.0/16 (campus)", 1, unknown, container, children, ends_at("10.4.3.232")),
        "2001:db8:2::/48": report(
            "2001:db8:2::/48 (six campus)", 0, unknown, container, children, ends_at("2001:db8:2::3e8")
        ),
        "10.5.0.0/24": report(
            "10.5.0.0/24 (partner)", 0, ["none available"], "It is marked as fully utilized."
        ),
        "10.6.0.0/24": report(
            "10.6.0.0/24 (guests)",
            0,
            run("10.6.0.", range(208, 218)),
            children,
            "Addresses in its ranges that are in use (1) are not offered.",
        ),
        "10.6.0.192/28": report(
            "10.6.0.192/28 (straddled)",
            0,
            run("10.6.0.", range(201, 207)),
            "Addresses in its ranges that are in use (1) are not offered.",
        ),
        "10.9.0.0/24": "No prefix 10.9.0.0/24 in NetBox.",
    }
    assert {prefix: call("prefix_report", prefix=prefix) for prefix in cases} == cases


def test_what_a_token_may_not_view_is_not_offered_as_free(program, netbox):
    with drop_in(program, netbox, netbox.tokens["tenant"], PORT="0") as (url, _):
        call = caller(url)
        # 10.4.8.1 is taken.
        assert call("subnet_contents", prefix="10.4.0.0/16") == "No IPs documented in 10.4.0.0/16."
        text = call("prefix_report", prefix="10.4.0.0/16")
        assert "First free IPs: not determined" in text and "10.4.8.1" not in text
        # 10.6.0.192/28 is a child prefix, and a range that is in use ends at 10.6.0.200.
        assert call("prefix_report", prefix="10.6.0.192/28") == "No prefix 10.6.0.192/28 in NetBox."
        assert "First free IPs: 10.6.0.208, " in call("prefix_report", prefix="10.6.0.0/24")


def test_tokens_as_people_paste_them(program, netbox):
    def ask(token):
        with drop_in(program, netbox, token, PORT="0") as (url, _):
            return caller(url)("find_ip", query="stray")

    v1, v2 = netbox.tokens["v1"], netbox.tokens["v2"]
    for pasted in (
        v1,
        f"Token {v1}\n",
        f'"Bearer {v2}"',
        f"Authorization: Token {v2}",
        v2.removeprefix("nbt_"),
    ):
        assert ask(pasted) == "10.4.8.1 | stray | for stray"
    rejected = "NetBox rejected the token (401/403). Check NETBOX_TOKEN. NetBox said: "
    assert ask("0" * 40) == rejected + "Invalid v1 token"
    assert ask(netbox.tokens["vlans"]) == rejected + "You do not have permission to perform this action."


def test_where_the_drop_in_listens(program, netbox):
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "a", "version": "1"}}
    body = json.dumps({"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": hello})

    def post(url, **headers):
        connection = http.client.HTTPConnection("127.0.0.1", urlsplit(url).port)
        usual = {"Content-Type": "application/json", "Accept": "application/json, text/event-stream"}
        connection.request("POST", "/mcp", body, usual | headers)
        reply = connection.getresponse()
        return reply.status, reply.read().decode()

    with drop_in(program, netbox, "t") as (url, advice):
        assert url == "http://127.0.0.1:8097/mcp" and "setting HOST admits others" in advice
        assert '"name":"netbox"' in post(url)[1] and post(url, Host="netbox-mcp:8097")[0] == 403
    with drop_in(program, netbox, "t", HOST="0.0.0.0", PORT="0") as (url, advice):
        assert url.startswith("http://0.0.0.0:") and "warning" in advice
        assert post(url, Host="netbox-mcp:8097")[0] == 200
        assert post(url, Host="page.example", Origin="http://page.example")[0] == 403


def test_netbox_query(serve):
    def query(object_type, *filters, fields=("name",)):
        return serve("netbox_query", object_type=object_type, filters=filters, fields=fields)

    fields = ["name", "site", "device_type.model", "primary_ip", "tags", "custom_fields.team"]
    assert query("dcim.device", "role=core", "status=active", "site=lon1", fields=fields).splitlines() == [
        "2 of 2 objects",
        " | ".join(fields),
        "r1 | LON1 | R1000 | 10.200.0.1/24 | Gold | wan",
        "r2 | LON1 | R1000 | 10.200.0.2/24 |  | wan",
    ]
    assert query("devices", "cf_team=wan", "ordering=-name", "limit=2").splitlines() == [
        "2 of 3 objects: rows 1 to 2. For the next, call again with the filter offset=2.",
        *["name", "r3", "r2"],
    ]
    assert query("dcim.device", "name__n=r9", "console_ports=false", "id__gte=0").startswith("7 of 7")
    assert query("dcim.device", "name=r1", "name=r3").endswith("\nr1\nr3")
    assert query("dcim.device", "name=r9") == "No object of dcim/devices matches."
    assert "r1:eth0 | r2:eth0 | connected" in query("dcim/cables", fields=[])
    assert "in every row here: device_type=R1000" in query("dcim.device", fields=[])
    assert re.match(r"\d+ of 3000 objects", query("ipam.ipaddress", "parent=10.20.0.0/20", fields=[]))

    for arguments, cause in [
        (("dcim.device", "stie=lon1"), "and return everything; did you mean `site`?"),
        (("dcim.device", "role=core", "name__in=r1,r2"), "repeat `name`"),
        (("dcim.device", "site__name=LON1"), "would ignore"),
        (("dcim.device", "stie__n=lon1"), "would ignore"),
        (("dcim.device", "cf_taem=wan"), "would ignore"),
        (("dcim.device", "has_primary_ip=maybe"), "would ignore"),
        (("dcim.device", "site="), "no value"),
        (("dcim.device", "site=paris"), "HTTP 400 for this query. NetBox said: site: Select a valid choice"),
        (("dcim.device", "ordering=nmae"), "did you mean `name`?"),
        (("dcim.device", "ordering=-display"), "changes nothing"),
        (("dcim.device", "q=r1", "q=r2"), "only the last value of `q`"),
        (("ipam.ipaddress", "parent=banana"), "whole address or prefix"),
        (("dcim.device", "cf_passphrase=a"), "A secret is no filter"),
        (("dcim.devise",), "Did you mean `dcim.devices`?"),
        (("interface",), "dcim.interfaces or virtualization.interfaces"),
        (("users.token",), "secrets"),
        (("vpn.ikepolicy", "preshared_key__isw=n"), "A secret is no filter"),
    ]:  # fmt: skip
        text = query(*arguments)
        assert text.startswith("ERROR ") and cause in text, text
    assert "did you mean `serial`?" in query("dcim.device", fields=["name", "serail"])


def test_every_type_that_netbox_names_is_found(program, netbox):
    configure(program, netbox)
    types = netbox.send("GET", "core/object-types/?limit=1000")["results"]
    names = [f"{it['app_label']}.{it['model']}" for it in types if it["rest_api_endpoint"]]
    # These two endpoints are no lists.
    names = sorted(set(names) - {"extras.scriptmodule", "users.userconfig"})
    assert len(names) > 120
    answers = {
        name: program.run("netbox-query", "--object-type", name, "--filters", "limit=1") for name in names
    }
    assert [name for name, text in answers.items() if "no one object type" in text] == []


def test_secrets_in_netbox_are_masked(serve):
    text = serve("netbox_query", object_type="vpn.ikepolicy")
    text += serve("netbox_query", object_type="dcim.device", filters=["name=r1"], fields=["config_context"])
    assert text.count("[secret:") == 2 and "nb-" not in text
    text = serve("netbox_query", object_type="vpn.ikepolicy", fields=["preshared_key", "name"])
    assert re.search(r"\npreshared_key \| name\n\[secret:\w+\] \| branches$", text)
    assert serve("find_ip", query="vault") == "172.16.9.9 | vault | password: [secret] (VRF red)"


def test_netbox_changes(serve, netbox):
    assert serve("netbox_changes", since="1h", filters=["action=delete"]) == "No change matches."
    policy = netbox.send(
        "POST", "vpn/ike-policies/", {"name": "dc", "version": 2, "preshared_key": "old-Key-1"}
    )
    netbox.send(
        "PATCH", f"vpn/ike-policies/{policy['id']}/", {"description": "a|b", "preshared_key": "new-Key-2"}
    )
    text = serve(
        "netbox_changes", since="15m", filters=["user_name=amy", "changed_object_type=vpn.ikepolicy"]
    )
    opening, _, update, create = text.splitlines()
    assert opening == "2 of 2 changes, newest first" and create.endswith(
        "| amy | create | vpn.ikepolicy | dc | "
    )
    assert "description: (none) -> a\\|b" in update and "Key-" not in text
    assert re.search(r"preshared_key: \[secret:(\w+)\] -> \[secret:(?!\1)\w+\]", update)
    lab.eventually(lambda: serve("netbox_changes", since="1s") == "No change matches.")
    assert "would ignore the filter `usr`" in serve("netbox_changes", filters=["usr=amy"])
    netbox.send("DELETE", f"vpn/ike-policies/{policy['id']}/")


def test_the_timeline_has_the_changes_to_its_devices(program, netbox):
    configure(program, netbox, "sources: [netbox: {site: lon1, status: active}]\ndefaults: {allow: []}")
    (r1,) = netbox.send("GET", "dcim/devices/?name=r1")["results"]
    port = netbox.send("POST", "dcim/interfaces/", {"device": r1["id"], "name": "spare9", "type": "virtual"})
    netbox.send("DELETE", f"dcim/interfaces/{port['id']}/")

    def events(target):
        rows = json.loads(program.run("get-timeline", "--target", target, "--json"))["rows"]
        return [(it["device"], it["text"]) for it in rows if "spare9" in it["text"]]

    words = "in NetBox, amy did {} dcim.interface spare9"
    assert events("r1") == [("r1", words.format("create")), ("r1", words.format("delete"))]
    assert events("r2") == []


def test_netbox_as_an_inventory_source(program, netbox, routers):
    more = "  - netbox: {role: [core, access]}"
    login = f"defaults: {{username: {lab.CLI_USER}, password: {lab.CLI_PASSWORD}}}\n"
    configure(program, netbox, f"{login}sources:\n  - netbox: {{site: lon1, status: active}}\n{more}")
    rows = {row["device"]: row for row in json.loads(program.run("list-devices", "--json"))["rows"]}
    assert list(rows) == ["pdu1", "r1", "r2", "r3", "spare_switch", "sw1@ams1", "sw1@lon1"]
    assert (rows["r1"]["platform"], rows["r1"]["groups"]) == ("frr", ["core", "frr-8", "gold", "lon1"])
    assert (rows["sw1@ams1"]["platform"], rows["sw1@ams1"]["unusable"]) == ("eos", None)
    assert "no primary IP" in rows["spare_switch"]["unusable"] and "pdu-os" in rows["pdu1"]["unusable"]
    text = program.show("gold,&lon1")
    assert text.startswith("1 of 1 answered\n--- r1 ---\nFRRouting") and "(r1)" in text

    configure(program, netbox, "sources: [netbox: {stie: lon1}]")
    text = program.run("list-devices")
    assert text.startswith("0 devices") and "did you mean `site`?" in text
