"""What a gate or a check can say."""

from __future__ import annotations

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Literal, TypeAlias

from corridor.errors import UsageError
from corridor.kernel.votes import Need
from corridor.values.counts import check_count
from corridor.values.durations import Duration, seconds_in
from corridor.values.labels import check_label


@dataclass(frozen=True, slots=True)
class Decision:
    """What a gate or a check returns. Make one with `allow`, `deny` or `ask`."""

    verdict: Literal["allow", "deny", "ask"]
    reason: str = ""
    expires: float | None = None
    topic: str = ""
    needs: tuple[Need, ...] = ()  # with none, any one person can approve


Gate: TypeAlias = Callable[..., Decision | Awaitable[Decision]]


def allow(why: str = "") -> Decision:
    """This gate has no objection. `why` goes on the audit trail."""
    return Decision("allow", str(why))


def deny(why: str) -> Decision:
    """The caller, which may be a model, is told `why`."""
    return Decision("deny", str(why))


def ask(
    why: str,
    approvers: int = 1,
    group: str | None = None,
    not_starter: bool = False,
    *,
    expires: Duration | None = None,
    topic: str = "",
) -> Decision:
    """People decide, and are told `why`. With no decision within `expires`, the write is denied.

    Args:
        approvers: How many different people must approve. One rejection ends it, and an edit starts the count again.
        group: The group that they must be in.
        not_starter: Whoever started the run does not count.
        topic: An approval covers its reason only. If the wording changes from day to day, this is what stays the same.
    """
    if not isinstance(not_starter, bool):
        raise UsageError(f"not_starter= must be True or False; got {not_starter!r}")
    need = Need(
        check_count(approvers, 1, "approvers="), None if group is None else check_label(group, "group"), not_starter
    )
    seconds = None if expires is None else seconds_in(expires, "expires")
    return Decision("ask", str(why), seconds, str(topic), () if need == Need() else (need,))
