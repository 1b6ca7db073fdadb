"""The embedded model, on the smallest real one."""

import asyncio
import json
import os
import signal
import subprocess
import sys
import urllib.error
import urllib.request
from typing import Literal

import pytest
from pydantic import BaseModel

from corridor.errors import ModelError
from corridor.models import Prompt, Reply, ToolCall, ToolResult, ToolSpec, User, model
from corridor.models.local import LocalModel

pytestmark = pytest.mark.real_model
SMALL = "HuggingFaceTB/SmolLM2-135M-Instruct"
FRANCE = Prompt([User("What is the capital of France?")], max_tokens=12)
ENDLESS = Prompt([User("Write a very long story about a lighthouse.")], max_tokens=900)


class Place(BaseModel):
    city: Literal["Paris", "Rome"]


class Trip(BaseModel):
    to: Place
    by_train: bool


@pytest.fixture(scope="module")
def small():
    local = LocalModel(SMALL, context=1024, threads=1)
    yield local
    asyncio.run(local.aclose())


async def test_it_answers_streams_counts_and_is_free(small):
    pieces = []
    reply = await small.complete(FRANCE, stream=pieces.append)
    assert "Paris" in reply.text
    assert len(pieces) > 1 and "".join(pieces) == reply.text
    assert reply.usage.input_tokens > reply.usage.output_tokens > 0 and not reply.usage.estimated
    assert small.cost(reply.usage) == 0


async def test_typed_output_fits_a_nested_schema(small):
    reply = await small.complete(Prompt([User("I take the train to Rome.")], output=Trip.model_json_schema()))
    assert reply.stop == "end"
    assert Trip.model_validate_json(reply.text)


async def test_a_turn_is_a_valid_call_or_a_valid_answer(small):
    book = ToolSpec("book", "Book a trip.", Trip.model_json_schema())
    example = [User("Book Paris."), Reply(tool_calls=[ToolCall("book", {"to": {"city": "Paris"}, "by_train": True})])]
    messages = [*example, ToolResult("", "book", "ok"), Reply('{"city": "Paris"}'), User("Book Rome.")]
    call = await small.complete(Prompt(messages, tools=[book], output=Place.model_json_schema()))
    assert [made.name for made in call.tool_calls] == ["book"]
    assert Trip.model_validate(call.tool_calls[0].arguments)

    stuck = [*messages, call, ToolResult("", "book", "ok"), call, ToolResult("", "book", "ok")]
    answer = await small.complete(Prompt(stuck, tools=[book], output=Place.model_json_schema()))
    assert not answer.tool_calls
    assert Place.model_validate_json(answer.text)


async def test_concurrent_calls_get_their_own_replies_and_outlive_a_cancelled_one(small):
    began = asyncio.Event()
    endless = asyncio.create_task(small.complete(ENDLESS, stream=lambda _: began.set()))
    await began.wait()
    prompts = [Prompt([User("Go.")], output={"type": "object", "const": {"n": n}}) for n in range(3)]
    others = asyncio.gather(*map(small.complete, prompts))
    endless.cancel()
    assert [json.loads(reply.text) for reply in await others] == [{"n": 0}, {"n": 1}, {"n": 2}]
    assert endless.cancelled()


async def test_a_prompt_beyond_the_context_names_the_fix(small):
    with pytest.raises(ModelError, match=r"holds 1024.*CORRIDOR_LOCAL_CONTEXT"):
        await small.complete("many words " * 2000)
    assert (await small.complete(Prompt([User("odd \ud800 \0 text")], max_tokens=2))).stop == "length"


async def test_the_server_is_on_loopback_and_wants_its_key(small):
    endpoint = await small.serve()
    assert endpoint.url.startswith("http://127.0.0.1:")
    request = urllib.request.Request(f"{endpoint.url}/v1/chat/completions", b"{}")
    with pytest.raises(urllib.error.HTTPError) as refusal:
        urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request)
    with refusal.value:
        assert refusal.value.code == 401

    client = model("openai-chat:small", base_url=f"{endpoint.url}/v1", api_key=endpoint.api_key)
    tool = ToolSpec("look_up", "Look a place up. " * 20, Place.model_json_schema())
    plain = await client.complete(FRANCE)
    with_tools = await client.complete(Prompt(FRANCE.messages, tools=[tool], max_tokens=1))
    await client.aclose()
    assert "Paris" in plain.text
    assert with_tools.usage.input_tokens > plain.usage.input_tokens + 100  # the stock template would drop the tool


async def test_equal_models_share_an_engine_which_restarts_after_dying(small):
    twin = LocalModel(SMALL, context=1024, threads=1)
    first = await small.serve()
    assert await twin.serve() == first
    await twin.aclose()
    assert await small.serve() == first

    with pytest.raises(ModelError, match="stopped") as death:
        await small.complete(ENDLESS, stream=lambda _: small._engine._process.kill())
    assert death.value.retryable
    assert "Paris" in (await small.complete(FRANCE)).text


async def test_cancelling_one_caller_during_the_load_leaves_the_other():
    local = LocalModel(SMALL, context=512, threads=1)
    first, second = (asyncio.create_task(local.complete(FRANCE)) for _ in range(2))
    while local._engine is None:
        await asyncio.sleep(0.01)
    first.cancel()
    assert "Paris" in (await second).text
    process = local._engine._process
    await local.aclose()
    assert process.poll() is not None


PROGRAM = f"""
import asyncio
from corridor.models.local import LocalModel
local = LocalModel({SMALL!r}, context=1024, threads=1)
def show(_):
    print(local._engine._process.pid, flush=True)
async def main():
    while True:
        await local.complete("Write a very long story.", stream=show)
try:
    asyncio.run(main())
except KeyboardInterrupt:
    pass
"""


def is_running(pid):
    state = subprocess.run(["ps", "-o", "stat=", "-p", str(pid)], capture_output=True, text=True).stdout.strip()
    return bool(state) and not state.startswith("Z")


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL])
async def test_the_engine_is_quiet_and_ends_with_its_program(small, ending):
    await small.serve()  # so that the program has nothing to download
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", PROGRAM], start_new_session=True, **pipes) as program:
        engine = int(program.stdout.readline())
        assert is_running(engine)
        os.killpg(program.pid, ending)
        assert program.communicate()[1] == b""
    while is_running(engine):
        await asyncio.sleep(0.05)
