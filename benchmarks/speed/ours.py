"""Corridor's side, on its defaults: synced commits, the hash chain, validation and budgets."""

from __future__ import annotations

import functools
from typing import Any

from pydantic import BaseModel

from benchmarks.speed.work import DONE, PAUSED, Bench, Conversation, Job
from corridor import Agent, App, Budget, Flow, Result, Run, cap, flow, tool, up_to
from corridor.models import Model, Prompt, Reply, Tokens, ToolCall, ToolResult
from corridor.models.base import OnText
from corridor.shapes.graph import END, START, Graph, Route


async def _app(bench: Bench, main: Flow[Any, Any]) -> App:
    return await bench.cleanup.enter_async_context(App([main], store=bench.file))


async def _job(bench: Bench, main: Flow[Any, int]) -> Job:
    app = await _app(bench, main)

    async def job(run: str, size: int) -> int:
        return (await app.run(main, size, id=run)).output

    return job


async def _add_one(count: int) -> int:
    return count + 1


async def steps(bench: Bench) -> Job:
    @flow
    async def count_up(run: Run, size: int) -> int:
        count = 0
        while count < size:
            count = await run.step("add", _add_one, count)
        return count

    return await _job(bench, count_up)


class Counting(BaseModel):
    size: int
    count: int = 0


async def nodes(bench: Bench) -> Job:
    async def add(state: Counting) -> dict[str, int]:
        return {"count": state.count + 1}

    again = Route(lambda state: state.count < state.size, {True: "add"}, fallback=END)
    edges = {START: "add", "add": again}
    return await _job(
        bench,
        Graph("count_up", Counting, nodes=[add], edges=edges, input="size", output="count", max_transitions=10**6),
    )


@tool.write(gates=[up_to(cents=5000), cap("daily", sum="cents", at_most=10**12, window=86_400)], key=["invoice"])
async def pay(invoice: str, cents: int) -> int:
    return 1


async def writes(bench: Bench) -> Job:
    @flow
    async def pay_all(run: Run, size: int) -> int:
        return sum([await run.call(pay, f"{run.id} {number}", 100) for number in range(size)])

    return await _job(bench, pay_all)


async def calls(bench: Bench, *, in_session: bool = False) -> Job:
    """Each is a run of its own."""
    app = await bench.cleanup.enter_async_context(App([pay], store=bench.file))

    async def job(run: str, size: int) -> int:
        invoices = (f"{run} {number}" for number in range(size))
        call = functools.partial(app.call, pay, session=run if in_session else None)
        return sum([(await call({"invoice": id, "cents": 100}, id=id)).output for id in invoices])

    return job


session_calls = functools.partial(calls, in_session=True)


async def fan_out(bench: Bench) -> Job:
    async def branch(number: int, run: Run) -> int:
        return await run.step("add", _add_one, number) - number

    @flow
    async def spread(run: Run, size: int) -> int:
        return sum(await run.parallel([functools.partial(branch, number) for number in range(size)]))

    return await _job(bench, spread)


async def agent(bench: Bench) -> Conversation:
    script = bench.script

    class Scripted(Model):
        async def generate(self, prompt: Prompt, on_text: OnText | None = None) -> Reply:
            last = prompt.messages[-1]
            call = await script.think(len(prompt.messages), last.text if isinstance(last, ToolResult) else None)
            calls = [ToolCall(call[0], {"i": call[1]}, f"call_{call[1]}")] if call else []
            return Reply("" if call else DONE, calls, Tokens(1, 1))

    @tool.read
    async def fetch(i: int) -> str:
        """Fetch page i."""
        return script.page(i)

    @tool.write
    async def deploy(i: int) -> str:
        """Deploy build i."""
        return script.page(i)

    worker = Agent("worker", model=Scripted(), tools=[fetch, deploy], budget=Budget(steps=100_000))
    app = await _app(bench, worker)

    def told(result: Result[str]) -> str:
        return PAUSED if result.status == "waiting" else result.output

    async def start(run: str) -> str:
        return told(await app.run(worker, "go", id=run))

    async def approve(run: str) -> str:
        [request] = await app.approvals()
        await app.approve(request.id, by="benchmark")
        return told(await app.resume(run))

    return Conversation(start, approve)
