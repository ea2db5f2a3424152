"""Contenders that take turns at one job, so that a change in the machine's load falls on all."""

import statistics
import time
from collections.abc import Awaitable, Callable
from dataclasses import dataclass

import mcp
from mcp.types import TextContent


@dataclass
class Contender:
    name: str
    # Does the job, and raises if the answer is wrong.
    job: Callable[[], Awaitable[None]]
    tries_a_turn: int

    async def take_turn(self) -> list[float]:
        """The first try warms the contender, and is not timed."""
        await self.job()
        seconds = []
        for _ in range(self.tries_a_turn):
            began = time.perf_counter()
            await self.job()
            seconds.append(time.perf_counter() - began)
        return seconds


def client_of(server: mcp.StdioServerParameters) -> mcp.Client:
    return mcp.Client(server, mode="legacy")


async def text_of(client: mcp.Client, tool: str, arguments: dict[str, object]) -> str:
    result = await client.call_tool(tool, arguments)
    text = "".join(block.text for block in result.content if isinstance(block, TextContent))
    if result.is_error:
        raise RuntimeError(f"{tool} failed: {text}")
    return text


async def race(contenders: list[Contender], turns: int) -> list[float]:
    """Each one's median seconds."""
    times: list[list[float]] = [[] for _ in contenders]
    for _ in range(turns):
        for contender, seconds in zip(contenders, times, strict=True):
            seconds += await contender.take_turn()
    for contender, seconds in zip(contenders, times, strict=True):
        median, slowest = statistics.median(seconds) * 1000, max(seconds) * 1000
        print(f"{contender.name}: median {median:.2f} ms, slowest {slowest:.1f} ms, {len(seconds)} tries")
    return [statistics.median(seconds) for seconds in times]
