"""Anthropic's Messages protocol."""

from __future__ import annotations

import re
from collections.abc import AsyncGenerator, Mapping
from contextlib import aclosing
from types import ModuleType
from typing import Any, ClassVar

from corridor.errors import ModelError
from corridor.files import decode_text
from corridor.models.messages import File, Prompt, Reply, Stop, User
from corridor.models.parsing import read_call
from corridor.providers.endpoint import Endpoint, Provider
from corridor.providers.failures import cut_off, reported
from corridor.providers.history import BLANK, AssistantMessage, Exchange, arrange
from corridor.providers.hosted import HostedModel, Settings
from corridor.providers.reading import count, present, read_tokens
from corridor.providers.schemas import ANTHROPIC, strict_form, with_schema
from corridor.providers.wire import Json, encoded, read_events

MAX_TOKENS = 8192  # The protocol requires a cap. A thinking budget in `options` comes on top.

_LEAST_THINKING = 1024
_ID = re.compile(r"[a-zA-Z0-9_-]{1,64}")
_THOUGHTS = ("thinking", "redacted_thinking")
_STOPS: dict[str, Stop] = {
    "max_tokens": "length",
    "model_context_window_exceeded": "length",
    "pause_turn": "length",
    "refusal": "refusal",
}


class AnthropicModel(HostedModel):
    provider = Provider("https://api.anthropic.com", "ANTHROPIC_BASE_URL", ("ANTHROPIC_API_KEY",))
    maker = "anthropic"
    sdk = "anthropic"
    dispensable: ClassVar[Mapping[str, str]] = {
        "output_config": "output[_ ](config|format)",
        "temperature": "temperature",
    }

    def __init__(self, scheme: str, model_id: str, settings: Settings) -> None:
        super().__init__(scheme, model_id, settings)
        self.writes_cache = settings.cache or bool(settings.options.get("cache_control"))

    @property
    def default_cap(self) -> int:
        thinking: int = (self.settings.options.get("thinking") or {}).get("budget_tokens", 0)
        return MAX_TOKENS + thinking

    def request(self, prompt: Prompt, stream: bool, strict: bool) -> Json:
        body: Json = {"model": self.model_id, "max_tokens": self.output_cap(prompt)}
        instructions = prompt.instructions
        if prompt.output is not None:
            schema = strict_form(prompt.output, ANTHROPIC)
            if schema:
                body["output_config"] = {"format": {"type": "json_schema", "schema": schema}}
            if not schema or "output_config" in self.unsupported or "claude" not in self.model_id:
                instructions = with_schema(instructions, prompt.output)
        system = _text(instructions)
        tools = [{"name": t.name, "description": t.description, "input_schema": t.parameters} for t in prompt.tools]
        messages = _messages(arrange(prompt.messages, self.origin, _ID))
        # A mark in `options` covers the whole prompt, and may not follow one that expires sooner.
        if self.settings.cache and not self.settings.options.get("cache_control"):
            _mark_cached(system or tools)
            # Writing to the cache costs extra, so a conversation is cached only if it is likely to go on.
            if messages and (tools or len(messages) > 1):
                _mark_cached(messages[-1]["content"])
        body.update(system=system or None, tools=tools or None, messages=messages)
        body.update(temperature=prompt.temperature, stream=stream or None)
        return body

    def with_options(self, body: Json) -> Json:
        """A thinking budget must be below the cap, which a run's budget may have lowered."""
        body = super().with_options(body)
        thinking, cap = body.get("thinking") or {}, body.get("max_tokens")
        if cap is None or thinking.get("budget_tokens", 0) < cap:
            return body
        lowered = {**thinking, "budget_tokens": max(cap // 2, _LEAST_THINKING)}
        return body | {"thinking": lowered if cap > _LEAST_THINKING else {"type": "disabled"}}

    def connect(self, sdk: ModuleType, endpoint: Endpoint, http: Any) -> Any:
        headers = dict.fromkeys(endpoint.withheld("ANTHROPIC_CUSTOM_HEADERS"), sdk.omit)
        return sdk.AsyncAnthropic(
            base_url=endpoint.root("/messages", "/v1"),
            api_key=endpoint.key,
            default_headers=headers if endpoint.ambient else {**headers, "X-Api-Key": endpoint.key},
            default_query=endpoint.query,
            http_client=http,
            open_telemetry=False,  # a run's own span covers the call
        )

    async def send(self, client: Any, body: Json, stream: bool) -> AsyncGenerator[Json, None]:
        from anthropic import AsyncStream

        decoded = await client.post(
            "/v1/messages",
            body=body,
            cast_to=object,
            options={"max_retries": 0},
            stream=True,
            stream_cls=AsyncStream[object],
        )
        # Bedrock frames its stream in binary, which only the SDK can read.
        binary = "amazon.eventstream" in decoded.response.headers.get("content-type", "")
        async with aclosing(decoded if binary else read_events(decoded.response)) as events:
            async for event in events:
                yield event

    def reader(self) -> AnthropicReader:
        return AnthropicReader()


class AnthropicReader:
    def __init__(self) -> None:
        self._message: Json = {}
        self._usage: Json = {}
        self._blocks: list[Json] = []
        self._open: dict[object, int] = {}
        self._arguments: dict[int, str] = {}
        self._ended = False

    def feed(self, event: Json) -> str:
        kind = event.get("type")
        if kind == "error" or event.get("error"):
            raise reported(event)
        if kind == "message_start":
            return self._start(event["message"])
        if kind == "content_block_start":
            return self._add(event.get("index"), event["content_block"])
        if kind == "content_block_delta":
            return self._extend(event.get("index"), event["delta"])
        if kind == "message_delta":
            self._message.update(present(event.get("delta")))
            # These counts are running totals. Some compatible servers send 0 for what they gave at the start.
            self._usage.update({k: v for k, v in present(event.get("usage")).items() if v or k not in self._usage})
        elif kind in ("message", None):
            if "content" not in event:
                raise ModelError("the response is not in the Messages format. Check the base URL.")
            self._ended = True
            return self._start(event)
        self._ended |= kind == "message_stop"
        return ""

    def reply(self) -> Reply:
        if not (self._ended or self._message.get("stop_reason")):
            raise cut_off()
        stop = _STOPS.get(self._message.get("stop_reason") or "", "end")
        calls = []
        for index, block in enumerate(self._blocks):
            cut = stop != "end" and block is self._blocks[-1]
            arguments = self._arguments.get(index) or block.get("input")
            call = read_call(block.get("name"), arguments, block.get("id"), cut=cut)
            if index in self._arguments:
                block["input"] = call.arguments
            if block.get("type") == "tool_use":
                calls.append(call)
        read, written = (count(self._usage.get(f"cache_{kind}_input_tokens")) for kind in ("read", "creation"))
        tokens = read_tokens(self._usage.get("input_tokens"), self._usage.get("output_tokens"), read, written)
        tokens.input_tokens += tokens.cache_read_tokens + tokens.cache_write_tokens
        model = str(self._message.get("model") or "")
        if self._message.get("stop_reason") == "schema_enforcement_failed":
            # None of it may be used. It is no error, since it is billed, and asking again is the caller's choice.
            return Reply(usage=tokens, model=model, stop_detail="the reply did not fit its schema, and was discarded")
        reply = Reply(_visible(self._blocks), calls, tokens, stop, model)
        if any(block.get("type") not in ("text", "tool_use") for block in self._blocks):
            reply.native = {"blocks": [present(block) for block in self._blocks]}
        details = self._message.get("stop_details") or {}
        reply.stop_detail = str(details.get("explanation") or details.get("category") or "")
        return reply

    def _start(self, message: Json) -> str:
        self._message = message
        self._usage = present(message.get("usage"))
        content = message.get("content") or []
        blocks = [{"type": "text", "text": content}] if isinstance(content, str) else content
        return "".join(self._add(index, block) for index, block in enumerate(blocks))

    def _add(self, index: object, block: Json) -> str:
        self._open[index] = len(self._blocks)
        self._blocks.append(block)
        return _visible([block])

    def _extend(self, index: object, delta: Json) -> str:
        if index not in self._open:
            self._add(index, {"type": "thinking" if "thinking" in delta else "text"})
        position = self._open[index]
        block = self._blocks[position]
        if "partial_json" in delta:
            self._arguments[position] = self._arguments.get(position, "") + (delta["partial_json"] or "")
        for key in ("text", "thinking", "signature", "content"):
            if isinstance(delta.get(key), str):
                block[key] = (block.get(key) or "") + delta[key]
        if "citation" in delta:
            block["citations"] = [*(block.get("citations") or ()), delta["citation"]]
        return delta.get("text") or ""


def _messages(history: list[User | AssistantMessage]) -> list[Json]:
    """Roles must alternate, and a turn's results must lead the user message that follows it."""
    messages: list[Json] = []
    for item in history:
        if isinstance(item, User):
            said = [("user", [*map(_file, item.files), *_text(item.text)] or _text(BLANK))]
        else:
            said = [("assistant", _assistant(item)), ("user", list(map(_result, item.exchanges)))]
        for role, blocks in said:
            if messages and messages[-1]["role"] == role:
                messages[-1]["content"] += blocks
            elif blocks:
                messages.append({"role": role, "content": blocks})
    return messages


def _assistant(turn: AssistantMessage) -> list[Json]:
    calls = [{"type": "tool_use", "id": e.id, "name": e.call.name, "input": e.call.arguments} for e in turn.exchanges]
    # A thought that the token cap cut off has no signature, and would be refused.
    blocks = [b for b in turn.native.get("blocks", []) if b.get("type") != "thinking" or b.get("signature")]
    if _visible(blocks) != turn.text or sum(block.get("type") == "tool_use" for block in blocks) != len(calls):
        return [*(block for block in blocks if block.get("type") in _THOUGHTS), *_text(turn.text), *calls]
    sent = [{**block, **calls.pop(0)} if block.get("type") == "tool_use" else block for block in blocks]
    sent = [block for block in sent if block.get("type") != "text" or _visible([block]).strip()]
    return [] if all(block.get("type") in _THOUGHTS for block in sent) else sent


def _result(exchange: Exchange) -> Json:
    result = exchange.result
    content: str | list[Json] = result.text if result.text.strip() else BLANK
    if result.files:
        content = [*_text(result.text), *map(_file, result.files)]
    return {"type": "tool_result", "tool_use_id": exchange.id, "content": content, "is_error": result.error}


def _file(file: File) -> Json:
    source = {"type": "base64", "media_type": file.media_type, "data": encoded(file)}
    if file.media_type.startswith("image/"):
        return {"type": "image", "source": source}
    if file.media_type.startswith("text/"):
        text = decode_text(file.data, f"the attachment {file.name or file.media_type}")
        source = {"type": "text", "media_type": "text/plain", "data": text}
    return present({"type": "document", "source": source, "title": file.name or None})


def _text(text: str) -> list[Json]:
    return [{"type": "text", "text": text}] if text.strip() else []


def _visible(blocks: list[Json]) -> str:
    return "".join(block.get("text") or "" for block in blocks if block.get("type") == "text")


def _mark_cached(blocks: list[Json]) -> None:
    if blocks:  # The block is replaced, not changed: it may belong to a recorded reply.
        blocks[-1] = {**blocks[-1], "cache_control": {"type": "ephemeral"}}
