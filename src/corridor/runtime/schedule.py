"""Declaring a schedule."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import Any

from corridor.errors import UsageError
from corridor.flows.flow import Flow, Part
from corridor.values.cron import Cron
from corridor.values.labels import is_label

_MAX_NAME = 150  # a run's id is made from it


@dataclass(frozen=True, slots=True)
class Schedule:
    """One run of `flow` for each tick of `cron`, however many workers there are. Give it to `App(schedules=)`.

    A tick waits while the last one's run has not ended. Of several ticks that are overdue, only the latest runs.

    Args:
        name: What the store knows it by, within its tenant. If nothing else changes, it can be renamed.
        flow: It is added to the app's flows. A name must be that of one of them.
        cron: Minute, hour, day of month, month and day of week. A sixth field, put first, is the second.
        zone: The IANA name of the time zone that `cron` is read in.
    """

    name: str
    flow: Flow[Any, Any] | str
    input: Any = field(default=None, repr=False)
    _: KW_ONLY
    cron: str
    zone: str = "UTC"
    tenant: str | None = None
    context: Any = field(default=None, repr=False)

    def __post_init__(self) -> None:
        if not is_label(self.name) or len(self.name) > _MAX_NAME:
            got = repr(self.name)[:80]
            raise UsageError(f"a schedule's name comes first, and is 1 to {_MAX_NAME} printable characters; got {got}")
        if not isinstance(self.flow, Flow | str):
            raise UsageError(
                f"the schedule {self.name!r} needs a flow, and {self.flow!r} is none: declare it with @flow"
            )
        try:
            Cron(self.cron, self.zone)
        except UsageError as error:
            raise UsageError(f"in the schedule {self.name!r}, {error.reason}") from None


def flows_of(schedules: Sequence[Schedule], besides: Sequence[Part]) -> list[Flow[Any, Any]]:
    """Those that an app must register, each once."""
    if not isinstance(schedules, list | tuple) or not all(isinstance(each, Schedule) for each in schedules):
        raise UsageError("schedules= takes a list, as in [Schedule('nightly', report, cron='0 2 * * *')]")
    flows = dict.fromkeys(each.flow for each in schedules if isinstance(each.flow, Flow))
    return [flow for flow in flows if flow not in besides]


@dataclass(frozen=True, slots=True)
class Declared:
    """A schedule that an app has accepted, at the time `at` on its clock."""

    schedule: Schedule
    tenant: str
    flow: str
    at: float
    work: str  # a digest of all but its name
