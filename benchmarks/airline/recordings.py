"""Reads the data folder: the database, the policy, the tasks and the recorded conversations."""

from __future__ import annotations

import gzip
import json
import zlib
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, Self, TypeAlias, TypeVar

from pydantic import BaseModel, TypeAdapter, ValidationError, model_validator

from corridor import UsageError

T = TypeVar("T")
# The database's records stay as they were read: the tools must give back their keys in the same order.
Record: TypeAlias = dict[str, Any]


class Database(BaseModel):
    flights: dict[str, Record]
    reservations: dict[str, Record]
    users: dict[str, Record]


class Action(BaseModel):
    name: str
    arguments: Record


class Task(BaseModel):
    id: int
    actions: list[Action]
    outputs: list[str] = []


class Function(BaseModel):
    name: str
    arguments: str


class RecordedCall(BaseModel):
    id: str
    type: str = "function"
    function: Function


class Message(BaseModel):
    role: Literal["system", "user", "assistant", "tool"]
    content: str | None = None
    tool_calls: list[RecordedCall] | None = None


class Recording(BaseModel):
    task_id: int
    trial: int
    finished: bool
    messages: list[Message]

    def said_by(self, role: str) -> list[Message]:
        return [message for message in self.messages if message.role == role]

    @property
    def calls(self) -> list[Function]:
        """In the order of the tool messages. Ids repeat, so nothing is paired by them."""
        return [call.function for message in self.messages for call in message.tool_calls or ()]

    @model_validator(mode="after")
    def _paired(self) -> Self:
        if len(self.calls) != len(self.said_by("tool")):
            raise ValueError("each tool call must have one tool message")
        return self


@dataclass(frozen=True, slots=True)
class Data:
    database: Database
    policy: str
    tasks: dict[int, Task]
    recordings: list[Recording]


def load(folder: Path, conversations: Path | None = None, tasks: Path | None = None) -> Data:
    conversations, tasks = conversations or folder / "conversations.jsonl.gz", tasks or folder / "tasks.json"
    listed = _parse(list[Task], _text(tasks), str(tasks))
    known = {task.id: task for task in listed}
    if len(known) < len(listed):
        raise UsageError(f"{tasks} lists a task id twice")
    lines = [(number, line) for number, line in enumerate(_text(conversations).split("\n"), 1) if line.strip()]
    recordings = [_parse(Recording, line, f"line {number} of {conversations}") for number, line in lines]
    if not recordings:
        raise UsageError(f"{conversations} holds no conversation")
    if unknown := [recording.task_id for recording in recordings if recording.task_id not in known]:
        raise UsageError(f"{conversations} has task {unknown[0]}, which {tasks} lacks: give the matching --tasks")
    database = _parse(Database, _text(folder / "db.json.gz"), str(folder / "db.json.gz"))
    return Data(database, _text(folder / "policy.md"), known, recordings)


def _text(path: Path) -> str:
    try:
        data = path.read_bytes()
        data = gzip.decompress(data) if data.startswith(b"\x1f\x8b") else data
        return data.decode(json.detect_encoding(data)).replace("\r\n", "\n").replace("\r", "\n")
    except (OSError, EOFError, zlib.error, UnicodeDecodeError) as error:
        cause = getattr(error, "strerror", None) or error
        raise UsageError(f"cannot read {path}: {cause}. docs/airline.md lists the files that are needed") from None


def _parse(kind: type[T], text: str, where: str) -> T:
    try:
        return TypeAdapter(kind).validate_json(text)
    except ValidationError as error:
        problem = error.errors()[0]
        field = ".".join(map(str, problem["loc"]))
        raise UsageError(f"cannot use {where}: {field + ': ' if field else ''}{problem['msg']}") from None
