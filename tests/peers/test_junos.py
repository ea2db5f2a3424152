"""Juniper's PyEZ against the simulator, and the official MCP client against the Junos tools."""

import asyncio
import contextlib
import json
import re
import subprocess
from pathlib import Path

import mcp
import pytest
from jnpr.junos import Device
from jnpr.junos.exception import ConfigLoadError, LockError
from jnpr.junos.utils.config import Config
from mcp.types import ElicitResult
from test_mcp import text_of

LINE = "set system ntp server 10.9.0.3"


@pytest.fixture
def devices_file(program):
    command = [program.binary, "demo", "--keep", "--port", "0"]
    with subprocess.Popen(command, env=program.environment, stdout=subprocess.PIPE, text=True) as demo:
        try:
            found = (re.match(r"JUNOS_DEVICES_FILE=(\S+)", line) for line in demo.stdout)
            yield Path(next(filter(None, found))[1])
        finally:
            demo.terminate()


def pyez(devices_file):
    entry = json.loads(devices_file.read_text())["edge1"]
    login = {"user": entry["username"], "passwd": entry["auth"]["password"]}
    return Device(host=entry["ip"], port=entry["port"], gather_facts=False, **login)


def committed(devices_file):
    with pyez(devices_file) as device:
        return device.rpc.get_config(options={"database": "committed", "format": "set"}).text


@contextlib.contextmanager
def server(program, devices_file, transport, **settings):
    environment = program.environment | {"JUNOS_DEVICES_FILE": str(devices_file), "MCP_PORT": "0"} | settings
    if transport == "stdio":
        yield mcp.StdioServerParameters(command=program.binary, args=["junos", "--stdio"], env=environment)
        return
    command = [program.binary, "junos"]
    with subprocess.Popen(command, env=environment, stderr=subprocess.PIPE, text=True) as process:
        try:
            yield re.search(r"http://\S+/mcp", process.stderr.readline())[0]
        finally:
            process.terminate()


async def preview(client):
    text = await text_of(client, "preview_config_change", device="edge1", commands=[LINE])
    return re.search(r"^preview_id: (\S+)", text, re.MULTILINE)[1]


def test_pyez_works_against_the_simulator(devices_file):
    with pyez(devices_file) as device, pyez(devices_file) as other:
        assert device.rpc.get_system_information().findtext("host-name") == "edge1"
        with Config(device, mode="exclusive") as config:
            with pytest.raises(LockError):
                Config(other).lock()
            with pytest.raises(ConfigLoadError):
                config.load("set nonsense here", format="set")
            config.load(LINE, format="set")
            assert "10.9.0.3" in config.diff()
            assert config.commit_check() is True and config.commit(confirm=1, comment="by pyez")
        newest = other.rpc.get_commit_information().find("commit-history")
        assert newest.findtext("log") == "by pyez"
    assert LINE in committed(devices_file)


def test_the_drop_in_over_http(program, devices_file):
    async def ask(address):
        async with mcp.Client(address) as client:
            assert len((await client.list_tools()).tools) == 15
            assert "xe-0/0/1.0 | up | up" in await text_of(client, "get_interfaces", device="edge1")
            applied = await text_of(client, "write_apply_previewed_config", preview_id=await preview(client))
            assert "is confirmed" in applied

    with server(program, devices_file, "http") as address:
        asyncio.run(ask(address))
    assert LINE in committed(devices_file)


@pytest.mark.parametrize("mode", ["legacy", "2026-07-28"])
@pytest.mark.parametrize("transport", ["stdio", "http"])
def test_a_change_waits_for_the_users_answer(program, devices_file, transport, mode):
    answers = [ElicitResult(action="accept", content={"approve": True}), ElicitResult(action="decline")]

    async def answer(_context, form):
        assert "10.9.0.3" in form.message and "The device's diff" in form.message
        return answers.pop()

    async def ask(address):
        async with mcp.Client(address, mode=mode, elicitation_callback=answer) as client:
            for is_approved in (False, True):
                arguments = {"preview_id": await preview(client)}
                result = await client.call_tool("write_apply_previewed_config", arguments)
                assert ("is confirmed" in result.content[0].text) == is_approved, result.content
                assert (LINE in committed(devices_file)) == is_approved
            assert not answers

    with server(program, devices_file, transport, NETSEXTANT_APPROVAL="ask") as address:
        asyncio.run(ask(address))
