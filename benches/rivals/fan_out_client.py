"""Sends one command to every device with netmiko or scrapli: LIBRARY WIDTH PORTS_FILE USER PASSWORD COMMAND.

It prints the replies, and the time that they took. Starting Python and importing are left out of that.
"""

import asyncio
import json
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import asyncssh  # noqa: F401  (scrapli would import it after the clock has started)
import netmiko
from scrapli.driver.core import AsyncIOSXEDriver

library, width, ports_file, username, password, command = sys.argv[1:]
ports: dict[str, int] = json.loads(Path(ports_file).read_text())


def with_netmiko(port: int) -> str:
    with netmiko.ConnectHandler(
        device_type="cisco_ios", host="127.0.0.1", port=port, username=username, password=password
    ) as device:
        return str(device.send_command(command))


async def with_scrapli(port: int, room: asyncio.Semaphore) -> str:
    device = AsyncIOSXEDriver(
        host="127.0.0.1",
        port=port,
        auth_username=username,
        auth_password=password,
        auth_strict_key=False,
        transport="asyncssh",
    )
    async with room, device:
        return str((await device.send_command(command)).result)


async def all_with_scrapli() -> list[str]:
    room = asyncio.Semaphore(int(width))
    return await asyncio.gather(*(with_scrapli(port, room) for port in ports.values()))


began, cpu_before = time.perf_counter(), time.process_time()
if library == "netmiko":
    with ThreadPoolExecutor(int(width)) as threads:
        replies = list(threads.map(with_netmiko, ports.values()))
else:
    replies = asyncio.run(all_with_scrapli())
times = {"seconds": time.perf_counter() - began, "cpu_seconds": time.process_time() - cpu_before}
json.dump({"replies": dict(zip(ports, replies, strict=True))} | times, sys.stdout)
