"""Drives a real `Agent` through each recording. A conversation is one run, which waits for each customer message."""

from __future__ import annotations

import asyncio
import contextlib
import json
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from benchmarks.airline.bookings import Bookings
from benchmarks.airline.playback import AFTER_THE_END, Playback, playing
from benchmarks.airline.reads import READS
from benchmarks.airline.recordings import Data, Record, Recording, Task
from benchmarks.airline.writes import WRITES
from corridor import Agent, App, Budget, Failed, Flow, Limits, Run, Tool, ToolError, flow, model
from corridor.models import Message, User

AT_ONCE = 8
# The recorded model cannot react to a circuit breaker either, so none may open.
_NO_BREAKERS = Limits(repeats=1000, tool_failures=1000, errors=1000)


@dataclass(frozen=True, slots=True)
class Output:
    """What the model was sent for one call. `error` is the code of a failure or a denial."""

    text: str
    error: str = ""


@dataclass(frozen=True, slots=True)
class Replayed:
    recording: Recording
    outputs: list[Output]
    replies: list[str]
    changes: dict[str, dict[str, Record]]


def conversation(agent: Agent[str]) -> Flow[int, list[str]]:
    @flow(budget=Budget(steps=1000))
    async def chat(run: Run, turns: int) -> list[str]:
        messages: list[Message] = []
        said = ["How can I help?"]
        for _ in range(turns):
            messages.append(User(await run.ask(said[-1], returns=str)))
            said.append(await agent.converse(run, messages))
        return said[1:]

    return chat


async def replay(data: Data, writes: Sequence[Tool[Any, Any]]) -> list[Replayed]:
    slots = asyncio.Semaphore(AT_ONCE)

    async def in_turn(number: int) -> Replayed:
        async with slots:
            return await _one(data, number, writes, server, Path(folder))

    with playing(data.recordings) as server, tempfile.TemporaryDirectory() as folder:
        ended = await asyncio.gather(*map(in_turn, range(len(data.recordings))), return_exceptions=True)
    for outcome in ended:
        if isinstance(outcome, BaseException):
            raise outcome
    return [outcome for outcome in ended if isinstance(outcome, Replayed)]


async def _one(data: Data, number: int, writes: Sequence[Tool[Any, Any]], server: Playback, folder: Path) -> Replayed:
    recording, bookings = data.recordings[number], Bookings(data.database)
    client = model(f"openai-chat:{number}", base_url=server.url, api_key="unused")
    tools = [*READS, *writes]
    chat = conversation(Agent("agent", model=client, instructions=data.policy, tools=tools, limits=_NO_BREAKERS))
    asked = recording.said_by("user")[: -1 if recording.messages[-1].role == "user" else None]  # a goodbye has no reply
    async with (
        App([chat], store=folder / f"{number}.db", deps={str(number): bookings}) as app,
        contextlib.aclosing(client),
    ):
        result = await app.run(chat, len(asked), id=str(number))
        for message in asked:
            questions = [request for request in await app.approvals() if request.kind == "question"]
            if not questions:
                break
            await app.answer(questions[0].id, message.content or "", by="customer")
            result = await app.resume(result.id)
    if result.status != "done":
        raise Failed(f"task {recording.task_id}, trial {recording.trial} is {result.status}: {result.reason}")
    outputs = [_output(text) for text in server.heard.get(number, [])]
    return Replayed(recording, outputs, [text for text in result.output if text != AFTER_THE_END], bookings.changes())


def _output(text: str) -> Output:
    """An agent tells its model of a failed or denied call as `{"error": code, "message": text}`."""
    if not text.startswith('{"error":'):
        return Output(text)
    told = json.loads(text)
    return Output(told["message"], told["error"])


async def expected_changes(data: Data) -> dict[int, dict[str, dict[str, Record]]]:
    """For each task, what its own actions do to a fresh database."""
    tools = {write.name: write for write in WRITES}
    bookings = {str(number): Bookings(data.database) for number in data.tasks}

    @flow(uses=WRITES)
    async def carry_out(run: Run, task: Task) -> None:
        for action in task.actions:
            if action.name in tools:
                with contextlib.suppress(ToolError):
                    await run.call(tools[action.name], **action.arguments)

    with tempfile.TemporaryDirectory() as folder:
        async with App([carry_out], store=Path(folder, "journal.db"), deps=bookings) as app:
            for task in data.tasks.values():
                await app.run(carry_out, task, id=str(task.id))
    return {number: bookings[str(number)].changes() for number in data.tasks}
