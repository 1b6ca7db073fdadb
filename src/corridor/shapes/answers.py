"""An agent's final answer: reading it as its type, and the checks on what goes in and comes out."""

from __future__ import annotations

import functools
import inspect
from collections.abc import Awaitable, Callable, Sequence
from typing import Any, TypeAlias

from corridor.errors import Denied, InvalidValue, UsageError
from corridor.kernel.codec import Codec
from corridor.kernel.run import Run
from corridor.kernel.strand import call_off_loop
from corridor.models.messages import Reply
from corridor.tools.call import Call
from corridor.tools.gates import Decision

Check: TypeAlias = Callable[..., Decision | Awaitable[Decision]]


class AnswerFormat:
    def __init__(self, codec: Codec[Any]) -> None:
        self._codec = codec

    @functools.cached_property
    def _own_schema(self) -> dict[str, Any]:
        return self._codec.adapter.json_schema()

    @functools.cached_property
    def schema(self) -> dict[str, Any] | None:
        """Providers take only objects, so any other type is asked for as the field `value`."""
        if self._codec.annotation is str:
            return None
        own = dict(self._own_schema)
        if own.get("type") == "object":
            return own
        definitions = {"$defs": own.pop("$defs")} if "$defs" in own else {}
        wrapper = {"type": "object", "properties": {"value": own}, "required": ["value"], "additionalProperties": False}
        return wrapper | definitions

    def read(self, reply: Reply) -> Any:
        """Raises `InvalidValue`, with what to tell the model."""
        if reply.stop == "length":
            raise InvalidValue("your answer was cut off at the token limit; make it shorter")
        if not reply.text.strip():
            raise InvalidValue("your reply was empty")
        if self.schema is None:
            return reply.text
        from corridor.models.parsing import read_json

        wrapped = self._own_schema.get("type") != "object"
        try:
            data = read_json(reply.text)
        except ValueError as error:
            if not wrapped:
                raise InvalidValue(f"your answer must be a JSON object that fits the schema: {error}") from None
            data = reply.text.strip()  # a bare label, perhaps
        if wrapped and isinstance(data, dict) and list(data) == ["value"]:
            data = data["value"]
        return self._codec.encode(self._codec.check(data, "your answer", strict=False), "your answer")[1]


class Checks:
    """Functions of the value, or of a `Call` and the value, that return `allow()`, `deny(why)` or `ask(why)`."""

    def __init__(self, checks: Sequence[Check], role: str) -> None:
        if not isinstance(checks, list | tuple) or not all(map(callable, checks)):
            raise UsageError(f"{role} must be a list of functions; got {checks!r}")
        self.checks = tuple(checks)
        self._role = role

    async def apply(self, run: Run, value: Any, annotation: Any) -> Any:
        """Returns the value, with a reviewer's edits. Raises `Denied`. Any deny beats any ask."""
        asks = await self._asks(run, value)
        if not asks:
            return value
        reviewed = await review_for(run, asks, value, annotation)
        if reviewed != value:  # a person's edit answers those who asked, but can still be denied
            await self._asks(run, reviewed)
        return reviewed

    async def _asks(self, run: Run, value: Any) -> list[Decision]:
        asks = []
        for check in self.checks:
            decision = await run.step(self._role, consult_check, check, run, value, returns=Decision)
            if decision.verdict == "deny":
                raise Denied(decision.reason)
            if decision.verdict == "ask":
                asks.append(decision)
        return asks


async def review_for(run: Run, asks: Sequence[Decision], value: Any, annotation: Any) -> Any:
    """One review for all who asked, with every reason and the soonest expiry. Returns the value, with any edits."""
    expires = min((said.expires for said in asks if said.expires is not None), default=None)
    return await run.review("; ".join(said.reason for said in asks), value, returns=annotation, expires=expires)


def takes_two(function: Callable[..., Any]) -> bool:
    """Whether it needs a second argument by position."""
    parameters = inspect.signature(function).parameters.values()
    return sum(p.default is p.empty and p.kind not in (p.KEYWORD_ONLY, p.VAR_KEYWORD) for p in parameters) > 1


async def call_check(check: Check, run: Run, value: Any) -> Any:
    return await call_off_loop(check, *([Call(run)] if takes_two(check) else []), value)


async def consult_check(check: Check, run: Run, value: Any) -> Decision:
    decision = await call_check(check, run, value)
    if not isinstance(decision, Decision):
        raise UsageError(f"the check {check!r} returned {decision!r}: it must return allow(), deny() or ask()")
    return decision
