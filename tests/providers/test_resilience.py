"""Retries, fallbacks, the breaker, the concurrency limit, and the life of connections."""

import asyncio
import socket
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime

import pytest

from corridor.errors import ModelError
from corridor.models import Model, Price, Reply, Tokens, model
from corridor.providers import limits, pool
from tests.providers.replies import PROTOCOLS, failure, refuses, says, text_events, unfinished
from tests.providers.server import Answer, sse

OK = says("openai-chat", "ok")


async def connection_closes(server):
    return await asyncio.to_thread(server.closed.acquire, timeout=30)


@pytest.mark.parametrize("protocol", PROTOCOLS)
async def test_there_is_one_retry_layer(protocol, server, connect, waits):
    server.say(failure(503, "busy"))
    with pytest.raises(ModelError, match="HTTP 503: busy") as caught:
        await connect(protocol, retries=None).complete("hi")
    assert (len(server.requests), caught.value.status) == (3, 503)
    assert 0.25 <= waits[0] <= 0.5 <= waits[1] <= 1


@pytest.mark.parametrize(
    ("answer", "retried"),
    [
        *((failure(status), True) for status in (408, 429, 500, 529)),
        (Answer("<html>Bad gateway</html>", 502), True),
        (Answer('{"choices": [', then="drop"), True),
        (unfinished("openai-chat", "Your"), True),
        *((failure(status), False) for status in (400, 401, 403, 404, 422)),
        (failure(429, type="insufficient_quota"), False),
        (Answer({"error": {"code": 400, "message": "too long"}}), False),
        (Answer("", 307, {"location": "/elsewhere"}), False),
    ],
)
async def test_only_what_may_pass_is_retried(answer, retried, server, connect, waits):
    server.say(answer, OK)
    [outcome] = await asyncio.gather(connect("openai-chat", retries=1).complete("hi", True), return_exceptions=True)
    assert (type(outcome), len(server.requests)) == ((Reply, 2) if retried else (ModelError, 1))


@pytest.mark.parametrize(
    ("headers", "seconds"),
    [
        ({"retry-after": "7"}, 7),
        ({"retry-after": "1.5"}, 1.5),
        ({"retry-after": "1", "retry-after-ms": "250"}, 0.25),
        ({"retry-after": "Fri, 01 Jan 2021 00:01:30 GMT", "date": "Fri, 01 Jan 2021 00:00:00 GMT"}, 90),
        ({"retry-after": "Fri, 01 Jan 2021 00:01:30 GMT"}, 0),
        ({"retry-after": "soon"}, pytest.approx(0.375, abs=0.125)),
        ({"retry-after": "nan"}, pytest.approx(0.375, abs=0.125)),
    ],
)
@pytest.mark.parametrize("protocol", PROTOCOLS)
async def test_retry_after_is_honoured(protocol, headers, seconds, server, connect, waits):
    server.say(failure(429, headers=headers), says(protocol, "ok"))
    assert (await connect(protocol, retries=1).complete("hi")).text == "ok"
    assert waits == [seconds]


async def test_geminis_delay_comes_in_the_body(server, connect, waits):
    server.say(failure(429, details=[{"retryDelay": "13s"}]), sse(*text_events("google", "ok")))
    await connect("google", retries=1).complete("hi", stream=True)
    assert waits == [13]


async def test_a_wait_past_the_deadline_is_not_begun(server, connect, waits):
    tomorrow = format_datetime(datetime.now(UTC) + timedelta(days=1), usegmt=True)
    server.say(failure(429, headers={"retry-after": tomorrow}))
    with pytest.raises(ModelError, match="past this call's timeout") as caught:
        await connect("openai-chat", retries=5).complete("hi")
    assert (waits, len(server.requests), caught.value.status) == ([], 1, 429)
    assert caught.value.retry_after == pytest.approx(86_400, rel=0.1)


async def test_a_server_that_never_answers_ends_at_the_timeout(server, connect):
    server.say(Answer(then="hang"))
    with pytest.raises(ModelError, match=r"no reply within 0\.2 seconds"):
        await connect("openai-chat", timeout=0.2).complete("hi")


@pytest.mark.parametrize("protocol", PROTOCOLS)
async def test_an_unreachable_server_is_named(protocol, connect):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))  # ours, and not listening
        address = f"127.0.0.1:{unused.getsockname()[1]}"
        with pytest.raises(ModelError, match=f"cannot reach http://{address}") as caught:
            await connect(protocol, base_url=f"http://me:password@{address}").complete("hi")
    assert caught.value.retryable
    assert "password" not in caught.value.reason


async def test_text_that_was_shown_is_not_followed_by_a_second_reply(server, connect, waits):
    server.say(unfinished("openai-chat", "Your", "drop"), OK)
    pieces = []
    with pytest.raises(ModelError):
        await connect("openai-chat", retries=2, fallback=connect("openai-chat")).complete("hi", pieces.append)
    assert (pieces, len(server.requests)) == (["Your"], 1)


async def test_a_fallback_answers_and_is_paid_at_its_own_price(server, connect):
    server.say(failure(500), says("anthropic", "spare"))
    spare = connect("anthropic", price=Price(1e6, 0))
    built = connect("openai-chat", price=Price(5e6, 0), fallback=[spare])
    reply = await built.complete("hi")
    assert (reply.text, built.cost(reply.usage)) == ("spare", 11)
    assert built.cost(Tokens(11, 7)) == 55
    assert model(spare, fallback=connect("openai-chat")).cost(Tokens(11, 7)) is None


