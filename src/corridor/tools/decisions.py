"""What a gate or a check can say."""

from __future__ import annotations

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Literal, TypeAlias

from corridor.values.durations import Duration, seconds_in


@dataclass(frozen=True, slots=True)
class Decision:
    """What a gate or a check returns. Make one with `allow`, `deny` or `ask`."""

    verdict: Literal["allow", "deny", "ask"]
    reason: str = ""
    expires: float | None = None
    topic: str = ""


Gate: TypeAlias = Callable[..., Decision | Awaitable[Decision]]


def allow(why: str = "") -> Decision:
    """This gate has no objection. `why` goes on the audit trail."""
    return Decision("allow", str(why))


def deny(why: str) -> Decision:
    """The caller, which may be a model, is told `why`."""
    return Decision("deny", str(why))


def ask(why: str, *, expires: Duration | None = None, topic: str = "") -> Decision:
    """A person decides, and is told `why`. With no decision within `expires`, the write is denied.

    An approval covers that reason only. If its wording changes from day to day, `topic` says what stays the same.
    """
    return Decision("ask", str(why), None if expires is None else seconds_in(expires, "expires"), str(topic))
