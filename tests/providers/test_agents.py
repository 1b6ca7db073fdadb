"""The hosted clients under a real Agent, App and journal."""

import asyncio
import json
import subprocess
import sys
from pathlib import Path

import pytest
from pydantic import BaseModel

from corridor import Agent, App, Budget, Run, allow_all, flow, model, tool
from corridor.models import Price
from tests.providers import replies
from tests.providers.replies import PROTOCOLS, SIGNATURE, chat, chat_call, failure, says, text_events, thinks_and_calls
from tests.providers.server import sse


class Verdict(BaseModel):
    cents: int


@pytest.fixture
def store(tmp_path):
    return f"sqlite:///{tmp_path / 'runs.db'}"


async def run_once(agent, store, **settings):
    async with App([agent], store=store) as app:
        return await app.run(agent, "I paid twice", **settings)


def paying_into(paid):
    @tool.write(gates=[allow_all])
    async def refund(cents: int = 0) -> str:
        """Refund some cents."""
        paid.append(cents)
        return f"refunded {cents}"

    return refund


def asking_agent(protocol, url):
    @tool.write
    async def refund(cents: int) -> str:
        """Refund some cents."""
        return "refunded"

    return Agent("support", model=model(f"{protocol}:x", url, retries=0), tools=[refund])


async def start_waiting_runs(url, store):
    for protocol in PROTOCOLS:
        for run_id in (f"{protocol}-same", f"{protocol}-moved"):
            assert (await run_once(asking_agent(protocol, url), store, id=run_id)).status == "waiting"


async def test_signatures_survive_a_restart_and_are_dropped_for_another_provider(server, store):
    server.say(*(thinks_and_calls(protocol, "refund", {"cents": 5}) for protocol in PROTOCOLS for _ in range(2)))
    code = f"import asyncio, tests.providers.test_agents as t; asyncio.run(t.start_waiting_runs{server.url, store})"
    subprocess.run([sys.executable, "-c", code], check=True, cwd=Path(__file__).parents[2])

    for protocol, other in zip(PROTOCOLS, reversed(PROTOCOLS), strict=True):
        for run_id, resumer in [(f"{protocol}-same", protocol), (f"{protocol}-moved", other)]:
            server.say(says(resumer, "Done."))
            async with App([asking_agent(resumer, server.url)], store=store) as app:
                [request] = [request for request in await app.approvals() if request.run_id == run_id]
                await app.approve(request.id, by="finance")
                assert (await app.resume(run_id)).output == "Done."
            assert "refunded" in json.dumps(server.sent)
            assert (SIGNATURE in json.dumps(server.sent)) == (resumer == protocol)
    assert len(server.requests) == 16


async def test_calls_with_blank_ids_and_blank_arguments_each_run(server, connect, store):
    paid = []
    calls = [chat_call("refund", arguments, "") for arguments in ('{"cents": 1}', "")]
    server.say(chat({"tool_calls": calls}), says("openai-chat", "Done."))
    result = await run_once(Agent("support", model=connect("openai-chat"), tools=[paying_into(paid)]), store)
    assert (result.status, sorted(paid)) == ("done", [0, 1])
    *_, asked, first, second = server.sent["messages"]
    assert [call["id"] for call in asked["tool_calls"]] == [first["tool_call_id"], second["tool_call_id"]]
    assert first["tool_call_id"] != second["tool_call_id"]
    assert [first["content"], second["content"]] == ["refunded 1", "refunded 0"]


@pytest.mark.parametrize("protocol", PROTOCOLS)
async def test_a_cut_call_never_runs_and_the_model_is_told_why(protocol, server, connect, store):
    paid = []
    server.say(replies.cut_in_call(protocol, "refund"), says(protocol, "Sorry."))
    result = await run_once(Agent("support", model=connect(protocol), tools=[paying_into(paid)]), store)
    assert (result.output, paid) == ("Sorry.", [])
    assert "token limit" in json.dumps(server.sent)