async def test_every_models_failure_is_reported_and_a_refusal_is_final(server, connect):
    built = connect("openai-chat", fallback=connect("anthropic"))
    server.say(failure(500, "first down"), failure(401, "second locked"), refuses("openai-chat", "No."))
    with pytest.raises(ModelError, match=r"first down.*second locked"):
        await built.complete("hi")
    assert ((await built.complete("hi")).stop, len(server.requests)) == ("refusal", 3)


async def test_the_breaker_opens_probes_once_and_closes(server, connect, monkeypatch):
    now = 0
    monkeypatch.setattr(limits, "monotonic", lambda: now)
    built = connect("openai-chat", breaker=2)

    async def requests_made(answer, calls):
        server.say(answer)
        before = len(server.requests)
        await asyncio.gather(*(built.complete("hi") for _ in range(calls)), return_exceptions=True)
        return len(server.requests) - before

    assert [await requests_made(failure(400), 1) for _ in range(3)] == [1, 1, 1]
    assert [await requests_made(failure(503), 1) for _ in range(3)] == [1, 1, 0]
    with pytest.raises(ModelError, match=r"HTTP 503.*circuit is open for 30 seconds"):
        await built.complete("hi")
    now = 31
    assert [await requests_made(failure(503), 4), await requests_made(OK, 4)] == [1, 0]
    now = 62
    assert [await requests_made(OK, 4), await requests_made(OK, 4)] == [1, 4]


class Counting(Model):
    def __init__(self):
        self.lock = threading.Lock()
        self.active = self.most = 0

    async def generate(self, prompt, on_text=None):
        with self.lock:
            self.active += 1
            self.most = max(self.most, self.active)
        try:
            await asyncio.sleep(3600 if prompt.messages[0].text == "hang" else 0.001)
        finally:
            with self.lock:
                self.active -= 1
        return Reply("ok")


def test_the_concurrency_limit_holds_across_threads():
    inner = Counting()
    built = model(inner, concurrency=3)

    async def many():
        return len(await asyncio.gather(*(built.complete("hi") for _ in range(20))))

    with ThreadPoolExecutor(3) as threads:
        assert sum(threads.map(lambda _: asyncio.run(many()), range(3))) == 60
    assert inner.most == 3


@pytest.mark.parametrize("order", [1, -1])
async def test_cancelled_calls_give_back_their_slots(order):
    inner = Counting()
    built = model(inner, concurrency=2)
    tasks = [asyncio.create_task(built.complete("hang")) for _ in range(6)]
    await asyncio.sleep(0)
    for task in tasks[::order]:
        task.cancel()
    await asyncio.wait(tasks)
    inner.most = 0
    await asyncio.gather(*(built.complete("hi") for _ in range(6)))
    assert inner.most == 2


@pytest.mark.parametrize("protocol", PROTOCOLS)
async def test_a_cancelled_stream_is_closed(protocol, server, connect):
    server.say(unfinished(protocol, "So", "hang"))
    started = asyncio.Event()
    built = connect(protocol)
    task = asyncio.create_task(built.complete("hi", lambda _: started.set()))
    await started.wait()
    task.cancel()
    await asyncio.wait([task])
    assert task.cancelled()
    assert await connection_closes(server)


@pytest.mark.parametrize("protocol", PROTOCOLS)
async def test_the_watchers_own_error_is_raised_as_it_is_and_closes_the_stream(protocol, server, connect):
    def watch(text):
        raise BrokenPipeError(text)

    server.say(unfinished(protocol, "So", "hang"))
    built = connect(protocol, retries=2)
    with pytest.raises(BrokenPipeError, match="So"):
        await built.complete("hi", watch)
    assert await connection_closes(server)


@pytest.mark.parametrize("protocol", PROTOCOLS)
async def test_a_connection_is_used_again_until_the_model_is_closed(protocol, server, connect):
    server.say(sse(*text_events(protocol, "ok")), says(protocol, "ok"))
    built = connect(protocol)
    await built.complete("hi", stream=True)
    await built.complete("hi")
    assert server.requests[0].port == server.requests[1].port
    await built.aclose()
    assert await connection_closes(server)
    assert (await built.complete("hi")).text == "ok"


async def test_an_idle_client_closes_itself(server, connect, monkeypatch):
    monkeypatch.setattr(pool, "IDLE_SECONDS", 0)
    server.say(OK)
    built = connect("openai-chat")
    await built.complete("hi")
    assert await connection_closes(server)
    assert (await built.complete("hi")).text == "ok"


async def test_closing_a_shared_model_spares_a_call_in_flight(server, connect):
    arrived, release = threading.Event(), threading.Event()
    server.say(lambda _: arrived.set() or (release.wait(30) and OK))
    built = connect("openai-chat")
    task = asyncio.create_task(built.complete("hi"))
    await asyncio.to_thread(arrived.wait)
    await built.aclose()
    release.set()
    assert (await task).text == "ok"


def test_one_model_serves_many_event_loops_and_leaves_nothing_open(server):
    server.say(lambda request: says(request.path.split("/")[1], "ok"))
    code = f"""
import asyncio, gc
from concurrent.futures import ThreadPoolExecutor
from corridor.models import model

async def dropped(build):
    cycle = [build()]
    cycle.append(cycle)
    await cycle[0].complete("hi")
    del cycle
    gc.collect()

for protocol in {PROTOCOLS}:
    build = lambda: model(protocol + ":x", "{server.url}/" + protocol, retries=0)
    shared = build()
    call = lambda _: asyncio.run(shared.complete("hi")).text
    with ThreadPoolExecutor(3) as threads:
        print(*threads.map(call, range(3)), call(0), call(0))
    asyncio.run(dropped(build))
gc.collect()
"""
    done = subprocess.run([sys.executable, "-W", "error", "-c", code], capture_output=True, text=True)
    assert (done.stdout.split(), done.stderr) == (["ok"] * 20, "")
