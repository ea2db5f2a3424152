"""A team's server, off loopback: with its own TLS, behind nginx, and as `deploy/` runs it."""

import asyncio
import contextlib
import re
import signal
import ssl
import subprocess
from pathlib import Path

import httpx2
import mcp
import pytest
from mcp.client.streamable_http import streamable_http_client
from prometheus_client.openmetrics.parser import text_string_to_metric_families
from routers import eventually, sh
from test_mcp import FLEET, text_of

ROOT = Path(__file__).parents[2]
# Our own end of the routers' management bridge.
ADDRESS = "10.200.0.254"


def certify(folder):
    """Makes a new certificate, and gives a TLS context that trusts it alone."""
    sh(f"""cd {folder}; openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=team -keyout key.pem \\
        -out certificate.pem -addext subjectAltName=IP:{ADDRESS} 2>/dev/null""")
    return ssl.create_default_context(cafile=folder / "certificate.pem")


def bearing(token):
    return {"Authorization": f"Bearer {token}"}


@contextlib.asynccontextmanager
async def client_of(url, token, trust, mode):
    async with (
        httpx2.AsyncClient(headers=bearing(token), verify=trust, timeout=60) as http,
        mcp.Client(streamable_http_client(f"{url}/mcp", http_client=http), mode=mode) as client,
    ):
        yield client


async def work_until_revoked(program, url, trust, mode):
    token, progress = program.token("amy", "--scope", "r1,r2"), []

    async def on_progress(done, total, message):
        progress.append(total)

    async with client_of(url, token, trust, mode) as client:
        arguments = {"target": "all", "commands": ["show ip ospf neighbor"]}
        result = await client.call_tool("run_show", arguments, progress_callback=on_progress)
        assert result.content[0].text.startswith("2 of 2 answered") and progress[0] == 2
        assert "r3" not in await text_of(client, "list_devices")
        program.run("token", "revoke", "amy")
        with pytest.raises(mcp.MCPError):
            await client.call_tool("list_devices", {})
    assert re.search(r"amy \(.*\) run_show r2 sent", program.run("audit"))


@pytest.mark.parametrize("mode", ["legacy", "2026-07-28"])
def test_an_engineer_comes_and_goes_over_tls(routers, program, mode):
    trust = certify(program.folder)
    program.configure(
        FLEET + "http: {authentication: tokens, tls: {certificate: certificate.pem, key: key.pem}}"
    )
    with program.serving(address=f"{ADDRESS}:0") as server:
        asyncio.run(work_until_revoked(program, server.url, trust, mode))

        renewed = certify(program.folder)
        with pytest.raises(httpx2.ConnectError):
            httpx2.get(f"{server.url}/healthz", verify=renewed)
        server.send_signal(signal.SIGHUP)
        assert "reloaded, with 3 devices" in server.stderr.readline()
        program.configure(FLEET + "http: {authentication: tokens, url: 'https://team.example'}")
        server.send_signal(signal.SIGHUP)
        assert "it would turn TLS off" in server.stderr.readline()
        scraper = bearing(program.token("prometheus", "--scope", "!all"))
        text = httpx2.get(f"{server.url}/metrics", verify=renewed, headers=scraper).text

    samples = [it for family in text_string_to_metric_families(text) for it in family.samples]
    values = {(it.name.removeprefix("netsextant_"), *it.labels.values()): it.value for it in samples}
    assert values["devices", "usable"] == 3 and values["last_reload_successful",] == 0
    assert values["tool_calls_total", "run_show", "ok"] == 1
    assert values["http_requests_total", "/mcp", "401"] >= 1


@pytest.mark.parametrize("mode", ["legacy", "2026-07-28"])
def test_behind_nginx_as_the_manual_has_it(routers, program, installed, mode):
    folder, url = program.folder, f"https://{ADDRESS}:8443"
    trust = certify(folder)
    program.configure(FLEET + f"http: {{authentication: tokens, url: '{url}'}}")
    location = re.search(r"```nginx\n(.*?)```", (ROOT / "docs/guides/team.md").read_text(), re.DOTALL)[1]
    spools = "".join(
        f"{it}_temp_path {folder};" for it in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    )
    with program.serving() as server:
        (folder / "nginx.conf").write_text(f"""daemon off; user root; pid nginx.pid; events {{}}
            http {{ access_log off; {spools} server {{ listen {ADDRESS}:8443 ssl;
                ssl_certificate certificate.pem; ssl_certificate_key key.pem;
                {location.replace("http://127.0.0.1:8080", server.url)} }} }}""")
        with subprocess.Popen(
            [installed("nginx"), "-p", folder, "-c", "nginx.conf", "-e", "stderr"]
        ) as nginx:
            try:
                eventually((folder / "nginx.pid").exists)
                asyncio.run(work_until_revoked(program, url, trust, mode))
                approver = bearing(program.token("bob", "--role", "approve"))
                for origin, status in ((url, 200), ("https://page.example", 403)):
                    asked = httpx2.get(f"{url}/api/me", verify=trust, headers=approver | {"Origin": origin})
                    assert asked.status_code == status
            finally:
                nginx.terminate()


def test_systemd_takes_the_unit_and_finds_it_confined(program, installed):
    unit = program.folder / "netsextant.service"
    text = (ROOT / "deploy" / unit.name).read_text()
    unit.write_text(text.replace("ExecStart=netsextant", f"ExecStart={program.binary}"))
    # The threshold is an exposure of 2.0, out of 10.
    for check in (["verify"], ["security", "--offline=true", "--threshold=20"]):
        ran = subprocess.run([installed("systemd-analyze"), *check, unit], capture_output=True, text=True)
        assert ran.returncode == 0 and unit.name not in ran.stderr, ran.stderr + ran.stdout
