"""Lengths of time that callers give."""

from __future__ import annotations

import math
from datetime import timedelta
from typing import TypeAlias

from corridor.errors import UsageError

Duration: TypeAlias = float | timedelta


def seconds_in(duration: Duration, label: str) -> float:
    seconds = duration.total_seconds() if isinstance(duration, timedelta) else duration
    if isinstance(seconds, bool) or not isinstance(seconds, int | float) or not 0 <= seconds < math.inf:
        raise UsageError(f"{label} must be a timedelta or a number of seconds, 0 or more; got {duration!r}")
    return float(seconds)
