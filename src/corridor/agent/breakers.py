"""Circuit breakers: they stop a loop that is going nowhere before its budget does."""

from __future__ import annotations

from dataclasses import dataclass, fields

from corridor.errors import GaveUp, UsageError
from corridor.models.messages import ToolCall


@dataclass(frozen=True, slots=True)
class Limits:
    """An agent's limits, beside its budget.

    Attributes:
        calls_per_turn: Tool calls in one turn. Those beyond it are declined.
        repeats: Times that one write may be called, or one read may get the same result.
        tool_failures: Failures in a row, after which a tool is called no more.
        errors: Turns in a row in which nothing succeeds, after which the agent gives up.
    """

    calls_per_turn: int = 32
    repeats: int = 3
    tool_failures: int = 5
    errors: int = 6

    def __post_init__(self) -> None:
        for field in fields(self):
            limit = getattr(self, field.name)
            if type(limit) is not int or limit < 1:
                raise UsageError(f"Limits({field.name}={limit!r}) must be a whole number of 1 or more")


class Breakers:
    """One conversation's counts. They are worked out from recorded results alone, so a replay gets the same."""

    def __init__(self, limits: Limits) -> None:
        self._limits = limits
        self._repeats: dict[str, tuple[str, int]] = {}
        self._writes: dict[str, int] = {}
        self._failures: dict[str, int] = {}
        self._half_done: set[str] = set()
        self._errors = 0
        self._asked: tuple[ToolCall | None, str] = None, ""  # the latest call, and its key

    def objection(self, call: ToolCall, position: int, *, writes: bool = False) -> tuple[str, str] | None:
        """Why `call` must not be made: a code, and a message for the model. Ask once for each call, in order."""
        limits, key = self._limits, _key(call)
        self._asked = call, key
        if position >= limits.calls_per_turn:
            return "too_many_calls", f"only {limits.calls_per_turn} calls are made in one turn. Make this one later"
        if self._failures.get(call.name, 0) >= limits.tool_failures:
            return "unavailable", f"{call.name} failed {limits.tool_failures} times in a row. Go on without it"
        if key in self._half_done:
            return "repeated", f"this call to {call.name} has made writes already, and would make them again"
        if self._repeats.get(key, ("", 0))[1] >= limits.repeats:
            return "repeated", f"this same call to {call.name} was repeated with the same result. Use that, or answer"
        if writes:  # whatever it returned: a payment system answers each repeat with a new id
            self._writes[key] = self._writes.get(key, 0) + 1
            if self._writes[key] > limits.repeats:
                return "repeated", f"this same call to {call.name} was made {limits.repeats} times already"
        return None

    def saw(self, call: ToolCall, text: str, *, failed: bool | None, wrote: bool) -> None:
        """Count a call that was made. `failed` is None if it was turned down before the tool could fail or succeed."""
        key = self._asked[1] if self._asked[0] is call else _key(call)
        last, count = self._repeats.get(key, (None, 0))
        if wrote and last is None:
            self._repeats.clear()  # the world has changed, so it is fair to look again
        self._repeats[key] = text, count + 1 if text == last else 1
        if failed is not None:
            self._failures[call.name] = self._failures.get(call.name, 0) + 1 if failed else 0
        if wrote and failed is not False:
            self._half_done.add(key)

    def end_turn(self, error: str | None) -> None:
        """`error` is the turn's last error, if nothing in it succeeded."""
        self._errors = 0 if error is None else self._errors + 1
        if self._errors >= self._limits.errors:
            raise GaveUp(f"{self._errors} turns in a row ended in errors. The last: {error}", code="errors")


def _key(call: ToolCall) -> str:
    arguments = call.arguments
    return f"{call.name}{dict(sorted(arguments.items())) if len(arguments) > 1 else arguments}"
