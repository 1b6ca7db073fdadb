"""Replies in the Chat Completions protocol, which every compatible server bends in a way of its own."""

from __future__ import annotations

import json
import math
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

from corridor.errors import ModelError
from corridor.models.messages import Reply, Stop, Tokens
from corridor.models.parsing import read_call
from corridor.providers.failures import cut_off, reported
from corridor.providers.reading import count, present, read_tokens
from corridor.providers.wire import DONE, Json

_STOPS: dict[str, Stop] = {
    "length": "length",
    "max_tokens": "length",
    "model_length": "length",
    "content_filter": "refusal",
    "refusal": "refusal",
}
_FAILED = ("error", "abort", "insufficient_system_resource", "network_error")
_REASONING_TEXT = ("reasoning_content", "reasoning", "reasoning_text")
_SIGNATURES = ("extra_content", "thought_signature", "reasoning_opaque")


@dataclass(slots=True)
class _Call:
    index: Any
    id: str
    name: str = ""
    arguments: Any = ""
    signatures: Json = field(default_factory=dict)

    @property
    def whole(self) -> bool:
        try:
            return not isinstance(self.arguments, str) or isinstance(json.loads(self.arguments), dict)
        except ValueError:
            return False


class ChatReader:
    def __init__(self, cost: Callable[[Tokens], float | None]) -> None:
        self._cost = cost
        self._text: list[str] = []
        self._calls: list[_Call] = []
        self._fields: Json = {}
        self._thinking: list[Json] = []
        self._usage: Json = {}
        self._model = self._finish = ""
        self._answered = self._ended = self._refused = False

    def feed(self, event: Json) -> str:
        if event.get("error") or "error" in (event.get("object"), event.get("type")):
            raise reported(event)
        self._ended |= event.get("type") == DONE
        self._model = event.get("model") or self._model
        choice: Json = next((choice for choice in event.get("choices") or () if not choice.get("index")), {})
        usage = event.get("usage") or (event.get("x_groq") or {}).get("usage") or choice.get("usage")
        if usage and (not self._usage or count(usage.get("prompt_tokens")) != 0):
            self._usage.update(present(usage))
        self._finish = str(choice.get("finish_reason") or self._finish).lower()
        if choice.get("error") or self._finish in _FAILED:
            raise reported(choice.get("error") or f"it stopped with finish_reason {self._finish!r}")
        self._answered |= bool(choice)
        delta, message = choice.get("delta"), choice.get("message")
        # A whole message may come with an empty delta beside it.
        if not message or any(value for key, value in (delta or {}).items() if key != "role"):
            return self._take(delta or {"content": choice.get("text")}, streamed=True)
        self._ended |= delta is None
        # Some servers end a stream by sending the whole message again.
        return "" if any(self._text) or self._calls else self._take(message, streamed=False)

    def reply(self) -> Reply:
        if not self._answered:
            raise ModelError("the response holds no choices", retryable=True)
        if not (self._ended or self._finish):
            raise cut_off()
        stop = "refusal" if self._refused else _STOPS.get(self._finish, "end")
        calls = [
            read_call(call.name, call.arguments, call.id, cut=stop != "end" and call is self._calls[-1])
            for call in self._calls
        ]
        signed = [call.signatures for call in self._calls]
        native = {"fields": self._fields, "thinking": self._thinking, "calls": signed if any(signed) else []}
        native = {key: value for key, value in native.items() if value}
        reply = Reply("".join(self._text), calls, self._tokens(), stop, str(self._model), native or None)
        reply.stop_detail = "the provider's content filter" if self._finish == "content_filter" else ""
        return reply

    def _take(self, message: Json, *, streamed: bool) -> str:
        for key in _REASONING_TEXT:
            if isinstance(message.get(key), str) and (message[key] or key == "reasoning_content"):
                self._fields[key] = self._fields.get(key, "") + message[key]
        self._fields.update({key: message[key] for key in _SIGNATURES if message.get(key)})
        for detail in message.get("reasoning_details") or ():
            details = self._fields.setdefault("reasoning_details", [])
            if not (streamed and _extend_detail(details, detail)):
                details.append(dict(detail))
        calls = message.get("tool_calls") or message.get("function_call") or []
        for call in calls if isinstance(calls, list) else [calls]:
            if streamed:
                self._continue_call(_call(call))
            else:
                self._calls.append(_call(call))
        self._refused |= bool(message.get("refusal"))
        text = self._visible(message.get("content")) + str(message.get("refusal") or "")
        text += (message.get("audio") or {}).get("transcript") or ""
        self._text.append(text)
        return text

    def _visible(self, content: Any) -> str:
        if isinstance(content, list):
            return "".join(map(self._visible, content))
        if not isinstance(content, dict):
            return "" if content is None else str(content)
        kind = content.get("type", "text")
        if kind == "thinking" and isinstance(content.get("thinking"), list):
            self._think(content)
        self._refused |= kind == "refusal"
        return (
            str(content.get("text") or content.get("refusal") or "")
            if kind in ("text", "output_text", "refusal")
            else ""
        )

    def _think(self, block: Json) -> None:
        """Mistral streams its thinking as content blocks of a word each."""
        if not self._thinking:
            self._thinking.append({"type": "thinking", "thinking": []})
        parts = self._thinking[0]["thinking"]
        self._thinking[0].update(block, thinking=parts)
        for part in block["thinking"]:
            if parts and parts[-1].get("type") == part.get("type") == "text":
                parts[-1]["text"] += part["text"]
            else:
                parts.append(dict(part))

    def _continue_call(self, piece: _Call) -> None:
        """Servers leave out indexes, give every call index 0, repeat ids and names, or send a call again whole."""
        earlier = [call for call in self._calls if piece.index in (None, call.index)]
        same_id = [call for call in earlier if piece.id and call.id == piece.id]
        call = next(reversed(same_id or earlier), None)
        if call is None and not piece.name and self._calls and not piece.id and self._calls[-1].index is None:
            call = self._calls[-1]
        if call is None or _starts_another(call, piece):
            if piece.name or piece.id or piece.arguments:
                self._calls.append(piece)
            return
        call.id = call.id or piece.id
        call.name += piece.name if piece.name != call.name else ""
        call.signatures.update(piece.signatures)
        if not piece.arguments or (piece.arguments == "{}" and call.whole):
            return
        if isinstance(piece.arguments, str) and isinstance(call.arguments, str) and not _restates(call, piece):
            call.arguments += piece.arguments
        else:
            call.arguments = piece.arguments

    def _tokens(self) -> Tokens:
        usage = self._usage
        details = usage.get("prompt_tokens_details") or {}
        cached = details.get("cached_tokens") or usage.get("prompt_cache_hit_tokens") or usage.get("num_cached_tokens")
        tokens = read_tokens(
            usage.get("prompt_tokens", usage.get("input_tokens")),
            usage.get("completion_tokens", usage.get("output_tokens")),
            cached or usage.get("cached_tokens") or usage.get("cache_read_input_tokens"),
            details.get("cache_write_tokens") or usage.get("cache_creation_input_tokens"),
        )
        billed = usage.get("cost")
        unlisted = (count(usage.get("total_tokens")) or 0) - tokens.input_tokens - tokens.output_tokens
        if isinstance(billed, int | float) and 0 < billed < math.inf and not usage.get("is_byok"):
            tokens.usd = float(billed)
        elif tokens.reported and unlisted > 0:  # Gemini and xAI bill thoughts that they count only in the total.
            tokens.usd = self._cost(replace(tokens, output_tokens=tokens.output_tokens + unlisted))
        return tokens


