"""Pydantic AI on DBOS: the peer that stores least for a turn. And a bare DBOS step."""

from __future__ import annotations

import asyncio
import sqlite3
from typing import Any

import sqlalchemy
from dbos import DBOS, SetWorkflowID
from pydantic_ai import Agent, UsageLimits
from pydantic_ai.durable_exec.dbos import DBOSDurability
from pydantic_ai.messages import ModelResponse, TextPart, ToolCallPart
from pydantic_ai.models.function import FunctionModel
from pydantic_ai.usage import RequestUsage

from benchmarks.speed.work import DONE, DURABLE, Bench, Conversation, Job


def _launch(bench: Bench) -> None:
    @sqlalchemy.event.listens_for(sqlalchemy.pool.Pool, "connect")
    def make_durable(db: sqlite3.Connection, _: object) -> None:
        db.executescript(DURABLE)

    settings = {"system_database_url": f"sqlite:///{bench.file}", "enable_otlp": False, "log_level": "ERROR"}
    DBOS(config={"name": "bench", "application_version": "1", **settings})
    DBOS.launch()
    bench.cleanup.callback(DBOS.destroy)


async def writes(bench: Bench) -> Job:
    """A bare step, in its quicker, sync form. It has no gate, key or cap."""

    @DBOS.step()
    def pay(invoice: str, cents: int) -> int:
        return 1

    @DBOS.workflow()
    def pay_all(run: str, size: int) -> int:
        return sum(pay(f"{run} {number}", 100) for number in range(size))

    _launch(bench)

    def start(run: str, size: int) -> int:
        with SetWorkflowID(run):
            return pay_all(run, size)

    return lambda run, size: asyncio.to_thread(start, run, size)


async def agent(bench: Bench) -> Conversation:
    script = bench.script

    async def respond(messages: list[Any], _: object) -> ModelResponse:
        last = messages[-1].parts[-1]
        call = await script.think(len(messages), last.content if last.part_kind == "tool-return" else None)
        part = ToolCallPart(call[0], {"i": call[1]}, f"call_{call[1]}") if call else TextPart(DONE)
        return ModelResponse([part], usage=RequestUsage(input_tokens=1, output_tokens=1))

    @DBOS.step()
    async def fetch(i: int) -> str:
        """Fetch page i."""
        return script.page(i)

    worker = Agent(FunctionModel(respond), name="worker", tools=[fetch], capabilities=[DBOSDurability()])

    @DBOS.workflow()
    async def workflow() -> str:
        return (await worker.run("go", usage_limits=UsageLimits(request_limit=None))).output

    _launch(bench)

    async def start(run: str) -> str:
        with SetWorkflowID(run):
            return await workflow()

    return Conversation(start, start)  # attaching by id is how DBOS carries a run on; no benchmark here pauses it
