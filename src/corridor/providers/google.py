"""Gemini's generateContent protocol, on the Gemini API or, with a client of the user's, on Vertex AI."""

from __future__ import annotations

import asyncio
import base64
import json
import re
from collections.abc import AsyncGenerator
from types import ModuleType
from typing import Any

from corridor.errors import ModelError
from corridor.models.messages import File, Prompt, Reply, Stop, User
from corridor.models.parsing import read_call
from corridor.providers.attachments import as_user_message
from corridor.providers.endpoint import Endpoint, Provider
from corridor.providers.failures import cut_off, reported
from corridor.providers.history import BLANK, AssistantMessage, arrange
from corridor.providers.hosted import HostedModel
from corridor.providers.reading import count, present, read_tokens
from corridor.providers.schemas import with_schema
from corridor.providers.wire import Json, encoded

_ID = re.compile(r".+")
_VERSION = re.compile(r"(.*?)(?:/(v1|v1alpha|v1beta))?")
_BEFORE_3 = re.compile(r"gemini-[12]\b")
_NO_SIGNATURE = "skip_thought_signature_validator"  # Google's marker for a call that another model made
_WHOLE = "unstreamed"  # our own mark on a response that needs no finish reason to be complete
_REFUSAL = re.compile(r"SAFETY|RECITATION|BLOCKLIST|PROHIBITED|SPII|ARMOR|LANGUAGE|ESCALATION|PUP_")
_GARBLED = ("MALFORMED_FUNCTION_CALL", "MALFORMED_RESPONSE", "UNEXPECTED_TOOL_CALL", "TOO_MANY_TOOL_CALLS")


class GeminiModel(HostedModel):
    provider = Provider(
        "https://generativelanguage.googleapis.com", "GOOGLE_GEMINI_BASE_URL", ("GOOGLE_API_KEY", "GEMINI_API_KEY")
    )
    maker = "google"
    sdk = "google.genai"

    @property
    def media_types(self) -> frozenset[str]:
        return super().media_types - {"image/gif"}

    def request(self, prompt: Prompt, stream: bool, strict: bool) -> Json:
        config: Json = {"maxOutputTokens": self.output_cap(prompt), "temperature": prompt.temperature}
        instructions = prompt.instructions
        older = bool(_BEFORE_3.search(self.model_id))
        if prompt.output is not None and prompt.tools and older:  # these refuse a schema together with tools
            instructions = with_schema(instructions, prompt.output)
        elif prompt.output is not None:
            config.update(responseMimeType="application/json", responseJsonSchema=prompt.output)
        contents: list[Json] = []
        for item in arrange(prompt.messages, self.origin, _ID):
            contents += [_user(item)] if isinstance(item, User) else _turn(item, older)
        functions = [
            {"name": tool.name, "description": tool.description, "parametersJsonSchema": tool.parameters}
            for tool in prompt.tools
        ]
        return {
            "contents": contents,
            "systemInstruction": {"parts": [{"text": instructions}]} if instructions else None,
            "tools": [{"functionDeclarations": functions}] if functions else None,
            "generationConfig": present(config),
        }

    def connect(self, sdk: ModuleType, endpoint: Endpoint, http: Any) -> Any:
        address = _VERSION.fullmatch(endpoint.root())
        assert address
        options = {"base_url": address[1], "api_version": address[2] or "v1beta", "httpx_async_client": http}
        return sdk.Client(vertexai=False, api_key=endpoint.key, http_options=options)

    async def send(self, client: Any, body: Json, stream: bool) -> AsyncGenerator[Json, None]:
        # `extra_body` replaces the placeholder contents. The SDK's own conversion would re-encode signatures.
        config = {
            "http_options": {"extra_body": body, "retry_options": {"attempts": 1}},
            "automatic_function_calling": {"disable": True},
            "automatic_continuation": False,  # more requests, which no budget would have allowed
            "should_return_http_response": not stream,
        }
        arguments = {"model": self.model_id, "contents": BLANK, "config": config}
        if not stream:
            response = await client.aio.models.generate_content(**arguments)
            yield {**json.loads(response.sdk_http_response.body), _WHOLE: True}
            return
        # Closing the SDK's generator leaves its connection open; only cancelling it in mid-read closes that. So a task
        # reads it, and waits nowhere else.
        events: asyncio.Queue[Json | None] = asyncio.Queue()
        reading = asyncio.create_task(_read_stream(client, arguments, events))
        reading.add_done_callback(lambda _: events.put_nowait(None))
        try:
            while (event := await events.get()) is not None:
                yield event
            await reading
        finally:
            reading.cancel()
            await asyncio.gather(reading, return_exceptions=True)

    def reader(self) -> GeminiReader:
        return GeminiReader()


