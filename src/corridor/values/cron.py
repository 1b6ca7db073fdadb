"""The ticks of a cron expression in a time zone, as whole seconds since the epoch."""

from __future__ import annotations

import math
from bisect import bisect_left
from datetime import UTC, datetime, timedelta, timezone, tzinfo
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from corridor.errors import UsageError

_SHORTHANDS = {
    "@hourly": "0 * * * *",
    "@daily": "0 0 * * *",
    "@weekly": "0 0 * * 0",
    "@monthly": "0 0 1 * *",
    "@yearly": "0 0 1 1 *",
}
_DAY = 86400
_LONGEST = 1000  # characters: enough to list every value of every field
_FORM = "give minute, hour, day of month, month and day of week, as in '30 2 * * MON-FRI'"


class Cron:
    """A time of day that the clocks skip ticks when they jump, and one that they repeat ticks the first time.

    cronsim keeps that rule only going forward, and only without seconds. So it is asked just for later minutes.
    An expression whose minute or hour starts with `*` ticks whenever the clock on the wall matches it.
    """

    def __init__(self, expression: str, zone: str) -> None:
        from cronsim import CronSim, CronSimError

        if not isinstance(expression, str):
            raise UsageError(f"cron={expression!r:.80} is not text: {_FORM}")
        if len(expression) > _LONGEST:
            raise UsageError(f"cron={expression!r:.80} is over {_LONGEST:,} characters long: {_FORM}")
        self._zone = _zone_named(zone)
        whole = _SHORTHANDS.get(expression.strip(), expression)
        try:
            self._seconds = sorted(CronSim(whole, datetime.fromtimestamp(0, UTC)).seconds)
        except CronSimError as error:
            raise UsageError(f"cron={expression!r} cannot be read ({str(error).lower()}): {_FORM}") from None
        fields = whole.split()[-5:]
        self._minutes = " ".join(fields)
        self._is_time_of_day = not any(field.startswith("*") for field in fields[:2])
        if self.after(0) == math.inf:
            raise UsageError(f"cron={expression!r} names a day that never comes: check its days and months")

    def after(self, moment: float) -> float:
        """The first tick that is later than `moment`; infinity if there is none."""
        second = math.floor(moment)
        if self._is_time_of_day:
            return self._first_after(second, self._zone)
        # One offset at a time: cronsim steps by whole hours, and would miss ticks where the clocks move by half of one.
        while (tick := self._first_after(second, timezone(self._offset(second + 1)))) != math.inf:
            change = self._first_change(second + 1, int(tick))
            if change is None:
                break
            second = change - 1
        return tick

    def latest(self, after: float, until: float) -> float | None:
        """The last tick that is later than `after`, and no later than `until`. It bisects, as there may be millions."""
        low, high = math.floor(after), math.floor(until)
        if self.after(low) > until:
            return None
        while self.after(tick := self.after(low)) <= until and high - low > 1:
            middle = (low + high) // 2
            if self.after(middle) <= until:
                low = middle
            else:
                high = middle
        return tick

    def _first_after(self, moment: int, zone: tzinfo) -> float:
        from cronsim import CronSim

        a_minute_ago = datetime.fromtimestamp(moment - 60, zone)  # this minute's later seconds are still to come
        for minute in CronSim(self._minutes, a_minute_ago):
            for second in self._seconds:
                if minute.timestamp() + second > moment:
                    return minute.timestamp() + second
        return math.inf

    def _offset(self, moment: int) -> timedelta:
        return datetime.fromtimestamp(moment, self._zone).utcoffset() or timedelta()

    def _first_change(self, start: int, end: int) -> int | None:
        """When the zone's offset first changes, up to `end`."""
        offset = self._offset(start)
        for day in range(start, end, _DAY):
            seconds = range(day, min(day + _DAY, end) + 1)
            if self._offset(seconds[-1]) != offset:
                return day + bisect_left(seconds, True, key=lambda second: self._offset(second) != offset)
        return None


def _zone_named(name: str) -> tzinfo:
    if name == "UTC":
        return UTC
    try:
        return ZoneInfo(name)
    except (ZoneInfoNotFoundError, ValueError, TypeError, OSError, RecursionError):
        raise UsageError(f"zone={name!r:.80} is not a time zone: give its IANA name, such as 'Europe/Berlin'") from None
