"""A model call as an effect: budget reserved before it, reply and spend recorded after it."""

from __future__ import annotations

import asyncio
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Protocol
from zlib import crc32

from corridor.errors import InvalidValue, ModelError, UsageError
from corridor.events import MODEL_STARTED, MODEL_TEXT, Event
from corridor.kernel.budget import Amount, Meter, Spend
from corridor.kernel.history import History
from corridor.kernel.run import Run, scope_of
from corridor.kernel.scope import Effect
from corridor.models.estimate import fill_usage, prompt_tokens, text_tokens
from corridor.models.log import caller
from corridor.models.messages import File, Message, Prompt, Reply, Tokens, ToolCall, ToolResult, User
from corridor.values.packing import Json, Packer, pack, unpack

MAX_OUTPUT = 8192  # asked for under a budget of tokens or money, when neither prompt nor model sets a cap
MIN_OUTPUT = 16  # a call with less room than this is not worth making
_ONE_STEP = Amount(1, 0, 0)


class Billable(Protocol):
    """What a journaled call needs of a `Model`."""

    name: str
    writes_cache: bool

    async def generate(self, prompt: Prompt, on_text: Callable[[str], None] | None = None) -> Reply: ...

    def cost(self, usage: Tokens) -> float | None: ...


async def call_model(model: Billable, run: Run, prompt: Prompt) -> Reply:
    scope = scope_of(run)
    if stand_in := scope.execution.services.stand_in:
        model = stand_in(model)
    news, tools = _since_last_reply(prompt), [tool.name for tool in prompt.tools]
    effect = scope.effect("model", "model", digest_of(prompt.instructions, tools, news))
    effect.label = model.name
    with effect:
        if effect.outcome is None:
            try:
                held, capped = _reserve(model, scope.meter, prompt) or await _wait_to_reserve(model, effect, prompt)
            except Exception as error:
                await effect.fail(error)
            await effect.done(await _generate(model, effect, capped, held, _unrecorded(effect, prompt, tools, news)))
        return decode_reply(effect.replay())


async def _generate(
    model: Billable, effect: Effect, prompt: Prompt, held: Amount, asked: dict[str, Json]
) -> dict[str, Json]:
    """Returns the data of its outcome."""
    execution = effect.execution
    streamed: list[str] = []
    on_text = None
    if execution.listeners:
        execution.announce(MODEL_STARTED, effect.path, {"model": model.name})
        on_text = partial(_pass_on, effect, streamed)
    calling = caller.set((execution.row.id, execution.row.tenant))
    try:
        reply = fill_usage(prompt, await model.generate(prompt, on_text))
        spend = _spend(model, 1, reply.usage)
        data = _encode(reply, model.name)
    except asyncio.CancelledError:
        # When the whole run is stopped, the step is not counted, so that resuming can still make it.
        spend = _begun(model, 0 if execution.halted.done() else 1, prompt, streamed)
        effect.note("interrupted", {"spend": _settle(effect, held, spend)})
        raise
    except Exception as error:
        spend = _begun(model, 1, prompt, streamed) if streamed else Spend(1)
        await effect.fail(error, spend=_settle(effect, held, spend), model=model.name, **asked)
    finally:
        caller.reset(calling)
    data |= asked
    data["spend"] = _settle(effect, held, spend)
    return data


def _pass_on(effect: Effect, streamed: list[str], text: str) -> None:
    streamed.append(text)
    effect.execution.announce(MODEL_TEXT, effect.path, {"text": text})


def _begun(model: Billable, steps: int, prompt: Prompt, streamed: list[str]) -> Spend:
    """The provider bills for what it had begun."""
    return _spend(model, steps, Tokens(prompt_tokens(prompt), text_tokens("".join(streamed)), estimated=True))


def _spend(model: Billable, steps: int, used: Tokens) -> Spend:
    return Spend(steps, used.input_tokens, used.output_tokens, model.cost(used), used.estimated)


def _settle(effect: Effect, held: Amount, spend: Spend) -> list[Json]:
    execution = effect.execution
    effect.scope.meter.settle(held, spend)
    if execution.settled:
        execution.settled.set()
        execution.settled = None
    return list(spend)


def _reserve(model: Billable, meter: Meter, prompt: Prompt) -> tuple[Amount, Prompt] | None:
    wanted = _worst_case(model, meter, prompt) if meter.caps_spend else (_ONE_STEP, prompt)
    return wanted if meter.hold(wanted[0]) else None


async def _wait_to_reserve(model: Billable, effect: Effect, prompt: Prompt) -> tuple[Amount, Prompt]:
    """Calls in flight hold the rest, and mostly use less than they hold. Refusing now would be too early."""
    execution = effect.execution
    while not (reserved := _reserve(model, effect.scope.meter, prompt)):
        execution.settled = execution.settled or asyncio.Event()
        await execution.settled.wait()
    return reserved


