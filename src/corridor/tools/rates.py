"""`Rate` and `RetryAfter`: how a tool says that the other system takes only so much. `pacing.py` does the waiting."""

from __future__ import annotations

import time
from dataclasses import dataclass

from corridor.errors import ToolError, UsageError
from corridor.values.counts import check_count
from corridor.values.durations import Duration, seconds_in
from corridor.values.labels import check_label


@dataclass(frozen=True, init=False)
class Rate:
    """At most `calls` in any `per` seconds, for each tenant, across processes. Tools that give one `name` share it."""

    calls: int
    per: float
    name: str | None

    def __init__(self, calls: int, per: Duration = 1, *, name: str | None = None) -> None:
        seconds = seconds_in(per, "per= of a Rate")
        if not seconds:
            raise UsageError("per= of a Rate must be more than 0 seconds")
        name = None if name is None else check_label(name, "rate's name")
        vars(self).update(calls=check_count(calls, 1, "a Rate's calls"), per=seconds, name=name)

    def __str__(self) -> str:
        return f"{self.calls} in {self.per:g} s"


def _seconds_in_header(value: str) -> float:
    """`Retry-After` has a number of seconds, or a date."""
    from email.utils import parsedate_to_datetime

    try:
        return parsedate_to_datetime(value).timestamp() - time.time() if value.strip()[:1].isalpha() else float(value)
    except ValueError:
        raise UsageError(f"RetryAfter takes seconds, or the value of a Retry-After header; got {value!r}") from None


class RetryAfter(ToolError):
    """Raise it from a tool whose call did not happen, and should be made again in `seconds`. The run waits."""

    def __init__(self, seconds: Duration | str, reason: str = "") -> None:
        if isinstance(seconds, str):
            seconds = _seconds_in_header(seconds)
        if isinstance(seconds, int | float) and seconds < 0:  # a time that has just passed
            seconds = 0
        self.seconds = seconds_in(seconds, "RetryAfter's time")
        super().__init__(reason or f"it is to be tried again in {self.seconds:g} seconds", code="retry_after")
