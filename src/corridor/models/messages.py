"""What is said to a model and what it says back, in one form for every provider."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, TypeAlias

Stop: TypeAlias = Literal["end", "length", "refusal"]


@dataclass(slots=True)
class File:
    """An image or a document for the model to look at."""

    data: bytes
    media_type: str
    name: str = ""


@dataclass(slots=True)
class User:
    """A message from the user."""

    text: str
    files: tuple[File, ...] = ()


@dataclass(slots=True)
class ToolCall:
    """A call that the model asks for. `id` is the provider's, and may be blank or repeat.

    `malformed` holds the argument text when that was no JSON object; `arguments` is then empty.
    """

    name: str
    arguments: dict[str, Any] = field(default_factory=dict)
    id: str = ""
    malformed: str | None = None


@dataclass(slots=True)
class Tokens:
    """One call's token counts. `input_tokens` includes those read from and written to the provider's cache."""

    input_tokens: int = 0
    output_tokens: int = 0
    cache_read_tokens: int = 0
    cache_write_tokens: int = 0
    estimated: bool = False
    reported: bool = field(default=False, compare=False)  # the provider gave both counts, even if as zero
    usd: float | None = None  # the call's price, where the counts alone do not give it: see `Model.cost`


@dataclass(slots=True)
class Reply:
    """A model's turn. With `stop="refusal"`, `text` is the refusal.

    `native` is plain JSON that must go back unchanged to the provider named by its `provider` key, and to no other:
    thinking blocks, signatures, reasoning fields.
    """

    text: str = ""
    tool_calls: list[ToolCall] = field(default_factory=list)
    usage: Tokens = field(default_factory=Tokens)
    stop: Stop = "end"
    model: str = ""
    native: dict[str, Any] | None = None
    stop_detail: str = ""  # the provider's reason for a refusal, which often has no text


@dataclass(slots=True)
class ToolResult:
    """The answer to one `ToolCall`. `files` are images or documents that the tool returned."""

    call_id: str
    name: str
    text: str
    error: bool = False
    files: Sequence[File] = ()


Message: TypeAlias = User | Reply | ToolResult


@dataclass(frozen=True, slots=True)
class ToolSpec:
    """A tool as the model sees it. `parameters` is a JSON schema."""

    name: str
    description: str
    parameters: dict[str, Any]


@dataclass(slots=True)
class Prompt:
    """Everything for one model call. `output` is the JSON schema, of an object, that the final answer must fit."""

    messages: Sequence[Message]
    instructions: str = ""
    tools: Sequence[ToolSpec] = ()
    output: dict[str, Any] | None = None
    max_tokens: int | None = None
    temperature: float | None = None


def kind_of(file: File) -> str:
    """Its media type, without parameters."""
    return file.media_type.partition(";")[0].strip().lower()


def is_text(file: File) -> bool:
    kind = kind_of(file)
    return kind.startswith("text/") or kind in ("application/json", "application/xml", "application/yaml")
