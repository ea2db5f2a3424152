"""Two MCP servers over stdio, under the same client. They take turns, so that a change in the
machine's load falls on both. The first try of each turn warms the server, and is not timed."""

import asyncio
import statistics
import time
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field

import mcp
from mcp.types import TextContent


@dataclass
class Contender:
    name: str
    server: mcp.StdioServerParameters
    # Does the job, and raises if the answer is wrong.
    job: Callable[[mcp.Client], Awaitable[None]]
    tries_a_turn: int
    seconds: list[float] = field(default_factory=list)

    async def take_turn(self, client: mcp.Client) -> None:
        await self.job(client)
        for _ in range(self.tries_a_turn):
            began = time.perf_counter()
            await self.job(client)
            self.seconds.append(time.perf_counter() - began)


async def text_of(client: mcp.Client, tool: str, arguments: dict[str, object]) -> str:
    result = await client.call_tool(tool, arguments)
    text = "".join(block.text for block in result.content if isinstance(block, TextContent))
    if result.is_error:
        raise RuntimeError(f"{tool} failed: {text}")
    return text


def race(ours: Contender, rival: Contender, turns: int, target_ratio: int) -> int:
    """Prints the times and their ratio, and returns the exit status."""

    async def take_turns() -> None:
        async with (
            mcp.Client(ours.server, mode="legacy") as one,
            mcp.Client(rival.server, mode="legacy") as other,
        ):
            for _ in range(turns):
                await ours.take_turn(one)
                await rival.take_turn(other)

    asyncio.run(take_turns())
    for contender in (ours, rival):
        median, slowest = statistics.median(contender.seconds), max(contender.seconds)
        times = f"median {median * 1000:.1f} ms, slowest {slowest * 1000:.1f} ms"
        print(f"{contender.name}: {times}, {len(contender.seconds)} tries")
    ratio = statistics.median(rival.seconds) / statistics.median(ours.seconds)
    print(f"netsextant is {ratio:.1f} times as fast; the target is {target_ratio}")
    return 0 if ratio >= target_ratio else 1
