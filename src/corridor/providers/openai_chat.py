"""Requests in the Chat Completions protocol: OpenAI, Azure, vLLM, Ollama, OpenRouter and the like."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Mapping
from dataclasses import replace
from typing import ClassVar
from urllib.parse import urlsplit

from corridor.models.messages import File, Prompt, Tokens, User
from corridor.providers.attachments import IMAGES, as_user_message
from corridor.providers.endpoint import Endpoint, Provider, locate
from corridor.providers.history import AssistantMessage, arrange
from corridor.providers.openai_base import OpenAIModel, output_format
from corridor.providers.openai_chat_reader import ChatReader
from corridor.providers.schemas import with_schema
from corridor.providers.wire import Json, data_url

_ID = re.compile(r"\S{1,40}")
_MISTRAL_ID = re.compile(r"[a-zA-Z0-9]{9}")


class ChatModel(OpenAIModel):
    path = "/chat/completions"
    dispensable: ClassVar[Mapping[str, str]] = {
        "stream_options": "stream_options",
        "response_format": "response[_ ]format|json_schema",
        "temperature": "temperature",
    }

    def request(self, prompt: Prompt, stream: bool, strict: bool) -> Json:
        official = self.official
        body: Json = {"model": self.model_id, "temperature": prompt.temperature}
        instructions = prompt.instructions
        if prompt.output is not None:
            # Other servers enforce a schema with a grammar. That rules out tool calls, and the model never sees it.
            if official or not prompt.tools:
                body["response_format"] = {"type": "json_schema", "json_schema": output_format(prompt.output)}
            if not official or "response_format" in self.unsupported:
                instructions = with_schema(instructions, prompt.output)
        body["messages"] = self._messages(instructions, prompt)
        if prompt.tools:
            functions = [self.function(tool, strict) for tool in prompt.tools]
            for function in functions:
                if not function["strict"]:
                    del function["strict"]
            body["tools"] = [{"type": "function", "function": function} for function in functions]
        body["max_completion_tokens" if official else "max_tokens"] = self.output_cap(prompt)
        if stream:
            body.update(stream=True, stream_options={"include_usage": True})
        return body

    def reader(self) -> ChatReader:
        return ChatReader(self.cost)

    def _messages(self, instructions: str, prompt: Prompt) -> list[Json]:
        messages: list[Json] = [{"role": "system", "content": instructions}] if instructions else []
        valid_id = _MISTRAL_ID if self.endpoint.host.endswith(".mistral.ai") else _ID
        for item in arrange(prompt.messages, self.origin, valid_id):
            if isinstance(item, User):
                messages.append({"role": "user", "content": _content(item)})
                continue
            messages.append(_assistant(item))
            for exchange in item.exchanges:
                messages.append({"role": "tool", "tool_call_id": exchange.id, "content": exchange.result.text})
            for exchange in item.exchanges:  # only now: nothing may come between a turn's results
                if exchange.result.files:
                    messages.append({"role": "user", "content": _content(as_user_message(exchange.result))})
        return messages


class OllamaModel(ChatModel):
    provider = Provider("http://localhost:11434", "OLLAMA_HOST", ())

    @property
    def official(self) -> bool:
        return False

    @property
    def media_types(self) -> frozenset[str]:
        return IMAGES

    @property
    def endpoint(self) -> Endpoint:
        if self.settings.client is not None:
            return super().endpoint
        url = self.settings.base_url or os.environ.get("OLLAMA_HOST", "").strip()
        if url and "://" not in url:  # Ollama's own variable is a host, with or without a port
            url = f"http://{url}" if re.search(r":\d+$", url) else f"http://{url}:11434"
        found = locate(self.provider, url, self.settings.api_key)
        url = found.url if urlsplit(found.url).path.strip("/") else f"{found.root()}/v1"
        return replace(found, url=url, ambient=False)

    def cost(self, usage: Tokens) -> float:
        return 0.0


def _content(message: User) -> str | list[Json]:
    if not message.files:
        return message.text
    text = [{"type": "text", "text": message.text}] if message.text else []
    return [*map(_file, message.files), *text]


def _file(file: File) -> Json:
    if file.media_type.startswith("image/"):
        return {"type": "image_url", "image_url": {"url": data_url(file)}}
    return {"type": "file", "file": {"filename": file.name or "document.pdf", "file_data": data_url(file)}}


def _assistant(turn: AssistantMessage) -> Json:
    message: Json = {"role": "assistant", "content": turn.text or (None if turn.exchanges else "")}
    message.update(turn.native.get("fields", {}))
    if thinking := turn.native.get("thinking"):
        message["content"] = [*thinking, {"type": "text", "text": turn.text}] if turn.text else thinking
    extras = turn.native.get("calls", [])
    for index, exchange in enumerate(turn.exchanges):
        # Malformed arguments go back as {}, because servers parse the history and would refuse the whole request.
        function = {"name": exchange.call.name, "arguments": json.dumps(exchange.call.arguments, ensure_ascii=False)}
        extra = extras[index] if index < len(extras) else {}
        message.setdefault("tool_calls", []).append(
            {"id": exchange.id, "type": "function", "function": function, **extra}
        )
    return message
