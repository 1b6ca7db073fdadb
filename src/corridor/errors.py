"""Every error that Corridor raises."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True, slots=True)
class Report:
    """What a run or a child flow got done, what remains, the output that it had so far, and the writes undone."""

    done: list[str] = field(default_factory=list)
    remaining: list[str] = field(default_factory=list)
    partial: Any = None
    undone: list[str] = field(default_factory=list)


class CorridorError(Exception):
    """The base of every error here. `code` tells cases apart, and `reason` is the message. No model sees `detail`."""

    code = "error"
    detail = ""

    def __init__(self, reason: str = "", *, code: str | None = None) -> None:
        super().__init__(reason)
        self.reason = reason
        if code is not None:
            self.code = code


class UsageError(CorridorError):
    """Corridor was set up or called in a way that cannot work. The message says what to change."""

    code = "usage"


class InvalidValue(UsageError):
    """A value does not fit its type, would not come back from the journal as it is, or is too large."""

    code = "invalid_value"


class NotFound(CorridorError):
    """An unknown id. Another tenant's id is unknown in exactly the same way."""

    code = "not_found"


class StoreError(CorridorError):
    """The store cannot be read or written. What it had committed is intact, and runs resume from there."""

    code = "store"


class ModelError(CorridorError):
    """A model call produced no reply. `status` is the HTTP status, where there was one."""

    def __init__(
        self,
        reason: str = "",
        *,
        status: int | None = None,
        retryable: bool = False,
        retry_after: float | None = None,
        code: str = "model",
    ) -> None:
        super().__init__(reason, code=code)
        self.status = status
        self.retryable = retryable
        self.retry_after = retry_after


class ToolError(CorridorError):
    """A tool call did not happen. Raise it from a write only when that is certain.

    `code` tells the kinds apart: `failed`, `invalid_arguments`, `invalid_result`, `timeout`, `conflict`,
    `already_done`, `unknown_tool`, or one of your own. When it has left a child flow, `done` lists the writes made
    there before it.
    """

    done: Sequence[str] = ()

    def __init__(self, reason: str = "", *, code: str = "failed") -> None:
        super().__init__(reason, code=code)


class Denied(CorridorError):
    """A write or a question was turned down. `code` is `denied` (by a gate), `rejected` or `expired`."""

    done: Sequence[str] = ()  # as in ToolError

    def __init__(self, reason: str = "", *, code: str = "denied") -> None:
        super().__init__(reason, code=code)


class GaveUp(CorridorError):
    """A flow stopped short of its goal. `code` names the limit: `steps`, `tokens`, `usd`, `seconds`, and so on.

    If that is a budget's, `limit` is its size.
    """

    def __init__(
        self, reason: str = "", *, code: str = "gave_up", report: Report | None = None, limit: float | None = None
    ) -> None:
        super().__init__(reason, code=code)
        self.limit = limit
        self.report = report or Report()


class Failed(CorridorError):
    """An exception of your own class, after it left a step or a child flow. `code` is the class's name.

    The journal holds no import paths, so a replay could not raise your class; the first execution does not either.
    """

    def __init__(self, reason: str = "", *, code: str = "Exception") -> None:
        super().__init__(reason, code=code)
