"""OpenAI's Responses protocol, used without stored state: the journal is the only record of a conversation."""

from __future__ import annotations

import json
import re
from collections.abc import Mapping
from typing import ClassVar

from corridor.errors import ModelError
from corridor.models.messages import File, Prompt, Reply, Stop, ToolResult, User
from corridor.models.parsing import read_call
from corridor.providers.failures import cut_off, reported
from corridor.providers.history import AssistantMessage, Exchange, arrange
from corridor.providers.openai_base import OpenAIModel, output_format
from corridor.providers.reading import present, read_tokens
from corridor.providers.schemas import with_schema
from corridor.providers.wire import Json, data_url

_ID = re.compile(r"\S{1,64}")
_NO_REASONING = re.compile(r"(ft:)?(gpt-[34]|chatgpt-)")
_LEAST_TOKENS = 16  # the API refuses a lower cap
_ENDINGS = ("response.completed", "response.incomplete", "response.failed", "response.done")


class ResponsesModel(OpenAIModel):
    path = "/responses"
    dispensable: ClassVar[Mapping[str, str]] = {"include": "include|Encrypted content", "temperature": "temperature"}

    def request(self, prompt: Prompt, stream: bool, strict: bool) -> Json:
        body: Json = {"model": self.model_id, "store": False, "temperature": prompt.temperature}
        instructions = prompt.instructions
        if prompt.output is not None:
            if self.official or not prompt.tools:
                body["text"] = {"format": {"type": "json_schema", **output_format(prompt.output)}}
            if not self.official:
                instructions = with_schema(instructions, prompt.output)
        body["instructions"] = instructions or None
        body["input"] = []
        for item in arrange(prompt.messages, self.origin, _ID):
            body["input"] += [_user(item)] if isinstance(item, User) else self._turn(item)
        body["tools"] = [{"type": "function", **self.function(tool, strict)} for tool in prompt.tools] or None
        if (cap := self.output_cap(prompt)) is not None:
            body["max_output_tokens"] = max(cap, _LEAST_TOKENS)
        if not _NO_REASONING.match(self.model_id):
            body["include"] = ["reasoning.encrypted_content"]
        body["stream"] = stream or None
        return body

    def reader(self) -> ResponsesReader:
        return ResponsesReader()

    def _turn(self, turn: AssistantMessage) -> list[Json]:
        items: list[Json] = turn.native.get("items", [])
        calls = [_call(exchange) for exchange in turn.exchanges]
        if "".join(map(_text, items)) != turn.text or sum(map(_is_call, items)) != len(calls):
            items = [{"type": "message", "role": "assistant", "content": turn.text}] if turn.text else []
            items += [{"type": "function_call"}] * len(calls)
        # Reasoning that is only an id points at stored state, and an item's id is refused without its reasoning.
        dangling = not self.settings.options.get("store") and any(map(_is_stub, items))
        sent: list[Json] = []
        for item in items:
            if dangling and item.get("type") == "reasoning":
                continue
            kept = {key: value for key, value in item.items() if key != "id"} if dangling else item
            sent.append({**kept, **calls.pop(0)} if _is_call(item) else kept)
        while sent and sent[-1].get("type") == "reasoning":  # refused unless something follows it
            sent.pop()
        for exchange in turn.exchanges:
            sent.append({"type": "function_call_output", "call_id": exchange.id, "output": _output(exchange.result)})
        return sent