class GeminiReader:
    def __init__(self) -> None:
        self._parts: list[Json] = []
        self._usage: Json = {}
        self._model = self._finish = self._detail = self._blocked = ""
        self._whole = False

    def feed(self, event: Json) -> str:
        if event.get("error"):
            raise reported(event)
        self._whole = bool(event.get(_WHOLE) and event.keys() & {"candidates", "usageMetadata"})
        self._usage.update(present(event.get("usageMetadata")))
        self._model = event.get("modelVersion") or self._model
        feedback = event.get("promptFeedback") or {}
        self._blocked = feedback.get("blockReasonMessage") or feedback.get("blockReason") or self._blocked
        candidate: Json = next((one for one in event.get("candidates") or () if not one.get("index")), {})
        self._finish = candidate.get("finishReason") or self._finish
        self._detail = candidate.get("finishMessage") or self._detail
        parts = (candidate.get("content") or {}).get("parts") or []
        for part in parts:
            self._add(present(part))
        return _visible(parts)

    def reply(self) -> Reply:
        if not (self._finish or self._blocked or self._whole):
            raise cut_off()
        stop: Stop = "length" if self._finish in ("MAX_TOKENS", "CONTINUATION") else "end"
        if self._blocked or _REFUSAL.search(self._finish):
            stop = "refusal"
        calls = [
            read_call(call.get("name"), call.get("args"), call.get("id"), cut=stop != "end" and part is self._parts[-1])
            for part in self._parts
            if (call := part.get("functionCall"))
        ]
        if self._finish in (*_GARBLED, "MISSING_THOUGHT_SIGNATURE") and not calls:
            # There is no call here to correct, and an empty reply would pass for an answer.
            raise ModelError(
                f"it stopped with {self._finish}. {self._detail[:300]}", retryable=self._finish in _GARBLED
            )
        output = sum(count(self._usage.get(key)) or 0 for key in ("candidatesTokenCount", "thoughtsTokenCount"))
        tokens = read_tokens(self._usage.get("promptTokenCount"), output, self._usage.get("cachedContentTokenCount"))
        reply = Reply(_visible(self._parts), calls, tokens, stop, str(self._model))
        if calls or any(part.keys() - {"text"} for part in self._parts):
            reply.native = {"parts": self._parts}
        if stop == "refusal":
            reply.stop_detail = f"{self._blocked or self._finish} {self._detail}".strip()
        return reply

    def _add(self, part: Json) -> None:
        """Streamed text is joined again, but a part that has a signature is kept exactly as it came."""
        last = self._parts[-1] if self._parts else {}
        if not (part.keys() <= {"text", "thought"}):
            self._parts.append(part)
        elif "text" in last and last.keys() == part.keys() and last.get("thought") == part.get("thought"):
            last["text"] += part["text"]
        elif part.get("text"):
            self._parts.append(part)


async def _read_stream(client: Any, arguments: Json, events: asyncio.Queue[Json | None]) -> None:
    async for chunk in await client.aio.models.generate_content_stream(**arguments):
        fields = chunk.model_dump(by_alias=True, exclude_none=True, exclude={"sdk_http_response"})
        events.put_nowait(json.loads(json.dumps(fields, default=_plain)))


def _user(message: User) -> Json:
    parts = [_file(file) for file in message.files]
    if message.text or not parts:
        parts.append({"text": message.text or BLANK})
    return {"role": "user", "parts": parts}


def _file(file: File) -> Json:
    return {"inlineData": {"mimeType": file.media_type, "data": encoded(file)}}


def _turn(turn: AssistantMessage, older: bool) -> list[Json]:
    """The model's content, then one content with all the results. Calls carry an id only if Gemini gave them one."""
    parts: list[Json] = turn.native.get("parts", [])
    if _visible(parts) != turn.text or sum("functionCall" in part for part in parts) != len(turn.exchanges):
        parts = [{"text": turn.text}] if turn.text else []
        parts += [{"functionCall": {}}] * len(turn.exchanges)
    unsigned = not any(part.get("thoughtSignature") for part in parts)  # another provider's, or an older Gemini's
    sent: list[Json] = []
    results: list[Json] = []
    for part in parts:
        if "functionCall" not in part:
            sent.append(part)
            continue
        exchange = turn.exchanges[len(results)]
        known = present({"name": exchange.call.name, "id": exchange.id if part["functionCall"].get("id") else None})
        sent.append({**part, "functionCall": {**known, "args": exchange.call.arguments}})
        if unsigned and not older and not results:
            sent[-1]["thoughtSignature"] = _NO_SIGNATURE
        response = {"error" if exchange.result.error else "output": exchange.result.text}
        answer = {**known, "response": response}
        if exchange.result.files and not older:
            answer["parts"] = [_file(file) for file in exchange.result.files]
        results.append({"functionResponse": answer})
    sides = (("model", sent), ("user", results))
    contents: list[Json] = [{"role": role, "parts": said} for role, said in sides if said]
    if older:  # these take no files inside a result
        contents += [_user(as_user_message(one.result)) for one in turn.exchanges if one.result.files]
    return contents


def _visible(parts: list[Json]) -> str:
    return "".join(part.get("text") or "" for part in parts if not part.get("thought"))


def _plain(value: object) -> str:
    """Undoes the SDK's decoding of a streamed chunk, in the base64 alphabet that Gemini sent."""
    return base64.b64encode(value).decode() if isinstance(value, bytes) else str(value)
