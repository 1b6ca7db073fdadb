"""A conversation's turns, as they are stored."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, cast

from corridor.memory.tables.entities import TurnRow
from corridor.models.messages import File, Message, Reply, ToolCall, ToolResult, User
from corridor.values.packing import Json, Packer, dumps, loads, unpack


@dataclass(frozen=True, slots=True)
class Turn:
    """One message to an entity, and all that followed up to the answer.

    It is `open` from when it is taken up. If its run ends without an answer, the next turn marks it `unanswered`.
    """

    number: int
    conversation: str
    run_id: str
    at: float
    state: Literal["open", "answered", "unanswered"]
    messages: list[Message]


def turn_from(row: TurnRow) -> Turn:
    state = cast(Literal["open", "answered", "unanswered"], row.state)
    return Turn(row.number, row.name, row.run_id, row.at, state, decode_messages(row.messages))


def encode_messages(messages: Sequence[Message]) -> bytes:
    return dumps([Packer("a message").pack(_encode(message)) for message in messages])


def decode_messages(data: bytes) -> list[Message]:
    return [_decode(unpack(item)) for item in loads(bytes(data))]


def _encode(message: Message) -> dict[str, Json]:
    if isinstance(message, User):
        return {"user": message.text, "files": _encode_files(message.files)}
    if isinstance(message, ToolResult):
        return {
            "result": [message.call_id, message.name, message.text, message.error],
            "files": _encode_files(message.files),
        }
    # Usage is left out. It counts all that came before the reply, so after trimming it would overstate every prompt.
    calls = [[call.name, call.arguments, call.id, call.malformed] for call in message.tool_calls]
    return {"reply": message.text, "calls": calls, "model": message.model, "native": message.native}


def _encode_files(files: Sequence[File]) -> Json:
    return [[file.data, file.media_type, file.name] for file in files]


def _decode(data: dict[str, Json]) -> Message:
    files = tuple(File(*file) for file in data.get("files", ()))
    if "user" in data:
        return User(data["user"], files)
    if "result" in data:
        call_id, name, text, error = data["result"]
        return ToolResult(call_id, name, text, error, files)
    return Reply(data["reply"], [ToolCall(*call) for call in data["calls"]], model=data["model"], native=data["native"])
