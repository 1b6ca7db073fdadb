"""Record a real model's replies once, and replay them in tests with no key and no network."""

from __future__ import annotations

import hashlib
import json
import os
import threading
from collections import defaultdict
from collections.abc import Sequence
from copy import deepcopy
from dataclasses import asdict
from pathlib import Path
from typing import Literal, get_args

from pydantic import TypeAdapter

from corridor.errors import ModelError, UsageError
from corridor.models.base import Model, OnText
from corridor.models.messages import File, Message, Prompt, Reply, ToolResult, User
from corridor.models.wrapper import Wrapper
from corridor.providers.spec import model as build_model

Mode = Literal["auto", "replay", "record"]


class RecordedModel(Wrapper):
    """Answers from a JSON Lines file, where it has the same prompt, and adds what it has to ask `model` for.

    Args:
        model: The real model, or its spec.
        path: The recording. It holds replies and the start of each prompt's last message, but no key or header.
        mode: `auto` calls the model for a prompt that is not recorded. `replay` never calls it. `record` always
            calls it, and replaces the file when the first reply comes. Default: `CORRIDOR_RECORDING`, or `auto`.
    """

    def __init__(self, model: str | Model, path: str | os.PathLike[str], mode: Mode | None = None) -> None:
        super().__init__(build_model(model))
        self._path = Path(path)
        self._mode = mode or os.environ.get("CORRIDOR_RECORDING") or "auto"
        if self._mode not in get_args(Mode):
            raise UsageError(f"a recording's mode (CORRIDOR_RECORDING) is auto, replay or record, not {self._mode!r}")
        self._lock = threading.Lock()
        self._replace = self._mode == "record"
        self._separator = ""
        self._replies: dict[str, list[Reply]] = defaultdict(list)
        if self._mode != "record":
            self._load()

    async def generate(self, prompt: Prompt, on_text: OnText | None = None) -> Reply:
        key = _key(self.name, prompt)
        asked = prompt.messages[-1].text[:120] if prompt.messages else ""
        with self._lock:
            # A prompt that was recorded several times gets its replies in order, and the last from then on.
            replies = self._replies[key]
            reply = deepcopy(replies[0]) if replies else None
            if len(replies) > 1:
                del replies[0]
        if reply is not None:
            if on_text and reply.text:
                on_text(reply.text)
            return reply
        if self._mode == "replay":
            raise ModelError(
                f"{self._path} has no reply from {self.name} to the prompt that ends {asked!r}. "
                "If the instructions, tools or messages have changed, record again with CORRIDOR_RECORDING=auto."
            )
        reply = await self.inner.generate(prompt, on_text)
        self._save(json.dumps({"key": key, "asked": asked, "reply": asdict(reply)}))
        return reply

    def _load(self) -> None:
        try:
            text = self._path.read_text(encoding="utf-8-sig")
        except FileNotFoundError:
            return
        except (OSError, UnicodeError) as error:
            raise UsageError(f"cannot read the recording {self._path} as UTF-8 text: {error}") from None
        self._separator = "\n" if text and not text.endswith("\n") else ""
        adapter = TypeAdapter(Reply)
        for number, line in enumerate(text.split("\n"), 1):
            if not line.strip():
                continue
            try:
                entry = json.loads(line)
                self._replies[entry["key"]].append(adapter.validate_python(entry["reply"]))
            except (ValueError, KeyError, TypeError, RecursionError):
                fix = "Mend or delete that line, or record again with CORRIDOR_RECORDING=record."
                raise UsageError(f"line {number} of {self._path} is not a recorded reply. {fix}") from None

    def _save(self, line: str) -> None:
        """Appends, so that several models or test processes can share a file."""
        try:
            with self._lock:
                self._path.parent.mkdir(parents=True, exist_ok=True)
                with self._path.open("wb" if self._replace else "ab") as file:
                    file.write(f"{self._separator}{line}\n".encode())
                self._replace, self._separator = False, ""
        except OSError as error:
            raise UsageError(f"cannot write the recording {self._path}: {error}") from None


def _key(name: str, prompt: Prompt) -> str:
    """Call ids, usage and the token cap are left out: they differ between runs that ask the same thing."""
    tools = [asdict(tool) for tool in prompt.tools]
    asked = [name, prompt.instructions, tools, prompt.output, prompt.temperature, *map(_gist, prompt.messages)]
    return hashlib.sha256(json.dumps(asked, sort_keys=True, default=str).encode()).hexdigest()[:32]


def _gist(message: Message) -> list[object]:
    if isinstance(message, User):
        return ["user", message.text, _hashes(message.files)]
    if isinstance(message, ToolResult):
        return ["tool", message.name, message.text, message.error, *_hashes(message.files)]
    return ["model", message.text, [[call.name, call.arguments, call.malformed] for call in message.tool_calls]]


def _hashes(files: Sequence[File]) -> list[str]:
    return [hashlib.sha256(file.data).hexdigest() for file in files]