def _call(fields: Json) -> _Call:
    function = fields.get("function") or fields.get("custom") or fields
    arguments = function.get("arguments", function.get("input"))
    call = _Call(fields.get("index"), fields.get("id") or "", function.get("name") or "")
    call.arguments = "" if arguments is None else arguments
    call.signatures = {key: fields[key] for key in _SIGNATURES if fields.get(key)}
    return call


def _starts_another(call: _Call, piece: _Call) -> bool:
    if not (piece.name and call.name):
        return False
    if piece.id and call.id and piece.id != call.id:
        return call.whole or not call.arguments or piece.name != call.name
    if piece.name != call.name:
        return bool(call.arguments or piece.id or piece.index is None)  # or else the name comes in fragments
    sent_again = bool(piece.id) and piece.arguments == call.arguments
    return call.whole and piece.arguments != "" and not sent_again and not (piece.id and call.arguments == "{}")


def _restates(call: _Call, piece: _Call) -> bool:
    """A placeholder `{}` gives way to the real arguments, and whole arguments that come again are not doubled."""
    return piece.arguments.startswith("{") and call.arguments in ("{}", piece.arguments) and call.whole


def _extend_detail(details: list[Json], piece: Json) -> bool:
    """OpenRouter streams one reasoning block as many pieces, with the signature in the last."""
    last = details[-1] if details else {}
    if piece.get("type") == "reasoning.encrypted" or any(last.get(key) != piece.get(key) for key in ("type", "index")):
        return False
    if not last or (last.get("signature") and piece.get("text")):
        return False
    for key, value in piece.items():
        if key in ("text", "summary"):
            last[key] = (last.get(key) or "") + (value or "")
        elif value:
            last[key] = value
    return True
