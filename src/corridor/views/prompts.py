"""What a model had when it was called: its instructions, its tools and the messages, read from the spans around it."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

from corridor.views.trace import Span
from corridor.views.walk import note_in, steps_in


class Message(NamedTuple):
    """`span` is the reply, or the call that gave the result."""

    role: Literal["user", "model", "result"]
    content: Any
    span: Span | None = None


@dataclass(frozen=True, slots=True)
class Prompted:
    """One call. The messages of its scope are shared: it had those before `end`, and its reply is at `end`.

    Those from `start` were new to it. `earlier` counts messages from before this run, such as a conversation's.
    """

    span: Span
    instructions: str | None
    tools: list[str]
    earlier: int
    messages: list[Message]
    start: int
    end: int

    @property
    def news(self) -> list[Message]:
        return self.messages[self.start : self.end]

    def transcript(self, most: int) -> tuple[list[Message], int]:
        """Its first message and its latest, up to its reply; and how many are left out between them."""
        left_out = max(self.end + 1 - most, 0)
        return self.messages[:1] + self.messages[left_out + 1 : self.end + 1], left_out


class Prompts:
    """For each model call, what it had. For each call that a model asked for, the same."""

    def __init__(self, root: Span) -> None:
        self._by_span: dict[int, Prompted] = {}
        for span in root.walk():
            if any(child.kind == "model" for child in span.children):
                self._read(span)

    def of(self, span: Span) -> Prompted | None:
        return self._by_span.get(id(span))

    def _read(self, scope: Span) -> None:
        messages: list[Message] = []
        first: Span | None = None
        latest: Prompted | None = None
        wanted: set[str] = set()
        for step in steps_in(scope):
            if step.kind == "model":
                start = latest.end + 1 if latest else 0
                said = step.input if step.input or latest or scope.input is None else [scope.input]
                messages += [Message("user", text) for text in said or ()]
                first = first or step
                told = first if step.instructions is None else step
                latest = Prompted(step, told.instructions, told.tools, first.earlier, messages, start, len(messages))
                self._by_span[id(step)] = latest
                messages.append(Message("model", step.output, step))
                wanted = {call["name"] for call in (step.output or {}).get("calls", ())}
            elif latest and step.kind in ("read", "write", "flow", "scope"):
                if step.name in wanted or _is_in_plan(step):
                    self._by_span[id(step)] = latest
                if wanted:
                    failure = step.reason.removesuffix(f" ({step.origin})")
                    messages.append(Message("result", failure or step.output, step))
            elif latest and (step.kind, step.name) == ("note", "declined"):
                messages.append(Message("result", note_in(step).get("reason"), step))


def _is_in_plan(step: Span) -> bool:
    """A plan names its calls in its text, and a planner makes them in a group of this name."""
    return "/steps#" in step.path