class ResponsesReader:
    """The closing event holds the whole response. The earlier ones stand in where a server leaves it empty."""

    def __init__(self) -> None:
        self._response: Json | None = None
        self._items: dict[object, Json] = {}
        self._shown: list[str] = []

    def feed(self, event: Json) -> str:
        kind = event.get("type")
        if kind in ("error", "response.error") or event.get("error"):
            raise reported(event)
        if kind in ("response.output_text.delta", "response.refusal.delta"):
            self._shown.append(event.get("delta") or "")
            return self._shown[-1]
        slot = event.get("output_index", event.get("item_id") or (event.get("item") or {}).get("id"))
        if kind in ("response.output_item.added", "response.output_item.done"):
            self._items[slot] = event["item"]
        elif kind == "response.function_call_arguments.delta" and slot in self._items:
            self._items[slot]["arguments"] = (self._items[slot].get("arguments") or "") + event["delta"]
        elif kind in _ENDINGS or (kind in (None, "response") and event.keys() & {"output", "status"}):
            response = self._response = event.get("response") or event
            if response.get("error") or response.get("status") in ("failed", "cancelled"):
                raise reported(response.get("error") or f"the response is {response['status']}")
            return "" if self._shown else "".join(map(_text, self._output(response)))
        elif kind is None:
            raise ModelError("the response is not in the Responses format. Most other servers need openai-chat:")
        return ""

    def reply(self) -> Reply:
        if self._response is None:
            raise cut_off()
        items = self._output(self._response)
        why = (self._response.get("incomplete_details") or {}).get("reason")
        stop: Stop = "length" if why or self._response.get("status") == "incomplete" else "end"
        if why == "content_filter" or any(part.get("type") == "refusal" for item in items for part in _parts(item)):
            stop = "refusal"
        calls = [
            read_call(item.get("name"), item.get("arguments"), item.get("call_id"), cut=_is_cut(item, items, stop))
            for item in filter(_is_call, items)
        ]
        usage = self._response.get("usage") or {}
        cache = usage.get("input_tokens_details") or {}
        tokens = read_tokens(
            usage.get("input_tokens"),
            usage.get("output_tokens"),
            cache.get("cached_tokens"),
            cache.get("cache_write_tokens"),
        )
        text = "".join(map(_text, items)) or "".join(self._shown)
        reply = Reply(text, calls, tokens, stop, str(self._response.get("model") or ""))
        if any(item.get("type") not in ("message", "function_call") or item.get("phase") for item in items):
            reply.native = {"items": [present(item) for item in items]}
        reply.stop_detail = "the provider's content filter" if why == "content_filter" else ""
        return reply

    def _output(self, response: Json) -> list[Json]:
        return response.get("output") or list(self._items.values())


def _user(message: User) -> Json:
    if not message.files:
        return {"role": "user", "content": message.text}
    text = [{"type": "input_text", "text": message.text}] if message.text else []
    return {"role": "user", "content": [*map(_file, message.files), *text]}


def _output(result: ToolResult) -> str | list[Json]:
    if not result.files:
        return result.text
    return [{"type": "input_text", "text": result.text}, *map(_file, result.files)]


def _call(exchange: Exchange) -> Json:
    arguments = json.dumps(exchange.call.arguments, ensure_ascii=False)
    return {"call_id": exchange.id, "name": exchange.call.name, "arguments": arguments}


def _file(file: File) -> Json:
    if file.media_type.startswith("image/"):
        return {"type": "input_image", "image_url": data_url(file), "detail": "auto"}
    return {"type": "input_file", "filename": file.name or "document.pdf", "file_data": data_url(file)}


def _parts(item: Json) -> list[Json]:
    content = item.get("content") if item.get("type") == "message" else None
    return [{"text": content}] if isinstance(content, str) else content or []


def _text(item: Json) -> str:
    visible = [part for part in _parts(item) if part.get("type") != "reasoning_text"]
    return "".join(part.get("text") or part.get("refusal") or "" for part in visible)


def _is_call(item: Json) -> bool:
    return item.get("type") == "function_call"


def _is_cut(item: Json, items: list[Json], stop: Stop) -> bool:
    return item.get("status") == "incomplete" or (stop != "end" and item is items[-1])


def _is_stub(item: Json) -> bool:
    return item.get("type") == "reasoning" and not (item.get("encrypted_content") or item.get("content"))
