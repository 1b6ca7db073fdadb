"""A Chat Completions server on loopback that plays the recorded model turns."""

from __future__ import annotations

import contextlib
import json
import threading
from collections.abc import Iterator, Sequence
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

from benchmarks.airline.recordings import Message, Recording

AFTER_THE_END = "(the recording ends here)"


class Playback(ThreadingHTTPServer):
    """A request's `model` is the number of its recording. `heard` keeps the tool results in its latest request."""

    request_queue_size = 64

    def __init__(self, recordings: Sequence[Recording]) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.heard: dict[int, list[str]] = {}
        self._recordings = recordings

    def answer(self, request: dict[str, Any]) -> dict[str, Any]:
        number, messages = int(request["model"]), request["messages"]
        self.heard[number] = [message["content"] for message in messages if message["role"] == "tool"]
        taken = sum(message["role"] == "assistant" for message in messages)
        left = self._recordings[number].said_by("assistant")[taken:]
        turn = left[0] if left else Message(role="assistant", content=AFTER_THE_END)
        stop = "tool_calls" if turn.tool_calls else "stop"
        choice = {"index": 0, "message": turn.model_dump(exclude_none=True), "finish_reason": stop}
        return {"id": f"{number}-{taken}", "object": "chat.completion", "model": "recording", "choices": [choice]}


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    server: Playback

    def do_POST(self) -> None:
        request = json.loads(self.rfile.read(int(self.headers["content-length"])))
        body = json.dumps(self.server.answer(request)).encode()
        self.send_response_only(200)
        self.send_header("content-type", "application/json")
        self.send_header("content-length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)


@contextlib.contextmanager
def playing(recordings: Sequence[Recording]) -> Iterator[Playback]:
    with Playback(recordings) as server:
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