def _worst_case(model: Billable, meter: Meter, prompt: Prompt) -> tuple[Amount, Prompt]:
    """The most that the call can cost, with its output capped to what the budget has left."""
    reading = prompt_tokens(prompt)
    wanted = prompt.max_tokens or getattr(model, "max_tokens", None) or MAX_OUTPUT
    output = min(wanted, meter.room("tokens") - reading)
    base = each = 0.0
    if meter.limits("usd"):
        least, more = _dearest(model, reading, 0), _dearest(model, reading, 1000)
        if least is None or more is None:
            raise UsageError(
                f"a budget in usd needs the price of {model.name!r}, which is not known: "
                "give the model a price, or limit tokens instead"
            )
        base, each = least, (more - least) / 1000
        if each > 0:
            output = min(output, (meter.room("usd") - base) / each)
    cap = int(max(output, min(wanted, MIN_OUTPUT)))
    return Amount(1, reading + cap, base + each * cap), replace(prompt, max_tokens=cap)


def _dearest(model: Billable, reading: int, writing: int) -> float | None:
    """Input that is written to the cache can cost more than other input, and any of it may be."""
    uncached = model.cost(Tokens(reading, writing))
    if uncached is None or not model.writes_cache:
        return uncached
    return max(uncached, model.cost(Tokens(reading, writing, cache_write_tokens=reading)) or 0.0)


def _since_last_reply(prompt: Prompt) -> list[Message]:
    news: list[Message] = []
    for message in reversed(prompt.messages):
        if type(message) is Reply:
            break
        news.append(message)
    return news[::-1]


def digest_of(instructions: str, tools: list[str], news: Sequence[Message]) -> str:
    """Of what a call tells the model, less the messages that the last call had."""
    text = instructions + "".join(tools)
    files: list[File] = []
    for message in news:
        text += message.text
        if type(message) is ToolResult:
            files += message.files
    digest = crc32(text.encode("utf-8", "surrogatepass"))
    for file in files:
        digest = crc32(file.data, digest)
    return f"{digest:08x}"


def _unrecorded(effect: Effect, prompt: Prompt, tools: list[str], news: list[Message]) -> dict[str, Json]:
    """What the model was told that the journal does not hold yet. Replies and tool results are there already."""
    asked: dict[str, Json] = {}
    told = _first_call(effect.execution.history, effect.path)
    if told.get("instructions") != prompt.instructions or told.get("tools") != tools:
        asked.update(instructions=prompt.instructions, tools=tools)
    if not told:
        asked["baseline"] = True
        if len(prompt.messages) > len(news):
            asked["earlier"] = len(prompt.messages) - len(news)
    if said := [message.text for message in news if type(message) is User]:
        scope = effect.execution.history.records.get(effect.scope.path)
        if scope is None or [scope.first.data.get("input")] != said:
            asked["user"] = said
    return asked


def tools_offered(history: History, call: Event) -> list[str] | None:
    """The names of the tools in the prompt of a recorded call. Format 1 has them only for a scope's first."""
    first = _first_call(history, call.path)
    offered: list[str] | None = call.data.get("tools", first["tools"] if "baseline" in first else None)
    return offered


def _first_call(history: History, path: str) -> dict[str, Json]:
    """The scope's later calls store only what differs from it."""
    first = history.records.get(f"{path.rpartition('#')[0]}#0")
    return first.outcome.data if first and first.outcome else {}


def _encode(reply: Reply, model: str) -> dict[str, Json]:
    data: dict[str, Json] = {"model": reply.model or model}
    if reply.text or reply.native:
        data |= _encode_words(reply)
    if reply.tool_calls:
        data["calls"] = [_encode_call(call) for call in reply.tool_calls]
    if reply.stop != "end":
        data["stop"] = reply.stop
    if reply.stop_detail:
        data["stop_detail"] = reply.stop_detail
    if reply.usage.cache_read_tokens or reply.usage.cache_write_tokens:
        data["cache"] = [reply.usage.cache_read_tokens, reply.usage.cache_write_tokens]
    return data


def _encode_words(reply: Reply) -> dict[str, Json]:
    packer, words = Packer("the model's reply", only_json=True), {"text": reply.text, "native": reply.native}
    try:
        return {name: packer.pack(value) for name, value in words.items() if value}
    except InvalidValue as error:
        raise ModelError(error.reason) from None


def _encode_call(call: ToolCall) -> dict[str, Json]:
    data: dict[str, Json] = {"name": call.name, "id": call.id}
    if call.malformed is not None:
        return data | {"malformed": call.malformed}
    try:
        return data | {"args": pack(call.arguments, "the arguments")}
    except InvalidValue as error:
        return data | {"malformed": f"[{error.reason}]"}


def decode_reply(data: dict[str, Json]) -> Reply:
    calls = list(map(_decode_call, data.get("calls", ())))
    _, reading, writing, _, estimated = data["spend"]
    cache_read, cache_write = data.get("cache", (0, 0))
    usage = Tokens(reading, writing, cache_read, cache_write, estimated)
    stop, native = data.get("stop", "end"), unpack(data["native"]) if "native" in data else None
    return Reply(data.get("text", ""), calls, usage, stop, data["model"], native, data.get("stop_detail", ""))


def _decode_call(data: dict[str, Json]) -> ToolCall:
    return ToolCall(data["name"], unpack(data.get("args", {})), data["id"], data.get("malformed"))
