"""`LocalModel`: the `Model` interface over an engine process."""

from __future__ import annotations

import asyncio
import json
import os
import threading
import weakref
from collections.abc import AsyncGenerator
from contextlib import aclosing
from typing import Any

from corridor.errors import ModelError, UsageError
from corridor.models.base import Model, OnText
from corridor.models.messages import Prompt, Reply, Tokens
from corridor.providers.local.engine import Endpoint, Engine, Settings, usable_cores
from corridor.providers.local.turns import read_turn, request_body

# Five agents that each say `model="local:"` must not load five copies of the weights. This keeps nothing alive.
_engines: weakref.WeakValueDictionary[Settings, Engine] = weakref.WeakValueDictionary()
_engines_lock = threading.Lock()


class LocalModel(Model):
    """A model that runs on this machine. Nothing is downloaded or loaded before the first call.

    Args:
        name: A GGUF file's path, `OWNER/REPO/FILE.gguf`, `OWNER/REPO[:QUANT]`, or a checkpoint's folder.
            Empty for the default model.
        context: The tokens that a prompt and its reply may take. Default: `CORRIDOR_LOCAL_CONTEXT`, or 8192.
        threads: Default: `CORRIDOR_LOCAL_THREADS`, or one for each core.
    """

    def __init__(self, name: str = "", *, context: int | None = None, threads: int | None = None) -> None:
        self.name = f"local:{name}"
        self._settings = Settings(
            name, _setting("context", context, default=8192), _setting("threads", threads, default=usable_cores())
        )
        self._engine: Engine | None = None

    async def serve(self) -> Endpoint:
        """Load the model if it is not loaded, and return its loopback server's URL and key."""
        engine = await asyncio.to_thread(self._attach)
        return await asyncio.wrap_future(engine.ready)

    async def generate(self, prompt: Prompt, on_text: OnText | None = None) -> Reply:
        body = request_body(prompt)
        output, shown, usage, finish = "", 0, Tokens(), None
        async with aclosing(self._chunks(await self.serve(), body)) as chunks:
            async for chunk in chunks:
                for choice in chunk["choices"]:
                    output += choice["delta"].get("content") or ""
                    finish = choice.get("finish_reason") or finish
                if counts := chunk.get("usage"):
                    cached = counts.get("prompt_tokens_details", {}).get("cached_tokens", 0)
                    usage = Tokens(counts["prompt_tokens"], counts["completion_tokens"], cached)
                if on_text and (fresh := read_turn(output, prompt).text[shown:]):
                    shown += len(fresh)
                    on_text(fresh)
        if finish is None:
            raise ModelError(f"{self.name} stopped in the middle of a reply", retryable=True)
        reply = read_turn(output, prompt)
        reply.usage, reply.model = usage, self.name
        reply.stop = "length" if finish == "length" else "end"
        return reply

    def cost(self, usage: Tokens) -> float:
        return 0.0

    async def aclose(self) -> None:
        """Free the model's memory, unless another `LocalModel` shares it. The next call loads it again."""
        await asyncio.to_thread(self._detach)

    def _attach(self) -> Engine:
        with _engines_lock:
            engine = _engines.get(self._settings)
            if engine is None or not engine.alive:
                engine = _engines[self._settings] = Engine(self._settings)
            engine.users.add(self)
            self._engine = engine
            return engine

    def _detach(self) -> None:
        with _engines_lock:
            engine, self._engine = self._engine, None
            if engine is not None:
                engine.users.discard(self)
                if not engine.users:
                    engine.stop()

    async def _chunks(self, endpoint: Endpoint, body: dict[str, Any]) -> AsyncGenerator[dict[str, Any]]:
        """Every call streams on a connection of its own: closing that is what stops a cancelled call's decoding."""
        import httpx2

        headers = {"Authorization": f"Bearer {endpoint.api_key}"}
        try:
            async with (
                # Plain HTTP on loopback: no proxy may see it, and no certificates need loading.
                httpx2.AsyncClient(headers=headers, timeout=None, trust_env=False, verify=False) as client,
                client.stream("POST", f"{endpoint.url}/v1/chat/completions", json=body) as response,
            ):
                if response.status_code != 200:
                    raise self._refusal(json.loads(await response.aread())["error"])
                async for line in response.aiter_lines():
                    if line.startswith("data: {"):
                        chunk = json.loads(line.removeprefix("data: "))
                        if "error" in chunk:
                            raise self._refusal(chunk["error"])
                        yield chunk
        except httpx2.TransportError as error:
            if self._engine:
                await asyncio.to_thread(self._engine.await_exit)
            reason = f"the engine of {self.name} stopped, perhaps for lack of memory. The next call starts it again"
            raise ModelError(reason, retryable=True) from error

    def _refusal(self, error: dict[str, Any]) -> ModelError:
        if error.get("type") == "exceed_context_size_error":
            return ModelError(
                f"the prompt has {error['n_prompt_tokens']} tokens, and the context of {self.name} holds "
                f"{error['n_ctx']}. Shorten the prompt, or raise CORRIDOR_LOCAL_CONTEXT",
                status=400,
            )
        return ModelError(f"{self.name} refused the request: {error.get('message')}", status=error.get("code"))


def _setting(name: str, given: int | None, *, default: int) -> int:
    variable = f"CORRIDOR_LOCAL_{name.upper()}"
    value = str(given if given is not None else os.environ.get(variable) or default).strip()
    if not value.isdecimal() or int(value) < 1:
        raise UsageError(f"the embedded model's {name} ({variable}) must be a whole number above 0, not {value!r}")
    return int(value)
