"""Corridor's measurements that have no peer: loading a run, a turn through the HTTP client, and the cost of waiting."""

from __future__ import annotations

import asyncio
import gc
import json
import statistics
import subprocess
import sys
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from benchmarks.speed.work import Bench
from corridor import App, Run, flow, model
from corridor.events import MODEL_DONE, READ_DONE
from corridor.models import Message, Prompt, Reply, ToolCall, ToolResult, ToolSpec, User
from corridor.models.journaled import decode_reply
from corridor.store.reader import intact_events

_CALLS = 20
_IDLE = 10.0


class _Provider(BaseHTTPRequestHandler):
    protocol_version, disable_nagle_algorithm, wbufsize = "HTTP/1.1", True, -1

    def do_POST(self) -> None:
        count = len(json.loads(self.rfile.read(int(self.headers["Content-Length"])))["messages"])
        choice = {"finish_reason": "stop", "message": {"role": "assistant", "content": str(count)}}
        body = json.dumps({"choices": [choice], "usage": {"prompt_tokens": 1, "completion_tokens": 1}}).encode()
        self.send_response_only(200)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)


async def load(bench: Bench, size: int) -> dict[str, float]:
    """The part of a resume that no replay could save: reading, verifying and parsing, and the model's messages."""
    async with App([], store=bench.file) as app:
        row = await app.runtime.find("run", None)
        with bench.measure() as sample:
            events = await intact_events(app.runtime.store, row, "measured")
            replies = [decode_reply(event.data) for event in events if event.type == MODEL_DONE]
            results = [ToolResult("", "fetch", event.data["value"]) for event in events if event.type == READ_DONE]
    assert (len(replies), len(results)) == (size + 1, size)
    return sample


async def http(bench: Bench, size: int) -> dict[str, float]:
    """A journaled model call with `size` messages and 15 tools. The server has its own process, and is not counted."""
    messages: list[Message] = [User("go")]
    for i in range(size // 2 - 1):
        messages += [
            Reply("", [ToolCall("tool_0", {"i": i}, f"c{i}")]),
            ToolResult(f"c{i}", "tool_0", bench.script.page(i)),
        ]
    schema = {"type": "object", "properties": {"i": {"type": "integer"}}, "required": ["i"]}
    prompt = Prompt(messages, "Be brief.", [ToolSpec(f"tool_{n}", "Look something up.", schema) for n in range(15)])
    server = bench.cleanup.enter_context(subprocess.Popen([sys.executable, "-m", __name__], stdout=subprocess.PIPE))
    bench.cleanup.callback(server.terminate)
    remote = model("openai-chat:gpt-5.5", base_url=f"http://127.0.0.1:{int(server.stdout.readline())}", api_key="none")
    bench.cleanup.push_async_callback(remote.aclose)

    @flow
    async def ask(run: Run) -> None:
        for _ in range(_CALLS):
            assert (await run.call(remote, prompt)).text == str(size)

    app = await bench.cleanup.enter_async_context(App([ask], store=bench.file))
    samples = []
    for _ in range(6):
        with bench.measure() as sample:
            assert (await app.run(ask)).status == "done"
        samples.append(sample["cpu"] / _CALLS)
    return {"cpu": statistics.median(samples[1:])}


async def waiting(bench: Bench, size: int) -> dict[str, float]:
    """The share of a core that a worker uses beside `size` waiting runs, and the objects that they leave in memory."""

    @flow
    async def wait(run: Run) -> None:
        await run.parallel([lambda run: run.ask("Go on?"), lambda run: run.sleep(86400)])

    app = await bench.cleanup.enter_async_context(App([wait], store=bench.file))

    async def park(count: int) -> int:
        for done in range(0, count, 500):
            results = await asyncio.gather(*(app.run(wait) for _ in range(min(500, count - done))))
            assert {result.status for result in results} == {"waiting"}
        del results
        await asyncio.sleep(0.1)
        gc.collect()
        return sys.getallocatedblocks()

    before = await park(1000)
    after = await park(size - 1000)
    worker = asyncio.create_task(app.work())
    await asyncio.sleep(1)
    with bench.measure() as sample:
        await asyncio.sleep(_IDLE)
    worker.cancel()
    await asyncio.wait([worker])
    return {"idle": sample["cpu"] / sample["wall"], "blocks": (after - before) / (size - 1000)}


if __name__ == "__main__":
    provider = ThreadingHTTPServer(("127.0.0.1", 0), _Provider)
    print(provider.server_port, flush=True)
    provider.serve_forever()