@pytest.mark.parametrize("protocol", PROTOCOLS)
async def test_a_refused_structured_answer_ends_the_run_with_its_text(protocol, server, connect, store):
    server.say(replies.refuses(protocol, "I can't help with that."))
    result = await run_once(Agent("judge", model=connect(protocol, retries=2), output=Verdict), store)
    assert (result.status, len(server.requests)) == ("gave_up", 1)
    assert "refused: I can't help with that." in result.reason


async def test_a_long_retry_after_does_not_outlast_the_runs_time(server, connect, store):
    built = connect("openai-chat", retries=2)
    server.say(says("openai-chat", "ok"), failure(429, headers={"retry-after": "500"}))
    await built.complete("hi")  # so that the run's time is not spent importing the SDK
    result = await run_once(Agent("support", model=built), store, budget=Budget(seconds=0.5))
    assert result.status == "gave_up"
    assert "seconds" in result.reason
    assert len(server.requests) <= 2


@pytest.mark.parametrize("usage", [None, {"prompt_tokens": 0, "completion_tokens": 0}])
async def test_a_reply_without_usage_is_not_free(usage, server, connect, store):
    server.say(chat({"content": "Done."}, usage=usage))
    result = await run_once(Agent("support", model=connect("openai-chat:gpt-4o")), store)
    assert result.usage.estimated
    assert result.usage.usd > 0


async def test_agents_that_share_a_model_count_each_request_once(server, connect, store):
    shared = connect("openai-chat", price=Price(1e6, 0), concurrency=2)
    agents = [Agent(f"agent{number}", model=shared) for number in range(3)]

    @flow
    async def everyone(run: Run, text: str) -> list[str]:
        return [await run.call(agent, text) for agent in agents]

    server.say(says("openai-chat", "Done."))
    async with App([everyone, *agents], store=store) as app:
        results = await asyncio.gather(*(app.run(each, "hi") for each in [everyone, *agents]))
    spent = [(r.usage.steps, r.usage.input_tokens, r.usage.output_tokens, r.usage.usd) for r in results]
    assert spent == [(3, 33, 21, 33)] + [(1, 11, 7, 11)] * 3
    assert len(server.requests) == 6


async def test_a_run_pays_the_fallbacks_price(server, connect, store):
    server.say(failure(503), says("anthropic", "Done."))
    built = connect("openai:gpt-4o", fallback=connect("anthropic:claude-sonnet-4-5"))
    result = await run_once(Agent("support", model=built), store, budget=Budget(usd=1))
    assert result.usage.usd == pytest.approx((11 * 3 + 7 * 15) / 1e6)


@pytest.mark.parametrize("protocol", PROTOCOLS)
async def test_a_typed_answer_is_streamed_through_a_run(protocol, server, connect, store):
    server.say(sse(*text_events(protocol, '{"cents"', ": 5}")))
    agent = Agent("judge", model=connect(protocol), output=Verdict)
    async with App([agent], store=store) as app:
        events = [event async for event in app.stream(agent, "hi", id="one")]
        assert (await app.resume("one")).output == Verdict(cents=5)
    assert [event.data["text"] for event in events if event.type == "model.text"] == ['{"cents"', ": 5}"]


async def test_retries_and_fallbacks_are_logged_with_their_run(server, connect, store, waits, caplog):
    caplog.set_level("INFO", "corridor.models")
    server.say(failure(503), failure(503), says("openai-chat", "ok"), failure(503), says("openai-chat", "ok"))
    steady = connect("openai-chat", retries=1, fallback=connect("openai-chat:spare"))
    await run_once(Agent("clerk", model=steady), store, id="r1", tenant="acme")
    await steady.complete("hi")
    logged = [(record.run_id, record.tenant) for record in caplog.records if record.name == "corridor.models"]
    assert logged == [("r1", "acme"), ("r1", "acme"), ("", "")]
